/* Sets the motion round an axis outright, and leaves the motion along it and away from it to other operators. */
#include "engine/operators/axis.h"

typedef struct {
    mote_placement placement;
    mote_vec3 center, axis;
    mote_random rate;
    float radius;
} orbit;

static const mote_field fields[] = {
    MOTE_FIELD(VECTOR, orbit, center, "m", "A point on its axis.", MOTE_ANY_PLACE),
    MOTE_AXIS_FIELD(orbit),
    MOTE_FIELD(RANDOM, orbit, rate, "°/s", "How fast each particle goes round.", .initial = {90}, .min = -1e4,
               .max = 1e4),
    MOTE_FIELD(NUMBER, orbit, radius, "m",
               "Beyond this, speed stops growing with distance, so arms wind up as a galaxy's do. Absent: no limit.",
               .min = 1e-3, .max = 1e6, .flags = MOTE_OPTIONAL),
    MOTE_OPERATOR_FIELDS,
};

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    const orbit *path = binding->parameters;
    vec3w center = bound_center(binding, path->center), axis = bound_axis(binding, path->axis);
    /* Nearer the axis than this, the way round it is only rounding. */
    floatw least = 1e-6f * (vec3w_length(center) + binding->frame.scale);
    for (uint32_t i = 0; i < step->vectors; i++) {
        vec3w round = vec3w_cross(axis, vec3w_sub(step->from[i], center));
        floatw distance = vec3w_length(round);
        round = vec3w_scale(round, floatw_select(distance > least, 1 / floatw_max(distance, least), floatw_splat(0)));
        floatw turns = floatw_draw(path->rate, chunk_id(&step->chunk, i), binding->key, 0) * (1.0f / 360);
        if (mote_is_set(path->radius)) {
            float radius = path->radius * binding->frame.scale;
            turns *= radius / floatw_at_least(distance, radius);
        }
        rotationw by = rotation_about(axis, turns * step_seconds(step, i));
        vec3w travel = vec3w_flatten(vec3w_sub(step_position(step, i), step->from[i]), round);
        vec3w position = vec3w_add(step->from[i], travel), velocity = vec3w_flatten(step_velocity(step, i), round);
        position = vec3w_add(position, rotation_change(&by, vec3w_sub(position, center)));
        velocity = vec3w_add(velocity, rotation_change(&by, velocity));
        velocity = vec3w_along(velocity, vec3w_cross(axis, vec3w_sub(position, center)), turns * MOTE_TAU);
        chunk_set_vector(&step->chunk, MOTE_X, i, vec3w_clamp(position, MOTE_STATE_LIMIT));
        chunk_set_vector(&step->chunk, MOTE_VX, i, vec3w_clamp(velocity, MOTE_STATE_LIMIT));
    }
}

MOTE_OPERATOR(orbit) = {MOTE_TYPE("orbit", orbit, fields, "Carries particles round an axis, at their own distance."),
                        MOTE_PHASE_LIMIT, .cost = 5, .apply = apply};
