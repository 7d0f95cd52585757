/* The list of params from which a page can make its sliders: what each takes, what it is now, and who may set it. */
#include "server/api/call.h"

#include "engine/schema/params.h"
#include "protocol/document/compile.h"
#include "protocol/document/merge.h"
#include "protocol/document/presets.h"
#include "protocol/recording/json_codec.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    mote_call *call;
    cJSON *reply, *params;
} listing;

/* Whose params they are: the scene's when both names are NULL. */
typedef struct {
    const char *effect, *preset;
    bool is_built_in;
} owner;

static const mote_field *params_field(void) {
    return mote_type_field(&mote_scene_type, "params");
}

static cJSON *describe(const mote_variant *param) {
    mote_json_encoder encoder = {MOTE_WITH_DEFAULTS, .as_document = true};
    return mote_value_to_json(&encoder, (mote_place){params_field(), (void *)param, true, NULL});
}

static bool may_set(mote_role role, const owner *of, uint32_t kind, bool is_public) {
    if (role != MOTE_ROLE_TRIGGER)
        return role > MOTE_ROLE_TRIGGER;
    return (of->preset && kind <= MOTE_PARAM_COLOR) || (is_public && !of->is_built_in);
}

/* `json` is the clean scene, effect or preset. */
static void add_params(const listing *list, const owner *of, const cJSON *json) {
    const cJSON *params = mote_member(json, "params"), *definition;
    cJSON_ArrayForEach(definition, params) {
        mote_variant param = {0};
        cJSON *item = mote_compile_item(params_field(), definition, &param) ? describe(&param) : NULL;
        bool is_public = cJSON_IsTrue(mote_member(json, "public")) || cJSON_IsTrue(mote_member(definition, "public"));
        const char *const texts[][2] = {{"name", definition->string},
                                        {"title", cJSON_GetStringValue(mote_member(definition, "title"))},
                                        {"effect", of->effect},
                                        {"preset", of->preset}};
        for (size_t i = 0; i < MOTE_COUNT_OF(texts); i++)
            if (texts[i][1])
                cJSON_AddStringToObject(item, texts[i][0], texts[i][1]);
        cJSON_DeleteItemFromObjectCaseSensitive(item, "public");
        cJSON_AddBoolToObject(item, "settable", may_set(list->call->role, of, param.kind, is_public));
        cJSON_AddItemToArray(list->params, item);
        mote_item_free(params_field(), &param);
    }
}

static void add_built_in_presets(const listing *list, const cJSON *own) {
    mote_preset preset;
    for (uint32_t i = 0; mote_preset_at(i, &preset); i++) {
        if (preset.is_scene || !strstr(preset.text, "\"params\"") || mote_loose_member(own, preset.name))
            continue;
        mote_walk walk = {.error = &list->call->error};
        cJSON *json = mote_expand_preset(&walk, &mote_effect_type,
                                         &(cJSON){.type = cJSON_String, .valuestring = preset.name}, NULL);
        add_params(list, &(owner){.preset = preset.name, .is_built_in = true}, json);
        cJSON_Delete(json);
    }
}

/* A live value can outlast the range that it was checked against, and formulas read it within the new one. */
static cJSON *describe_as_read(const mote_variant *param) {
    if (param->kind != MOTE_PARAM_NUMBER && param->kind != MOTE_PARAM_VECTOR)
        return describe(param);
    mote_param as_read = *(const mote_param *)param->value;
    double value[4];
    mote_read_param(param, value);
    for (uint32_t i = 0; i < mote_param_width(param); i++)
        as_read.numbers[i] = (float)value[i];
    return describe(&(mote_variant){&as_read, param->kind});
}

static void read_present_values(void *data, mote_world *world, const mote_history *history) {
    (void)history;
    const mote_scene *scene = mote_world_scene(world);
    cJSON *item;
    cJSON_ArrayForEach(item, ((listing *)data)->params) {
        const char *name = cJSON_GetStringValue(mote_member(item, "name"));
        const char *effect_name = cJSON_GetStringValue(mote_member(item, "effect"));
        const mote_entry *effect = effect_name ? mote_map_find(&scene->effects, effect_name) : NULL;
        if (!name || mote_member(item, "preset") || (effect_name && !effect))
            continue;
        const mote_variant *param = mote_find_param(effect ? NULL : scene, effect ? effect->item.value : NULL, name);
        cJSON *present = param ? describe_as_read(param) : NULL;
        if (cJSON_Compare(mote_member(present, "type"), mote_member(item, "type"), true))
            cJSON_ReplaceItemInObjectCaseSensitive(item, "value",
                                                   cJSON_DetachItemFromObjectCaseSensitive(present, "value"));
        cJSON_Delete(present);
    }
}

static void finish_listing(void *data, bool was_read) {
    listing list = *(listing *)data;
    free(data);
    if (was_read) {
        mote_answer_json(list.call, 200, list.reply);
        return;
    }
    cJSON_Delete(list.reply);
    mote_answer_unread(list.call);
}

bool mote_get_controls(mote_call *call) {
    const mote_document *document = mote_scene_version_open(call->scene->committed, &call->error);
    listing *list = document ? malloc(sizeof *list) : NULL;
    if (!list)
        return document && mote_fail_memory(&call->error);
    *list = (listing){call, cJSON_CreateObject(), NULL};
    list->params = cJSON_AddArrayToObject(list->reply, "params");
    const cJSON *effects = mote_member(document->json, "effects"), *presets = mote_member(document->json, "presets"),
                *each;
    if (list->params) {
        add_params(list, &(owner){0}, document->json);
        cJSON_ArrayForEach(each, effects) add_params(list, &(owner){.effect = each->string}, each);
        cJSON_ArrayForEach(each, presets) add_params(list, &(owner){.preset = each->string}, each);
        add_built_in_presets(list, presets);
    }
    mote_instance_inspect(call->scene->instance, read_present_values, finish_listing, list, true);
    return true;
}
