/* The move of one vector of particles under forces, by the exact solution of dv/dt = acceleration - drag * v. */
#ifndef MOTE_MOVE_H
#define MOTE_MOVE_H

#include "engine/step/step.h"

/* Velocity keeps `keep` of itself and gains `reach` of the acceleration. Position gains `reach` of the velocity and
 * `sweep` of the acceleration. */
typedef struct {
    floatw keep, reach, sweep, ticks;
} move_factors;

/* For a whole tick, with the plan's own drag. */
MOTE_INLINE move_factors move_factors_of(const mote_step_plan *plan) {
    return (move_factors){floatw_splat(plan->coasting.keep), floatw_splat(plan->coasting.reach),
                          floatw_splat(plan->sweep), floatw_splat(1)};
}

/* (exp(-x) - 1 + x) / x², for x up to 1/2. */
MOTE_INLINE floatw remainder_series(floatw x) {
    return 0.5f - x * (1.0f / 6 - x * (1.0f / 24 - x * (1.0f / 120 - x * (1.0f / 720 - x * (1.0f / 5040)))));
}

MOTE_INLINE move_factors factors_for(floatw drag, floatw ticks) {
    floatw seconds = ticks * MOTE_TICK_SECONDS, x = drag * seconds;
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
    return (move_factors){keep, first * seconds, second * seconds * seconds, ticks};
}

/* `x` is the vector's own, and the arrays up to MOTE_AGE follow each other MOTE_CHUNK_SIZE apart. */
MOTE_INLINE void move_vector(floatw *x, vec3w acceleration, move_factors by) {
    floatw(*array)[MOTE_VECTORS] = (floatw(*)[MOTE_VECTORS])x;
    vec3w position = {*array[MOTE_X], *array[MOTE_Y], *array[MOTE_Z]};
    vec3w velocity = {*array[MOTE_VX], *array[MOTE_VY], *array[MOTE_VZ]};
    *array[MOTE_AGE] += by.ticks;
    position = vec3w_add(position, vec3w_along(vec3w_scale(velocity, by.reach), acceleration, by.sweep));
    velocity = vec3w_along(vec3w_scale(velocity, by.keep), acceleration, by.reach);
    *array[MOTE_X] = position.x, *array[MOTE_Y] = position.y, *array[MOTE_Z] = position.z;
    *array[MOTE_VX] = velocity.x, *array[MOTE_VY] = velocity.y, *array[MOTE_VZ] = velocity.z;
}

/* Moves newborns that feel only the plan's own acceleration and drag. */
void MOTE_WIDE(mote_coast_newborns)(const mote_step_plan *plan, const mote_chunk *chunk, const float *ticks_left);

#endif
