/* Text after shaping: which glyphs stand where, with their outlines, so that making a mask of it needs no font.
 * Databases keep these, so a change needs a new format number. */
#ifndef MOTE_ASSETS_SHAPED_TEXT_H
#define MOTE_ASSETS_SHAPED_TEXT_H

#include "engine/shapes/mask.h"
#include "protocol/assets/font_table.h"

/* What lies past these limits is left out. They bound the time that making a mask takes. */
#define MOTE_MOST_GLYPH_USES 8192
#define MOTE_MOST_TEXT_POINTS 200000
#define MOTE_MOST_TEXT_CELLS 65536
#define MOTE_FARTHEST_GLYPH_X 30000
#define MOTE_FARTHEST_GLYPH_Y 6000
#define MOTE_LONGEST_LINE (1 << 27)

/* Lengths are in the built-in font's units. */
typedef struct {
    uint32_t first_point, point_count;
    mote_stamp_picture picture;
} mote_shaped_glyph;

/* `x` is from the line's left end, and `y` from its baseline. */
typedef struct {
    int32_t x, y;
    uint16_t glyph, line;
} mote_glyph_use;

/* Arrays of mote_shaped_glyph, mote_glyph_use, each line's int32_t width, mote_glyph_point and RGB 5:6:5 colours. */
typedef struct {
    mote_buffer glyphs, uses, lines, points, cells;
} mote_shaped_text;

#define MOTE_RECORDS_IN(buffer, type) ((uint32_t)((buffer).size / sizeof(type)))

void mote_put_shaped_text(mote_buffer *out, const mote_shaped_text *text);
/* Fills the zeroed `text`. False for bytes that are malformed or past the limits, or when out of memory. */
bool mote_read_shaped_text(const mote_buffer *bytes, mote_shaped_text *text);
void mote_shaped_text_free(mote_shaped_text *text);

#endif
