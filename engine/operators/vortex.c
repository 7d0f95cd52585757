/* A whirl of air. Its core turns as a solid, and outside that its speed falls as 1 / distance, as a real one's does. */
#include "engine/operators/axis.h"

typedef struct {
    mote_placement placement;
    mote_vec3 center, axis;
    float speed, radius, pull, lift, rate;
} vortex;

static const mote_field fields[] = {
    MOTE_FIELD(VECTOR, vortex, center, "m", "A point on its axis.", MOTE_ANY_PLACE),
    MOTE_AXIS_FIELD(vortex),
    MOTE_FIELD(NUMBER, vortex, speed, "m/s", "The speed round the axis, at `radius`.", .initial = {2}, .min = -1e6,
               .max = 1e6),
    MOTE_FIELD(NUMBER, vortex, radius, "m", "Where it is fastest. At r it has 2 r × radius / (r² + radius²) of that.",
               .initial = {1}, .min = 1e-3, .max = 1e6),
    MOTE_FIELD(NUMBER, vortex, pull, "m/s", "The speed toward the axis, at `radius`. Negative flings outward.",
               .min = -1e6, .max = 1e6),
    MOTE_FIELD(NUMBER, vortex, lift, "m/s", "The speed along the axis, on it. At `radius` it is half.", .min = -1e6,
               .max = 1e6),
    MOTE_FIELD(NUMBER, vortex, rate, "1/s", "How fast a particle takes up the whirl's velocity.", .initial = {2},
               .max = 1000),
    MOTE_OPERATOR_FIELDS,
};

/* Radians a second. A tick cannot follow a faster turn. */
#define MAX_HELD_TURN 30.0f

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    const vortex *whirl = binding->parameters;
    float scale = binding->frame.scale, per_radius = 1 / (whirl->radius * scale);
    vec3w center = bound_center(binding, whirl->center), axis = bound_axis(binding, whirl->axis);
    for (uint32_t i = 0; i < step->vectors; i++) {
        vec3w out = vec3w_flatten(vec3w_sub(step_midpoint(step, i), center), axis);
        out = vec3w_scale(out, floatw_splat(per_radius));
        vec3w round = vec3w_cross(axis, out);
        floatw square = vec3w_dot(out, out), share = scale / (1 + square);
        vec3w flow = vec3w_scale(round, 2 * whirl->speed * share);
        flow = vec3w_along(vec3w_along(flow, out, -2 * whirl->pull * share), axis, whirl->lift * share);
        step_carry(step, i, flow, floatw_splat(whirl->rate));

        /* The low pressure in the core bends paths round it, so that only `pull` changes a particle's distance. */
        floatw turn = floatw_clamp(2 * whirl->speed * per_radius * share, -MAX_HELD_TURN, MAX_HELD_TURN);
        floatw along = vec3w_dot(step_velocity(step, i), round) / floatw_at_least(square, 1e-12f);
        step_accelerate(step, i, vec3w_scale(out, -turn * along));
    }
}

MOTE_OPERATOR(vortex) = {MOTE_TYPE("vortex", vortex, fields, "Whirls particles about an axis, as a tornado does."),
                         MOTE_PHASE_FORCE, .cost = 4, .apply = apply};
