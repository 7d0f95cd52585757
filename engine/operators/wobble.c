/* Sways each particle about its path. It changes velocity, not position, so friction and drag still have their say. */
#include "engine/operators/operator.h"

typedef struct {
    mote_placement placement;
    mote_vec3 amplitude;
    mote_random frequency;
} wobble;

static const mote_field fields[] = {
    MOTE_FIELD(VECTOR, wobble, amplitude, "m", "How far it sways either way on each axis. Drag lessens it.",
               .initial = {0.1f, 0, 0.1f}, .max = MOTE_MAX_METERS),
    MOTE_FIELD(RANDOM, wobble, frequency, "Hz", "Sways a second. Each particle has its own phase on each axis.",
               .initial = {0.5f}, .max = 15, .flags = MOTE_JUMPS),
    MOTE_OPERATOR_FIELDS,
};

enum { STREAM_FREQUENCY, STREAM_PHASES };

static void sway_along(const mote_binding *binding, mote_chunk_step *step, uint32_t axis, float amplitude) {
    const wobble *sway = binding->parameters;
    vec3w reach = vec3w_splat(mote_scale(binding->frame.axis[axis], amplitude * binding->frame.scale * MOTE_TAU));
    for (uint32_t i = 0; i < step->vectors; i++) {
        uintw id = chunk_id(&step->chunk, i);
        floatw frequency = floatw_draw(sway->frequency, id, binding->key, STREAM_FREQUENCY);
        floatw phase = floatw_random(id, binding->key, STREAM_PHASES + axis), pace = frequency * MOTE_TICK_SECONDS;
        /* The sway's velocity in the middle of this step replaces that in the middle of the last. */
        floatw age = floatw_clamp(chunk_array(&step->chunk, MOTE_AGE)[i], 0, 8e6f);
        floatw change = floatw_sin_turns(phase + pace * (age + 0.5f * step->ticks[i]));
        if (!step->newborn)
            change -= floatw_sin_turns(phase + pace * (age - 0.5f * floatw_min(age, floatw_splat(1))));
        chunk_set_vector(&step->chunk, MOTE_VX, i, vec3w_along(step_velocity(step, i), reach, change * frequency));
    }
}

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    mote_vec3 amplitude = ((const wobble *)binding->parameters)->amplitude;
    const float amplitudes[] = {amplitude.x, amplitude.y, amplitude.z};
    for (uint32_t axis = 0; axis < 3; axis++)
        if (amplitudes[axis] > 0)
            sway_along(binding, step, axis, amplitudes[axis]);
}

MOTE_OPERATOR(wobble) = {MOTE_TYPE("wobble", wobble, fields, "Sways particles to and fro, as snow and leaves fall."),
                         MOTE_PHASE_STEER, .cost = 6, .apply = apply};
