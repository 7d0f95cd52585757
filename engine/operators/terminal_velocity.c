/* Drag that grows as the square of speed, as air's does on a raindrop. */
#include "engine/operators/operator.h"

typedef struct {
    mote_placement placement;
    float speed, gravity;
} terminal_velocity;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, terminal_velocity, speed, "m/s", "The speed at which a falling particle settles.",
               .initial = {5}, .min = 1e-3, .max = 1e6),
    MOTE_FIELD(NUMBER, terminal_velocity, gravity, "m/s²",
               "The acceleration that the drag balances at that speed. A `force` supplies the fall itself.",
               .initial = {9.81f}, .max = 1e6),
    MOTE_OPERATOR_FIELDS,
};

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    const terminal_velocity *fall = binding->parameters;
    float per_meter = fall->gravity / (fall->speed * fall->speed * binding->frame.scale);
    for (uint32_t i = 0; i < step->vectors; i++) {
        /* The speed in the middle of the step, solved implicitly, so that even a feather settles without ringing. */
        floatw half = 0.5f * step_seconds(step, i);
        vec3w pushed = vec3w_clamp(vec3w_along(step_velocity(step, i), step->acceleration[i], half), 1e12f);
        floatw free = vec3w_length(pushed) / (1 + step->drag[i] * half);
        floatw speed = 2 * free / (1 + floatw_sqrt(1 + 4 * per_meter * half * free));
        step->drag[i] += floatw_min(per_meter * speed, floatw_splat(1e6f));
    }
    step->drag_varies = true;
}

MOTE_OPERATOR(terminal_velocity) = {
    MOTE_TYPE("terminal_velocity", terminal_velocity, fields, "Air resistance that settles a fall at a given speed."),
    MOTE_PHASE_FORCE, .cost = 3, .apply = apply};
