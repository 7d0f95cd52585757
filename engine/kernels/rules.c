/* Finds which rules fire for which particles in a step, and lists them as events for the world to carry out. */
#include "engine/triggers/formula.h"

/* A state fires as it begins. The latch remembers it from step to step, since a kick, an edit or a region that moves
 * can begin one between steps. Sets the rule's bit in `latches` where the state holds now. */
static mote_trigger_times detect(const mote_rule_binding *binding, const mote_chunk_step *step, uint32_t i,
                                 uintw *latches) {
    const mote_trigger *trigger = MOTE_WIDE(mote_trigger_list)[binding->trigger.kind];
    if (!trigger->test)
        return trigger->detect(&binding->trigger, step, i);
    mote_condition state = trigger->test(&binding->trigger, step, i);
    intw held = (chunk_bits(&step->chunk, MOTE_LATCHES, i) & binding->latch) != 0;
    intw begun = step->newborn ? state.at_start : state.at_start & state.at_end;
    floatw onset = floatw_select(state.at_start, floatw_splat(0), state.onset);
    *latches |= (uintw)state.at_end & binding->latch;
    return fire_once(~held & (begun | (~state.at_start & (onset <= 1))), onset);
}

static bool is_chosen(const mote_rule_binding *binding, uint32_t id, uint32_t occurrence) {
    const mote_binding *trigger = &binding->trigger;
    return binding->rule->chance >= 1 ||
           mote_unit_random(mote_mix(trigger->key + occurrence, (uint32_t)trigger->tick), id) < binding->rule->chance;
}

static float repeats_of(const mote_rule_binding *binding, const mote_trigger_times *firing, int lane) {
    float most = MOTE_WIDE(mote_trigger_list)[binding->trigger.kind]->most_repeats;
    return most > 0 ? mote_min(firing->repeats[lane], most) : firing->repeats[lane];
}

/* The share of the step at which one lane's firing number `occurrence` falls, or MOTE_NEVER past the last. */
static float firing_time(const mote_rule_binding *binding, const mote_trigger_times *firing, int lane,
                         uint32_t occurrence) {
    if (occurrence == 0)
        return firing->first[lane];
    return (float)occurrence > repeats_of(binding, firing, lane)
               ? MOTE_NEVER
               : mote_min(firing->first[lane] + (float)occurrence * firing->period[lane], 1);
}

static mote_vec3 lane_of(vec3w vector, int lane) {
    return (mote_vec3){vector.x[lane], vector.y[lane], vector.z[lane]};
}

static void locate(const mote_chunk_step *step, uint32_t i, int lane, float share, mote_vec3 *position,
                   mote_vec3 *velocity) {
    mote_vec3 from = lane_of(step->from[i], lane), to = lane_of(step_position(step, i), lane);
    mote_vec3 from_velocity = lane_of(step->from_velocity[i], lane),
              to_velocity = lane_of(step_velocity(step, i), lane);
    float touch = step->has_colliders ? step->touch[i][lane] : MOTE_NEVER;
    if (touch > 1) {
        float bend = -0.5f * share * (1 - share) * step->ticks[i][lane] * MOTE_TICK_SECONDS;
        *position = mote_add(mote_lerp(from, to, share), mote_scale(mote_sub(to_velocity, from_velocity), bend));
        *velocity = mote_lerp(from_velocity, to_velocity, share);
    } else if (share < touch) {
        *position = mote_lerp(from, lane_of(step->touch_position[i], lane), share / touch);
        *velocity = from_velocity;
    } else {
        *position = mote_lerp(lane_of(step->touch_position[i], lane), to, (share - touch) / mote_max(1 - touch, 1e-6f));
        *velocity = lane_of(step->touch_velocity[i], lane);
    }
}

static void add_event(mote_events *events, const mote_chunk_step *step, uint32_t i, int lane, uint32_t rule,
                      uint32_t occurrence, const mote_rule_binding *binding, const mote_trigger_times *firing) {
    float share = firing_time(binding, firing, lane, occurrence);
    bool passes_attributes = step->chunk.attribute_count && mote_rule_ends_life(binding->rule);
    if (!mote_events_reserve(events, 1 + passes_attributes)) {
        events->failed = true;
        return;
    }
    mote_event *event = &events->items[events->count++];
    float ticks = step->ticks[i][lane];
    event->system = events->system;
    event->rule = rule;
    event->occurrence = occurrence;
    event->left_out = occurrence ? 0 : (uint32_t)(firing->repeats[lane] - repeats_of(binding, firing, lane));
    event->ticks_left = ticks * (1 - share);
    bool strikes = step->tells_hits && step->has_colliders && step->impact[i][lane] && step->touch[i][lane] == share;
    event->collider = strikes ? step->touch_collider[i][lane] : 0;
    event->normal = strikes ? lane_of(step->touch_normal[i], lane) : (mote_vec3){0};
    for (mote_channel channel = MOTE_AGE; channel < MOTE_CHANNELS; channel++) {
        const mote_word *array = step->chunk.channel[channel];
        event->particle[channel] = array ? array[i * MOTE_LANES + (uint32_t)lane] : step->chunk.uniform[channel];
    }
    event->particle[MOTE_AGE].number = step->from_age[i][lane] + ticks * share;
    locate(step, i, lane, share, (mote_vec3 *)&event->particle[MOTE_X], (mote_vec3 *)&event->particle[MOTE_VX]);
    if (!passes_attributes)
        return;
    event = &events->items[events->count++];
    *event = (mote_event){events->system, .rule = MOTE_ATTRIBUTES_EVENT};
    for (uint32_t slot = 0; slot < step->chunk.attribute_count; slot++)
        event->particle[slot] = mote_attribute_array(&step->chunk, slot)[i * MOTE_LANES + (uint32_t)lane];
}

/* When in the step a life ends, or MOTE_NEVER; and when it is a death, as a move or a split is not. */
typedef struct {
    floatw end, death;
} ending;

static ending find_ending(const mote_step_plan *plan, const mote_chunk_step *step, uint32_t i, uint32_t living,
                          uintw *latches) {
    floatw death = fire_at_age(step, i, chunk_array(&step->chunk, MOTE_LIFE)[i]).first,
           leaving = floatw_splat(MOTE_NEVER);
    for (uint32_t r = 0; r < plan->rule_count; r++) {
        const mote_rule_binding *binding = &plan->rules[r];
        if (!mote_rule_ends_life(binding->rule) || binding->trigger.kind == MOTE_TRIGGER_DEATH)
            continue;
        mote_trigger_times firing = detect(binding, step, i, latches);
        floatw *earliest = binding->rule->action == MOTE_DO_KILL ? &death : &leaving;
        for (uint32_t lanes = living & mask_bits(firing.first <= 1); lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            uint32_t occurrence = 0;
            while (firing_time(binding, &firing, lane, occurrence) <= 1 &&
                   !is_chosen(binding, chunk_id(&step->chunk, i)[lane], occurrence))
                occurrence++;
            (*earliest)[lane] = mote_min((*earliest)[lane], firing_time(binding, &firing, lane, occurrence));
        }
    }
    return (ending){floatw_min(death, leaving), floatw_select(death <= leaving, death, floatw_splat(MOTE_NEVER))};
}

static void list_events(const mote_step_plan *plan, const mote_chunk_step *step, uint32_t i, uint32_t living,
                        ending outcome, uintw *latches, mote_events *events) {
    floatw last = floatw_min(outcome.end, floatw_splat(1));
    for (uint32_t r = 0; r < plan->rule_count; r++) {
        const mote_rule_binding *binding = &plan->rules[r];
        if (binding->rule->action == MOTE_DO_KILL)
            continue;
        mote_trigger_times firing = binding->trigger.kind == MOTE_TRIGGER_DEATH
                                        ? (mote_trigger_times){.first = outcome.death}
                                        : detect(binding, step, i, latches);
        for (uint32_t lanes = living & mask_bits(firing.first <= last); lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            for (uint32_t occurrence = 0; firing_time(binding, &firing, lane, occurrence) <= last[lane]; occurrence++)
                if (is_chosen(binding, chunk_id(&step->chunk, i)[lane], occurrence))
                    add_event(events, step, i, lane, r, occurrence, binding, &firing);
        }
    }
}

bool MOTE_WIDE(mote_fire_rules)(const mote_step_plan *plan, mote_chunk_step *step, mote_events *events) {
    floatw *life = chunk_array(&step->chunk, MOTE_LIFE);
    bool ended_any = false;
    if (plan->has_conditions)
        MOTE_WIDE(mote_evaluate_conditions)(plan, step);
    for (uint32_t i = 0; i < step->vectors; i++) {
        uint32_t living = mask_bits(step->from_age[i] < life[i]);
        if (!living)
            continue;
        uintw latches = {0};
        ending outcome = find_ending(plan, step, i, living, &latches);
        list_events(plan, step, i, living, outcome, &latches, events);
        if (plan->writes & 1U << MOTE_LATCHES)
            chunk_array(&step->chunk, MOTE_LATCHES)[i] = (floatw)latches;
        life[i] = floatw_select(outcome.end <= 1, floatw_splat(0), life[i]);
        ended_any |= mask_any(outcome.end <= 1);
    }
    for (uint32_t r = 0; r < plan->rule_count; r++) {
        const mote_binding *trigger = &plan->rules[r].trigger;
        if (MOTE_WIDE(mote_trigger_list)[trigger->kind]->track)
            MOTE_WIDE(mote_trigger_list)[trigger->kind]->track(trigger, step);
    }
    return ended_any;
}
