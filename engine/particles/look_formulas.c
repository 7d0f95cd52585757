#include "engine/particles/look_formulas.h"

static void read_param(const void *source, const char *name, double value[4]) {
    const mote_look_scope *scope = source;
    scope->read_param(scope, name, value);
}

static int find_attribute(const void *source, const char *name, mote_formula_type type) {
    return mote_slot_of_attribute(((const mote_look_scope *)source)->attributes, name, type);
}

bool mote_prepare_look_formula(const mote_view *view, mote_look_part part, mote_look_formula *formula) {
    const mote_formula *written = view->scope.read_param ? mote_look_formula_of(view->look, part) : NULL;
    if (!written)
        return false;
    formula->part = part;
    formula->most = (float)written->field->max;
    mote_formula_context context = {view->scope.time, .count = 1, .read_param = read_param,
                                    .find_attribute = find_attribute, .source = &view->scope};
    mote_formula_prepare(&written->code, &context, &formula->prepared);
    return true;
}

uint32_t mote_look_formula_channels(const mote_look_formula *formula) {
    uint32_t inputs = formula->prepared.inputs;
    return (inputs & ((1U << MOTE_INPUT_HEAT) - 1)) | (inputs >> MOTE_INPUT_HEAT & 1) << MOTE_HEAT |
           (inputs >> MOTE_INPUT_ENERGY & 1) << MOTE_ENERGY;
}

uint32_t mote_look_formula_slots(const mote_look_formula *formula) {
    uint32_t slots = 0;
    for (uint32_t rest = formula->prepared.inputs >> MOTE_INPUT_ATTRIBUTE; rest; rest &= rest - 1) {
        int slot = (int)formula->prepared.attribute_slots[__builtin_ctz(rest)];
        slots |= slot < 0 ? 0 : 1U << slot;
    }
    return slots;
}
