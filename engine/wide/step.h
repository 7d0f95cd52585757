/* One chunk of particles in the middle of a step, as operators and triggers see it. */
#ifndef MOTE_STEP_H
#define MOTE_STEP_H

#include "engine/wide/kernels.h"
#include "engine/wide/wide.h"

/* Before any operator runs, positions and velocities are brought within this, so that their products stay finite. */
#define MOTE_STATE_LIMIT 1e7f
/* A share of the step that stands for "not in this step". */
#define MOTE_NEVER 2.0f

typedef struct {
    mote_chunk chunk;
    uint32_t vectors;
    bool newborn;
    floatw ticks[MOTE_VECTORS]; /* the step's length: 1, or less for a particle born inside the tick */
    /* For MOTE_PHASE_FORCE to add to: m/s², and the rate at which velocity decays. Wind is both. */
    vec3w acceleration[MOTE_VECTORS];
    floatw drag[MOTE_VECTORS];
    bool drag_varies;         /* set it after changing `drag` */
    vec3w wind[MOTE_VECTORS]; /* with `has_wind`: the air's velocity */
    bool has_wind;
    /* The state as the move began. */
    vec3w from[MOTE_VECTORS], from_velocity[MOTE_VECTORS];
    floatw from_age[MOTE_VECTORS];
    /* With colliders: the share of the step at the first touch, or MOTE_NEVER, and the state just after it. */
    floatw touch[MOTE_VECTORS];
    vec3w touch_position[MOTE_VECTORS], touch_velocity[MOTE_VECTORS];
    intw impact[MOTE_VECTORS]; /* the touch is a new collision, not a particle lying or sliding */
    bool has_colliders;
    bool only_slides; /* nothing bounces or sticks */
    /* For moving colliders: where each particle began the tick, and how much of the tick is left after this step. */
    const vec3w *tick_start;
    float ticks_after;
} mote_step;

/* Begins a step that only sweeps `count` particles against colliders, through the whole tick. */
MOTE_INLINE void step_open_sweep(mote_step *step, uint32_t count) {
    step->chunk = (mote_chunk){.count = count, .uniform = mote_channel_defaults};
    step->vectors = vectors_for(count);
    step->newborn = step->drag_varies = false;
    step->has_colliders = step->only_slides = true;
    step->tick_start = step->from;
    step->ticks_after = 0;
}

MOTE_INLINE vec3w step_position(const mote_step *step, uint32_t i) {
    return chunk_vector(&step->chunk, MOTE_X, i);
}

MOTE_INLINE vec3w step_velocity(const mote_step *step, uint32_t i) {
    return chunk_vector(&step->chunk, MOTE_VX, i);
}

MOTE_INLINE floatw step_seconds(const mote_step *step, uint32_t i) {
    return step->ticks[i] * MOTE_TICK_SECONDS;
}

MOTE_INLINE void step_accelerate(mote_step *step, uint32_t i, vec3w acceleration) {
    step->acceleration[i] = vec3w_add(step->acceleration[i], acceleration);
}

/* Draws velocity toward `flow` at `rate` a second. */
MOTE_INLINE void step_carry(mote_step *step, uint32_t i, vec3w flow, floatw rate) {
    step_accelerate(step, i, vec3w_scale(flow, rate));
    step->drag[i] += rate;
    step->drag_varies = true;
}

/* The stages of a step, each in the file of its name. */
void MOTE_WIDE(mote_move)(const mote_plan *plan, mote_step *step);
void MOTE_WIDE(mote_collide)(const mote_plan *plan, mote_step *step);
/* For a solver's particles that have just begun to touch a collider: sticking, and the loss of energy. */
void MOTE_WIDE(mote_take_impacts)(const mote_plan *plan, mote_step *step);
/* Returns whether it ended any life early. */
bool MOTE_WIDE(mote_fire_rules)(const mote_plan *plan, mote_step *step, mote_events *events);

mote_advance_kernel MOTE_WIDE(mote_advance);
mote_coast_kernel MOTE_WIDE(mote_coast);
mote_push_kernel MOTE_WIDE(mote_push);
mote_gather_kernel MOTE_WIDE(mote_gather);
mote_solve_kernel MOTE_WIDE(mote_solve);
mote_scatter_kernel MOTE_WIDE(mote_scatter);
mote_enrol_kernel MOTE_WIDE(mote_enrol);
mote_emit_kernel MOTE_WIDE(mote_emit);
mote_census_kernel MOTE_WIDE(mote_take_census);
mote_foresee_kernel MOTE_WIDE(mote_foresee);
mote_compact_kernel MOTE_WIDE(mote_compact);
mote_hash_kernel MOTE_WIDE(mote_hash);
mote_shade_kernel MOTE_WIDE(mote_shade);
mote_draw_kernel MOTE_WIDE(mote_draw);

#endif
