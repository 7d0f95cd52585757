/* A bounce costs the same for one lane as for a whole vector, and in most vectors few lanes have one. So those few are
 * copied side by side into a step of their own, bounced there, and copied back. No lane's result depends on its
 * neighbours, so this changes no bit. */
#ifndef MOTE_PACK_H
#define MOTE_PACK_H

#include "engine/step/step.h"

/* A vector with more lanes to bounce than this is left where it is. */
#define MOTE_MOST_PACKED_LANES (MOTE_LANES / 2)

typedef struct {
    uint32_t count;
    uint16_t slots[MOTE_CHUNK_SIZE]; /* where each came from */
    mote_chunk_step step;
    vec3w tick_start[MOTE_VECTORS];
    floatw channels[11][MOTE_VECTORS];
} mote_packed;

/* `lanes` has a bit for each of vector `i` that is to be packed. */
MOTE_INLINE void packed_add(mote_packed *packed, uint32_t i, uint32_t lanes) {
    for (; lanes; lanes &= lanes - 1)
        packed->slots[packed->count++] = (uint16_t)(i * MOTE_LANES + (uint32_t)__builtin_ctz(lanes));
}

/* Fills `packed->step` with what collisions read of those slots. There must be at least one. */
void MOTE_WIDE(mote_pack_lanes)(const mote_chunk_step *step, bool has_motion, mote_packed *packed);
/* Copies back what collisions have written. */
void MOTE_WIDE(mote_unpack_lanes)(const mote_packed *packed, mote_chunk_step *step);

#endif
