/* A predictor's particles at a moment between its last two snapshots. */
#ifndef MOTE_SNAPSHOT_INTERPOLATION_H
#define MOTE_SNAPSHOT_INTERPOLATION_H

#include "protocol/snapshot/predictor.h"

/* The source of a view, with room for the chunk that it read last. */
typedef struct {
    _Alignas(MOTE_ALIGNMENT) mote_word computed[MOTE_FIRST_UNSEEN][MOTE_CHUNK_SIZE];
    mote_word uniform[MOTE_CHANNELS];
    const mote_predictor *predictor;
    float ticks_back; /* from the newest snapshot, at most the predictor's span */
} mote_interpolation;

/* A view's `read_chunk`, for a source that is a mote_interpolation. */
void mote_interpolate_chunk(const mote_view *view, uint32_t index, mote_chunk *chunk);

#endif
