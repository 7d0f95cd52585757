/* Draws fewer sprites where a system is small on screen or the machine is slow. */
#ifndef MOTE_PICTURE_THINNING_H
#define MOTE_PICTURE_THINNING_H

#include "picture/picture.h"

/* A particle stays when its id times this is at most its share's limit, so the same ones stay from picture to picture.
 * Multiples of the golden ratio spread evenly, so consecutive ids are thinned without clumps. */
#define MOTE_THINNING_FACTOR 0x9e3779b9U

static inline uint32_t mote_thinning_limit(float share) {
    return (uint32_t)((double)share * UINT32_MAX);
}

/* The one density, in sprites a pixel, at which all the batches together fit; and the share of one that then stays. */
float mote_thinning_density(const mote_batch *batches, uint32_t count, const mote_detail_limit *detail);
float mote_thinning_share(const mote_batch *batch, const mote_detail_limit *detail, float density);

/* Removes sprites in place, updates the batches, and returns how many are left. A batch that holds only a sample of its
 * `live` keeps it. */
uint32_t mote_thin(mote_batch *batches, uint32_t batch_count, mote_sprite *sprites, const mote_detail_limit *detail);

#endif
