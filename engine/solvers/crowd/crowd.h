/* The parts of the crowd solver, which crowd.c explains. Each adds to a member's steering vector. */
#ifndef MOTE_CROWD_H
#define MOTE_CROWD_H

#include "engine/simd/gather.h"
#include "engine/solvers/grid.h"
#include "engine/solvers/solver.h"

/* The most neighbours that a member heeds. */
#define MOTE_CROWD_NEIGHBOURS 32

typedef struct {
    mote_random speed;
    float agility, sight, view, spacing;
    float separation, alignment, cohesion, wander, level, avoidance, look_ahead;
    bool ground;
    mote_map goals;
} mote_crowd;

/* One chunk of a crowd in the middle of a step. Lengths are in the system's space. */
typedef struct {
    const mote_crowd *crowd;
    const mote_step_plan *plan;
    const mote_binding *binding;
    mote_chunk chunk;
    uint32_t vectors;
    float agility, spacing;
    vec3w heading[MOTE_VECTORS];  /* unit vectors */
    vec3w flocking[MOTE_VECTORS]; /* its neighbours' part of the steering */
    vec3w steering[MOTE_VECTORS]; /* the way it would go; a length of 1 asks for all its agility */
    floatw cruise[MOTE_VECTORS];  /* its own speed */
    floatw haste[MOTE_VECTORS];   /* times that, what it wants now */
    floatw limit[MOTE_VECTORS];   /* the speed from which it can still stop where it means to */
} mote_members;

/* All scratch memory, zeroed at first. */
typedef struct {
    mote_grid grid;
    /* In birth order, which is no order in space, so each member's is one record and costs one cache miss. */
    struct mote_stance {
        mote_record4 heading, flocking; /* `flocking` is its neighbours' part of the steering */
    } * stances;
    struct mote_neighbour *by_slot;
    uint32_t stance_capacity, by_slot_capacity;
} mote_flock;

/* A length of the crowd's, kept where its square is finite and not 0. */
static inline float crowd_length(const mote_binding *binding, float meters) {
    return mote_clamp(meters * binding->frame.scale, 1e-9f, MOTE_STATE_LIMIT);
}

MOTE_INLINE vec3w crowd_up(const mote_binding *binding) {
    return vec3w_splat(binding->frame.axis[1]);
}

/* `a` without what a member on the ground cannot act on. */
MOTE_INLINE vec3w crowd_flatten(const mote_crowd *crowd, const mote_binding *binding, vec3w a) {
    return crowd->ground ? vec3w_along(a, crowd_up(binding), -vec3w_dot(a, crowd_up(binding))) : a;
}

/* The unit vector of `a` at right angles to a member's heading. Straight ahead or behind, it is the member's right. */
MOTE_INLINE vec3w crowd_sideways(const mote_members *members, uint32_t i, vec3w a) {
    vec3w heading = members->heading[i], side = vec3w_along(a, heading, -vec3w_dot(a, heading));
    side = vec3w_along(side, vec3w_cross(heading, crowd_up(members->binding)), floatw_splat(1e-4f));
    return vec3w_normalize(side, vec3w_splat(members->binding->frame.axis[0]));
}

/* Fills in the stances. False when out of memory. */
bool MOTE_WIDE(mote_flock_look)(mote_flock *flock, const mote_binding *binding, const mote_solver_buffers *buffers);

extern const mote_family MOTE_WIDE(mote_crowd_goals);
void MOTE_WIDE(mote_crowd_pursue)(mote_members *members);
double MOTE_WIDE(mote_crowd_goals_cost)(const mote_map *goals);

void MOTE_WIDE(mote_crowd_avoid)(mote_members *members);
/* Moves the chunk by its velocities, and corrects them for what it meets. */
void MOTE_WIDE(mote_crowd_move)(const mote_members *members, int32_t *touched);

#endif
