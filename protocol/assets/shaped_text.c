#include "protocol/assets/shaped_text.h"

#define FORMAT 1
#define PARTS(text)                                                                                                    \
    { &(text)->glyphs, &(text)->uses, &(text)->lines, &(text)->points, &(text)->cells }

void mote_put_shaped_text(mote_buffer *out, const mote_shaped_text *text) {
    const mote_buffer *parts[] = PARTS(text);
    mote_put_u8(out, FORMAT);
    for (size_t i = 0; i < MOTE_COUNT_OF(parts); i++) {
        mote_put_block(out, parts[i]->data, parts[i]->size);
        out->failed |= parts[i]->failed;
    }
}

static bool is_within(int32_t value, int32_t reach) {
    return value >= -reach && value <= reach;
}

/* No two glyphs share points, so the points bound the work. */
static bool has_sound_glyphs(const mote_shaped_text *text) {
    const mote_shaped_glyph *glyphs = (const void *)text->glyphs.data;
    const mote_glyph_point *points = (const void *)text->points.data;
    uint64_t next_point = 0;
    for (uint32_t i = 0; i < MOTE_RECORDS_IN(text->glyphs, *glyphs); i++) {
        const mote_stamp_picture *picture = &glyphs[i].picture;
        if (glyphs[i].first_point != next_point || !is_within(picture->x, MOTE_FARTHEST_GLYPH_X) ||
            !is_within(picture->y, MOTE_FARTHEST_GLYPH_Y))
            return false;
        next_point += glyphs[i].point_count;
    }
    if (next_point != MOTE_RECORDS_IN(text->points, *points) || next_point > MOTE_MOST_TEXT_POINTS)
        return false;
    for (uint32_t i = 0; i < next_point; i++)
        if ((points[i].x != MOTE_PEN_UP && !is_within(points[i].x, MOTE_FARTHEST_GLYPH_X)) ||
            !is_within(points[i].y, MOTE_FARTHEST_GLYPH_Y))
            return false;
    return MOTE_RECORDS_IN(text->cells, uint16_t) <= MOTE_MOST_TEXT_CELLS;
}

static bool has_sound_lines(const mote_shaped_text *text) {
    const mote_glyph_use *uses = (const void *)text->uses.data;
    const int32_t *widths = (const void *)text->lines.data;
    uint32_t use_count = MOTE_RECORDS_IN(text->uses, *uses), line_count = MOTE_RECORDS_IN(text->lines, *widths);
    uint32_t glyph_count = MOTE_RECORDS_IN(text->glyphs, mote_shaped_glyph);
    for (uint32_t i = 0; i < use_count; i++)
        if (uses[i].glyph >= glyph_count || uses[i].line >= line_count || !is_within(uses[i].x, MOTE_LONGEST_LINE) ||
            !is_within(uses[i].y, MOTE_LONGEST_LINE))
            return false;
    for (uint32_t i = 0; i < line_count; i++)
        if (!is_within(widths[i], MOTE_LONGEST_LINE))
            return false;
    return glyph_count <= MOTE_MOST_GLYPH_USES && use_count <= MOTE_MOST_GLYPH_USES && line_count <= MOTE_MAX_TEXT;
}

bool mote_read_shaped_text(const mote_buffer *bytes, mote_shaped_text *text) {
    mote_buffer *parts[] = PARTS(text);
    mote_reader in = mote_read(bytes->data, bytes->size);
    bool ok = mote_get_u8(&in) == FORMAT;
    for (size_t i = 0; ok && i < MOTE_COUNT_OF(parts); i++) {
        mote_reader block = mote_get_block(&in);
        mote_put_bytes(parts[i], block.at, mote_remaining(&block));
        ok = !in.failed && !parts[i]->failed;
    }
    return ok && has_sound_glyphs(text) && has_sound_lines(text);
}

void mote_shaped_text_free(mote_shaped_text *text) {
    mote_buffer *parts[] = PARTS(text);
    for (size_t i = 0; i < MOTE_COUNT_OF(parts); i++)
        mote_buffer_free(parts[i]);
}
