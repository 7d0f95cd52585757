/* Cuts a glyph's outline into the pieces of a mask. */
#ifndef MOTE_GLYPHS_H
#define MOTE_GLYPHS_H

#include "protocol/assets/shaped_text.h"

typedef struct {
    const mote_glyph_point *points;
    uint32_t count;
} mote_outline;

/* Each appends mote_mask_piece records, and returns their whole weight. Edges are joined until they are `shortest`
 * units long, and ink is cut in rows `pitch` units high. */
uint32_t mote_put_glyph_edges(mote_buffer *pieces, mote_outline outline, int32_t shortest);
uint32_t mote_put_glyph_ink(mote_buffer *pieces, mote_outline outline, int32_t pitch);

#endif
