#include "engine/triggers/trigger.h"

typedef struct {
    float seconds;
} age;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, age, seconds, "s", "The age.", .initial = {1}, .max = MOTE_MAX_SECONDS),
};

static mote_trigger_times detect(const mote_binding *binding, const mote_chunk_step *step, uint32_t i) {
    /* No age is below 0, so none would pass it. */
    float ticks = mote_max(((const age *)binding->parameters)->seconds * MOTE_TICK_RATE, 1e-9f);
    return fire_at_age(step, i, floatw_splat(ticks));
}

static void schedule(const void *parameters, double *first, double *period) {
    *first = ((const age *)parameters)->seconds;
    *period = 0;
}

MOTE_TRIGGER(age) = {MOTE_TYPE("age", age, fields, "It reaches an age."), .detect = detect, .schedule = schedule};
