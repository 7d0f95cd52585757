/* Positions in half their bytes, for pages that are sent in every picture. Each coordinate is 16 bits: a count of steps
 * across the box round the page's particles.
 *
 * The words are a texel for the box's low corner, a texel for the steps, and an array for each axis. An array's first
 * slots are in the low halves of its words and the rest in the high halves, so no lanes are shuffled. */
#ifndef MOTE_PICTURE_PACKING_H
#define MOTE_PICTURE_PACKING_H

#include "engine/pool/pool.h"
#include "picture/box.h"
#include "picture/upload.h"

/* Whether positions in this box would stay within 1 mm. Velocities are taken from them, so a step in each tick must
 * also be lost in `speed`, the range of the system's. */
bool mote_box_suits_packing(mote_box box, float speed);
/* Adds the chunk's positions to the part. False, with nothing added, when their box does not suit. */
bool mote_pack_positions(mote_upload_part *part, const mote_chunk *chunk, float speed);

#endif
