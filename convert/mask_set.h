/* All that `image` shapes can ask of one picture, as it is stored beside the asset. After MOTE_MASK_SET_BAKED comes a
 * block for each part, which `mote-convert masks` prints. After MOTE_MASK_SET_REFUSED comes the reason, as text. */
#ifndef MOTE_MASK_SET_H
#define MOTE_MASK_SET_H

#include "engine/shapes/mask.h"

enum { MOTE_MASK_SET_REFUSED, MOTE_MASK_SET_BAKED };
enum { MOTE_PICTURE_PART = 2 * MOTE_MASK_MEASURES, MOTE_MASK_PARTS };

#define MOTE_LARGEST_MASK_PART (40 << 10)

static inline uint32_t mote_mask_part(uint32_t by, bool outline) {
    return 2 * by + outline;
}

#endif
