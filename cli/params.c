#include "cli/params.h"

#include "engine/schema/params.h"
#include "protocol/document/text.h"

#include <stdio.h>
#include <string.h>

static bool take(void *data, const char *value) {
    mote_param_options *params = data;
    if (params->count == MOTE_MAX_PARAM_OPTIONS || !strchr(value, '=') || !mote_is_utf8(value, strlen(value)))
        return false;
    params->items[params->count++] = value;
    return true;
}

mote_option mote_param_option(mote_param_options *params) {
    return (mote_option){"--param", "NAME=VALUE",
                         "Sets each param of that name, or with EFFECT.NAME one effect's. May repeat.", .each = take,
                         .data = params};
}

static cJSON *object_in(cJSON *parent, const char *key) {
    cJSON *object = cJSON_GetObjectItemCaseSensitive(parent, key);
    return object ? object : cJSON_AddObjectToObject(parent, key);
}

typedef struct {
    char name[2 * MOTE_NAME_SIZE];
    const char *value;
    cJSON *patch;
    mote_nearest nearest;
    bool is_found, is_lost;
} setting;

/* `effect` is NULL for the scene's own. */
static void set_in(setting *set, const char *effect, const mote_map *params) {
    for (uint32_t i = 0; i < params->count; i++) {
        const char *name = params->entries[i].name;
        char full[2 * MOTE_NAME_SIZE];
        snprintf(full, sizeof full, "%s.%s", effect ? effect : "", name);
        mote_consider(&set->nearest, effect && strchr(set->name, '.') ? full : name);
        if (strcmp(set->name, name) != 0 && strcmp(set->name, full) != 0)
            continue;
        cJSON *values = object_in(effect ? object_in(object_in(set->patch, "effects"), effect) : set->patch, "params");
        cJSON_DeleteItemFromObjectCaseSensitive(values, name);
        set->is_lost |= !cJSON_AddStringToObject(values, name, set->value);
        set->is_found = true;
    }
}

static bool add_to_patch(mote_param_options *params, uint32_t index, const mote_scene *scene, cJSON *patch,
                         mote_error *error) {
    const char *item = params->items[index], *equals = strchr(item, '=');
    setting set = {.value = equals + 1, .patch = patch, .nearest.typed = set.name};
    snprintf(set.name, sizeof set.name, "%.*s", (int)(equals - item), item);
    if (scene)
        set_in(&set, NULL, &scene->params);
    for (uint32_t i = 0; scene && i < scene->effects.count; i++)
        set_in(&set, scene->effects.entries[i].name,
               &((const mote_effect *)scene->effects.entries[i].item.value)->params);
    params->is_used[index] |= set.is_found;
    if (params->is_used[index] || params->more_scenes_follow)
        return !set.is_lost || mote_fail_memory(error);
    if (!scene)
        return mote_fail(error, MOTE_INVALID, NULL,
                         "--param needs a scene file or a preset, not a recording or a compiled file");
    return mote_fail(error, MOTE_INVALID, NULL, "--param: there is no param \"%s\"%s", set.name, set.nearest.hint);
}

bool mote_apply_param_options(mote_param_options *params, const mote_context *context, mote_playable *playable,
                              mote_error *error) {
    cJSON *patch = cJSON_CreateObject();
    if (!patch)
        return mote_fail_memory(error);
    bool ok = true;
    for (uint32_t i = 0; ok && i < params->count; i++)
        ok = add_to_patch(params, i, playable->document.scene, patch, error);
    mote_change change = {0};
    if (ok && patch->child &&
        (ok = mote_document_write(&playable->document, &(mote_write){MOTE_PATCH, "", patch, 0}, context, &change,
                                  error))) {
        mote_document before = playable->document;
        playable->document = change.document;
        change.document = before;
        ok = mote_playable_compile(playable, context, error);
    }
    mote_change_free(&change);
    cJSON_Delete(patch);
    return ok;
}
