#include "engine/triggers/trigger.h"

typedef struct {
    float seconds;
} every;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, every, seconds, "s", "The interval.", .initial = {1}, .min = 0.001, .max = MOTE_MAX_SECONDS),
};

static mote_trigger_times detect(const mote_binding *binding, const mote_chunk_step *step, uint32_t i) {
    float interval = ((const every *)binding->parameters)->seconds * MOTE_TICK_RATE;
    floatw before = floatw_floor(floatw_clamp(step->from_age[i] / interval, 0, 1e9f));
    floatw after = floatw_floor(floatw_clamp(chunk_array(&step->chunk, MOTE_AGE)[i] / interval, 0, 1e9f));
    mote_trigger_times firing =
        fire_once(after > before, ((before + 1) * interval - step->from_age[i]) / step->ticks[i]);
    firing.repeats = after - before - 1;
    firing.period = interval / step->ticks[i];
    return firing;
}

static void schedule(const void *parameters, double *first, double *period) {
    *first = *period = ((const every *)parameters)->seconds;
}

MOTE_TRIGGER(every) = {MOTE_TYPE("every", every, fields, "Each time its age passes a multiple of an interval."),
                       .detect = detect, .schedule = schedule};
