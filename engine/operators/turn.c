/* Steers each particle round its own circle. */
#include "engine/operators/axis.h"

typedef struct {
    mote_placement placement;
    mote_vec3 axis;
    mote_random rate;
} turn;

static const mote_field fields[] = {
    MOTE_AXIS_FIELD(turn),
    MOTE_FIELD(RANDOM, turn, rate, "°/s", "Each particle keeps its own for life.", .initial = {90}, .min = -1e4,
               .max = 1e4),
    MOTE_OPERATOR_FIELDS,
};

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    const turn *steering = binding->parameters;
    vec3w axis = bound_axis(binding, steering->axis);
    for (uint32_t i = 0; i < step->vectors; i++) {
        floatw degrees = floatw_draw(steering->rate, chunk_id(&step->chunk, i), binding->key, 0);
        rotationw by = rotation_about(axis, degrees * step_seconds(step, i) * (1.0f / 360));
        vec3w velocity = step_velocity(step, i);
        chunk_set_vector(&step->chunk, MOTE_VX, i, vec3w_add(velocity, rotation_change(&by, velocity)));
    }
}

MOTE_OPERATOR(turn) = {MOTE_TYPE("turn", turn, fields, "Turns velocity about an axis, and keeps speed."),
                       MOTE_PHASE_STEER, .cost = 2, .apply = apply};
