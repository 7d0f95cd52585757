/* What no single field can tell: whether names resolve, and whether the whole is within its limits. */
#ifndef MOTE_CHECKS_H
#define MOTE_CHECKS_H

#include "engine/estimate/estimate.h"
#include "protocol/document/actions.h"
#include "protocol/document/walk.h"

/* Checks the effect at the walk's pointer. With no `scene`, as for a preset, its `parent` goes unchecked. */
bool mote_check_effect(mote_walk *walk, const mote_scene *scene, const mote_effect *effect);
/* Fails, with the walk at the effect, when nothing bounds the number of its particles. */
bool mote_check_bounded(mote_walk *walk, const mote_estimate *estimate);
/* Fails when prewarming or replaying the one effect is over budget, or its `passes` (liquid_passes.h) put it over. */
bool mote_check_catch_up(mote_walk *walk, const mote_scene *scene, const mote_effect *effect,
                         const mote_estimate *estimate, double passes);
/* Checks the scene and its effects, and adds up what they cost. `before` is the scene without the write, or NULL. */
bool mote_check_scene(mote_walk *walk, const mote_scene *scene, const mote_scene *before, mote_load *load);
/* Checks the own presets, in the clean `json`, that what the walk has touched bears on. */
bool mote_check_presets(mote_walk *walk, const cJSON *json, const mote_scene *scene);

/* What the scene's own effects cost, but for their liquids' passes (liquid_passes.h). */
mote_load mote_scene_load(const mote_scene *scene);
/* Fails at the walk's pointer when `load` is over budget. `subject` begins the sentence. */
bool mote_check_load(mote_walk *walk, const char *subject, mote_load load);

static inline mote_load mote_add_load(mote_load load, mote_load more, double times) {
    return (mote_load){load.particles + more.particles * times,
                       load.work + more.work * times,
                       load.seconds,
                       load.bytes + more.bytes * times,
                       load.influence + more.influence * times,
                       load.exposure + more.exposure * times,
                       load.self_influence + more.self_influence * times};
}

/* With no `seconds`. `passes` is the work of its liquids' passes (liquid_passes.h). */
static inline mote_load mote_load_of(const mote_estimate *estimate, double passes) {
    return (mote_load){estimate->particles,
                       estimate->work - passes,
                       0,
                       estimate->bytes,
                       estimate->influence,
                       estimate->exposure,
                       estimate->influence * estimate->exposure};
}

/* Two early checks, which refuse an oversized scene before time goes into it: at what a write gives one of the scene's
 * collections, and at the scene's JSON once written. */
bool mote_check_entry_count(mote_walk *walk, const mote_field *collection, const cJSON *patch);
bool mote_check_before_compiling(mote_walk *walk, const cJSON *json);

#endif
