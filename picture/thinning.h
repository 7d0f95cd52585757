/* Draws fewer sprites where a system is small on screen or the machine is slow. */
#ifndef MOTE_PICTURE_THINNING_H
#define MOTE_PICTURE_THINNING_H

#include "picture/picture.h"

/* Removes sprites in place, updates the batches, and returns how many are left. Which go is decided by their ids, so
 * the same ones stay from picture to picture. A limit of 0 is no limit. */
uint32_t mote_thin(mote_batch *batches, uint32_t batch_count, mote_sprite *sprites, const mote_detail_limit *detail);

#endif
