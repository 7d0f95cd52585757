#include "engine/triggers/trigger.h"

static mote_trigger_times detect(const mote_binding *binding, const mote_chunk_step *step, uint32_t i) {
    (void)binding;
    return step->has_colliders ? fire_once(step->impact[i], step->touch[i])
                               : (mote_trigger_times){.first = floatw_splat(MOTE_NEVER)};
}

MOTE_TRIGGER(collision) = {
    MOTE_BARE_TRIGGER("collision", "It strikes a collider. Lying or sliding on one is not a new collision."),
    .detect = detect, .writes = 1U << MOTE_TOUCHING};
