/* Finds what a particle's path meets first among a system's colliders. */
#ifndef MOTE_CONTACT_H
#define MOTE_CONTACT_H

#include "engine/wide/sweep.h"

#define MOTE_MAX_NEARBY 256

typedef struct {
    mote_crossing crossing;
    vec3w origin; /* of the collider */
    floatw bounce, friction, energy_loss;
    intw sticks;
} mote_contact;

/* The colliders that a path within `low` and `high` could meet. More than fit count as all. */
typedef struct {
    const mote_plan *plan;
    mote_vec3 low, high;
    uint32_t count, colliders[MOTE_MAX_NEARBY];
} mote_nearby;

/* For the moves of a whole chunk. */
void MOTE_WIDE(mote_find_nearby)(const mote_plan *plan, const mote_step *step, mote_nearby *nearby);
/* For the lanes of vector `i` that are `moving`. False, with `nearest` unset, when none meets anything. */
bool MOTE_WIDE(mote_find_contact)(const mote_nearby *nearby, const mote_step *step, uint32_t i, const vec3w *from,
                                  const vec3w *to, intw moving, mote_contact *nearest);

#endif
