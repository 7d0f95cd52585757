/* What a renderer estimates about a batch from a few of its sprites. `sprites` are always the whole picture's. */
#ifndef MOTE_PICTURE_SAMPLING_H
#define MOTE_PICTURE_SAMPLING_H

#include "picture/picture.h"
#include "picture/render_constants.h"

static inline uint32_t mote_batch_sample_count(const mote_batch *batch, uint32_t limit) {
    return batch->count < limit ? batch->count : limit;
}

/* One of `count` sprites spread evenly through the batch. */
static inline const mote_sprite *mote_batch_sample(const mote_sprite *sprites, const mote_batch *batch, uint32_t index,
                                                   uint32_t count) {
    return &sprites[batch->first + (2 * (uint64_t)index + 1) * batch->count / (2 * (uint64_t)count)];
}

/* How far sprites may be drawn outside the batch's own box, which is of one tick and of upright squares. The other
 * arguments are the look's: its anchor's x from -1 to 1, and those of its fields that its `facing` uses, or else 0. */
float mote_batch_margin(const mote_sprite *sprites, const mote_batch *batch, float anchor_x, float stretch,
                        float length, float length_per_speed);

#endif
