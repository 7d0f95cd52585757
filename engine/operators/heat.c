/* Solves d(heat)/dt = heating - cooling - rate × (heat - ambient), within 0 to 1. */
#include "engine/operators/operator.h"
#include "engine/step/curve.h"

typedef struct {
    mote_placement placement;
    mote_keys heating, cooling;
    float rate, ambient;
} heat;

static const mote_field fields[] = {
    MOTE_FIELD(CURVE, heat, heating, "1/s", "Heat gained each second, over the particle's life.", .max = 1000),
    MOTE_FIELD(CURVE, heat, cooling, "1/s", "Heat lost each second, over the particle's life.", .max = 1000),
    MOTE_FIELD(NUMBER, heat, rate, "1/s", "The difference from `ambient` decays as exp(−rate × age).",
               .max = MOTE_TICK_RATE),
    MOTE_FIELD(NUMBER, heat, ambient, "", "The heat of the surroundings.", .max = 1),
    MOTE_OPERATOR_FIELDS,
};

static void fill(const mote_keys *curve, const floatw *progress, uint32_t vectors, floatw (*values)[MOTE_VECTORS]) {
    float zeros[] = {0, 0};
    curve_fill(curve->count ? curve : &(mote_keys){zeros, 1}, 1, progress, vectors, values);
}

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    const heat *flow = binding->parameters;
    const floatw *life = chunk_array(&step->chunk, MOTE_LIFE);
    floatw *value = chunk_array(&step->chunk, MOTE_HEAT);
    floatw progress[MOTE_VECTORS], gained[1][MOTE_VECTORS], lost[1][MOTE_VECTORS];
    for (uint32_t i = 0; i < step->vectors; i++)
        progress[i] = (step->from_age[i] + 0.5f * step->ticks[i]) / floatw_at_least(life[i], 1e-6f);
    fill(&flow->heating, progress, step->vectors, gained);
    fill(&flow->cooling, progress, step->vectors, lost);
    for (uint32_t i = 0; i < step->vectors; i++) {
        floatw seconds = step_seconds(step, i), x = flow->rate * seconds;
        floatw slope = gained[0][i] - lost[0][i] - flow->rate * (value[i] - flow->ambient);
        /* The divisor is x / (1 - exp(-x)), to 0.1% at the highest rate. */
        value[i] = floatw_clamp(value[i] + slope * seconds / (1 + x * (0.5f + x * (1.0f / 12))), 0, 1);
    }
}

MOTE_OPERATOR(heat) = {MOTE_TYPE("heat", heat, fields,
                                 "Heats and cools particles. A look's `heat_color` shows it, and buoyancy feels it."),
                       MOTE_PHASE_ATTRIBUTE, .cost = 2, .apply = apply, .writes = 1U << MOTE_HEAT};
