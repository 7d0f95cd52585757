/* Linear drag. */
#include "engine/operators/operator.h"

typedef struct {
    mote_placement placement;
    float rate;
} drag;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, drag, rate, "1/s", "Speed decays as exp(−rate × age).", .initial = {1}, .max = 1000),
    MOTE_OPERATOR_FIELDS,
};

static bool fold(const mote_binding *binding, mote_step_plan *plan) {
    if (binding->region.parameters)
        return false;
    plan->drag += ((const drag *)binding->parameters)->rate;
    return true;
}

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    float rate = ((const drag *)binding->parameters)->rate;
    for (uint32_t i = 0; i < step->vectors; i++)
        step->drag[i] += rate;
    step->drag_varies = true;
}

MOTE_OPERATOR(drag) = {MOTE_TYPE("drag", drag, fields, "Slows particles in proportion to their speed."),
                       MOTE_PHASE_FORCE, .fold = fold, .apply = apply};
