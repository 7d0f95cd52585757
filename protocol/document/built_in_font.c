#include "protocol/document/built_in_font.h"

#include "protocol/assets/embedded.h"
#include "protocol/assets/emoji.h"
#include "protocol/assets/shaped_text.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#define TAB "    "
#define BYTE_ORDER_MARK 0xfeff
#define SOFT_HYPHEN 0xad

extern const mote_embedded_file mote_font_files[];

typedef struct {
    mote_font_header header;
    const char *glyphs, *pairs, *points;
} font_table;

static font_table open_table(void) {
    font_table font;
    memcpy(&font.header, mote_font_files[0].data, sizeof font.header);
    font.glyphs = mote_font_files[0].data + sizeof font.header;
    font.pairs = font.glyphs + font.header.glyph_count * sizeof(mote_glyph);
    font.points = font.pairs + font.header.pair_count * sizeof(mote_kerning_pair);
    return font;
}

/* Glyphs and pairs both start with their key. The table may lie at any address, so records are copied out. */
static int compare_key(const void *wanted, const void *record) {
    uint32_t a = *(const uint32_t *)wanted, b;
    memcpy(&b, record, sizeof b);
    return (a > b) - (a < b);
}

static bool find_record(const char *records, uint32_t count, uint32_t key, void *record, size_t size) {
    const void *found = bsearch(&key, records, count, size, compare_key);
    return found && memcpy(record, found, size);
}

static bool find_glyph(const font_table *font, int32_t code, mote_glyph *glyph) {
    return find_record(font->glyphs, font->header.glyph_count, (uint32_t)code, glyph, sizeof *glyph);
}

static int32_t kerning(const font_table *font, uint32_t left, uint32_t right) {
    mote_kerning_pair pair;
    return left < MOTE_KERNED_CODES && right < MOTE_KERNED_CODES &&
                   find_record(font->pairs, font->header.pair_count, left << 16 | right, &pair, sizeof pair)
               ? pair.shift
               : 0;
}

static int32_t next_code(const char **text) {
    int32_t code;
    utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)*text, -1, &code);
    *text += length > 0 ? length : 1;
    return code;
}

char *mote_normalize_text(const char *typed) {
    uint8_t *composed = NULL;
    utf8proc_ssize_t size = utf8proc_map((const uint8_t *)typed, 0, &composed,
                                         UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_NLF2LF);
    char *text = size < 0 ? NULL : malloc((size_t)size * strlen(TAB) + 1), *end = text;
    for (const char *at = (const char *)composed; text;) {
        const char *start = at;
        int32_t code = next_code(&at);
        while ((code == '\n' || !code) && end > text && end[-1] == ' ')
            end--;
        if (!code) {
            end -= end > text && end[-1] == '\n';
            *end = '\0';
            break;
        }
        bool is_dropped = (code != '\n' && utf8proc_category(code) == UTF8PROC_CATEGORY_CC) ||
                          code == BYTE_ORDER_MARK || code == SOFT_HYPHEN;
        size_t length = code == '\t' ? strlen(TAB) : is_dropped ? 0 : (size_t)(at - start);
        memcpy(end, code == '\t' ? TAB : start, length);
        end += length;
    }
    free(composed);
    return text;
}

static bool is_plain(const font_table *font, int32_t code) {
    const utf8proc_property_t *is = utf8proc_get_property(code);
    bool is_mark = is->category >= UTF8PROC_CATEGORY_MN && is->category <= UTF8PROC_CATEGORY_ME;
    bool goes_left = is->bidi_class == UTF8PROC_BIDI_CLASS_R || is->bidi_class == UTF8PROC_BIDI_CLASS_AL ||
                     is->bidi_class == UTF8PROC_BIDI_CLASS_AN;
    return !is_mark && !goes_left && is->category != UTF8PROC_CATEGORY_CF && !mote_is_emoji(code) &&
           find_glyph(font, code, &(mote_glyph){0});
}

bool mote_is_plain_text(const char *normalized) {
    font_table font = open_table();
    for (int32_t code; (code = next_code(&normalized));)
        if (code != '\n' && !is_plain(&font, code))
            return false;
    return true;
}

/* `codes` has the character of each of the text's glyphs. */
static uint32_t add_glyph(const font_table *font, const mote_glyph *glyph, mote_shaped_text *text, mote_buffer *codes) {
    uint32_t index = 0;
    for (; index < MOTE_RECORDS_IN(*codes, uint32_t); index++)
        if (((const uint32_t *)codes->data)[index] == glyph->code)
            return index;
    mote_shaped_glyph added = {.first_point = MOTE_RECORDS_IN(text->points, mote_glyph_point)};
    added.point_count = added.first_point + glyph->point_count <= MOTE_MOST_TEXT_POINTS ? glyph->point_count : 0;
    mote_put_u32(codes, glyph->code);
    mote_put_bytes(&text->glyphs, &added, sizeof added);
    mote_put_bytes(&text->points, font->points + glyph->first_point * sizeof(mote_glyph_point),
                   added.point_count * sizeof(mote_glyph_point));
    return index;
}

/* Sets the line at `*at`, and moves past its end. Returns whether another follows. */
static bool set_line(const char **at, bool is_kerned, mote_shaped_text *text, mote_buffer *codes) {
    font_table font = open_table();
    mote_glyph_use use = {.line = (uint16_t)MOTE_RECORDS_IN(text->lines, int32_t)};
    int32_t code, width = 0;
    for (uint32_t previous = 0; (code = next_code(at)) && code != '\n';) {
        mote_glyph glyph;
        if (utf8proc_get_property(code)->ignorable || !find_glyph(&font, code, &glyph))
            continue;
        use.x += is_kerned ? kerning(&font, previous, glyph.code) : 0;
        previous = glyph.code;
        if (glyph.point_count) {
            use.glyph = (uint16_t)add_glyph(&font, &glyph, text, codes);
            mote_put_bytes(&text->uses, &use, sizeof use);
            width = use.x + glyph.advance;
        }
        use.x += glyph.advance;
    }
    mote_put_bytes(&text->lines, &width, sizeof width);
    return code != 0;
}

void mote_shape_in_built_in_font(const char *typed, bool is_kerned, mote_buffer *shaped) {
    char *normalized = mote_normalize_text(typed);
    mote_shaped_text text = {0};
    mote_buffer codes = {0};
    for (const char *at = normalized; at && set_line(&at, is_kerned, &text, &codes);)
        continue;
    mote_put_shaped_text(shaped, &text);
    shaped->failed |= !normalized || codes.failed;
    mote_shaped_text_free(&text);
    mote_buffer_free(&codes);
    free(normalized);
}
