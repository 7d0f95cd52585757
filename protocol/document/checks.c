#include "protocol/document/checks.h"

#include "engine/air/air.h"
#include "engine/bodies/bodies.h"
#include "engine/estimate/bounds.h"
#include "engine/operators/collide.h"
#include "engine/schema/binary.h"
#include "engine/triggers/trigger.h"
#include "engine/world/world.h"
#include "protocol/document/attributes.h"
#include "protocol/document/baking.h"
#include "protocol/document/compile.h"
#include "protocol/document/formulas.h"
#include "protocol/document/liquid_passes.h"
#include "protocol/document/players.h"
#include "protocol/document/templates.h"
#include "protocol/document/text.h"
#include "protocol/document/usable.h"
#include "protocol/document/values.h"

#include <math.h>
#include <string.h>

/* Each emitter, operator and rule costs memory and time in every viewer, even when it makes no particle. */
#define PARTS_PER_SYSTEM 16
/* Estimating follows each rule several times. */
#define EFFORT_PER_RULE 4
/* Prewarming, and a joiner's replay, come all at once. Together they may take as long as this many full ticks. */
#define CATCH_UP_TICKS 180

static size_t enter_entry(mote_walk *walk, const char *collection, const char *name) {
    size_t mark = mote_enter(walk, collection);
    mote_enter(walk, name);
    return mark;
}

static bool refuse_reference(mote_walk *walk, const char *what, const char *name, const mote_map *known) {
    mote_nearest nearest = {.typed = name};
    for (uint32_t i = 0; i < known->count; i++)
        mote_consider(&nearest, known->entries[i].name);
    return mote_refuse(walk, "%s named \"%s\"%s", what, name, nearest.hint);
}

static bool check_rule(mote_walk *walk, const mote_effect *effect, const mote_entry *entry) {
    const mote_rule *rule = entry->item.value;
    bool needs_target = rule->action == MOTE_DO_SPAWN || rule->action == MOTE_DO_MOVE;
    if (rule->into ? mote_map_find(&effect->systems, rule->into) != NULL : !needs_target)
        return true;
    enter_entry(walk, "rules", entry->name);
    mote_enter(walk, "into");
    if (rule->into)
        return refuse_reference(walk, "this effect has no system", rule->into, &effect->systems);
    return mote_refuse(walk, "a rule that does \"%s\" needs \"into\", the name of a system of this effect",
                       rule->action == MOTE_DO_SPAWN ? "spawn" : "move");
}

static bool check_props(mote_walk *walk, const mote_scene *scene, const char *collection, const mote_map *operators) {
    for (uint32_t i = 0; scene && i < operators->count; i++) {
        const char *prop = mote_named_prop(&operators->entries[i].item);
        if (!prop || mote_map_find(&scene->props, prop))
            continue;
        enter_entry(walk, collection, operators->entries[i].name);
        enter_entry(walk, "shape", "prop");
        return refuse_reference(walk, "the scene has no prop", prop, &scene->props);
    }
    return true;
}

/* Rules keep their state in each particle, which has a fixed amount of room for it. */
static bool check_rule_memory(mote_walk *walk, const mote_map *rules) {
    uint32_t counts[MOTE_TRIGGER_KINDS] = {0}, conditions = 0;
    for (uint32_t i = 0; i < rules->count; i++) {
        uint32_t kind = ((const mote_rule *)rules->entries[i].item.value)->when.kind;
        const mote_trigger *trigger = mote_trigger_list[kind];
        bool lacks_channel = trigger->own_channels && ++counts[kind] > trigger->own_channels;
        if (!lacks_channel && !(trigger->test && ++conditions > MOTE_MAX_CONDITIONS))
            continue;
        enter_entry(walk, "rules", rules->entries[i].name);
        if (lacks_channel)
            return mote_refuse(walk, "a system may have at most %u \"%s\" rules", trigger->own_channels,
                               trigger->type.name);
        return mote_refuse(walk, "a system may have at most %d rules that watch a state, as \"%s\" does",
                           MOTE_MAX_CONDITIONS, trigger->type.name);
    }
    return true;
}

static bool check_pins(mote_walk *walk, const mote_scene *scene, const mote_body *body) {
    for (uint32_t i = 0; scene && body && i < body->pins.count; i++) {
        const mote_pin *pin = body->pins.entries[i].item.value;
        if (!pin->effect || mote_map_find(&scene->effects, pin->effect))
            continue;
        enter_entry(walk, "interaction", "pins");
        enter_entry(walk, body->pins.entries[i].name, "effect");
        return refuse_reference(walk, "the scene has no effect", pin->effect, &scene->effects);
    }
    return true;
}

static bool check_system(mote_walk *walk, const mote_effect *effect, const mote_system *system) {
    for (uint32_t i = 0; i < system->rules.count; i++)
        if (!check_rule(walk, effect, &system->rules.entries[i]))
            return false;
    return check_rule_memory(walk, &system->rules) && mote_check_motions(walk, system, "operators", &system->operators);
}

static bool check_ancestry(mote_walk *walk, const mote_scene *scene, const mote_effect *effect) {
    size_t mark = mote_enter(walk, "parent");
    if (effect->parent && !mote_map_find(&scene->effects, effect->parent))
        return refuse_reference(walk, "the scene has no effect", effect->parent, &scene->effects);
    const mote_effect *ancestor = effect;
    for (int generation = 0; ancestor && ancestor->parent; generation++) {
        const mote_entry *entry = mote_map_find(&scene->effects, ancestor->parent);
        ancestor = entry ? entry->item.value : NULL;
        if (ancestor == effect)
            return mote_refuse(walk, "the parents form a loop: \"%s\" would be its own ancestor", entry->name);
        if (generation == MOTE_MAX_PARENTS)
            return mote_refuse(walk, "the parents form a loop, or a chain of more than %d", MOTE_MAX_PARENTS);
    }
    mote_leave(walk, mark);
    return true;
}

static bool check_stir(mote_walk *walk, const mote_effect *effect) {
    const mote_place stir = {mote_type_field(&mote_effect_type, "stir"), (void *)&effect->stir, false, (void *)effect};
    if (mote_is_set(effect->stir.radius) || mote_place_is_default(&stir))
        return true;
    enter_entry(walk, "stir", "radius");
    return mote_refuse(walk, "a stir needs a \"radius\"");
}

static bool check_air(mote_walk *walk, const mote_scene *scene) {
    const mote_air *air = &scene->air;
    mote_air_layout layout = mote_air_layout_of(air);
    uint32_t cells = mote_air_cell_count(&layout);
    if (cells ? cells <= MOTE_MOST_AIR_CELLS : mote_field_is_default(mote_type_field(&mote_scene_type, "air"), air))
        return true;
    enter_entry(walk, "air", cells ? "cells" : "size");
    if (!cells)
        return mote_refuse(walk, "the air needs a \"size\", of which only one side may be 0");
    return mote_refuse(walk, "this makes %u by %u by %u cells, and the most allowed is %d in all", layout.cells[1],
                       layout.cells[0], layout.cells[2], MOTE_MOST_AIR_CELLS);
}

static bool check_names(mote_walk *walk, const mote_scene *scene, const mote_effect *effect) {
    for (uint32_t i = 0; i < effect->systems.count; i++) {
        size_t mark = enter_entry(walk, "systems", effect->systems.entries[i].name);
        const mote_system *system = effect->systems.entries[i].item.value;
        if (!check_system(walk, effect, system) || !check_props(walk, scene, "operators", &system->operators) ||
            !check_pins(walk, scene, mote_body_of(&system->interaction)))
            return false;
        mote_leave(walk, mark);
    }
    return check_stir(walk, effect) && check_props(walk, scene, "influences", &effect->influences) &&
           mote_check_motions(walk, NULL, "influences", &effect->influences) &&
           (!scene || check_ancestry(walk, scene, effect));
}

static bool check_runaway(mote_walk *walk, const mote_estimate *estimate) {
    if (!estimate->runaway)
        return true;
    enter_entry(walk, "systems", estimate->runaway);
    return mote_refuse(walk,
                       "a cycle of rules feeds this system without end; give a system on the cycle a \"capacity\"");
}

bool mote_check_bounded(mote_walk *walk, const mote_estimate *estimate) {
    if (!estimate->unbounded)
        return check_runaway(walk, estimate);
    enter_entry(walk, "systems", estimate->unbounded);
    return mote_refuse(walk, "a formula gives this system a rate, count or life that has no bound; give the system a "
                             "\"capacity\", or bound the formula with min() or clamp()");
}

/* Particles that live too long to replay travel as a key frame instead. */
static double catch_up_ticks(const mote_scene *scene, const mote_effect *effect, const mote_estimate *estimate) {
    double replay = estimate->lifetime * MOTE_TICK_RATE;
    return fmax((double)mote_highest_effect(scene, effect).prewarm * MOTE_TICK_RATE,
                replay <= MOTE_REPLAY_TICKS ? replay : 0);
}

static bool check_catch_up(mote_walk *walk, double work) {
    double most = walk->context ? walk->context->limits.work * CATCH_UP_TICKS : INFINITY;
    return work <= most || mote_refuse(walk,
                                       "prewarming or joining would take %.0f particle steps at once, over the budget "
                                       "of %.0f; shorten \"prewarm\" or \"life\", or use fewer particles",
                                       work, most);
}

bool mote_check_effect(mote_walk *walk, const mote_scene *scene, const mote_effect *effect) {
    if (!check_names(walk, scene, effect))
        return false;
    mote_estimate estimate = mote_estimate_effect(scene, effect);
    return check_runaway(walk, &estimate);
}

bool mote_check_catch_up(mote_walk *walk, const mote_scene *scene, const mote_effect *effect,
                         const mote_estimate *estimate, double passes) {
    double ticks = catch_up_ticks(scene, effect, estimate);
    return check_catch_up(walk, (estimate->work - passes) * ticks) &&
           mote_check_passes(walk, estimate->work * fmax(1, ticks / CATCH_UP_TICKS));
}

static bool check_orphans(mote_walk *walk, const mote_scene *scene, const mote_scene *before) {
    const char *gone = NULL;
    char children[320] = "";
    for (uint32_t i = 0; i < scene->effects.count; i++) {
        const char *parent = ((const mote_effect *)scene->effects.entries[i].item.value)->parent;
        if (!parent || mote_map_find(&scene->effects, parent) || !mote_map_find(&before->effects, parent))
            continue;
        gone = gone ? gone : parent;
        if (strcmp(parent, gone) == 0)
            mote_list_word(children, sizeof children, scene->effects.entries[i].name);
    }
    if (!gone)
        return true;
    enter_entry(walk, "effects", gone);
    return mote_fail(walk->error, MOTE_CONFLICT, walk->pointer,
                     "\"%s\" is the parent of: %s; delete them or change their \"parent\" first", gone, children);
}

static bool check_count(mote_walk *walk, const char *pointer, const char *things, size_t count, size_t limit) {
    return count <= limit || mote_fail(walk->error, MOTE_INVALID, pointer,
                                       "the scene has %zu %s, and the most allowed is %zu", count, things, limit);
}

bool mote_check_entry_count(mote_walk *walk, const mote_field *collection, const cJSON *patch) {
    if (!walk->context || (collection->type != &mote_effect_type && collection->type != &mote_cue_type))
        return true;
    size_t count = 0;
    for (const cJSON *entry = patch->child; entry; entry = entry->next)
        count += !cJSON_IsNull(entry);
    return collection->type == &mote_cue_type
               ? check_count(walk, "/cues", "cues", count, walk->context->limits.cues)
               : check_count(walk, "/effects", "effects", count, walk->context->limits.effects);
}

static bool check_parts(mote_walk *walk, size_t systems, size_t parts) {
    size_t most = walk->context->limits.systems;
    return check_count(walk, "/effects", "systems", systems, most) &&
           check_count(walk, "/effects", "emitters, operators and rules", parts, most * PARTS_PER_SYSTEM);
}

static size_t size_of(const cJSON *json, const char *key) {
    return (size_t)cJSON_GetArraySize(mote_member(json, key));
}

static bool check_json_parts(mote_walk *walk, const cJSON *json, bool only_written) {
    size_t systems = 0, parts = 0, shared = size_of(json, "operators");
    const cJSON *effects = mote_member(json, "effects"), *effect, *system;
    cJSON_ArrayForEach(effect, effects) {
        const cJSON *own = only_written && (effect->type & cJSON_IsReference) ? NULL : mote_member(effect, "systems");
        cJSON_ArrayForEach(system, own) {
            systems++;
            parts += size_of(system, "emitters") + size_of(system, "operators") + shared + size_of(system, "rules");
        }
    }
    return check_parts(walk, systems, parts);
}

bool mote_check_before_compiling(mote_walk *walk, const cJSON *json) {
    return !walk->context || check_json_parts(walk, json, true) || check_json_parts(walk, json, false);
}

/* A file's models are baked afresh, and may have more triangles than when its scene was accepted. */
static bool check_baked_bytes(mote_walk *walk, size_t baked, size_t limit) {
    return check_count(walk, "", "bytes of masks and models", baked, limit) ||
           (walk->context->opened_work && mote_refuse_unless_stored(walk, walk->error));
}

static bool check_counts(mote_walk *walk, const mote_scene *scene, size_t baked, const mote_limits *limits) {
    size_t systems = 0, parts = 0, rules = 0;
    for (uint32_t i = 0; i < scene->effects.count; i++) {
        const mote_effect *effect = scene->effects.entries[i].item.value;
        systems += effect->systems.count;
        parts += effect->influences.count;
        for (uint32_t j = 0; j < effect->systems.count; j++) {
            const mote_system *system = effect->systems.entries[j].item.value;
            parts += system->emitters.count + system->operators.count + scene->operators.count + system->rules.count;
            rules += system->rules.count;
        }
    }
    return check_count(walk, "/effects", "effects", scene->effects.count, limits->effects) &&
           check_parts(walk, systems, parts) && check_baked_bytes(walk, baked, limits->bytes) &&
           check_count(walk, "/cues", "cues", scene->cues.count, limits->cues) &&
           mote_charge(walk, scene->effects.count + systems + parts + EFFORT_PER_RULE * rules);
}

bool mote_check_load(mote_walk *walk, const char *subject, mote_load load) {
    const mote_limits *limits = walk->context ? &walk->context->limits : NULL;
    if (limits && !(load.particles <= limits->particles))
        return mote_refuse(walk,
                           "%s up to %.15g particles at once, over the budget of %.15g; lower a rate, count or life, "
                           "or give a system a \"capacity\"",
                           subject, ceil(load.particles), limits->particles);
    if (limits && !(mote_whole_work(load) <= limits->work))
        return mote_refuse(walk,
                           "%s the work of %.15g plain particles a tick, over the budget of %.15g; use fewer particles "
                           "or fewer %s",
                           subject, ceil(mote_whole_work(load)), limits->work,
                           load.work <= limits->work ? "influences" : "costly operators");
    return true;
}

static mote_load load_beside_effects(const mote_scene *scene) {
    mote_load air = {.work = mote_air_work(&scene->air), .bytes = mote_air_bytes(&scene->air)};
    return mote_add_load(mote_play_load(scene), air, 1);
}

mote_load mote_scene_load(const mote_scene *scene) {
    mote_load load = load_beside_effects(scene);
    for (uint32_t i = 0; i < scene->effects.count; i++) {
        const mote_effect *effect = scene->effects.entries[i].item.value;
        mote_estimate estimate = mote_estimate_effect(scene, effect);
        load = mote_add_load(load, mote_load_of(&estimate, mote_work_of_passes(scene, effect, 0)), 1);
    }
    return load;
}

bool mote_check_scene(mote_walk *walk, const mote_scene *scene, const mote_scene *before, mote_load *load) {
    mote_leave(walk, 0);
    size_t baked = walk->context ? mote_baked_bytes(scene) : 0;
    if ((walk->context && !check_counts(walk, scene, baked, &walk->context->limits)) ||
        (before && !check_orphans(walk, scene, before)) || !check_props(walk, scene, "operators", &scene->operators) ||
        !mote_check_motions(walk, NULL, "operators", &scene->operators) || !check_air(walk, scene))
        return false;
    const mote_entry *effects = scene->effects.entries, *dearest = NULL, *slowest = NULL;
    /* Estimates follow names, so every name is checked before any effect is estimated. */
    for (uint32_t i = 0; i < scene->effects.count; i++) {
        enter_entry(walk, "effects", effects[i].name);
        if (!check_names(walk, scene, effects[i].item.value))
            return false;
        mote_leave(walk, 0);
    }
    double most = -1, longest = -1, catch_up = 0, whole = 0, whole_catch_up = 0;
    double exposed_catch_up = 0, spared_catch_up = 0;
    *load = load_beside_effects(scene);
    load->bytes += (double)baked * MOTE_DEFINITION_COPIES;
    for (uint32_t i = 0; i < scene->effects.count; i++) {
        mote_estimate estimate = mote_estimate_effect(scene, effects[i].item.value);
        enter_entry(walk, "effects", effects[i].name);
        if (!mote_check_bounded(walk, &estimate))
            return false;
        mote_leave(walk, 0);
        double ticks = catch_up_ticks(scene, effects[i].item.value, &estimate);
        mote_load plain = mote_load_of(&estimate, mote_work_of_passes(scene, effects[i].item.value, 0));
        *load = mote_add_load(*load, plain, 1);
        exposed_catch_up += plain.exposure * ticks;
        spared_catch_up += plain.self_influence * ticks;
        whole += estimate.work;
        whole_catch_up += estimate.work * ticks;
        if (estimate.work > most) {
            most = estimate.work;
            dearest = &effects[i];
        }
        double own = plain.work * ticks;
        catch_up += own;
        if (own > longest) {
            longest = own;
            slowest = &effects[i];
        }
    }
    if (dearest)
        enter_entry(walk, "effects", dearest->name);
    if (!mote_check_load(walk, "the scene implies", *load) || !mote_check_passes(walk, whole))
        return false;
    mote_leave(walk, 0);
    if (slowest)
        enter_entry(walk, "effects", slowest->name);
    return check_catch_up(walk, catch_up + load->influence * exposed_catch_up - spared_catch_up) &&
           mote_check_passes(walk, whole_catch_up / CATCH_UP_TICKS);
}

static bool has_formula(const cJSON *json) {
    bool found = mote_is_formula(json);
    for (const cJSON *child = json->child; child && !found; child = child->next)
        found = has_formula(child);
    return found;
}

bool mote_check_presets(mote_walk *walk, const cJSON *json, const mote_scene *scene) {
    bool checks_all = mote_scopes_are_touched(walk),
         checks_texts = checks_all || mote_text_params_are_touched(walk, scene);
    const cJSON *presets = mote_member(json, "presets");
    for (const cJSON *preset = presets ? presets->child : NULL; preset; preset = preset->next) {
        mote_leave(walk, 0);
        enter_entry(walk, "presets", preset->string);
        if (!mote_is_touched(walk, walk->pointer) && !(checks_all && has_formula(preset)) &&
            !(checks_texts && mote_has_template(preset)))
            continue;
        mote_effect *effect = mote_compile_record(walk, &mote_effect_type, preset);
        bool ok = effect && mote_link_effect(walk, scene, effect) && mote_check_effect(walk, NULL, effect);
        mote_record_destroy(&mote_effect_type, effect);
        if (!ok)
            return false;
    }
    return true;
}
