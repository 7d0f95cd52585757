#include "engine/estimate/bounds.h"

#include "engine/schema/params.h"

static void bound_param(const void *source, const char *name, mote_interval range[4]) {
    const mote_param_scope *scope = source;
    const mote_variant *param = mote_find_param(scope->scene, scope->effect, name);
    for (uint32_t i = 0; param && i < mote_param_width(param); i++)
        mote_param_range(param, &range[i].low, &range[i].high);
}

static bool is_field_of(const mote_type *type, const mote_field *field) {
    return (uintptr_t)field - (uintptr_t)type->fields < type->field_count * sizeof *field;
}

static void bound_until(const mote_param_scope *scope, const void *record, const mote_formula *formula, double time,
                        mote_interval bounds[4]) {
    /* A constant is known exactly, even when it is 0 for not being finite. */
    if (!formula->inputs && !formula->params && !formula->varies) {
        double value[4] = {0};
        mote_formula_evaluate(&formula->code, &(mote_formula_context){0}, -__builtin_inf(), __builtin_inf(), value);
        for (uint32_t i = 0; i < formula->width; i++)
            bounds[i] = (mote_interval){value[i], value[i]};
        return;
    }
    bool only_bursts = is_field_of(&mote_emitter_type, formula->field) && !mote_emitter_flows(record);
    mote_formula_ranges ranges = {time, __builtin_inf(), __builtin_inf(), bound_param, scope, only_bursts};
    mote_formula_bound(&formula->code, &ranges, bounds);
}

/* Rules and the `burst` action give birth after the effect's duration, so a life or a rule may be read at any time. */
static bool matters_only_while_emitting(const mote_field *field) {
    return is_field_of(&mote_effect_type, field) || is_field_of(&mote_burst_type, field) ||
           (is_field_of(&mote_emitter_type, field) && !(field->flags & MOTE_VARIES_AT_BIRTH));
}

/* The last time at which the effect emits. Its last tick ends a little after its duration. */
static double end_of_emission(const mote_param_scope *scope) {
    const mote_effect *effect = scope->effect;
    const mote_formula *formula = mote_formula_at(effect, &effect->duration);
    mote_interval bounds[4] = {{0, mote_is_set(effect->duration) ? effect->duration : __builtin_inf()}};
    if (formula)
        bound_until(scope, effect, formula, __builtin_inf(), bounds);
    return (bounds[0].high > 0 ? bounds[0].high : 0) + MOTE_TICK_SECONDS;
}

void mote_bound_formula(const mote_param_scope *scope, const void *record, const mote_formula *formula,
                        mote_interval bounds[4]) {
    bool ends = formula->inputs & 1U << MOTE_INPUT_TIME && matters_only_while_emitting(formula->field);
    bound_until(scope, record, formula, ends ? end_of_emission(scope) : __builtin_inf(), bounds);
}

bool mote_is_unbounded(const mote_param_scope *scope, const void *record, const void *value) {
    const mote_formula *formula = mote_formula_at(record, value);
    mote_interval bounds[4] = {0};
    if (formula)
        mote_bound_formula(scope, record, formula, bounds);
    return !__builtin_isfinite(bounds[0].high) && !(bounds[0].high < 0);
}

const void *mote_record_at(const mote_param_scope *scope, const mote_type *type, const void *record, mote_extreme end,
                           mote_record_copy *copy) {
    enum { ROOM = sizeof *copy };
    MOTE_ASSERT(type->size <= ROOM);
    if (!mote_formulas_of(record))
        return record;
    mote_copy(copy, record, type->size);
    for (const mote_formula *formula = mote_formulas_of(record); formula; formula = formula->next) {
        if (mote_key_width(formula->field))
            continue;
        mote_interval bounds[4] = {0};
        mote_bound_formula(scope, record, formula, bounds);
        double result[4];
        for (int i = 0; i < 4; i++)
            result[i] = end == MOTE_HIGHEST ? bounds[i].high : bounds[i].low;
        mote_store_result(copy, formula, result);
    }
    return copy;
}
