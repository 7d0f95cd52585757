/* Reads Particle Designer's three formats: a plist in XML, a binary plist, and a pex. */
#include "convert/import/designer.h"

#include <expat.h>
#include <plist/plist.h>
#include <stdio.h>
#include <stdlib.h>

/* Debian 13's Expat deprecates two functions whose successors Debian 12's lacks. */
#if XML_MAJOR_VERSION * 100 + XML_MINOR_VERSION >= 208
#define XML_SetHashSalt(parser, salt) XML_SetHashSalt16Bytes(parser, (const uint8_t[16]){salt})
#endif
#if XML_MAJOR_VERSION * 100 + XML_MINOR_VERSION >= 209
#define XML_GetCurrentLineNumber XML_GetCurrentLineNumber64
#endif

/* A refusal would jump out of Expat, which then cannot be freed. So its handlers only fill buffers. */
typedef struct {
    XML_Parser parser;
    char root[41];
    int depth, lines_skipped, key_line;
    mote_buffer text, key;
    mote_buffer found; /* each setting's line, name, suffix and value */
} xml_reader;

static void add(xml_reader *reader, const char *name, const char *suffix, const void *value, size_t length, int line) {
    mote_put_u32(&reader->found, (uint32_t)line);
    mote_put_text(&reader->found, name);
    mote_put_text(&reader->found, suffix);
    mote_put_block(&reader->found, value, length);
}

static int line_now(const xml_reader *reader) {
    return (int)XML_GetCurrentLineNumber(reader->parser) + reader->lines_skipped;
}

static void open_element(void *data, const char *name, const char **attributes) {
    xml_reader *reader = data;
    mote_buffer_clear(&reader->text);
    if (++reader->depth == 1)
        snprintf(reader->root, sizeof reader->root, "%s", name);
    if (reader->depth != 2 || strcasecmp(reader->root, "plist") == 0)
        return;
    if (!*attributes)
        add(reader, name, "", "", 0, line_now(reader));
    for (; *attributes; attributes += 2)
        add(reader, name, strcasecmp(*attributes, "value") == 0 ? "" : *attributes, attributes[1],
            strlen(attributes[1]), line_now(reader));
}

static void add_text(void *data, const char *text, int length) {
    xml_reader *reader = data;
    mote_put_bytes(&reader->text, text, (size_t)length);
    reader->found.failed |= reader->text.failed;
}

static void close_element(void *data, const char *name) {
    xml_reader *reader = data;
    if (reader->depth-- != 3 || strcasecmp(reader->root, "plist") != 0 || reader->found.failed)
        return;
    if (strcasecmp(name, "key") == 0) {
        mote_buffer_clear(&reader->key);
        mote_put_bytes(&reader->key, reader->text.data, reader->text.size);
        mote_put_u8(&reader->key, '\0');
        reader->found.failed |= reader->key.failed;
        reader->key_line = line_now(reader);
    } else if (reader->key.size) {
        bool is_true = strcasecmp(name, "true") == 0;
        add(reader, (const char *)reader->key.data, "", is_true ? "1" : (const char *)reader->text.data,
            is_true ? 1 : reader->text.size, reader->key_line);
    }
}

static const char *take_trimmed(mote_reader *in) {
    mote_reader block = mote_get_block(in);
    return mote_trim_copy((const char *)block.at, mote_remaining(&block));
}

static mote_setting *take_settings(const mote_buffer *found) {
    if (found->failed)
        mote_import_fail(0, "it needs too much memory");
    mote_setting *settings = NULL;
    for (mote_reader in = mote_read(found->data, found->size); mote_remaining(&in);) {
        int line = (int)mote_get_u32(&in);
        const char *name = take_trimmed(&in), *suffix = take_trimmed(&in), *value = take_trimmed(&in);
        mote_setting *setting = mote_import_allocate(sizeof *setting);
        *setting = (mote_setting){settings, *suffix ? mote_format("%s%s", name, suffix) : name, value, line, false};
        settings = setting;
    }
    return settings;
}

static void close_reader(void *data) {
    xml_reader *reader = data;
    XML_ParserFree(reader->parser);
    mote_buffer_free(&reader->text);
    mote_buffer_free(&reader->key);
    mote_buffer_free(&reader->found);
}

static mote_setting *read_xml(const mote_foreign_file *file, bool *is_pex) {
    /* XML allows nothing before its declaration, but the engines do. */
    const char *start = mote_first_mark(file);
    xml_reader reader = {.parser = XML_ParserCreate(NULL), .lines_skipped = mote_line_at(file, start) - 1};
    if (!reader.parser)
        mote_import_fail(0, "it needs too much memory");
    mote_set_cleanup(close_reader, &reader);
    /* Expat would ask the kernel for a random one, which the child may not. Its time limit bounds collisions. */
    XML_SetHashSalt(reader.parser, 1);
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, open_element, close_element);
    XML_SetCharacterDataHandler(reader.parser, add_text);
    XML_Parse(reader.parser, start, (int)(file->text + file->size - start), true);
    enum XML_Error fault = XML_GetErrorCode(reader.parser);
    if (fault)
        mote_import_fail(line_now(&reader), "the XML is damaged or cut short: %s", XML_ErrorString(fault));
    mote_setting *settings = take_settings(&reader.found);
    mote_run_cleanup();
    *is_pex = strcasecmp(reader.root, "particleEmitterConfig") == 0;
    if (!*is_pex && strcasecmp(reader.root, "plist") != 0)
        mote_import_fail(1, "this XML holds <%s>, not <plist> or <particleEmitterConfig>", reader.root);
    return settings;
}

mote_setting *mote_read_settings(const mote_foreign_file *file, bool *is_pex) {
    if (!plist_is_binary(file->text, (uint32_t)file->size))
        return read_xml(file, is_pex);
    plist_t root = NULL;
    char *xml = NULL;
    uint32_t size = 0;
    plist_from_bin(file->text, (uint32_t)file->size, &root);
    if (root)
        plist_to_xml(root, &xml, &size);
    plist_free(root);
    if (!xml)
        mote_import_fail(0, "the binary plist is damaged or cut short");
    mote_set_cleanup(free, xml);
    mote_foreign_file as_xml = {.text = mote_copy_text(xml, size), .size = size};
    mote_run_cleanup();
    mote_setting *settings = read_xml(&as_xml, is_pex);
    for (mote_setting *each = settings; each; each = each->next)
        each->line = 0;
    return settings;
}
