/* What is stored beside an asset, so that scenes never need its file decoded again. The first byte says what follows:
 * why the file will not do, as text; a block for each part of an image's masks; a model's mesh and then its
 * level, which an asset of an earlier version lacks; a vector field; or, for a font
 * that can be used, nothing that matters. */
#ifndef MOTE_ASSETS_BAKED_H
#define MOTE_ASSETS_BAKED_H

#include "engine/shapes/mask.h"

enum { MOTE_BAKED_REFUSAL, MOTE_BAKED_MASKS, MOTE_BAKED_MESH, MOTE_BAKED_FONT, MOTE_BAKED_VECTORS };
enum { MOTE_PICTURE_PART = 2 * MOTE_MASK_MEASURES, MOTE_MASK_PARTS };

#define MOTE_FGA_TYPE "application/x-fga"
#define MOTE_LARGEST_MASK_PART (40 << 10)

static inline uint32_t mote_mask_part(uint32_t by, bool outline) {
    return 2 * by + outline;
}

#endif
