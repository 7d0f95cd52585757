/* A predictor's particles at a moment between its last two snapshots. */
#ifndef MOTE_SNAPSHOT_INTERPOLATION_H
#define MOTE_SNAPSHOT_INTERPOLATION_H

#include "protocol/snapshot/predictor.h"

/* The chunk that was read last, of whichever system. */
typedef struct {
    _Alignas(MOTE_ALIGNMENT) mote_word computed[MOTE_FIRST_UNSEEN][MOTE_CHUNK_SIZE];
    mote_word attributes[MOTE_MAX_ATTRIBUTES][MOTE_CHUNK_SIZE];
    mote_word uniform[MOTE_CHANNELS];
} mote_interpolated_chunk;

/* The source of a view. */
typedef struct {
    mote_interpolated_chunk *chunk;
    const mote_predictor *predictor;
    float ticks_back; /* from the newest snapshot, at most the predictor's span */
    uint32_t attribute_count;
    /* If so, `carrying` takes a place, measured from `center`, to the velocity that its system's frame has there. */
    bool is_carried;
    mote_vec3 center;
    mote_frame carrying;
} mote_interpolation;

/* Velocities are worked out from places in the world, so those of a local system include its frame's motion, which in
 * a world they do not. This has that taken off, for a frame that goes `from` one `to` another and is `now` between. */
void mote_carry_interpolation(mote_interpolation *moment, const mote_frame *from, const mote_frame *to,
                              const mote_frame *now);

/* A view's `read_chunk`, for a source that is a mote_interpolation. */
void mote_interpolate_chunk(const mote_view *view, uint32_t index, mote_chunk *chunk);

#endif
