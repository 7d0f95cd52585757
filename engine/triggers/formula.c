#include "engine/triggers/formula.h"

#include "engine/step/inputs.h"

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, mote_formula_condition, condition, "",
               "It holds when this is not 0, as a comparison that is true is not.", .min = -1e6, .max = 1e6,
               .flags = MOTE_VARIES_IN_LIFE),
    MOTE_FRAME_FIELD,
};

static uint32_t bit_of(const mote_binding *binding) {
    return 1U << binding->ordinal % MOTE_MAX_CONDITIONS;
}

void MOTE_WIDE(mote_evaluate_conditions)(const mote_step_plan *plan, mote_chunk_step *step) {
    mote_zero(step->conditions, step->vectors * sizeof *step->conditions);
    for (uint32_t r = 0; r < plan->rule_count; r++) {
        const mote_binding *binding = &plan->rules[r].trigger;
        if (!binding->formula_count)
            continue;
        mote_chunk_inputs inputs;
        floatw values[MOTE_VECTORS];
        MOTE_WIDE(mote_open_inputs)(&inputs, &step->chunk, &binding->frame);
        MOTE_WIDE(mote_formula_run)(&binding->formulas->prepared, &inputs.particles, -1, 1, (floatw *[]){values});
        for (uint32_t i = 0; i < step->vectors; i++)
            step->conditions[i] |= (uintw)(values[i] != 0) & bit_of(binding);
    }
}

static mote_condition test(const mote_binding *binding, const mote_chunk_step *step, uint32_t i) {
    float shared = ((const mote_formula_condition *)binding->parameters)->condition;
    intw holds = binding->formula_count ? (step->conditions[i] & bit_of(binding)) != 0 : floatw_splat(shared) != 0;
    return holds_from(holds, floatw_splat(1));
}

MOTE_TRIGGER(formula) = {
    MOTE_TYPE("formula", mote_formula_condition, fields, "A formula holds at the end of a tick, and did not before."),
    .test = test, .placed = true};
