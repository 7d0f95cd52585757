/* Shapes text. Each grapheme gets a font, and Raqm then orders each line by direction (FriBidi), splits it by script
 * and picks and places the glyphs (HarfBuzz). */
#include "convert/base/convert.h"
#include "convert/text/outlines.h"

#include <math.h>
#include <raqm.h>
#include <stdlib.h>
#include <utf8proc.h>

/* Tabs have become spaces, so the text may have grown. */
#define MOST_CODES (4 * MOTE_MAX_TEXT)
/* A text's emoji share this many cells of colour. */
#define SHARED_CELLS 16384.0
#define FINEST_COLORS 48
#define COARSEST_COLORS 8

static uint32_t codes[MOST_CODES];
static size_t code_count;
static mote_reader upload;

/* The text's different glyphs. */
static struct {
    const mote_font *font;
    uint32_t index;
} glyphs[MOTE_MOST_GLYPH_USES];
static uint16_t glyph_count;

void mote_prepare_text(const mote_buffer *input) {
    static const char *const variables[] = {MOTE_FONT_VARIABLES};
    mote_reader in = mote_read(input->data, input->size);
    for (size_t i = 0; i < MOTE_COUNT_OF(variables); i++) {
        char value[4096];
        if (mote_get_text(&in, value, sizeof value) && *value)
            setenv(variables[i], value, true);
    }
    mote_reader text = mote_get_block(&in);
    upload = mote_get_block(&in);
    for (int32_t code; code_count < MOST_CODES && mote_remaining(&text);) {
        utf8proc_ssize_t length = utf8proc_iterate(text.at, (utf8proc_ssize_t)mote_remaining(&text), &code);
        if (length <= 0)
            break;
        codes[code_count++] = (uint32_t)code;
        text.at += length;
    }
    mote_find_system_fonts(codes, code_count);
}

static uint16_t number_glyph(const mote_font *font, uint32_t index) {
    uint16_t number = 0;
    while (number < glyph_count && (glyphs[number].font != font || glyphs[number].index != index))
        number++;
    glyphs[number].font = font;
    glyphs[number].index = index;
    glyph_count += number == glyph_count;
    return number;
}

static int32_t to_units(double length) {
    return (int32_t)lround(fmax(-MOTE_LONGEST_LINE, fmin(length, MOTE_LONGEST_LINE)));
}

/* Keeps the characters that some font has, and notes each one's font. Returns how many. */
static size_t choose_fonts(const uint32_t *line, size_t count, uint32_t *kept, const mote_font **fonts) {
    size_t kept_count = 0;
    for (size_t at = 0; at < count;) {
        mote_grapheme grapheme = mote_first_grapheme(line + at, count - at);
        const mote_font *font = mote_choose_font(grapheme);
        for (size_t i = 0; font && i < grapheme.count; i++) {
            kept[kept_count] = grapheme.codes[i];
            fonts[kept_count] = font;
            kept_count += mote_font_has(font, grapheme.codes[i]);
        }
        at += grapheme.count;
    }
    /* What was left out at an end must not leave its space behind, or the rest would stand off centre. */
    while (kept_count && kept[kept_count - 1] == ' ')
        kept_count--;
    return kept_count;
}

static bool shape_line(const uint32_t *line, size_t count, mote_shaped_text *text) {
    static uint32_t kept[MOST_CODES];
    static const mote_font *fonts[MOST_CODES];
    count = choose_fonts(line, count, kept, fonts);
    raqm_t *shaper = raqm_create();
    bool ok = shaper && (!count || (raqm_set_text(shaper, kept, count) &&
                                    raqm_set_freetype_load_flags(shaper, FT_LOAD_NO_HINTING | FT_LOAD_COLOR)));
    for (size_t i = 0; ok && i < count; i++)
        ok = raqm_set_freetype_face_range(shaper, fonts[i]->face, i, 1);
    ok = ok && (!count || raqm_layout(shaper));
    size_t placed_count = 0;
    const raqm_glyph_t *placed = ok && count ? raqm_get_glyphs(shaper, &placed_count) : NULL;
    double x = 0;
    for (size_t i = 0; placed && i < placed_count; i++) {
        const mote_font *font = fonts[placed[i].cluster];
        if (placed[i].index && MOTE_RECORDS_IN(text->uses, mote_glyph_use) < MOTE_MOST_GLYPH_USES) {
            mote_glyph_use use = {to_units(x + placed[i].x_offset * font->scale),
                                  to_units(placed[i].y_offset * font->scale), number_glyph(font, placed[i].index),
                                  (uint16_t)MOTE_RECORDS_IN(text->lines, int32_t)};
            mote_put_bytes(&text->uses, &use, sizeof use);
        }
        x += placed[i].index ? placed[i].x_advance * font->scale : 0;
    }
    mote_put_bytes(&text->lines, &(int32_t){to_units(x)}, sizeof(int32_t));
    raqm_destroy(shaper);
    return ok;
}

static void add_glyphs(mote_shaped_text *text) {
    double colored = 0;
    for (uint32_t i = 0; i < glyph_count; i++)
        colored += FT_HAS_COLOR(glyphs[i].font->face) != 0;
    int color_side = (int)fmax(COARSEST_COLORS, fmin(sqrt(SHARED_CELLS / fmax(colored, 1)), FINEST_COLORS));
    for (uint32_t i = 0; i < glyph_count; i++)
        mote_add_glyph(text, glyphs[i].font, glyphs[i].index, color_side);
}

const char *mote_convert_text(const mote_buffer *input, mote_buffer *output) {
    (void)input;
    static mote_shaped_text text;
    const char *fault = mote_open_fonts(upload);
    for (size_t start = 0, end; !fault && start <= code_count; start = end + 1) {
        for (end = start; end < code_count && codes[end] != '\n';)
            end++;
        if (!shape_line(codes + start, end - start, &text))
            fault = "the text cannot be shaped";
    }
    add_glyphs(&text);
    mote_put_shaped_text(output, &text);
    return fault;
}

const char *mote_convert_font(const mote_buffer *input, mote_buffer *output) {
    mote_put_u8(output, 0);
    return input->size ? mote_open_fonts(mote_read(input->data, input->size)) : "the file is empty";
}
