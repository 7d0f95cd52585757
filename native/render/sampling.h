/* What can be learnt about a batch from a few of its sprites. */
#ifndef MOTE_SAMPLING_H
#define MOTE_SAMPLING_H

#include "native/render/environment.h"
#include "native/render/looks.h"
#include "picture/picture.h"

static inline uint32_t mote_sample_count(const mote_batch *batch, uint32_t limit) {
    return batch->count < limit ? batch->count : limit;
}

/* One of `count` sprites spread evenly through the batch. `sprites` are the picture's. */
static inline const mote_sprite *mote_sample(const mote_sprite *sprites, const mote_batch *batch, uint32_t index,
                                             uint32_t count) {
    return &sprites[batch->first + (2 * (uint64_t)index + 1) * batch->count / (2 * (uint64_t)count)];
}

/* The batch's own box is of one tick and of upright squares; this allows for motion, stretch, anchors and turning. */
mote_box mote_batch_reach(const mote_sprite *sprites, const mote_batch *batch, const mote_drawn_look *look);
/* Adds one lamp that gives the light of all the batch's sprites, as wide as they are spread. */
void mote_cast_lamp(mote_lamps *lamps, const mote_sprite *sprites, const mote_batch *batch,
                    const mote_drawn_look *look);

#endif
