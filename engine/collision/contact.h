/* Finds what a particle's path meets first among a system's colliders. */
#ifndef MOTE_CONTACT_H
#define MOTE_CONTACT_H

#include "engine/collision/collider.h"
#include "engine/shapes/sweep.h"

#define MOTE_MAX_NEARBY 256

typedef struct {
    mote_crossing crossing;
    vec3w origin; /* of the collider */
    floatw bounce, friction, energy_loss;
    uintw collider; /* 1 + its index in the plan */
    uintw sticks;   /* the collider's id where it holds the particle, and otherwise 0 */
    /* Of a moving collider, as in engine/collision/collider.h. */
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
    const mote_step_plan *plan;
    mote_vec3 low, high;
    mote_vec3 colliders_low, colliders_high; /* a box round them all */
    uint32_t count, colliders[MOTE_MAX_NEARBY];
} mote_nearby;

/* Whether the chunk is within MOTE_STATE_LIMIT, and sure to meet no collider if it coasts for a tick. */
bool MOTE_WIDE(mote_coasts_clear)(const mote_step_plan *plan, const mote_chunk *chunk);
/* For the moves of a whole chunk. */
void MOTE_WIDE(mote_find_nearby)(const mote_step_plan *plan, const mote_chunk_step *step, mote_nearby *nearby);
/* For each vector of that chunk, a bit for each living lane whose move might meet one of them. */
void MOTE_WIDE(mote_find_near_lanes)(const mote_nearby *nearby, const mote_chunk_step *step,
                                     uint8_t lanes[MOTE_VECTORS]);
/* For the lanes of vector `i` that are `moving`. False, with `nearest` unset, when none meets anything. */
bool MOTE_WIDE(mote_find_contact)(const mote_nearby *nearby, const mote_chunk_step *step, uint32_t i,
                                  const mote_segment *path, intw moving, mote_contact *nearest);
/* For a segment in the collider's own frame. */
void MOTE_WIDE(mote_cross_collider)(const mote_collider *collider, MOTE_SWEEP);
/* Where the `lanes` that stand at `from`, against `last`, can be after the step's remaining `ticks`. Those that
 * must step aside lose their `velocity`. */
vec3w MOTE_WIDE(mote_squeeze)(const mote_nearby *nearby, const mote_chunk_step *step, uint32_t i, const vec3w *from,
                              floatw ticks, const mote_contact *last, intw lanes, vec3w *velocity);

/* The collision stage of a step. */
void MOTE_WIDE(mote_collide)(const mote_step_plan *plan, mote_chunk_step *step);
/* For a solver's particles that have just begun to touch a collider: sticking, the loss of energy, and what
 * was hit. */
void MOTE_WIDE(mote_take_impacts)(const mote_step_plan *plan, mote_chunk_step *step);

/* Moves of `count` particles in any order. Arrays are aligned, and padded to a multiple of 8. */
typedef struct {
    uint32_t count;
    float from_left, to_left; /* the share of the tick that is left at each end: 1 and 0 for a whole tick */
    const float *from[3];
    float *to[3];
    const uint32_t *id;
    int32_t *touched;           /* bits are set, never cleared */
    const float *tick_start[3]; /* where the particles began the tick, unless that is `from` */
} mote_moves;

/* Cuts each move short at the plan's colliders and lets it slide along them, with their friction. A solver finds
 * velocities from positions, so a bounce inside its substeps would only make it jitter. */
void MOTE_WIDE(mote_confine)(const mote_step_plan *plan, const mote_moves *moves);

#endif
