/* One chunk of particles in the middle of a step, as operators and triggers see it. */
#ifndef MOTE_STEP_H
#define MOTE_STEP_H

#include "engine/simd/wide.h"
#include "engine/step/kernels.h"

#define MOTE_VECTORS (MOTE_CHUNK_SIZE / MOTE_LANES)

MOTE_INLINE floatw *chunk_array(const mote_chunk *chunk, mote_channel channel) {
    return (floatw *)chunk->channel[channel];
}

MOTE_INLINE uintw chunk_bits(const mote_chunk *chunk, mote_channel channel, uint32_t i) {
    return chunk->channel[channel] ? ((const uintw *)chunk->channel[channel])[i]
                                   : uintw_splat(chunk->uniform[channel].bits);
}

MOTE_INLINE floatw chunk_read(const mote_chunk *chunk, mote_channel channel, uint32_t i) {
    return (floatw)chunk_bits(chunk, channel, i);
}

MOTE_INLINE uintw chunk_id(const mote_chunk *chunk, uint32_t i) {
    return (uintw)chunk_array(chunk, MOTE_ID)[i];
}

MOTE_INLINE intw chunk_alive(const mote_chunk *chunk, uint32_t i) {
    return chunk_array(chunk, MOTE_AGE)[i] < chunk_array(chunk, MOTE_LIFE)[i];
}

/* A large system does not fit in the nearest caches, and a chunk's arrays are too short for the processor to foresee.
 * So a pass asks for the next chunk as it goes: `count` vectors of it, from `first`. */
MOTE_INLINE void prefetch_following(const mote_word *following, size_t first, size_t count) {
#if MOTE_LANES > 1 && !defined(MOTE_WASM_SIMD)
    if (!following)
        return;
#pragma GCC unroll 5
    for (size_t line = 0; line < count * sizeof(floatw); line += 64)
        __builtin_prefetch((const char *)following + first * sizeof(floatw) + line, 0, 2);
#else
    (void)following, (void)first, (void)count;
#endif
}

/* `first` is MOTE_X or MOTE_VX. */
MOTE_INLINE vec3w chunk_vector(const mote_chunk *chunk, mote_channel first, uint32_t i) {
    return (vec3w){chunk_array(chunk, first)[i], chunk_array(chunk, first + 1)[i], chunk_array(chunk, first + 2)[i]};
}

MOTE_INLINE void chunk_set_vector(const mote_chunk *chunk, mote_channel first, uint32_t i, vec3w value) {
    chunk_array(chunk, first)[i] = value.x;
    chunk_array(chunk, first + 1)[i] = value.y;
    chunk_array(chunk, first + 2)[i] = value.z;
}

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
    const mote_placed_grid *air;
    /* The state as the move began. */
    vec3w from[MOTE_VECTORS], from_velocity[MOTE_VECTORS];
    floatw from_age[MOTE_VECTORS];
    /* With colliders: the share of the step at the first touch, or MOTE_NEVER, and the state just after it. */
    floatw touch[MOTE_VECTORS];
    vec3w touch_position[MOTE_VECTORS], touch_velocity[MOTE_VECTORS];
    intw impact[MOTE_VECTORS]; /* the touch is a new collision, not a particle lying or sliding */
    /* With `tells_hits`: the surface's normal at that touch, and 1 + the collider's index in the plan. */
    vec3w touch_normal[MOTE_VECTORS];
    uintw touch_collider[MOTE_VECTORS];
    bool has_colliders, tells_hits;
    bool only_slides; /* nothing bounces or sticks */
    /* For moving colliders: where each particle began the tick, and how much of the tick is left after this step. */
    const vec3w *tick_start;
    float ticks_after;
    uintw conditions[MOTE_VECTORS]; /* a bit for each rule whose formula holds, by its `ordinal` */
} mote_chunk_step;

/* Begins a step that only sweeps `count` particles against colliders, through the whole tick. */
MOTE_INLINE void step_open_sweep(mote_chunk_step *step, uint32_t count) {
    step->chunk = (mote_chunk){.count = count, .uniform = mote_channel_defaults};
    step->vectors = vectors_for(count);
    step->newborn = step->drag_varies = step->tells_hits = false;
    step->has_colliders = step->only_slides = true;
    step->tick_start = step->from;
    step->ticks_after = 0;
}

MOTE_INLINE vec3w step_position(const mote_chunk_step *step, uint32_t i) {
    return chunk_vector(&step->chunk, MOTE_X, i);
}

MOTE_INLINE vec3w step_velocity(const mote_chunk_step *step, uint32_t i) {
    return chunk_vector(&step->chunk, MOTE_VX, i);
}

MOTE_INLINE floatw step_seconds(const mote_chunk_step *step, uint32_t i) {
    return step->ticks[i] * MOTE_TICK_SECONDS;
}

MOTE_INLINE void step_accelerate(mote_chunk_step *step, uint32_t i, vec3w acceleration) {
    step->acceleration[i] = vec3w_add(step->acceleration[i], acceleration);
}

/* Draws velocity toward `flow` at `rate` a second. */
MOTE_INLINE void step_carry(mote_chunk_step *step, uint32_t i, vec3w flow, floatw rate) {
    step_accelerate(step, i, vec3w_scale(flow, rate));
    step->drag[i] += rate;
    step->drag_varies = true;
}

/* Stages of a step, in engine/kernels/. Firing the rules returns whether it ended any life early. */
void MOTE_WIDE(mote_move)(const mote_step_plan *plan, mote_chunk_step *step);
bool MOTE_WIDE(mote_fire_rules)(const mote_step_plan *plan, mote_chunk_step *step, mote_events *events);

#define MOTE_DECLARE_KERNEL(name) mote_##name##_kernel MOTE_WIDE(mote_##name);
MOTE_KERNELS(MOTE_DECLARE_KERNEL)

#endif
