/* Tells a file's format, and keeps an import's memory, files and notes. */
#include "convert/import/import.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <utf8proc.h>

#define MOST_NOTES 200
#define MOST_WANTS 200
#define MOST_EFFECTS 1000
#define LONGEST_TEXT 240

typedef union allocation {
    union allocation *next;
    max_align_t alignment;
} allocation;

static allocation *allocations;
static jmp_buf refusal;
static char reason[200];
static void (*release_held)(void *held);
static void *held;

void mote_set_cleanup(void (*release)(void *held), void *data) {
    release_held = release;
    held = data;
}

void mote_run_cleanup(void) {
    if (release_held)
        release_held(held);
    release_held = NULL;
}

void *mote_import_allocate(size_t size) {
    allocation *fresh = calloc(1, sizeof *fresh + size);
    if (!fresh)
        mote_import_fail(0, "it needs too much memory");
    fresh->next = allocations;
    allocations = fresh;
    return fresh + 1;
}

static void keep(void *memory) {
    (void)memory;
}

char *mote_copy_text(const char *text, size_t length) {
    return memcpy(mote_import_allocate(length + 1), text, length);
}

const char *mote_trim_copy(const char *text, size_t length) {
    while (length && strchr(" \t\r\n", text[length - 1]))
        length--;
    const char *copy = mote_copy_text(length ? text : "", length);
    return copy + strspn(copy, " \t\r\n");
}

char *mote_format(const char *format, ...) {
    char text[2 * LONGEST_TEXT];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    return mote_copy_text(text, strlen(text));
}

void mote_import_fail(int line, const char *format, ...) {
    int used = line ? snprintf(reason, sizeof reason, "line %d: ", line) : 0;
    va_list values;
    va_start(values, format);
    vsnprintf(reason + used, sizeof reason - (size_t)used, format, values);
    va_end(values);
    for (char *at = reason; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = '?';
    mote_run_cleanup();
    longjmp(refusal, 1);
}

void mote_import_fail_at(mote_file_line spot, const char *cause) {
    if (spot.file->is_effect)
        mote_import_fail(spot.line, "%s", cause);
    mote_import_fail(0, "%.60s: line %d: %s", spot.file->name, spot.line, cause);
}

const char *mote_printable(const char *text) {
    char *copy = mote_copy_text(text, strnlen(text, LONGEST_TEXT));
    for (char *at = copy; *at;) {
        utf8proc_int32_t point;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)at, -1, &point);
        if (size > 0 && utf8proc_category(point) != UTF8PROC_CATEGORY_CC)
            at += size;
        else
            *at++ = '?';
    }
    return copy;
}

static void add_once(cJSON *list, cJSON *item, int most) {
    const cJSON *known;
    cJSON_ArrayForEach(known, list) {
        if (cJSON_Compare(known, item, true) || --most == 0)
            return;
    }
    cJSON_AddItemToArray(list, item);
}

void mote_note(mote_import *import, mote_file_line spot, const char *format, ...) {
    char text[LONGEST_TEXT];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    cJSON *note = cJSON_CreateObject();
    bool is_last = cJSON_GetArraySize(import->notes) == MOST_NOTES - 1;
    mote_set_text(note, "file", mote_printable(spot.file->name));
    if (spot.line)
        mote_set_number(note, "line", spot.line);
    mote_set_text(note, "text", is_last ? "there is more to note from here on, but no room" : mote_printable(text));
    add_once(import->notes, note, MOST_NOTES);
}

int mote_line_at(const mote_foreign_file *file, const char *at) {
    int line = 1;
    for (const char *each = file->text; each < at; each++)
        line += *each == '\n' || (*each == '\r' && each[1] != '\n');
    return line;
}

const char *mote_base_name(const char *path) {
    for (const char *slash; (slash = strpbrk(path, "/\\"));)
        path = slash + 1;
    return path;
}

mote_foreign_file *mote_find_file(mote_import *import, const char *path) {
    const char *name = mote_base_name(path);
    for (mote_foreign_file *file = import->files; file; file = file->next)
        if (strcasecmp(file->name, name) == 0)
            return file;
    add_once(import->wants, cJSON_CreateString(mote_printable(name)), MOST_WANTS);
    return NULL;
}

cJSON *mote_add_effect(mote_import *import, const char *title) {
    const char *file = import->files->name, *dot = strrchr(file, '.');
    if (!title)
        title = mote_copy_text(file, dot ? (size_t)(dot - file) : strlen(file));
    if (cJSON_GetArraySize(mote_object_at(import->effects, "effects")) == MOST_EFFECTS)
        mote_import_fail(0, "it holds more than the most allowed, %d effects", MOST_EFFECTS);
    cJSON *effect = mote_add_entry(import->effects, "effects", title, NULL);
    mote_set_text(effect, "title", mote_printable(title));
    return effect;
}

static void add_file(mote_import *import, mote_foreign_file file) {
    mote_foreign_file **end = &import->files;
    while (*end)
        end = &(*end)->next;
    *end = mote_import_allocate(sizeof **end);
    **end = file;
    (*end)->name = mote_base_name(file.name);
    (*end)->is_effect = end == &import->files;
}

static char *take_block(mote_reader *in, size_t *size) {
    mote_reader block = mote_get_block(in);
    *size = mote_remaining(&block);
    return mote_copy_text(*size ? (const char *)block.at : "", *size);
}

const char *mote_first_mark(const mote_foreign_file *file) {
    const char *text = file->text + (strncmp(file->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    return text + strspn(text, " \t\r\n");
}

/* Hand editing leaves commas before a closing bracket. They become spaces, so every line stays where it is. */
static const char *without_stray_commas(const mote_foreign_file *file) {
    char *text = mote_copy_text(file->text, file->size);
    bool is_quoted = false;
    for (char *at = text; *at; at++)
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '"')
            is_quoted = !is_quoted;
        else if (*at == ',' && !is_quoted && strchr(",]}", at[1 + strspn(at + 1, " \t\r\n")]))
            *at = ' ';
    return text;
}

static cJSON *parse_json(const mote_foreign_file *file) {
    if (*mote_first_mark(file) != '{')
        return NULL;
    const char *text = without_stray_commas(file), *end = text;
    cJSON *json = cJSON_ParseWithOpts(text, &end, true);
    if (!json)
        mote_import_fail(mote_line_at(file, file->text + (end - text)), "the JSON is damaged or cut short here");
    return json;
}

/* An upload is one body, so several files come as {"files": {NAME: BASE64, ...}}. */
static void open_bundle(mote_import *import, const cJSON *files) {
    if (!cJSON_IsObject(files) || !files->child)
        mote_import_fail(0, "\"files\" must hold each file in base64 under its name, the effect first");
    import->files = NULL;
    for (const cJSON *each = files->child; each; each = each->next) {
        mote_foreign_file file = mote_unpack(each->string, cJSON_IsString(each) ? each->valuestring : "!");
        if (!file.text)
            mote_import_fail(0, "the file \"%.60s\" is not in base64", each->string);
        add_file(import, file);
    }
}

static void read_effects(mote_import *import) {
    const cJSON *json = parse_json(import->files);
    if (cJSON_HasObjectItem(json, "files")) {
        open_bundle(import, cJSON_GetObjectItem(json, "files"));
        json = parse_json(import->files);
    }
    const char *text = import->files->text;
    bool is_utf16 = strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0;
    if (json)
        mote_import_quarks(import, json);
    else if (*mote_first_mark(import->files) == '<' || strncmp(text, "bplist", 6) == 0 ||
             (is_utf16 && memchr(text, '<', import->files->size < 4 ? 0 : 4)))
        mote_import_designer(import);
    else if (is_utf16)
        mote_import_fail(1, "this is UTF-16; save it as UTF-8");
    else
        mote_import_ogre(import);
}

static void convert(mote_import *import, const mote_buffer *input, mote_buffer *output) {
    mote_reader in = mote_read(input->data, input->size);
    size_t size;
    import->scale = mote_get_f64(&in);
    import->up = take_block(&in, &size);
    do {
        const char *name = take_block(&in, &size), *text = take_block(&in, &size);
        add_file(import, (mote_foreign_file){.name = name, .text = text, .size = size});
    } while (!in.failed && mote_remaining(&in));
    if (in.failed)
        mote_import_fail(0, "the files were not handed over whole");

    cJSON *result = cJSON_CreateObject();
    import->effects = cJSON_CreateObject();
    import->known_textures = cJSON_CreateObject();
    import->notes = cJSON_AddArrayToObject(result, "notes");
    import->wants = cJSON_AddArrayToObject(result, "wants");
    read_effects(import);
    if (import->lack)
        mote_set_text(result, "lack", mote_printable(import->lack));
    else
        mote_set(result, "document", mote_finish_document(import));
    mote_put_text(output, cJSON_PrintUnformatted(result));
    if (import->textures.size)
        mote_put_bytes(output, import->textures.data, import->textures.size);
    output->failed |= import->textures.failed;
}

const char *mote_convert_import(const mote_buffer *input, mote_buffer *output) {
    /* Static, since a local that changes after setjmp would be lost. */
    static mote_import import;
    import = (mote_import){0};
    reason[0] = '\0';
    cJSON_InitHooks(&(cJSON_Hooks){mote_import_allocate, keep});
    if (!setjmp(refusal))
        convert(&import, input, output);
    cJSON_InitHooks(NULL);
    mote_buffer_free(&import.textures);
    for (allocation *each; (each = allocations); free(each))
        allocations = each->next;
    return reason[0] ? reason : NULL;
}
