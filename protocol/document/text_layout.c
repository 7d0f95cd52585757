#include "protocol/document/text_layout.h"

#include "protocol/document/glyphs.h"

#include <stdlib.h>
#include <utf8proc.h>

#define MOST_LETTERS 1000
#define MOST_PIECES 4000
/* Rows of ink are as fine as fits, in the font's units. */
#define FINEST_PITCH 16
#define COARSEST_PITCH 128
#define SPACES_IN_TAB 4
/* Keeps the weights of the most letters, all solid, within 32 bits. */
#define WEIGHT_SHIFT 8

typedef struct {
    uint32_t count, lines;
    mote_glyph glyphs[MOST_LETTERS];
    mote_mask_stamp stamps[MOST_LETTERS];
    uint32_t line_of[MOST_LETTERS], weights[MOST_LETTERS];
    int32_t widths[MOTE_MAX_TEXT]; /* of each line, less the spaces at its end */
} layout;

static bool refuse_character(mote_walk *walk, const uint8_t *text, int length, int32_t code) {
    if (utf8proc_category(code) == UTF8PROC_CATEGORY_CC)
        return mote_refuse(walk, "the control character U+%04X cannot be drawn", code);
    return mote_refuse(walk, "the font, DejaVu Sans Bold, has no \"%.*s\" (U+%04X); draw the text in an image instead",
                       length, (const char *)text, code);
}

static bool set_lines(mote_walk *walk, const uint8_t *text, layout *page) {
    int32_t x = 0, code;
    for (int length; *text; text += length) {
        length = (int)utf8proc_iterate(text, -1, &code);
        if (code == '\n') {
            page->lines += text[1] != 0;
            x = 0;
            continue;
        }
        mote_glyph glyph;
        if (!mote_find_glyph(code == '\t' ? ' ' : (uint32_t)code, &glyph))
            return refuse_character(walk, text, length, code);
        int32_t start = x;
        x += glyph.advance * (code == '\t' ? SPACES_IN_TAB : 1);
        if (!glyph.point_count)
            continue;
        if (page->count == MOST_LETTERS)
            return mote_refuse(walk, "the text has more than the most allowed, %d characters that show", MOST_LETTERS);
        page->glyphs[page->count] = glyph;
        page->stamps[page->count].x = start;
        page->line_of[page->count++] = page->lines - 1;
        page->widths[page->lines - 1] = x;
    }
    return true;
}

/* The middle is halfway along the longest line, and halfway from the first line's capitals to the last's foot. */
static void center(layout *page, uint32_t align) {
    int32_t widest = 0, height = (int32_t)(page->lines - 1) * MOTE_FONT_LINE + MOTE_FONT_CAPITAL;
    for (uint32_t line = 0; line < page->lines; line++)
        widest = page->widths[line] > widest ? page->widths[line] : widest;
    for (uint32_t i = 0; i < page->count; i++) {
        int32_t spare = widest - page->widths[page->line_of[i]];
        page->stamps[i].x += (align == MOTE_ALIGN_LEFT    ? 0
                              : align == MOTE_ALIGN_RIGHT ? spare
                                                          : spare / 2) -
                             widest / 2;
        page->stamps[i].y = height / 2 - MOTE_FONT_CAPITAL - (int32_t)page->line_of[i] * MOTE_FONT_LINE;
    }
}

/* Each different letter is cut once. Returns whether they all fit. */
static bool cut_pieces(layout *page, bool outline, int32_t pitch, mote_buffer *pieces) {
    uint32_t total = 0;
    mote_buffer_clear(pieces);
    for (uint32_t i = 0, same; i < page->count; i++) {
        for (same = 0; page->glyphs[same].code != page->glyphs[i].code;)
            same++;
        mote_mask_stamp *stamp = &page->stamps[i];
        if (same == i) {
            stamp->first = (uint16_t)(pieces->size / sizeof(mote_mask_piece));
            page->weights[i] = outline ? mote_put_glyph_edges(pieces, &page->glyphs[i])
                                       : mote_put_glyph_ink(pieces, &page->glyphs[i], pitch);
            if (pieces->size > MOST_PIECES * sizeof(mote_mask_piece))
                return false;
            stamp->count = (uint16_t)(pieces->size / sizeof(mote_mask_piece) - stamp->first);
        }
        stamp->first = page->stamps[same].first;
        stamp->count = page->stamps[same].count;
        stamp->weight_to = total += page->weights[same] >> WEIGHT_SHIFT;
    }
    return true;
}

static bool write_mask(mote_walk *walk, layout *page, mote_figure *figure) {
    mote_buffer pieces = {0};
    bool fits = cut_pieces(page, figure->outline, FINEST_PITCH, &pieces);
    for (int32_t pitch = 2 * FINEST_PITCH; !fits && !figure->outline && pitch <= COARSEST_PITCH; pitch *= 2)
        fits = cut_pieces(page, false, pitch, &pieces);
    mote_mask_header header = {MOTE_MASK_FORMAT, figure->outline, (uint16_t)page->count,
                               (uint16_t)(pieces.size / sizeof(mote_mask_piece)), MOTE_FONT_CAPITAL};
    mote_put_bytes(&figure->mask, &header, sizeof header);
    mote_put_bytes(&figure->mask, page->stamps, page->count * sizeof *page->stamps);
    mote_put_bytes(&figure->mask, pieces.data, pieces.size);
    bool failed = pieces.failed || figure->mask.failed;
    mote_buffer_free(&pieces);
    if (!fits)
        return mote_refuse(walk, "the text has too many different characters for one mask; share it between emitters");
    return !failed || mote_fail_memory(walk->error);
}

bool mote_bake_text(mote_walk *walk, mote_text_figure *shape) {
    uint8_t *text = NULL;
    /* Joins accents to their letters, makes every kind of line end one, and drops what has no look, such as a BOM. */
    utf8proc_ssize_t size =
        utf8proc_map((const uint8_t *)shape->text, 0, &text,
                     UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_IGNORE | UTF8PROC_NLF2LF);
    if (size < 0)
        return size == UTF8PROC_ERROR_NOMEM ? mote_fail_memory(walk->error)
                                            : mote_refuse(walk, "the text is not UTF-8");
    layout *page = calloc(1, sizeof *page);
    bool ok = page || mote_fail_memory(walk->error);
    if (page) {
        page->lines = 1;
        ok = set_lines(walk, text, page);
        center(page, shape->align);
        ok = ok && write_mask(walk, page, &shape->figure);
    }
    free(page);
    free(text);
    return ok;
}
