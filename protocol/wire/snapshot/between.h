/* A track's particles at a moment between its last two snapshots. */
#ifndef MOTE_SNAPSHOT_BETWEEN_H
#define MOTE_SNAPSHOT_BETWEEN_H

#include "protocol/wire/snapshot/track.h"

/* The source of a view, with room for the chunk that it read last. */
typedef struct {
    _Alignas(MOTE_ALIGNMENT) mote_word computed[MOTE_FIRST_UNSEEN][MOTE_CHUNK_SIZE];
    mote_word uniform[MOTE_CHANNELS];
    const mote_track *track;
    float ticks_back; /* from the newest snapshot, at most the track's span */
} mote_between;

/* A view's `read_chunk`, for a source that is a mote_between. */
void mote_between_read_chunk(const mote_view *view, uint32_t index, mote_chunk *chunk);

#endif
