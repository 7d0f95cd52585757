#include "engine/triggers/trigger.h"

static mote_trigger_times detect(const mote_binding *binding, const mote_chunk_step *step, uint32_t i) {
    (void)binding;
    return fire_at_age(step, i, chunk_array(&step->chunk, MOTE_LIFE)[i]);
}

MOTE_TRIGGER(death) = {MOTE_BARE_TRIGGER("death", "Its life runs out, or a rule kills it."), .detect = detect};
