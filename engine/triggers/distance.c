#include "engine/triggers/trigger.h"

typedef struct {
    float meters;
    bool repeat;
} distance;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, distance, meters, "m", "The length of its path since birth.", .initial = {1}, .min = 0.001,
               .max = MOTE_MAX_METERS),
    MOTE_FIELD(BOOL, distance, repeat, "",
               "Fires at every multiple too, up to 16 times in a tick. The births of any more count as dropped."),
};

#define MAX_REPEATS 15

static floatw path_length(const mote_chunk_step *step, uint32_t i) {
    vec3w from = vec3w_clamp(step->from[i], 1e12f), to = vec3w_clamp(step_position(step, i), 1e12f), turn = to;
    if (step->has_colliders)
        turn = vec3w_select(step->touch[i] <= 1, step->touch_position[i], to);
    return vec3w_length(vec3w_sub(turn, from)) + vec3w_length(vec3w_sub(to, turn));
}

static mote_trigger_times detect(const mote_binding *binding, const mote_chunk_step *step, uint32_t i) {
    const distance *mark = binding->parameters;
    float interval = mark->meters * binding->frame.scale, most = mark->repeat ? 1e9f : 1;
    floatw travelled = chunk_read(&step->chunk, MOTE_TRAVELLED, i), length = path_length(step, i);
    floatw before = floatw_floor(floatw_clamp(travelled / interval, 0, most));
    floatw after = floatw_floor(floatw_clamp((travelled + length) / interval, 0, most));
    floatw per_length = 1 / floatw_at_least(length, 1e-12f);
    mote_trigger_times firing = fire_once(after > before, ((before + 1) * interval - travelled) * per_length);
    firing.repeats = after - before - 1;
    firing.period = floatw_at_least(interval * per_length, 1.0f / (MAX_REPEATS + 1));
    return firing;
}

/* A system's rules of this type all read one odometer, which the first of them winds. */
static void track(const mote_binding *binding, mote_chunk_step *step) {
    for (uint32_t i = 0; binding->ordinal == 0 && i < step->vectors; i++)
        chunk_array(&step->chunk, MOTE_TRAVELLED)[i] += path_length(step, i);
}

static double period_at_speed(const void *parameters, double speed) {
    const distance *mark = parameters;
    return mark->repeat ? mote_max(mark->meters / (float)speed, MOTE_TICK_SECONDS / (MAX_REPEATS + 1)) : 0;
}

MOTE_TRIGGER(distance) = {MOTE_TYPE("distance", distance, fields, "It has travelled a distance."),
                          .detect = detect,
                          .track = track,
                          .most_repeats = MAX_REPEATS,
                          .period_at_speed = period_at_speed,
                          .writes = 1U << MOTE_TRAVELLED};
