/* Drains energy, which multiplies alpha. */
#include "engine/operators/operator.h"

typedef struct {
    mote_placement placement;
    mote_random rate;
} fade;

static const mote_field fields[] = {
    MOTE_FIELD(RANDOM, fade, rate, "1/s", "Energy lost each second, from 1 at birth. Each particle keeps its own rate.",
               .initial = {1}, .max = 1000),
    MOTE_OPERATOR_FIELDS,
};

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    mote_random rate = ((const fade *)binding->parameters)->rate;
    floatw *energy = chunk_array(&step->chunk, MOTE_ENERGY);
    for (uint32_t i = 0; i < step->vectors; i++) {
        floatw loss = floatw_at_least(floatw_draw(rate, chunk_id(&step->chunk, i), binding->key, 0), 0);
        energy[i] = floatw_at_least(energy[i] - loss * step_seconds(step, i), 0);
    }
}

MOTE_OPERATOR(fade) = {MOTE_TYPE("fade", fade, fields, "Drains each particle's energy, which is its alpha."),
                       MOTE_PHASE_ATTRIBUTE, .cost = 1, .apply = apply, .writes = 1U << MOTE_ENERGY};
