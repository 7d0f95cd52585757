/* Moves particles by the exact solution of dv/dt = acceleration - drag * v, so no result depends on the step. */
#include "engine/wide/step.h"

void MOTE_WIDE(mote_coast)(const mote_coasting *motion, mote_word *x, uint32_t count, uint32_t ticks,
                           const mote_word *following) {
    floatw(*array)[MOTE_VECTORS] = (floatw(*)[MOTE_VECTORS])x;
    vec3w fall = vec3w_splat(motion->fall), gain = vec3w_splat(motion->gain);
    floatw keep = floatw_splat(motion->keep), reach = floatw_splat(motion->reach);
    for (size_t i = 0, vectors = vectors_for(count); i < vectors; i++) {
        prefetch_following(following, MOTE_LIFE, i);
        vec3w position = {array[MOTE_X][i], array[MOTE_Y][i], array[MOTE_Z][i]};
        vec3w velocity = {array[MOTE_VX][i], array[MOTE_VY][i], array[MOTE_VZ][i]};
        floatw age = array[MOTE_AGE][i];
        for (uint32_t tick = 0; tick < ticks; tick++) {
            position = vec3w_add(position, vec3w_along(fall, velocity, reach));
            velocity = vec3w_along(gain, velocity, keep);
            age += 1;
        }
        array[MOTE_X][i] = position.x, array[MOTE_Y][i] = position.y, array[MOTE_Z][i] = position.z;
        array[MOTE_VX][i] = velocity.x, array[MOTE_VY][i] = velocity.y, array[MOTE_VZ][i] = velocity.z;
        array[MOTE_AGE][i] = age;
    }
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

MOTE_INLINE void move_vector(const mote_chunk *chunk, const mote_step *step, uint32_t i, factors by) {
    vec3w velocity = chunk_vector(chunk, MOTE_VX, i), acceleration = step->acceleration[i];
    vec3w travel = vec3w_along(vec3w_scale(velocity, by.reach), acceleration, by.sweep);
    prefetch_following(chunk->following, MOTE_LIFE, i);
    chunk_set_vector(chunk, MOTE_X, i, vec3w_add(chunk_vector(chunk, MOTE_X, i), travel));
    chunk_set_vector(chunk, MOTE_VX, i, vec3w_along(vec3w_scale(velocity, by.keep), acceleration, by.reach));
    chunk_array(chunk, MOTE_AGE)[i] += step->ticks[i];
}

void MOTE_WIDE(mote_move)(const mote_plan *plan, mote_step *step) {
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
