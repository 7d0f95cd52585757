#include "engine/operators/formula.h"
#include "engine/triggers/formula.h"
#include "engine/world/formulas.h"
#include "engine/world/particle_formulas.h"

typedef struct {
    mote_param_reader params; /* first, since a context has one source for both */
    const mote_attribute_layout *attributes;
} name_source;

typedef struct {
    const mote_world *world;
    const mote_effect_state *effect;
    mote_system_state *system;
    uint32_t count;
} preparation;

static int find_attribute(const void *source, const char *name, mote_formula_type type) {
    return mote_slot_of_attribute(((const name_source *)source)->attributes, name, type);
}

/* `ticks_early` is how long before the end of the tick the formula is read. NULL when out of memory. */
static mote_step_formula *add(preparation *run, mote_binding *binding, const mote_formula *formula,
                              double ticks_early) {
    mote_step_plan *plan = &run->system->plan;
    plan->failed |= !mote_reserve(&plan->formulas, &plan->formula_capacity, run->count + 1, sizeof *plan->formulas);
    if (plan->failed)
        return NULL;
    const mote_effect_state *owner = binding->influencer  ? binding->influencer
                                     : binding->is_scenes ? NULL
                                                          : run->effect;
    const mote_frame frame = binding->influencer ? owner->to
                             : owner             ? mote_frame_of_fields(owner, run->system, binding->parameters)
                                                 : mote_frame_identity();
    name_source names = {.attributes = &run->system->pool.attributes};
    mote_formula_context context =
        mote_context_in(&names.params, owner == run->effect ? run->world : mote_outer_world(run->world), owner, &frame);
    context.find_attribute = find_attribute;
    if (context.time > 0 && (!owner || mote_clock_runs(owner)))
        context.time -= ticks_early / MOTE_TICK_RATE;
    mote_step_formula *bound = &plan->formulas[run->count++];
    binding->formula_count++;
    mote_formula_prepare(&formula->code, &context, &bound->prepared);
    bound->width = formula->width;
    return bound;
}

static void add_assignments(preparation *run, mote_binding *binding, const mote_map *set) {
    for (uint32_t i = 0; i < set->count; i++) {
        const mote_formula *formula = mote_formula_of_entry(&set->entries[i]);
        int slot =
            formula ? mote_slot_of_attribute(&run->system->pool.attributes, set->entries[i].name, formula->width) : -1;
        mote_step_formula *bound = slot < 0 ? NULL : add(run, binding, formula, 0);
        if (bound)
            bound->slot = (uint32_t)slot;
    }
}

static void add_motion(preparation *run, mote_binding *binding, const mote_formula *formula) {
    bool places = binding->phase == MOTE_PHASE_LIMIT;
    mote_step_formula *bound = add(run, binding, formula, places ? 0 : 0.5);
    if (!bound || !places)
        return;
    uint32_t inputs[4];
    mote_formula_trace(&formula->code, inputs);
    bound->dictated_axes = 0;
    for (uint32_t axis = 0; axis < 3; axis++)
        bound->dictated_axes |= ~(inputs[axis] >> MOTE_INPUT_X) & 1U << axis;
}

static void add_operator(preparation *run, mote_binding *binding) {
    const mote_motion_formulas *motion = binding->parameters;
    binding->formula_count = 0;
    if (mote_operator_list[binding->kind] != &mote_formula_operator)
        return;
    if (binding->phase == MOTE_PHASE_ATTRIBUTE)
        add_assignments(run, binding, &motion->set);
    else if (mote_motion_formula(motion, binding->phase))
        add_motion(run, binding, mote_motion_formula(motion, binding->phase));
}

static void add_trigger(preparation *run, mote_binding *binding) {
    const mote_formula *formula =
        binding->kind == MOTE_TRIGGER_SLOT_formula ? mote_formulas_of(binding->parameters) : NULL;
    binding->formula_count = 0;
    if (formula && formula->varies)
        add(run, binding, formula, 0);
}

bool mote_prepare_step_formulas(const mote_world *world, const mote_effect_state *effect, mote_system_state *system) {
    mote_step_plan *plan = &system->plan;
    preparation run = {world, effect, system, .count = 0};
    for (uint32_t i = 0; i < plan->operator_count; i++)
        add_operator(&run, &plan->operators[i]);
    for (uint32_t i = 0; i < plan->rule_count; i++)
        add_trigger(&run, &plan->rules[i].trigger);
    /* Only now has the list stopped moving. */
    for (uint32_t i = 0, first = 0; run.count && i < plan->operator_count + plan->rule_count; i++) {
        mote_binding *binding =
            i < plan->operator_count ? &plan->operators[i] : &plan->rules[i - plan->operator_count].trigger;
        binding->formulas = plan->formulas + first;
        first += binding->formula_count;
    }
    return !plan->failed;
}
