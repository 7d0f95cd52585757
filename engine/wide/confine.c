/* Lets a solver use the ordinary swept collisions inside its own substeps. */
#include "engine/solvers/solver.h"

static void confine_run(const mote_plan *plan, const mote_moves *moves, uint32_t first, uint32_t count) {
    floatw velocity[3][MOTE_VECTORS], life[MOTE_VECTORS];
    mote_step step;
    step.chunk = (mote_chunk){.count = count, .uniform = mote_channel_defaults};
    step.vectors = vectors_for(count);
    step.newborn = step.drag_varies = false;
    step.has_colliders = true;
    for (int axis = 0; axis < 3; axis++) {
        step.chunk.channel[MOTE_X + axis] = (mote_word *)moves->to[axis] + first;
        step.chunk.channel[MOTE_VX + axis] = (mote_word *)velocity[axis];
    }
    step.chunk.channel[MOTE_LIFE] = (mote_word *)life;
    step.chunk.channel[MOTE_ID] = (mote_word *)moves->id + first;
    for (uint32_t i = 0; i < step.vectors; i++) {
        size_t at = first / MOTE_LANES + i;
        step.from[i] = (vec3w){((const floatw *)moves->from[0])[at], ((const floatw *)moves->from[1])[at],
                               ((const floatw *)moves->from[2])[at]};
        step.from_velocity[i] =
            vec3w_scale(vec3w_sub(step_position(&step, i), step.from[i]), floatw_splat(1 / moves->seconds));
        chunk_set_vector(&step.chunk, MOTE_VX, i, step.from_velocity[i]);
        step.ticks[i] = floatw_splat(moves->seconds * MOTE_TICK_RATE);
        step.from_age[i] = floatw_splat(0);
        life[i] = floatw_splat(1);
    }
    for (uint32_t slot = count; slot % MOTE_LANES; slot++)
        ((float *)life)[slot] = 0;
    MOTE_WIDE(mote_collide)(plan, &step);
    for (uint32_t i = 0; i < step.vectors; i++)
        ((intw *)moves->touched)[first / MOTE_LANES + i] |= step.touch[i] <= 1;
}

void MOTE_WIDE(mote_confine)(const mote_plan *plan, const mote_moves *moves) {
    mote_plan bare = *plan;
    bare.writes = 0;
    for (uint32_t first = 0; plan->collider_count && first < moves->count; first += MOTE_CHUNK_SIZE)
        confine_run(&bare, moves, first,
                    moves->count - first < MOTE_CHUNK_SIZE ? moves->count - first : MOTE_CHUNK_SIZE);
}
