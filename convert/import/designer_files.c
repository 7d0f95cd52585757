/* Reads Particle Designer's three spellings: a plist in XML, a binary plist, and a pex. */
#include "convert/import/designer.h"

#include <expat.h>
#include <plist/plist.h>
#include <stdlib.h>

typedef struct {
    XML_Parser parser;
    mote_setting *settings;
    const char *root;
    int depth, lines_skipped, key_line;
    const char *key;
    mote_buffer text;
} xml_reader;

static void add(mote_setting **settings, const char *name, const char *value, size_t length, int line) {
    mote_setting *setting = mote_take(sizeof *setting);
    *setting = (mote_setting){*settings, name, mote_trim_copy(value, length), line, false};
    *settings = setting;
}

static int line_now(const xml_reader *reader) {
    return (int)XML_GetCurrentLineNumber(reader->parser) + reader->lines_skipped;
}

static void open_element(void *data, const char *name, const char **attributes) {
    xml_reader *reader = data;
    mote_buffer_clear(&reader->text);
    if (++reader->depth == 1)
        reader->root = mote_format("%s", name);
    if (reader->depth != 2 || strcasecmp(reader->root, "plist") == 0)
        return;
    if (!*attributes)
        add(&reader->settings, mote_format("%s", name), "", 0, line_now(reader));
    for (; *attributes; attributes += 2)
        add(&reader->settings, mote_format("%s%s", name, strcasecmp(*attributes, "value") == 0 ? "" : *attributes),
            attributes[1], strlen(attributes[1]), line_now(reader));
}

static void add_text(void *data, const char *text, int length) {
    mote_put_bytes(&((xml_reader *)data)->text, text, (size_t)length);
}

static void close_element(void *data, const char *name) {
    xml_reader *reader = data;
    const char *text = (const char *)reader->text.data;
    if (reader->depth-- != 3 || strcasecmp(reader->root, "plist") != 0)
        return;
    if (strcasecmp(name, "key") == 0) {
        reader->key = mote_trim_copy(text, reader->text.size);
        reader->key_line = line_now(reader);
    } else if (reader->key) {
        bool is_true = strcasecmp(name, "true") == 0;
        add(&reader->settings, reader->key, is_true ? "1" : text, is_true ? 1 : reader->text.size, reader->key_line);
    }
}

static void close_reader(void *data) {
    xml_reader *reader = data;
    XML_ParserFree(reader->parser);
    mote_buffer_free(&reader->text);
}

static mote_setting *read_xml(const mote_foreign_file *file, bool *is_pex) {
    /* XML allows nothing before its declaration, but the engines do. */
    const char *start = file->text + (strncmp(file->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    start += strspn(start, " \t\r\n");
    xml_reader reader = {.parser = XML_ParserCreate(NULL), .lines_skipped = mote_line_at(file, start) - 1};
    if (!reader.parser)
        mote_refuse(0, "it needs too much memory");
    mote_hold(close_reader, &reader);
    /* Expat would ask the kernel for a random one, which the child may not. Its time limit bounds collisions. */
    XML_SetHashSalt(reader.parser, 1);
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, open_element, close_element);
    XML_SetCharacterDataHandler(reader.parser, add_text);
    XML_Parse(reader.parser, start, (int)(file->text + file->size - start), true);
    enum XML_Error fault = XML_GetErrorCode(reader.parser);
    int line = line_now(&reader);
    mote_let_go();
    if (fault)
        mote_refuse(line, "the XML is damaged or cut short: %s", XML_ErrorString(fault));
    *is_pex = strcasecmp(reader.root, "particleEmitterConfig") == 0;
    if (!*is_pex && strcasecmp(reader.root, "plist") != 0)
        mote_refuse(1, "this XML holds <%.40s>, not <plist> or <particleEmitterConfig>", reader.root);
    return reader.settings;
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
        mote_refuse(0, "the binary plist is damaged or cut short");
    mote_hold(free, xml);
    mote_foreign_file spelled = {.text = mote_copy_text(xml, size), .size = size};
    mote_let_go();
    mote_setting *settings = read_xml(&spelled, is_pex);
    for (mote_setting *each = settings; each; each = each->next)
        each->line = 0;
    return settings;
}
