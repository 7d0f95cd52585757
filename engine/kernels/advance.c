/* The order of a step: steer, force, move, limit, collide, attributes, rules. */
#include "engine/collision/contact.h"
#include "engine/collision/drift.h"
#include "engine/operators/operator.h"
#include "engine/solvers/solver.h"
#include "engine/step/move.h"

static const mote_operator *operator_of(const mote_binding *binding) {
    return MOTE_WIDE(mote_operator_list)[binding->kind];
}

static void keep_outside(floatw *array, const floatw *before, const intw *inside, uint32_t vectors) {
    for (uint32_t i = 0; i < vectors; i++)
        array[i] = floatw_select(inside[i], array[i], before[i]);
}

static void apply_in_region(const mote_binding *binding, mote_chunk_step *step) {
    const mote_operator *operator= operator_of(binding);
    intw inside[MOTE_VECTORS];
    for (uint32_t i = 0; i < step->vectors; i++)
        inside[i] = shape_contains(&binding->region, step_position(step, i));

    bool is_force = binding->phase == MOTE_PHASE_FORCE;
    uint32_t changed = operator->writes |(is_force ? 0 : (1U << MOTE_AGE) - 1);
    size_t bytes = step->vectors * sizeof(floatw);
    floatw channels[MOTE_CHANNELS][MOTE_VECTORS], drag[MOTE_VECTORS];
    vec3w acceleration[MOTE_VECTORS];
    for (uint32_t rest = changed; rest; rest &= rest - 1)
        mote_copy(channels[__builtin_ctz(rest)], step->chunk.channel[__builtin_ctz(rest)], bytes);
    if (is_force) {
        mote_copy(acceleration, step->acceleration, 3 * bytes);
        mote_copy(drag, step->drag, bytes);
    }

    operator->apply(binding, step);

    for (uint32_t rest = changed; rest; rest &= rest - 1)
        keep_outside(chunk_array(&step->chunk, __builtin_ctz(rest)), channels[__builtin_ctz(rest)], inside,
                     step->vectors);
    if (is_force) {
        keep_outside(step->drag, drag, inside, step->vectors);
        for (uint32_t i = 0; i < step->vectors; i++)
            step->acceleration[i] = vec3w_select(inside[i], step->acceleration[i], acceleration[i]);
    }
}

static void run_phase(const mote_step_plan *plan, mote_phase phase, mote_chunk_step *step) {
    for (uint32_t i = 0; i < plan->operator_count; i++) {
        const mote_binding *binding = &plan->operators[i];
        if (binding->phase != phase)
            continue;
        if (binding->region.parameters)
            apply_in_region(binding, step);
        else
            operator_of(binding)->apply(binding, step);
    }
}

/* As integers, sizes keep their order with NaN above them all, so this sum carries into the sign just past the limit.
 */
MOTE_INLINE bool is_past_limits(const mote_chunk *chunk, uint32_t vectors) {
    const uint32_t headroom = INT32_MAX - (mote_word){MOTE_STATE_LIMIT}.bits;
    uintw carries[2] = {0};
    for (uint32_t i = 0; i < vectors; i++) {
#pragma GCC unroll 6
        for (mote_channel channel = MOTE_X; channel <= MOTE_VZ; channel++)
            carries[channel % 2] |= (uintw)floatw_abs(chunk_array(chunk, channel)[i]) + headroom;
    }
    return mask_any((intw)(carries[0] | carries[1]) < 0);
}

static void keep_within_limits(mote_chunk_step *step) {
    const mote_chunk chunk = step->chunk;
    uint32_t vectors = step->vectors;
    /* Hardly anything is ever that far out, and looking costs less than writing. */
    if (!is_past_limits(&chunk, vectors))
        return;
    for (uint32_t i = 0; i < vectors; i++) {
        chunk_set_vector(&chunk, MOTE_X, i, vec3w_clamp(chunk_vector(&chunk, MOTE_X, i), MOTE_STATE_LIMIT));
        chunk_set_vector(&chunk, MOTE_VX, i, vec3w_clamp(chunk_vector(&chunk, MOTE_VX, i), MOTE_STATE_LIMIT));
    }
}

static void open_step(const mote_step_plan *plan, mote_chunk_step *step, const mote_chunk *chunk,
                      const float *ticks_left) {
    step->chunk = *chunk;
    step->vectors = vectors_for(chunk->count);
    step->newborn = ticks_left != NULL;
    step->drag_varies = step->has_wind = false;
    step->has_colliders = plan->collider_count > 0;
    step->only_slides = false;
    step->tells_hits = plan->tells_hits && step->has_colliders;
    step->air = &plan->air;
    step->tick_start = step->from;
    step->ticks_after = 0;
    if (ticks_left) {
        mote_copy(step->ticks, ticks_left, step->vectors * sizeof(floatw));
        return;
    }
#pragma GCC unroll 4
    for (uint32_t i = 0, vectors = step->vectors; i < vectors; i++)
        step->ticks[i] = floatw_splat(1);
}

/* Whether the plan's one operator can make the move itself. */
static bool has_lone_force(const mote_step_plan *plan) {
    return plan->operator_count == 1 && operator_of(plan->operators)->move &&
           plan->operators->phase == MOTE_PHASE_FORCE && !plan->operators->region.parameters &&
           !plan->solver.parameters && !plan->reads_wind;
}

/* A lone force needs no limits, any more than coasting does. */
static bool needs_limits(const mote_step_plan *plan) {
    return (plan->operator_count && !has_lone_force(plan)) || plan->collider_count || plan->solver.parameters;
}

static void run_before_move(const mote_step_plan *plan, mote_chunk_step *step) {
    vec3w acceleration = vec3w_splat(plan->acceleration);
    floatw drag = floatw_splat(plan->drag);
    for (uint32_t i = 0, vectors = plan->has_forces || step->newborn ? step->vectors : 0; i < vectors; i++) {
        step->acceleration[i] = acceleration;
        step->drag[i] = drag;
    }
    run_phase(plan, MOTE_PHASE_STEER, step);
    run_phase(plan, MOTE_PHASE_FORCE, step);
}

static void note_start(mote_chunk_step *step) {
    const mote_chunk chunk = step->chunk;
    for (uint32_t i = 0, vectors = step->vectors; i < vectors; i++) {
        step->from[i] = chunk_vector(&chunk, MOTE_X, i);
        step->from_velocity[i] = chunk_vector(&chunk, MOTE_VX, i);
        step->from_age[i] = chunk_array(&chunk, MOTE_AGE)[i];
    }
}

static bool may_be_stuck(const mote_chunk *chunk) {
    return chunk->channel[MOTE_STUCK] || chunk->uniform[MOTE_STUCK].bits;
}

static void hold_the_stuck(const mote_step_plan *plan, mote_chunk_step *step) {
    for (uint32_t i = 0; i < step->vectors; i++) {
        uintw stuck = chunk_bits(&step->chunk, MOTE_STUCK, i);
        vec3w drift = drift_of_stuck(plan, stuck, step->from[i]);
        vec3w place = vec3w_along(step->from[i], drift, step->ticks[i]);
        vec3w velocity = vec3w_scale(drift, floatw_splat(MOTE_TICK_RATE));
        chunk_set_vector(&step->chunk, MOTE_X, i, vec3w_select(stuck != 0, place, step_position(step, i)));
        chunk_set_vector(&step->chunk, MOTE_VX, i, vec3w_select(stuck != 0, velocity, step_velocity(step, i)));
    }
}

static bool has_residuals(const mote_chunk *chunk) {
    return chunk->channel[MOTE_RESIDUAL_X] || chunk->channel[MOTE_RESIDUAL_Y] || chunk->channel[MOTE_RESIDUAL_Z];
}

/* Compensated summation: the move is added to the residual, and the coordinate takes as much of that as it can hold. */
static void move_with_residuals(const mote_step_plan *plan, mote_chunk_step *step) {
    floatw start[3][MOTE_VECTORS];
    for (int axis = 0; axis < 3; axis++) {
        floatw *place = chunk_array(&step->chunk, MOTE_X + axis);
        const floatw *residual = chunk_array(&step->chunk, MOTE_RESIDUAL_X + axis);
        for (uint32_t i = 0; residual && i < step->vectors; i++) {
            start[axis][i] = place[i];
            place[i] = floatw_select((uintw)residual[i] != 0, residual[i], place[i]);
        }
    }
    MOTE_WIDE(mote_move)(plan, step);
    for (int axis = 0; axis < 3; axis++) {
        floatw *place = chunk_array(&step->chunk, MOTE_X + axis);
        floatw *residual = chunk_array(&step->chunk, MOTE_RESIDUAL_X + axis);
        for (uint32_t i = 0; residual && i < step->vectors; i++) {
            intw compensated = (uintw)residual[i] != 0;
            floatw sum = start[axis][i] + place[i], rest = place[i] - (sum - start[axis][i]);
            place[i] = floatw_select(compensated, sum, place[i]);
            residual[i] = (floatw)((uintw)floatw_select(rest == 0, floatw_splat(-0.0f), rest) & (uintw)compensated);
        }
    }
}

/* Whether the move needs no arrays of forces. */
static bool can_move_directly(const mote_step_plan *plan, const mote_chunk *chunk, bool newborn) {
    return !has_residuals(chunk) &&
           ((!plan->operator_count && !plan->has_forces) || (!newborn && has_lone_force(plan)));
}

static void move_directly(const mote_step_plan *plan, const mote_chunk *chunk, const float *ticks_left) {
    if (plan->operator_count)
        operator_of(plan->operators)->move(plan, chunk);
    else if (ticks_left)
        MOTE_WIDE(mote_coast_newborns)(plan, chunk, ticks_left);
    else
        MOTE_WIDE(mote_coast)(&plan->coasting, chunk->channel[MOTE_X], chunk->count, 1, chunk->following);
}

static void run_after_move(const mote_step_plan *plan, mote_chunk_step *step) {
    if (plan->acts_after_move || (plan->has_forces && step->has_colliders))
        keep_within_limits(step);
    run_phase(plan, MOTE_PHASE_LIMIT, step);
    if (may_be_stuck(&step->chunk))
        hold_the_stuck(plan, step);
    if (step->has_colliders)
        MOTE_WIDE(mote_collide)(plan, step);
    run_phase(plan, MOTE_PHASE_ATTRIBUTE, step);
}

bool MOTE_WIDE(mote_advance)(const mote_step_plan *plan, const mote_chunk *chunk, const float *ticks_left, bool may_die,
                             mote_events *events) {
    bool has_rules = mote_step_plan_may_fire(plan, may_die);
    bool has_stuck = may_be_stuck(chunk);
    bool is_direct = can_move_directly(plan, chunk, ticks_left != NULL);
    /* Most blocks are nowhere near a collider, and one look at them settles both that and their limits. */
    bool is_clear = is_direct && !ticks_left && !plan->operator_count && plan->collider_count && !has_stuck &&
                    MOTE_WIDE(mote_coasts_clear)(plan, chunk);
    bool has_colliders = plan->collider_count && !is_clear;
    if (is_clear && plan->writes & 1U << MOTE_TOUCHING)
        mote_zero(chunk->channel[MOTE_TOUCHING], vectors_for(chunk->count) * sizeof(floatw));
    if (is_direct && !has_rules && !has_stuck && !has_colliders) {
        move_directly(plan, chunk, ticks_left);
        return false;
    }
    mote_chunk_step step;
    open_step(plan, &step, chunk, ticks_left);
    step.has_colliders = has_colliders;
    if (!is_clear && needs_limits(plan))
        keep_within_limits(&step);
    if (!is_direct)
        run_before_move(plan, &step);
    if (has_rules || has_stuck || has_colliders || plan->acts_after_move)
        note_start(&step);
    if (is_direct)
        move_directly(plan, chunk, ticks_left);
    else if (has_residuals(chunk))
        move_with_residuals(plan, &step);
    else
        MOTE_WIDE(mote_move)(plan, &step);
    run_after_move(plan, &step);
    return has_rules && MOTE_WIDE(mote_fire_rules)(plan, &step, events);
}

static size_t padded_bytes(const mote_chunk *chunk) {
    return (chunk->count + MOTE_WIDEST_VECTOR - 1) / MOTE_WIDEST_VECTOR * sizeof(mote_word[MOTE_WIDEST_VECTOR]);
}

void MOTE_WIDE(mote_gather)(const mote_step_plan *plan, const mote_chunk *chunk, mote_solver_buffers *buffers,
                            uint32_t index) {
    mote_chunk_step step;
    open_step(plan, &step, chunk, NULL);
    keep_within_limits(&step);
    run_before_move(plan, &step);
    mote_chunk flat = mote_solver_chunk(buffers, index);
    for (mote_channel channel = 0; channel < MOTE_CHANNELS; channel++)
        if (chunk->channel[channel])
            mote_copy(flat.channel[channel], chunk->channel[channel], padded_bytes(chunk));
    for (size_t i = 0, at = (size_t)index * MOTE_VECTORS; i < padded_bytes(chunk) / sizeof(floatw); i++, at++) {
        vec3w acceleration = i < step.vectors ? vec3w_clamp(step.acceleration[i], MOTE_STATE_LIMIT) : (vec3w){0};
        ((floatw *)buffers->acceleration[0])[at] = acceleration.x;
        ((floatw *)buffers->acceleration[1])[at] = acceleration.y;
        ((floatw *)buffers->acceleration[2])[at] = acceleration.z;
        vec3w wind = i < step.vectors && step.has_wind ? vec3w_clamp(step.wind[i], MOTE_STATE_LIMIT) : (vec3w){0};
        ((floatw *)buffers->wind[0])[at] = wind.x;
        ((floatw *)buffers->wind[1])[at] = wind.y;
        ((floatw *)buffers->wind[2])[at] = wind.z;
        ((floatw *)buffers->drag)[at] = i < step.vectors ? step.drag[i] : floatw_splat(0);
    }
}

bool MOTE_WIDE(mote_solve)(const mote_step_plan *plan, mote_solver_buffers *buffers) {
    return MOTE_WIDE(mote_solver_list)[plan->solver.kind]->solve(&plan->solver, plan, buffers);
}

/* Rules see a solver's contact as one touch at the end of the step. */
static void note_touches(const mote_step_plan *plan, mote_chunk_step *step, const intw *touched) {
    for (uint32_t i = 0; i < step->vectors; i++) {
        step->touch[i] = floatw_select(touched[i], floatw_splat(1), floatw_splat(MOTE_NEVER));
        step->touch_position[i] = step_position(step, i);
        step->touch_velocity[i] = step_velocity(step, i);
        step->impact[i] = touched[i] & ~(intw)chunk_bits(&step->chunk, MOTE_TOUCHING, i);
        if (plan->writes & 1U << MOTE_TOUCHING)
            chunk_array(&step->chunk, MOTE_TOUCHING)[i] = (floatw)touched[i];
    }
}

void MOTE_WIDE(mote_scatter)(const mote_step_plan *plan, const mote_chunk *chunk, const mote_solver_buffers *buffers,
                             uint32_t index, mote_events *events) {
    mote_chunk_step step;
    open_step(plan, &step, chunk, NULL);
    note_start(&step);
    mote_chunk flat = mote_solver_chunk(buffers, index);
    uint32_t solved = ((1U << MOTE_AGE) - 1) | MOTE_WIDE(mote_solver_list)[plan->solver.kind]->writes;
    for (; solved; solved &= solved - 1)
        mote_copy(chunk->channel[__builtin_ctz(solved)], flat.channel[__builtin_ctz(solved)],
                  chunk->count * sizeof(mote_word));
    for (uint32_t i = 0; i < step.vectors; i++)
        chunk_array(chunk, MOTE_AGE)[i] += 1;
    keep_within_limits(&step);
    run_phase(plan, MOTE_PHASE_LIMIT, &step);
    if (may_be_stuck(chunk))
        hold_the_stuck(plan, &step);
    note_touches(plan, &step, (const intw *)buffers->touched + (size_t)index * MOTE_VECTORS);
    if (step.tells_hits || (plan->writes & (1U << MOTE_STUCK | 1U << MOTE_ENERGY) && step.has_colliders))
        MOTE_WIDE(mote_take_impacts)(plan, &step);
    run_phase(plan, MOTE_PHASE_ATTRIBUTE, &step);
    if (plan->rule_count)
        MOTE_WIDE(mote_fire_rules)(plan, &step, events);
}
