#include "protocol/document/actions.h"

#include "engine/estimate/bounds.h"
#include "engine/world/edit.h"
#include "protocol/document/change.h"
#include "protocol/document/checks.h"
#include "protocol/document/compile.h"
#include "protocol/document/formulas.h"
#include "protocol/document/liquid_passes.h"
#include "protocol/document/merge.h"
#include "protocol/document/params.h"
#include "protocol/document/pointer.h"
#include "protocol/document/request.h"
#include "protocol/document/shared_entries.h"
#include "protocol/document/tables.h"
#include "protocol/document/text.h"
#include "protocol/document/values.h"

#include <math.h>

#define LARGEST_BURST 1e8

static bool is_clear(mote_action action) {
    return action == MOTE_CLEAR || action == MOTE_CLEAR_AND_STOP;
}

static void enter_effect(mote_walk *walk, const char *effect) {
    mote_leave(walk, 0);
    mote_enter(walk, "effects");
    mote_enter(walk, effect);
}

static bool find_effect(mote_walk *walk, const cJSON *json, const char *effect) {
    const cJSON *effects = mote_member(json, "effects");
    enter_effect(walk, effect);
    return mote_member(effects, effect) || mote_no_such_entry(walk, effects, effect);
}

/* Returns the effect as it now stands in `effects`, or NULL. */
static cJSON *set_playing(mote_walk *walk, cJSON *effects, cJSON *effect, bool playing) {
    enter_effect(walk, effect->string);
    mote_enter(walk, "playing");
    mote_touch(walk);
    effect = mote_unshare(walk, effects, effect);
    return effect && mote_set_member(walk, effect, "playing", true, cJSON_CreateBool(playing)) ? effect : NULL;
}

bool mote_action_write(mote_walk *walk, cJSON *json, mote_action action, const char *effect) {
    cJSON *effects = mote_member(json, "effects");
    if (action < MOTE_RESTART_SHOW)
        return find_effect(walk, json, effect) &&
               (action == MOTE_BURST
                    ? mote_spend(walk, mote_member(effects, effect))
                    : set_playing(walk, effects, mote_member(effects, effect), action != MOTE_STOP) != NULL);
    for (cJSON *each = effects && action == MOTE_CLEAR_AND_STOP ? effects->child : NULL; each; each = each->next)
        if (!(each = set_playing(walk, effects, each, false)))
            return false;
    return true;
}

bool mote_burst_count(const cJSON *body, uint32_t *count, mote_error *error) {
    static const mote_field rows[] = {{.name = "count", .kind = MOTE_FIELD_COUNT, .max = LARGEST_BURST}};
    static const mote_type type = {.name = "burst", .fields = rows, .field_count = MOTE_COUNT_OF(rows)};
    mote_walk walk = {.error = error};
    cJSON *clean =
        body ? mote_clean_record(&walk, &(mote_field){.kind = MOTE_FIELD_RECORD, .type = &type}, body) : NULL;
    *count = clean && clean->child ? (uint32_t)clean->child->valuedouble : 1;
    bool ok = clean || !body;
    cJSON_Delete(clean);
    return ok;
}

mote_load mote_burst_load(const mote_scene *scene, const mote_effect *effect, uint32_t count) {
    mote_estimate without = mote_estimate_effect(scene, effect), with = mote_estimate_with_burst(scene, effect, count);
    return (mote_load){with.particles - without.particles,
                       with.work - without.work,
                       fmin(with.lifetime, MOTE_MAX_SECONDS),
                       with.bytes - without.bytes,
                       .exposure = with.exposure - without.exposure,
                       .self_influence = with.influence * (with.exposure - without.exposure)};
}

bool mote_action_edit(mote_walk *walk, const mote_scene *scene, mote_action action, const char *effect,
                      const cJSON *body, mote_buffer *edit, mote_load *load) {
    *load = (mote_load){0};
    if (is_clear(action)) {
        mote_edit_clear(edit);
    } else if (action == MOTE_RESTART_SHOW) {
        mote_edit_restart_show(edit);
    } else if (action == MOTE_RESTART) {
        mote_edit_restart(edit, effect);
    } else if (action == MOTE_BURST) {
        uint32_t count;
        if (!mote_burst_count(body, &count, walk->error))
            return false;
        const mote_effect *bursting = mote_map_find(&scene->effects, effect)->item.value;
        *load = mote_burst_load(scene, bursting, count);
        load->work -= mote_work_of_passes(scene, bursting, count) - mote_work_of_passes(scene, bursting, 0);
        mote_edit_burst(edit, effect, count);
    }
    return !edit->failed || mote_fail_memory(walk->error);
}

static bool check_burst(mote_walk *walk, const mote_scene *scene, mote_load load) {
    mote_leave(walk, 0);
    mote_enter(walk, "count");
    return mote_check_load(walk, "with this burst the scene implies", mote_add_load(mote_scene_load(scene), load, 1));
}

bool mote_document_act(const mote_document *document, mote_action action, const char *effect, const cJSON *body,
                       const mote_context *context, mote_change *change, mote_error *error) {
    mote_walk walk = {.context = context, .error = error};
    *change = (mote_change){0};
    bool ok = true;
    if (action == MOTE_BURST)
        ok = find_effect(&walk, document->json, effect);
    else if (action != MOTE_CLEAR && action != MOTE_RESTART_SHOW)
        ok = mote_change_begin(&walk, document, change) &&
             mote_action_write(&walk, change->document.json, action, effect) &&
             mote_change_finish(&walk, document, 0, change);
    mote_load load;
    ok = ok && mote_action_edit(&walk, document->scene, action, effect, body, &change->edit, &load) &&
         (action != MOTE_BURST || check_burst(&walk, document->scene, load));
    return mote_change_end(&walk, change, ok);
}

bool mote_add_argument(cJSON *body, const char *name, const char *value, mote_error *error) {
    if (mote_is_word(name, "token") || mote_is_word(name, "over"))
        return true;
    mote_walk walk = {.error = error};
    if (!cJSON_IsObject(body))
        return mote_expected(&walk, "an object", body);
    const char *param = mote_param_argument(name);
    if (param) {
        mote_enter(&walk, "params");
        cJSON *params = mote_loose_member(body, "params");
        if (!params && !(params = cJSON_AddObjectToObject(body, "params")))
            return mote_fail_memory(error);
        if (!cJSON_IsObject(params))
            return mote_expected(&walk, "an object", params);
        body = params;
        name = param;
    }
    mote_enter(&walk, name);
    if ((param ? mote_member : mote_loose_member)(body, name))
        return mote_refuse(&walk, "\"%.64s\" is given twice", name);
    return mote_set_member(&walk, body, name, false, cJSON_CreateString(value));
}

static bool check_one_shot(mote_walk *walk, const mote_scene *scene, const mote_effect *effect) {
    if (effect->playing)
        return mote_check_effect(walk, scene, effect);
    mote_enter(walk, "playing");
    return mote_refuse(walk, "a one-shot plays at once, so it cannot be stopped");
}

/* For a one-shot that has only bursts, and so no duration for its `linger` to count from. */
static void end_after_last_burst(const mote_scene *scene, mote_effect *effect) {
    double end = fmin(mote_estimate_effect(scene, effect).last_burst + 0.01, MOTE_MAX_SECONDS);
    effect->duration = (float)fmax(end, mote_reaches_others(effect) ? MOTE_ONE_SHOT_DURATION : 0);
}

mote_effect *mote_one_shot_effect(mote_walk *walk, const mote_scene *scene, const cJSON *body, mote_load *load) {
    static const cJSON empty = {.type = cJSON_Object};
    mote_leave(walk, 0);
    cJSON *clean = mote_clean_record(walk, &mote_effect_field, body ? body : &empty);
    mote_effect *effect = clean ? mote_compile_record(walk, &mote_effect_type, clean) : NULL;
    cJSON_Delete(clean);
    if (!effect || !mote_link_effect(walk, scene, effect) || !check_one_shot(walk, scene, effect)) {
        mote_record_destroy(&mote_effect_type, effect);
        return NULL;
    }
    mote_estimate estimate = mote_estimate_effect(scene, effect);
    if (estimate.endless && !mote_is_set(effect->duration)) {
        effect->duration = MOTE_ONE_SHOT_DURATION;
        estimate = mote_estimate_effect(scene, effect);
    }
    if (mote_is_set(effect->linger) && !mote_is_set(effect->duration))
        end_after_last_burst(scene, effect);
    mote_effect most = mote_highest_effect(scene, effect);
    double emitting = mote_is_set(most.duration) ? most.duration : estimate.last_burst;
    double passes = mote_work_of_passes(scene, effect, 0);
    *load = mote_load_of(&estimate, passes);
    load->seconds = emitting + (mote_lingers(effect) ? fmin(most.linger, estimate.lifetime) : estimate.lifetime);
    if (mote_reaches_others(effect) && !mote_is_set(most.duration))
        load->seconds = fmax(load->seconds, MOTE_ONE_SHOT_DURATION);
    if (mote_check_bounded(walk, &estimate) && mote_check_load(walk, "the one-shot implies", *load) &&
        mote_check_catch_up(walk, scene, effect, &estimate, passes))
        return effect;
    mote_record_destroy(&mote_effect_type, effect);
    return NULL;
}

void mote_limit_linger(const mote_scene *scene, mote_effect *effect, float seconds, mote_load *load) {
    if (!mote_is_set(effect->duration))
        end_after_last_burst(scene, effect);
    mote_effect most = mote_highest_effect(scene, effect);
    if (!mote_is_set(most.linger) || most.linger > seconds) {
        mote_drop_formulas(effect, &effect->linger, sizeof effect->linger);
        most.linger = effect->linger = seconds;
    }
    load->seconds = fmin(load->seconds, (double)most.duration + most.linger);
}

mote_effect *mote_one_shot_compile(const mote_document *document, const cJSON *body, const mote_context *context,
                                   mote_load *load, mote_error *error) {
    mote_walk walk = {.context = context, .error = error, .scene = document->json};
    mote_load own;
    load = load ? load : &own;
    mote_effect *effect = mote_one_shot_effect(&walk, document->scene, body, load);
    /* Unlike a cue's, this one-shot was never stored. */
    if (effect)
        load->work += mote_work_of_passes(document->scene, effect, 0);
    if (!effect || mote_check_load(&walk, "with this one-shot the scene implies",
                                   mote_add_load(mote_scene_load(document->scene), *load, 1)))
        return effect;
    mote_record_destroy(&mote_effect_type, effect);
    return NULL;
}
