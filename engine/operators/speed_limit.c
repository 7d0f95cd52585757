/* Holds speed within bounds. It corrects the move as well, so that no force takes a particle further than they allow.
 */
#include "engine/operators/operator.h"

typedef struct {
    mote_placement placement;
    float max, min;
} speed_limit;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, speed_limit, max, "m/s", "The greatest speed; 0 holds particles still.", .initial = {10},
               .max = 1e6),
    MOTE_FIELD(NUMBER, speed_limit, min, "m/s", "The least speed of a particle that moves at all. `max` overrules it.",
               .max = 1e6),
    MOTE_OPERATOR_FIELDS,
};

MOTE_INLINE vec3w with_length_between(vec3w a, floatw length, floatw least, floatw most) {
    return vec3w_scale(a, floatw_min(floatw_max(length, least), most) / floatw_at_least(length, 1e-12f));
}

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    const speed_limit *limit = binding->parameters;
    floatw most = floatw_splat(mote_min(limit->max * binding->frame.scale, MOTE_STATE_LIMIT));
    floatw least = floatw_splat(limit->min * binding->frame.scale);
    for (uint32_t i = 0; i < step->vectors; i++) {
        vec3w velocity = step_velocity(step, i), position = step_position(step, i);
        floatw speed = vec3w_length(velocity), seconds = step_seconds(step, i);
        intw outside = (speed > most) | (speed < least);
        if (!mask_any(outside))
            continue;
        vec3w travel = vec3w_sub(position, step->from[i]);
        travel = with_length_between(travel, vec3w_length(travel), least * seconds, most * seconds);
        chunk_set_vector(&step->chunk, MOTE_X, i, vec3w_select(outside, vec3w_add(step->from[i], travel), position));
        chunk_set_vector(&step->chunk, MOTE_VX, i,
                         vec3w_select(outside, with_length_between(velocity, speed, least, most), velocity));
    }
}

MOTE_OPERATOR(speed_limit) = {MOTE_TYPE("speed_limit", speed_limit, fields, "Keeps speed between two bounds."),
                              MOTE_PHASE_LIMIT, .cost = 2, .apply = apply};
