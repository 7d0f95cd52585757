#include "engine/triggers/trigger.h"

typedef struct {
    float above, below;
} speed;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, speed, above, "m/s", "Fires as its speed rises above this.", .max = 1e6, .flags = MOTE_OPTIONAL),
    MOTE_FIELD(NUMBER, speed, below, "m/s", "Fires as its speed falls below this.", .max = 1e6, .flags = MOTE_OPTIONAL),
};

/* Velocity changes along a line within a step, so the moment is a quadratic's root, and the top of a throw is found
 * even where no tick lands on it. `sign` is 1 for rising above `limit` and -1 for falling below it. */
static mote_condition passes(const mote_chunk_step *step, uint32_t i, float limit, float sign) {
    limit = mote_min(limit, 2 * MOTE_STATE_LIMIT);
    vec3w from = vec3w_clamp(step->from_velocity[i], MOTE_STATE_LIMIT);
    vec3w to = vec3w_clamp(step_velocity(step, i), MOTE_STATE_LIMIT), gain = vec3w_sub(to, from);
    floatw a = vec3w_dot(gain, gain), b = vec3w_dot(from, gain), c = vec3w_dot(from, from) - limit * limit;
    floatw discriminant = b * b - a * c;
    floatw share = (sign * floatw_sqrt(floatw_at_least(discriminant, 0)) - b) / floatw_at_least(a, 1e-20f);
    intw at_end = sign * (vec3w_dot(to, to) - limit * limit) > 0;
    intw dips = sign < 0 ? (discriminant > 0) & (b < 0) & (-b < a) : (intw){0};
    if (step->has_colliders) {
        intw bounced = step->touch[i] <= 1;
        share = floatw_select(bounced, step->touch[i], share);
        dips &= ~bounced;
    }
    return (mote_condition){sign * c > 0, at_end, fire_once(at_end | dips, share).first};
}

static mote_condition test(const mote_binding *binding, const mote_chunk_step *step, uint32_t i) {
    const speed *limits = binding->parameters;
    mote_condition fast = {.onset = floatw_splat(MOTE_NEVER)}, slow = fast;
    if (mote_is_set(limits->above))
        fast = passes(step, i, limits->above * binding->frame.scale, 1);
    if (mote_is_set(limits->below))
        slow = passes(step, i, limits->below * binding->frame.scale, -1);
    return (mote_condition){fast.at_start | slow.at_start, fast.at_end | slow.at_end,
                            floatw_min(fast.onset, slow.onset)};
}

MOTE_TRIGGER(speed) = {MOTE_TYPE("speed", speed, fields, "Its speed passes a limit, or is past it at birth."),
                       .test = test};
