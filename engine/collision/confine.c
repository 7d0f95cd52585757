/* Lets a solver use the ordinary swept collisions inside its own substeps. */
#include "engine/collision/contact.h"

/* In the effect's metres: further than any solver keeps its particles from a surface that they touch. */
#define FEELER 10.0f

MOTE_INLINE vec3w vector_at(const float *const axes[3], size_t i) {
    return (vec3w){((const floatw *)axes[0])[i], ((const floatw *)axes[1])[i], ((const floatw *)axes[2])[i]};
}

static void confine_run(const mote_step_plan *plan, const mote_moves *moves, uint32_t first, uint32_t count) {
    floatw velocity[3][MOTE_VECTORS], life[MOTE_VECTORS];
    mote_chunk_step step;
    step_open_sweep(&step, count);
    step.ticks_after = moves->to_left;
    float ticks = moves->from_left - moves->to_left;
    vec3w tick_start[MOTE_VECTORS];
    if (plan->has_moving_colliders && moves->tick_start[0]) {
        for (uint32_t i = 0; i < step.vectors; i++)
            tick_start[i] = vector_at(moves->tick_start, first / MOTE_LANES + i);
        step.tick_start = tick_start;
    }
    for (int axis = 0; axis < 3; axis++) {
        step.chunk.channel[MOTE_X + axis] = (mote_word *)moves->to[axis] + first;
        step.chunk.channel[MOTE_VX + axis] = (mote_word *)velocity[axis];
    }
    step.chunk.channel[MOTE_LIFE] = (mote_word *)life;
    step.chunk.channel[MOTE_ID] = (mote_word *)moves->id + first;
    for (uint32_t i = 0; i < step.vectors; i++) {
        step.from[i] = vector_at(moves->from, first / MOTE_LANES + i);
        step.from_velocity[i] =
            vec3w_scale(vec3w_sub(step_position(&step, i), step.from[i]), floatw_splat(MOTE_TICK_RATE / ticks));
        chunk_set_vector(&step.chunk, MOTE_VX, i, step.from_velocity[i]);
        step.ticks[i] = floatw_splat(ticks);
        step.from_age[i] = floatw_splat(0);
        life[i] = floatw_splat(1);
    }
    for (uint32_t slot = count; slot % MOTE_LANES; slot++)
        ((float *)life)[slot] = 0;
    MOTE_WIDE(mote_collide)(plan, &step);
    for (uint32_t i = 0; i < step.vectors; i++)
        ((intw *)moves->touched)[first / MOTE_LANES + i] |= step.touch[i] <= 1;
}

void MOTE_WIDE(mote_confine)(const mote_step_plan *plan, const mote_moves *moves) {
    mote_step_plan bare = *plan;
    bare.writes = 0;
    for (uint32_t first = 0; plan->collider_count && first < moves->count; first += MOTE_CHUNK_SIZE)
        confine_run(&bare, moves, first,
                    moves->count - first < MOTE_CHUNK_SIZE ? moves->count - first : MOTE_CHUNK_SIZE);
}

/* A solver says only that a particle touches something, so the collider is taken to be the nearest along any axis. */
static mote_contact nearest_contact(const mote_nearby *nearby, const mote_chunk_step *step, uint32_t i) {
    const mote_frame *frame = &nearby->plan->solver.frame;
    mote_contact nearest = {.crossing.share = floatw_splat(MOTE_NEVER)}, at;
    for (int feeler = 0; feeler < 6; feeler++) {
        mote_vec3 way = mote_scale(frame->axis[feeler / 2], (feeler % 2 ? FEELER : -FEELER) * frame->scale);
        mote_segment path = {step_position(step, i), .to = vec3w_add(step_position(step, i), vec3w_splat(way))};
        if (!MOTE_WIDE(mote_find_contact)(nearby, step, i, &path, step->impact[i], &at))
            continue;
        intw nearer = at.crossing.share < nearest.crossing.share;
        nearest.crossing.share = floatw_select(nearer, at.crossing.share, nearest.crossing.share);
        nearest.crossing.normal = vec3w_select(nearer, at.crossing.normal, nearest.crossing.normal);
        nearest.collider = (uintw)floatw_select(nearer, (floatw)at.collider, (floatw)nearest.collider);
        nearest.energy_loss = floatw_select(nearer, at.energy_loss, nearest.energy_loss);
        nearest.sticks = (uintw)floatw_select(nearer, (floatw)at.sticks, (floatw)nearest.sticks);
    }
    return nearest;
}

void MOTE_WIDE(mote_take_impacts)(const mote_step_plan *plan, mote_chunk_step *step) {
    const mote_chunk *chunk = &step->chunk;
    mote_nearby nearby;
    MOTE_WIDE(mote_find_nearby)(plan, step, &nearby);
    for (uint32_t i = 0; i < step->vectors; i++) {
        if (!mask_any(step->impact[i]))
            continue;
        mote_contact at = nearest_contact(&nearby, step, i);
        step->touch_normal[i] = at.crossing.normal;
        step->touch_collider[i] = at.collider;
        if (plan->writes & 1U << MOTE_STUCK)
            chunk_array(chunk, MOTE_STUCK)[i] =
                floatw_select(at.sticks != 0, (floatw)at.sticks, chunk_array(chunk, MOTE_STUCK)[i]);
        if (plan->writes & 1U << MOTE_ENERGY)
            chunk_array(chunk, MOTE_ENERGY)[i] *= 1 - at.energy_loss;
    }
}
