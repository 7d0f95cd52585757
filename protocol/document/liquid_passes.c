#include "protocol/document/liquid_passes.h"

#include "engine/schema/binary.h"
#include "engine/solvers/liquid/limits.h"
#include "protocol/document/usable.h"

#include <math.h>

/* NULL unless the system is a liquid. */
static void *liquid_of(const mote_effect *effect, uint32_t index) {
    const mote_variant *interaction = &((const mote_system *)effect->systems.entries[index].item.value)->interaction;
    return interaction->value && mote_solver_list[interaction->kind] == &mote_liquid_solver ? interaction->value : NULL;
}

static void clear_field(void *liquid, const char *name) {
    *(float *)mote_field_in(mote_type_field(&mote_liquid_solver.type, name), liquid) = 0;
}

static double work_of(const mote_scene *scene, const mote_effect *effect, uint32_t count) {
    return (count ? mote_estimate_with_burst(scene, effect, count) : mote_estimate_effect(scene, effect)).work;
}

double mote_work_of_passes(const mote_scene *scene, const mote_effect *effect, uint32_t count) {
    uint32_t first = 0;
    while (first < effect->systems.count && !liquid_of(effect, first))
        first++;
    mote_effect *thin = first < effect->systems.count ? mote_record_clone(&mote_effect_type, effect) : NULL;
    if (!thin)
        return 0;
    for (uint32_t i = first; i < thin->systems.count; i++) {
        void *liquid = liquid_of(thin, i);
        if (liquid) {
            clear_field(liquid, "viscosity");
            clear_field(liquid, "conduction");
        }
    }
    double work = work_of(scene, effect, count) - work_of(scene, thin, count);
    mote_record_destroy(&mote_effect_type, thin);
    return isfinite(work) ? work : 0;
}

bool mote_check_passes(mote_walk *walk, double work) {
    const mote_context *context = walk->context;
    if (context && context->opened_work)
        *context->opened_work = fmax(*context->opened_work, work);
    if (!context || work <= fmax(context->limits.work, context->allowed_work))
        return true;
    mote_error fault;
    mote_fail(
        &fault, MOTE_INVALID, NULL,
        "with the passes that its liquids need, this is the work of %.15g plain particles a tick, over the budget "
        "of %.15g; lower \"viscosity\" or \"conduction\", or use fewer particles",
        ceil(work), context->limits.work);
    return mote_refuse_unless_stored(walk, &fault);
}
