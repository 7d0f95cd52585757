/* Finds what a particle's path meets first among a system's colliders. */
#ifndef MOTE_CONTACT_H
#define MOTE_CONTACT_H

#include "engine/wide/sweep.h"

#define MOTE_MAX_NEARBY 256

typedef struct {
    mote_crossing crossing;
    vec3w origin; /* of the collider */
    floatw bounce, friction, energy_loss;
    uintw sticks; /* the collider's id where it holds the particle, and otherwise 0 */
    /* Of a moving collider, as in engine/world/collider.h. */
    vec3w drift;
    floatw shear;
} mote_contact;

/* A straight path, with the ticks that are left of the tick at each of its ends. */
typedef struct {
    vec3w from, to;
    floatw from_left, to_left;
} mote_segment;

enum { MOTE_STREAM_PASS, MOTE_STREAM_STICK };

MOTE_INLINE intw passes_through(const mote_collider *collider, uintw id) {
    return collider->pass > 0 ? floatw_random(id, collider->key, MOTE_STREAM_PASS) < collider->pass : (intw){0};
}

/* The colliders that a path within `low` and `high` could meet. More than fit count as all. */
typedef struct {
    const mote_plan *plan;
    mote_vec3 low, high;
    uint32_t count, colliders[MOTE_MAX_NEARBY];
} mote_nearby;

/* For the moves of a whole chunk. */
void MOTE_WIDE(mote_find_nearby)(const mote_plan *plan, const mote_step *step, mote_nearby *nearby);
/* For the lanes of vector `i` that are `moving`. False, with `nearest` unset, when none meets anything. */
bool MOTE_WIDE(mote_find_contact)(const mote_nearby *nearby, const mote_step *step, uint32_t i,
                                  const mote_segment *path, intw moving, mote_contact *nearest);
/* For a segment in the collider's own frame. */
void MOTE_WIDE(mote_cross_collider)(const mote_collider *collider, MOTE_SWEEP);
/* Where the `lanes` that stand at `from`, against `last`, can be after the step's remaining `ticks`. Those that
 * must step aside lose their `velocity`. */
vec3w MOTE_WIDE(mote_squeeze)(const mote_nearby *nearby, const mote_step *step, uint32_t i, const vec3w *from,
                              floatw ticks, const mote_contact *last, intw lanes, vec3w *velocity);

#endif
