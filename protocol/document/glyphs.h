/* The built-in font's letters, as pieces of a mask. */
#ifndef MOTE_GLYPHS_H
#define MOTE_GLYPHS_H

#include "engine/shapes/mask.h"
#include "protocol/assets/font_table.h"

bool mote_find_glyph(uint32_t code, mote_glyph *glyph);
/* Each appends mote_mask_piece records, and returns their whole weight. Ink is cut in rows `pitch` units high. */
uint32_t mote_put_glyph_edges(mote_buffer *pieces, const mote_glyph *glyph);
uint32_t mote_put_glyph_ink(mote_buffer *pieces, const mote_glyph *glyph, int32_t pitch);

#endif
