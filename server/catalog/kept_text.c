#include "server/catalog/kept_text.h"

#include "convert/launcher/shaper.h"
#include "protocol/document/built_in_font.h"
#include "protocol/recording/encodings.h"
#include "server/base/secrets.h"

#include <stdlib.h>
#include <string.h>

/* Each takes a run of the converter. */
#define MOST_NEW_TEXTS 128
#define KEY_LENGTH (MOTE_DIGEST_SIZE - 1)

/* Lines are held with the line end before each, and that is also how they follow the JSON. */
static const char *lines_of(const char *stored) {
    return stored ? strchr(stored, '\n') : NULL;
}

bool mote_keeps_text(const char *stored, size_t json_size) {
    return stored[json_size] && stored[json_size + 1];
}

static bool make_key(const char *text, const char *font, char key[MOTE_DIGEST_SIZE]) {
    mote_buffer named = {0};
    mote_put_text(&named, font ? font : "");
    mote_put_text(&named, text);
    bool ok = !named.failed && mote_digest(named.data, named.size, key);
    mote_buffer_free(&named);
    return ok;
}

/* What follows the key and its space, or NULL. */
static const char *find_line(const char *lines, const char *key) {
    for (; lines; lines = strchr(lines + 1, '\n'))
        if (strncmp(lines + 1, key, KEY_LENGTH) == 0 && lines[1 + KEY_LENGTH] == ' ')
            return lines + 2 + KEY_LENGTH;
    return NULL;
}

/* The buffer stays a string. */
static void add_line(mote_buffer *lines, const char *key, const char *value) {
    mote_put_u8(lines, '\n');
    mote_put_bytes(lines, key, KEY_LENGTH);
    mote_put_u8(lines, ' ');
    mote_put_bytes(lines, value, strcspn(value, "\n"));
    mote_put_u8(lines, '\0');
    lines->size -= !lines->failed;
}

static bool read_line(const char *value, const char *text, mote_buffer *shaped) {
    cJSON encoded = {.type = cJSON_String, .valuestring = strndup(value, strcspn(value, "\n"))};
    bool ok = mote_bytes_from_json(&encoded, shaped);
    if (ok && !shaped->size)
        mote_shape_in_built_in_font(text, false, shaped);
    free(encoded.valuestring);
    return ok;
}

static bool is_from_first_release(const char *stored, const char *text) {
    if (!stored || lines_of(stored))
        return false;
    char *quoted =
        mote_json_print(&(cJSON){.type = cJSON_String, .valuestring = (char *)text}, MOTE_JSON_COMPACT, NULL);
    bool is_there = quoted && strstr(stored, quoted);
    free(quoted);
    return is_there;
}

static bool shape_anew(const mote_context *context, const char *key, const char *text, const char *font,
                       mote_buffer *shaped, mote_error *error) {
    mote_kept_text *kept = context->kept_text;
    if (!mote_shape_text(context, text, font, shaped, error))
        return false;
    if (!shaped->size)
        return true;
    if (++kept->added > MOST_NEW_TEXTS && context->limits.bytes != mote_no_limits.bytes)
        return mote_fail(error, MOTE_TOO_LARGE, NULL,
                         "one request may bring at most %d new texts that need the server's or an uploaded font",
                         MOST_NEW_TEXTS);
    cJSON *encoded = mote_bytes_to_json(shaped->data, shaped->size);
    if (encoded)
        add_line(&kept->used, key, encoded->valuestring);
    cJSON_Delete(encoded);
    return (encoded && !kept->used.failed) || mote_fail_memory(error);
}

bool mote_shape_or_recall_text(const mote_context *context, const char *text, const char *font, mote_buffer *shaped,
                               mote_error *error) {
    mote_kept_text *kept = context->kept_text;
    if (!kept)
        return mote_shape_text(context, text, font, shaped, error);
    char key[MOTE_DIGEST_SIZE];
    if (kept->used.failed || !make_key(text, font, key))
        return mote_fail_memory(error);
    const char *value = find_line((const char *)kept->used.data, key);
    if (!value) {
        value = find_line(kept->recent, key);
        value = value ? value : find_line(lines_of(kept->stored), key);
        value = value || font || !is_from_first_release(kept->stored, text) ? value : "";
        if (!value)
            return shape_anew(context, key, text, font, shaped, error);
        add_line(&kept->used, key, value);
    }
    return (!kept->used.failed && read_line(value, text, shaped)) || mote_fail_memory(error);
}

/* A write bakes only what it touches, so finding every line that the scene needs takes a reading of the whole. */
static bool find_needed_lines(const mote_context *context, const mote_change *change, mote_buffer *lines,
                              mote_error *error) {
    const mote_kept_text *kept = context->kept_text;
    mote_kept_text needed = {.stored = kept->stored, .recent = (const char *)kept->used.data};
    mote_context reading = *context;
    reading.limits = mote_no_limits;
    reading.kept_text = &needed;
    mote_document document;
    bool ok = mote_document_read(change->text, change->text_size, &reading, &document, error);
    mote_document_free(&document);
    *lines = needed.used;
    return ok && (!kept->added || lines->size <= context->limits.bytes ||
                  mote_fail(error, MOTE_TOO_LARGE, "",
                            "the outlines of the scene's texts would take %u bytes, and the most allowed is %zu",
                            lines->size, context->limits.bytes));
}

/* Lines that are no longer needed go when one is added, so they cannot pile up. */
bool mote_keep_text(const mote_context *context, mote_change *change, mote_error *error) {
    const mote_kept_text *kept = context->kept_text;
    const char *lines = lines_of(kept->stored);
    mote_buffer needed = {0};
    bool ok = true;
    if (kept->added || (kept->stored && !lines && strcasestr(kept->stored, "\"text\""))) {
        ok = find_needed_lines(context, change, &needed, error);
        lines = (const char *)needed.data;
    }
    size_t size = ok && lines ? strlen(lines) + 1 : 0;
    char *longer = size ? realloc(change->text, change->text_size + size) : change->text;
    if (longer && size) {
        change->text = longer;
        memcpy(longer + change->text_size, lines, size);
    }
    mote_buffer_free(&needed);
    return ok && (longer || mote_fail_memory(error));
}
