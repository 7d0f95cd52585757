/* The order of a step: steer, force, move, limit, collide, attributes, rules. */
#include "engine/operators/operator.h"

static const mote_operator *operator_of(const mote_binding *binding) {
    return MOTE_WIDE(mote_operator_list)[binding->kind];
}

static void keep_outside(floatw *array, const floatw *before, const intw *inside, uint32_t vectors) {
    for (uint32_t i = 0; i < vectors; i++)
        array[i] = floatw_select(inside[i], array[i], before[i]);
}

static void apply_in_region(const mote_binding *binding, mote_step *step) {
    const mote_operator *operator= operator_of(binding);
    intw inside[MOTE_VECTORS];
    for (uint32_t i = 0; i < step->vectors; i++)
        inside[i] = shape_contains(&binding->region, step_position(step, i));

    bool is_force = operator->phase == MOTE_PHASE_FORCE;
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

static void run_phase(const mote_plan *plan, mote_phase phase, mote_step *step) {
    for (uint32_t i = 0; i < plan->operator_count; i++) {
        const mote_binding *binding = &plan->operators[i];
        if (operator_of(binding)->phase != phase)
            continue;
        if (binding->region.parameters)
            apply_in_region(binding, step);
        else
            operator_of(binding)->apply(binding, step);
    }
}

static void keep_within_limits(mote_step *step) {
    for (mote_channel channel = MOTE_X; channel <= MOTE_VZ; channel++) {
        floatw *array = chunk_array(&step->chunk, channel);
        for (uint32_t i = 0; i < step->vectors; i++)
            array[i] = floatw_clamp(array[i], -MOTE_STATE_LIMIT, MOTE_STATE_LIMIT);
    }
}

static void begin_step(const mote_plan *plan, mote_step *step, const float *ticks_left) {
    for (uint32_t i = 0; i < step->vectors; i++)
        step->ticks[i] = ticks_left ? ((const floatw *)ticks_left)[i] : floatw_splat(1);
    if (plan->operator_count || plan->collider_count)
        keep_within_limits(step);
    for (uint32_t i = 0; (plan->has_forces || ticks_left) && i < step->vectors; i++) {
        step->acceleration[i] = vec3w_splat(plan->acceleration);
        step->drag[i] = floatw_splat(plan->drag);
    }
}

static void note_start(mote_step *step) {
    for (uint32_t i = 0; i < step->vectors; i++) {
        step->from[i] = step_position(step, i);
        step->from_velocity[i] = step_velocity(step, i);
        step->from_age[i] = chunk_array(&step->chunk, MOTE_AGE)[i];
    }
}

static void hold_the_stuck(mote_step *step) {
    for (uint32_t i = 0; i < step->vectors; i++) {
        intw stuck = (intw)chunk_bits(&step->chunk, MOTE_STUCK, i);
        chunk_set_vector(&step->chunk, MOTE_X, i, vec3w_select(stuck, step->from[i], step_position(step, i)));
        chunk_set_vector(&step->chunk, MOTE_VX, i, vec3w_select(stuck, (vec3w){0}, step_velocity(step, i)));
    }
}

bool MOTE_WIDE(mote_advance)(const mote_plan *plan, const mote_chunk *chunk, const float *ticks_left, bool may_die,
                             mote_events *events) {
    bool has_rules = plan->rule_count && (may_die || !plan->only_death_rules);
    bool has_stuck = chunk->channel[MOTE_STUCK] || chunk->uniform[MOTE_STUCK].bits;
    if (!plan->operator_count && !plan->collider_count && !has_rules && !has_stuck && !ticks_left) {
        MOTE_WIDE(mote_coast)(plan, chunk);
        return false;
    }

    mote_step step;
    step.chunk = *chunk;
    step.vectors = vectors_for(chunk->count);
    step.newborn = ticks_left != NULL;
    step.drag_varies = false;
    step.has_colliders = plan->collider_count > 0;
    begin_step(plan, &step, ticks_left);
    run_phase(plan, MOTE_PHASE_STEER, &step);
    run_phase(plan, MOTE_PHASE_FORCE, &step);
    bool acts_after_move =
        plan->operator_count && operator_of(&plan->operators[plan->operator_count - 1])->phase > MOTE_PHASE_FORCE;
    if (has_rules || has_stuck || step.has_colliders || acts_after_move)
        note_start(&step);
    MOTE_WIDE(mote_move)(plan, &step);
    if (acts_after_move || (plan->has_forces && step.has_colliders))
        keep_within_limits(&step);
    run_phase(plan, MOTE_PHASE_LIMIT, &step);
    if (has_stuck)
        hold_the_stuck(&step);
    if (step.has_colliders)
        MOTE_WIDE(mote_collide)(plan, &step);
    run_phase(plan, MOTE_PHASE_ATTRIBUTE, &step);
    return has_rules && MOTE_WIDE(mote_fire_rules)(plan, &step, events);
}
