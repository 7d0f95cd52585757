/* A liquid in the middle of a tick. All of it is scratch memory.
 * Particles are in the grid's order. Lengths are in reaches, the distance within which two particles act on each other,
 * and times are in substeps. Each lane sums its own particle's neighbours in the grid's order, and padding adds exact
 * zeros, so no result depends on the lane width. */
#ifndef MOTE_FLOW_H
#define MOTE_FLOW_H

#include "engine/simd/gather.h"
#include "engine/solvers/grid.h"
#include "engine/solvers/solver.h"

/* This bounds the work however particles crowd. At rest each has about 24. */
#define MOTE_FLOW_NEIGHBOURS 48
#define MOTE_FLOW_FEELERS 6

/* What a particle has round it deep in liquid at rest. Sums are over its neighbours, at distances r, with t = 1 - r. */
typedef struct {
    float spacing;
    float density; /* Σ t³ */
    float slope;   /* Σ t⁴, the square of the density's gradient */
    float cover;   /* Σ (1 - r²)², a wider sum that falls short near the surface */
    float contact; /* Σ t², the weights by which momentum and heat pass */
    float spread;  /* Σ t² r² over twice the dimensions, which turns a diffusivity into a share of those weights */
    /* A wall stands for the particle's mirror image, times these. */
    float wall_density, wall_lean, wall_contact;
    float stress; /* that gives a surface tension of 1 */
} mote_packing;

/* The plane of a collider near each lane's particle. */
typedef struct {
    vec3w normal;
    floatw offset;
    floatw share; /* of the wall that this plane stands for, as several may be the same one; 0 for none */
    floatw friction;
    vec3w velocity;
} mote_wall;

typedef struct mote_frozen_body mote_frozen_body;

typedef struct {
    const mote_packing *packing;
    float reach;             /* in metres */
    uint32_t count, vectors; /* `vectors` covers a multiple of 8 slots */
    mote_grid grid;

    vec3w *origin; /* in metres, as the tick began */
    vec3w *start, *position, *velocity, *acceleration;
    floatw *keep;  /* the share of velocity that drag leaves */
    floatw *grown; /* rises from 0 to 1 in a particle's first ticks */
    floatw *pressure, *heat;
    intw *frozen;
    uintw *id;
    /* What neighbours read: such as a place with its pressure, and a velocity. One more record lies far away. */
    mote_record4 *places, *motions;

    /* A vector's neighbours are rows of one record's offset for each lane, padded with the far record. */
    uint32_t *first_row, *rows;
    uint32_t *first_wall;
    mote_wall *walls;
    bool has_moving_walls;

    uint32_t *solid_of; /* for each frozen slot */
    mote_frozen_body *solids;
    uint32_t solid_count;

    floatw *memory;
    uint32_t capacity, row_capacity, wall_capacity, solid_capacity;
} mote_flow;

/* How near a wall lets a particle come, in spacings. */
#define MOTE_FLOW_CLEARANCE 0.4f

MOTE_INLINE uint32_t flow_far_slot(const mote_flow *flow) {
    return flow->vectors * MOTE_LANES;
}

MOTE_INLINE const uint32_t *flow_rows(const mote_flow *flow, uint32_t i) {
    return flow->rows + (size_t)flow->first_row[i] * MOTE_LANES;
}

MOTE_INLINE const mote_wall *flow_walls(const mote_flow *flow, uint32_t i) {
    return flow->walls + flow->first_wall[i];
}

MOTE_INLINE floatw wall_distance(const mote_wall *wall, vec3w point) {
    return vec3w_dot(wall->normal, point) - wall->offset;
}

/* To the particle's mirror image. */
MOTE_INLINE floatw mirror_distance(const mote_wall *wall, vec3w here) {
    return floatw_clamp(2 * wall_distance(wall, here), 0, 1);
}

static const uint32_t side_by_side[] = {0, 16, 32, 48, 64, 80, 96, 112};

MOTE_INLINE record4w own_records(const mote_record4 *records, uint32_t i) {
    return gather_records(records + (size_t)i * MOTE_LANES, side_by_side);
}

MOTE_INLINE void put_records(mote_record4 *records, uint32_t i, vec3w vector, floatw extra) {
    scatter_records(records + (size_t)i * MOTE_LANES, side_by_side, vector, extra);
}

/* Those that return false have run out of memory. */
bool MOTE_WIDE(mote_flow_find_neighbours)(mote_flow *flow);
/* `flat` is the normal of a 2D liquid's plane, or 0. */
bool MOTE_WIDE(mote_flow_find_walls)(mote_flow *flow, const mote_step_plan *plan, mote_vec3 flat, float substeps);
/* Slows the liquid of vector `i` so that its next move stops short of its walls. */
void MOTE_WIDE(mote_flow_meet_walls)(mote_flow *flow, uint32_t i);
/* Moves the walls on by a substep. */
void MOTE_WIDE(mote_flow_move_walls)(mote_flow *flow);
/* Adds surface tension to the tick's accelerations. */
void MOTE_WIDE(mote_flow_add_tension)(mote_flow *flow, float tension, float wetting, float substeps);
/* Gives velocities one substep of pressure, viscosity and the tick's accelerations. */
void MOTE_WIDE(mote_flow_accelerate)(mote_flow *flow, float viscosity);
/* A tick of heat: `conduction` between neighbours, and `exposure` to `ambient` at the surface. */
void MOTE_WIDE(mote_flow_conduct)(mote_flow *flow, float conduction, float exposure, float ambient);
bool MOTE_WIDE(mote_flow_find_solids)(mote_flow *flow);
/* Makes the velocities of each solid those of one rigid move, which stops short of the walls. */
void MOTE_WIDE(mote_flow_stiffen_solids)(mote_flow *flow);

#endif
