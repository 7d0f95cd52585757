#include "engine/triggers/trigger.h"

static mote_trigger_times detect(const mote_binding *binding, const mote_chunk_step *step, uint32_t i) {
    (void)binding, (void)i;
    return (mote_trigger_times){.first = floatw_splat(step->newborn ? 0 : MOTE_NEVER)};
}

static void schedule(const void *parameters, double *first, double *period) {
    (void)parameters;
    *first = *period = 0;
}

MOTE_TRIGGER(birth) = {MOTE_BARE_TRIGGER("birth", "It is born, or arrives from another system."), .detect = detect,
                       .schedule = schedule};
