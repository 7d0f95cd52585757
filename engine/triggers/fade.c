/* It watches the particle's own values and not the drawn alpha, so that no change of look alters the simulation. */
#include "engine/triggers/trigger.h"

enum { OF_ENERGY, OF_HEAT };

typedef struct {
    float below;
    uint32_t of;
} fade;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, fade, below, "", "Fires as the value falls to this.", .initial = {0.01f}, .max = 1),
    MOTE_FIELD(WORD, fade, of, "", "Energy, which `fade` operators and bounces drain and which is its alpha; or heat.",
               MOTE_WORDS("energy", "heat")),
};

static mote_condition test(const mote_binding *binding, const mote_chunk_step *step, uint32_t i) {
    const fade *limit = binding->parameters;
    floatw value = chunk_read(&step->chunk, limit->of == OF_ENERGY ? MOTE_ENERGY : MOTE_HEAT, i);
    return holds_from(value <= limit->below, floatw_splat(1));
}

MOTE_TRIGGER(fade) = {MOTE_TYPE("fade", fade, fields, "Its energy or its heat runs low."), .test = test};
