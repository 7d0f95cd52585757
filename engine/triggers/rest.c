#include "engine/triggers/trigger.h"

typedef struct {
    float speed, seconds;
} rest;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, rest, speed, "m/s", "At or below this it counts as still.", .initial = {0.05f}, .max = 1e6),
    MOTE_FIELD(NUMBER, rest, seconds, "s", "How long it must stay still.", .initial = {0.25f}, .max = MOTE_MAX_SECONDS),
};

static intw is_still(const mote_binding *binding, const mote_chunk_step *step, uint32_t i) {
    return vec3w_length(step_velocity(step, i)) <= ((const rest *)binding->parameters)->speed * binding->frame.scale;
}

static floatw *clock_of(const mote_binding *binding, const mote_chunk_step *step) {
    return chunk_array(&step->chunk, MOTE_STILL + binding->ordinal);
}

static mote_condition test(const mote_binding *binding, const mote_chunk_step *step, uint32_t i) {
    floatw wait = ((const rest *)binding->parameters)->seconds * MOTE_TICK_RATE - clock_of(binding, step)[i];
    return holds_from(is_still(binding, step, i) & (wait <= step->ticks[i]), wait / step->ticks[i]);
}

static void track(const mote_binding *binding, mote_chunk_step *step) {
    floatw *clock = clock_of(binding, step);
    for (uint32_t i = 0; i < step->vectors; i++)
        clock[i] = floatw_select(is_still(binding, step, i), clock[i] + step->ticks[i], floatw_splat(0));
}

MOTE_TRIGGER(rest) = {MOTE_TYPE("rest", rest, fields, "It has stayed still for a time."), .test = test, .track = track,
                      .writes = 1U << MOTE_STILL, .own_channels = MOTE_LAST_STILL - MOTE_STILL + 1};
