/* Moves particles by the exact solution of dv/dt = acceleration - drag * v, so no result depends on the step. */
#include "engine/step/step.h"

/* Each tick of a vector waits for the one before, so this many take their ticks side by side. */
#define ABREAST 4

typedef struct {
    floatw keep, reach, fall, gain;
    bool level; /* `fall` and `gain` are +0 */
} axis_motion;

MOTE_INLINE void coast_abreast(axis_motion by, floatw *positions, floatw *velocities, size_t vectors, uint32_t ticks) {
    floatw position[ABREAST], velocity[ABREAST];
#pragma GCC unroll 4
    for (size_t i = 0; i < vectors; i++)
        position[i] = positions[i], velocity[i] = velocities[i];
    /* Adding +0 changes only -0, and no other result depends on that sign, so the last tick can do it for all. */
    for (; by.level && ticks > 1; ticks--) {
#pragma GCC unroll 4
        for (size_t i = 0; i < vectors; i++) {
            position[i] += velocity[i] * by.reach;
            velocity[i] *= by.keep;
        }
    }
    do {
#pragma GCC unroll 4
        for (size_t i = 0; i < vectors; i++) {
            position[i] += velocity[i] * by.reach + by.fall;
            velocity[i] = velocity[i] * by.keep + by.gain;
        }
    } while (--ticks);
#pragma GCC unroll 4
    for (size_t i = 0; i < vectors; i++)
        positions[i] = position[i], velocities[i] = velocity[i];
}

MOTE_INLINE void age_abreast(floatw *ages, size_t vectors, uint32_t ticks) {
    floatw age[ABREAST];
#pragma GCC unroll 4
    for (size_t i = 0; i < vectors; i++)
        age[i] = ages[i];
    do {
#pragma GCC unroll 4
        for (size_t i = 0; i < vectors; i++)
            age[i] += 1;
    } while (--ticks);
#pragma GCC unroll 4
    for (size_t i = 0; i < vectors; i++)
        ages[i] = age[i];
}

void MOTE_WIDE(mote_coast)(const mote_coasting *motion, mote_word *x, uint32_t count, uint32_t ticks,
                           const mote_word *following) {
    floatw(*array)[MOTE_VECTORS] = (floatw(*)[MOTE_VECTORS])x;
    size_t vectors = vectors_for(count), grouped = vectors - vectors % ABREAST;
    for (size_t axis = 0; axis < 3; axis++) {
        floatw *position = array[MOTE_X + axis], *velocity = array[MOTE_VX + axis];
        mote_word fall = {(&motion->fall.x)[axis]}, gain = {(&motion->gain.x)[axis]};
        axis_motion by = {floatw_splat(motion->keep), floatw_splat(motion->reach), floatw_splat(fall.number),
                          floatw_splat(gain.number), .level = !fall.bits && !gain.bits};
        for (size_t i = 0; i < grouped; i += ABREAST) {
            prefetch_following(following, 2 * (axis * MOTE_VECTORS + i), 2 * ABREAST);
            coast_abreast(by, position + i, velocity + i, ABREAST, ticks);
        }
        for (size_t i = grouped; i < vectors; i++)
            coast_abreast(by, position + i, velocity + i, 1, ticks);
    }
    for (size_t i = 0; i < grouped; i += ABREAST) {
        prefetch_following(following, MOTE_AGE * MOTE_VECTORS + i, ABREAST);
        age_abreast(array[MOTE_AGE] + i, ABREAST, ticks);
    }
    for (size_t i = grouped; i < vectors; i++)
        age_abreast(array[MOTE_AGE] + i, 1, ticks);
}

typedef struct {
    floatw keep, reach, sweep;
} factors;

/* (exp(-x) - 1 + x) / x², for x up to 1/2. */
MOTE_INLINE floatw remainder_series(floatw x) {
    return 0.5f - x * (1.0f / 6 - x * (1.0f / 24 - x * (1.0f / 120 - x * (1.0f / 720 - x * (1.0f / 5040)))));
}

MOTE_INLINE factors factors_for(floatw drag, floatw seconds) {
    floatw x = drag * seconds;
    floatw second = remainder_series(x), first = 1 - x * second, keep = 1 - x * first;
    intw strong = x > 0.5f;
    if (mask_any(strong)) {
        floatw part = floatw_min(x, floatw_splat(32)) * (1.0f / 64);
        floatw decay = 1 - part * (1 - part * remainder_series(part));
        for (int doubling = 0; doubling < 6; doubling++)
            decay *= decay;
        keep = floatw_select(strong, decay, keep);
        first = floatw_select(strong, (1 - decay) / x, first);
        second = floatw_select(strong, (1 - first) / x, second);
    }
    return (factors){keep, first * seconds, second * seconds * seconds};
}

MOTE_INLINE void move_vector(const mote_chunk *chunk, const mote_chunk_step *step, uint32_t i, factors by) {
    vec3w velocity = chunk_vector(chunk, MOTE_VX, i), acceleration = step->acceleration[i];
    vec3w travel = vec3w_along(vec3w_scale(velocity, by.reach), acceleration, by.sweep);
    prefetch_following(chunk->following, (size_t)i * MOTE_LIFE, MOTE_LIFE);
    chunk_set_vector(chunk, MOTE_X, i, vec3w_add(chunk_vector(chunk, MOTE_X, i), travel));
    chunk_set_vector(chunk, MOTE_VX, i, vec3w_along(vec3w_scale(velocity, by.keep), acceleration, by.reach));
    chunk_array(chunk, MOTE_AGE)[i] += step->ticks[i];
}

void MOTE_WIDE(mote_move)(const mote_step_plan *plan, mote_chunk_step *step) {
    /* No store can change a copy, so its pointers stay in registers. */
    const mote_chunk chunk = step->chunk;
    uint32_t vectors = step->vectors;
    if (step->newborn || step->drag_varies) {
        for (uint32_t i = 0; i < vectors; i++)
            move_vector(&chunk, step, i, factors_for(step->drag[i], step_seconds(step, i)));
    } else if (plan->has_forces) {
        factors by = {floatw_splat(plan->coasting.keep), floatw_splat(plan->coasting.reach), floatw_splat(plan->sweep)};
        for (uint32_t i = 0; i < vectors; i++)
            move_vector(&chunk, step, i, by);
    } else {
        MOTE_WIDE(mote_coast)(&plan->coasting, chunk.channel[MOTE_X], chunk.count, 1, chunk.following);
    }
}
