/* The radial and tangential acceleration of the classic 2D particle editors. */
#include "engine/operators/axis.h"

typedef struct {
    mote_placement placement;
    mote_vec3 center, axis;
    mote_random radial, tangential;
} swirl;

static const mote_field fields[] = {
    MOTE_FIELD(VECTOR, swirl, center, "m", "A point on its axis.", MOTE_ANY_PLACE),
    MOTE_AXIS_FIELD(swirl),
    MOTE_FIELD(RANDOM, swirl, radial, "m/s²", "Away from the axis. Negative pulls in.", .min = -1e6, .max = 1e6),
    MOTE_FIELD(RANDOM, swirl, tangential, "m/s²", "Round the axis.", .initial = {1}, .min = -1e6, .max = 1e6),
    MOTE_OPERATOR_FIELDS,
};

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    const swirl *push = binding->parameters;
    vec3w center = bound_center(binding, push->center), axis = bound_axis(binding, push->axis);
    /* Nearer the axis than this, the way out is only rounding. */
    floatw least = 1e-5f * (vec3w_length(center) + binding->frame.scale);
    for (uint32_t i = 0; i < step->vectors; i++) {
        uintw id = chunk_id(&step->chunk, i);
        vec3w out = vec3w_flatten(vec3w_sub(step_midpoint(step, i), center), axis);
        out = vec3w_scale(out, binding->frame.scale / floatw_max(vec3w_length(out), least));
        step_accelerate(step, i,
                        vec3w_along(vec3w_scale(out, floatw_draw(push->radial, id, binding->key, 0)),
                                    vec3w_cross(axis, out), floatw_draw(push->tangential, id, binding->key, 1)));
    }
}

MOTE_OPERATOR(swirl) = {MOTE_TYPE("swirl", swirl, fields, "Pushes each particle evenly out from an axis and round it."),
                        MOTE_PHASE_FORCE, .cost = 3, .apply = apply};
