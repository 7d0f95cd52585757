/* Moves particles by the exact solution of dv/dt = acceleration - drag * v, so no result depends on the step. */
#include "engine/step/move.h"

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

void MOTE_WIDE(mote_coast_newborns)(const mote_step_plan *plan, const mote_chunk *chunk, const float *ticks_left) {
    floatw *x = chunk_array(chunk, MOTE_X), drag = floatw_splat(plan->drag);
    vec3w acceleration = vec3w_splat(plan->acceleration);
    for (uint32_t i = 0, vectors = vectors_for(chunk->count); i < vectors; i++)
        move_vector(x + i, acceleration, factors_for(drag, ((const floatw *)ticks_left)[i]));
}

void MOTE_WIDE(mote_move)(const mote_step_plan *plan, mote_chunk_step *step) {
    floatw *x = chunk_array(&step->chunk, MOTE_X);
    MOTE_ASSERT(chunk_array(&step->chunk, MOTE_AGE) == x + (size_t)MOTE_AGE * MOTE_VECTORS);
    const mote_word *following = step->chunk.following;
    uint32_t vectors = step->vectors;
    if (step->newborn || step->drag_varies) {
        for (uint32_t i = 0; i < vectors; i++) {
            prefetch_following(following, (size_t)i * MOTE_LIFE, MOTE_LIFE);
            move_vector(x + i, step->acceleration[i], factors_for(step->drag[i], step->ticks[i]));
        }
    } else if (plan->has_forces) {
        move_factors by = move_factors_of(plan);
        for (uint32_t i = 0; i < vectors; i++) {
            prefetch_following(following, (size_t)i * MOTE_LIFE, MOTE_LIFE);
            move_vector(x + i, step->acceleration[i], by);
        }
    } else {
        MOTE_WIDE(mote_coast)(&plan->coasting, (mote_word *)x, step->chunk.count, 1, following);
    }
}
