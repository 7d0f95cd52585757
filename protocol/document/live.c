#include "protocol/document/live.h"

#include "engine/schema/params.h"
#include "engine/world/edit.h"
#include "protocol/document/baking.h"
#include "protocol/document/change.h"
#include "protocol/document/compile.h"
#include "protocol/document/formulas.h"
#include "protocol/document/params.h"
#include "protocol/document/shared_entries.h"
#include "protocol/document/templates.h"
#include "protocol/document/text.h"
#include "protocol/document/values.h"

#include <stdio.h>
#include <string.h>

#define FORBIDDEN 403

/* The places that a live write may pass through. */
typedef enum { AT_SCENE, AT_EFFECTS, AT_EFFECT, AT_PARAMS, AT_PARAM, AT_VALUE } level;

typedef struct {
    level level;
    const mote_entry *effect, *param; /* NULL until they are reached */
} place;

typedef struct {
    mote_walk walk;
    const mote_scene *scene;
    const mote_write *write;
    bool only_public;
    mote_live_change *change;
} live_write;

static bool refuse_other(live_write *run) {
    return mote_fail(run->walk.error, run->only_public ? FORBIDDEN : MOTE_INVALID, run->walk.pointer,
                     "a live write takes only bare values for params");
}

static const mote_entry *find_entry(live_write *run, const mote_map *map, const char *what, const char *name,
                                    int status) {
    const mote_entry *entry = mote_map_find(map, name);
    mote_nearest nearest = {.typed = name};
    for (uint32_t i = 0; !entry && i < map->count; i++)
        mote_consider(&nearest, map->entries[i].name);
    if (!entry)
        mote_fail(run->walk.error, status, run->walk.pointer, "there is no %s \"%.64s\" here%s", what, name,
                  nearest.hint);
    return entry;
}

/* Moves `at` and the walk down by `key`, and returns that in clean form, or NULL. */
static const char *descend(live_write *run, place *at, const char *key, int missing) {
    const mote_effect *effect = at->effect ? at->effect->item.value : NULL;
    char name[2 * MOTE_NAME_SIZE];
    mote_copy_trimmed(key, name, sizeof name);
    mote_enter(&run->walk, name);
    level from = at->level;
    at->level = from == AT_SCENE && !mote_is_word(name, "effects") ? AT_PARAMS : from + 1;
    if (from == AT_EFFECTS)
        return (at->effect = find_entry(run, &run->scene->effects, "effect", name, missing)) ? at->effect->name : NULL;
    if (from == AT_PARAMS)
        return (at->param = find_entry(run, effect ? &effect->params : &run->scene->params, "param", name, missing))
                   ? at->param->name
                   : NULL;
    const char *wanted = at->level == AT_EFFECTS ? "effects" : at->level == AT_PARAMS ? "params" : "value";
    return (from != AT_VALUE && mote_is_word(name, wanted)) || refuse_other(run) ? wanted : NULL;
}

static bool note_text(live_write *run, const place *at, const cJSON *value) {
    char pointer[MOTE_POINTER_SIZE];
    mote_param_pointer(at->effect ? at->effect->name : NULL, at->param->name, pointer);
    run->change->texts = run->change->texts ? run->change->texts : cJSON_CreateObject();
    return mote_set_member(&run->walk, run->change->texts, pointer, false, cJSON_Duplicate(value, false));
}

static bool append_edit(live_write *run, const place *at, cJSON *value) {
    const mote_type *type = mote_params.types[at->param->item.kind];
    mote_variant param = {mote_record_create(type), at->param->item.kind};
    cJSON member = *value;
    member.string = "value";
    bool ok = param.value && mote_compile_member(type, &member, param.value);
    if (ok)
        mote_edit_param(&run->change->edit, at->effect ? at->effect->name : "", at->param->name, &param,
                        run->write->over);
    mote_record_destroy(type, param.value);
    if (ok && (param.kind == MOTE_PARAM_TEXT || param.kind == MOTE_PARAM_IMAGE))
        ok = note_text(run, at, value);
    return (ok && !run->change->edit.failed) || mote_fail_memory(run->walk.error);
}

static cJSON *take_value(live_write *run, const place *at, const cJSON *json) {
    mote_walk *walk = &run->walk;
    const mote_variant *param = &at->param->item;
    if (run->only_public && !mote_is_public(at->effect ? at->effect->item.value : NULL, param)) {
        mote_fail(walk->error, FORBIDDEN, walk->pointer,
                  "a trigger link may set only params that say \"public\": true");
        return NULL;
    }
    if (cJSON_IsObject(json) || cJSON_IsNull(json)) {
        refuse_other(run);
        return NULL;
    }
    /* The place that a write would name. */
    size_t mark =
        at->level == AT_VALUE ? (size_t)(strrchr(walk->pointer, '/') - walk->pointer) : mote_enter(walk, "value");
    cJSON *value = mote_clean_value(walk, mote_type_field(mote_params.types[param->kind], "value"), json);
    mote_leave(walk, mark);
    if (value && mote_check_param_value(walk, param, value) && append_edit(run, at, value))
        return value;
    cJSON_Delete(value);
    return NULL;
}

static cJSON *take_body(live_write *run, const place *at, const cJSON *json) {
    if (at->level >= AT_PARAM)
        return take_value(run, at, json);
    if (!cJSON_IsObject(json) || run->write->method != MOTE_PATCH) {
        refuse_other(run);
        return NULL;
    }
    cJSON *patch = cJSON_CreateObject();
    bool ok = patch || mote_fail_memory(run->walk.error);
    for (const cJSON *member = json->child; ok && member; member = member->next) {
        size_t mark = run->walk.length;
        place inner = *at;
        const char *key = descend(run, &inner, member->string, MOTE_INVALID);
        cJSON *part = key ? take_body(run, &inner, member) : NULL;
        ok = part && mote_set_member(&run->walk, patch, key, false, part);
        mote_leave(&run->walk, mark);
    }
    if (ok)
        return patch;
    cJSON_Delete(patch);
    return NULL;
}

/* Returns the patch of `at`. */
static cJSON *take_pointer(live_write *run, place at, const char *pointer) {
    if (!*pointer || strcmp(pointer, "/") == 0)
        return run->change->value = take_body(run, &at, run->write->body);
    char segment[2 * MOTE_NAME_SIZE];
    size_t length = strcspn(++pointer, "/");
    snprintf(segment, sizeof segment, "%.*s", (int)length, pointer);
    const char *key = descend(run, &at, segment, MOTE_NOT_FOUND);
    cJSON *part = key ? take_pointer(run, at, pointer + length) : NULL;
    if (!part || at.level == AT_VALUE)
        return part;
    cJSON *patch = cJSON_CreateObject();
    if (mote_set_member(&run->walk, patch, key, false, part))
        return patch;
    cJSON_Delete(patch);
    return NULL;
}

bool mote_write_live(const mote_scene *scene, const mote_write *write, const mote_context *context, bool only_public,
                     mote_live_change *change, mote_error *error) {
    *change = (mote_live_change){0};
    live_write run = {{.context = context, .error = error}, scene, write, only_public, change};
    change->patch = write->body ? take_pointer(&run, (place){AT_SCENE, NULL, NULL}, write->pointer) : NULL;
    if (change->patch)
        return true;
    mote_live_change_free(change);
    return !write->body && refuse_other(&run);
}

void mote_live_change_free(mote_live_change *change) {
    mote_buffer_free(&change->edit);
    cJSON_Delete(change->patch);
    cJSON_Delete(change->texts);
    *change = (mote_live_change){0};
}

/* Compiles the effects that hold the touched readers again, into `shown`. */
static bool bake_readers(mote_walk *walk, const mote_document *document, mote_document *shown) {
    cJSON_DeleteItemFromObjectCaseSensitive(shown->json, "cues");
    if (!mote_commit_entries(walk, shown, document) || !mote_link_scene(walk, shown->scene))
        return false;
    size_t bytes = mote_baked_bytes(shown->scene);
    return bytes <= walk->context->limits.bytes ||
           mote_fail(walk->error, MOTE_TOO_LARGE, "",
                     "the scene would have %zu bytes of masks and models, and the most allowed is %zu", bytes,
                     walk->context->limits.bytes);
}

/* Finds the pointer of the next place that an edit sets or removes. */
static bool next_written(mote_reader *edit, mote_walk *walk) {
    while (mote_remaining(edit) && !edit->failed) {
        uint8_t operation = mote_get_u8(edit);
        mote_reader path = mote_get_block(edit);
        if (operation != MOTE_EDIT_SET && operation != MOTE_EDIT_REMOVE)
            continue;
        mote_leave(walk, 0);
        for (char name[MOTE_NAME_SIZE]; mote_get_text(&path, name, sizeof name) && *name; mote_get_varint(&path))
            mote_enter(walk, name);
        return true;
    }
    return false;
}

static bool overlap(const char *pointer, const char *other) {
    return mote_is_within(pointer, other) || mote_is_within(other, pointer);
}

/* Whether `edit` overlaps any place that the walk has touched, from `first` on. */
static bool writes_any(const mote_buffer *edit, const mote_walk *walk, const char *first) {
    mote_walk written = {0};
    for (mote_reader in = mote_read(edit->data, edit->size); next_written(&in, &written);)
        for (const char *touched = first; touched; touched = mote_next_touched(walk, touched))
            if (overlap(touched, written.pointer))
                return true;
    return false;
}

static bool edit_readers(mote_buffer *edit, const mote_document *document, const cJSON *texts,
                         const mote_context *context, const mote_write *after, mote_error *error) {
    mote_walk walk = {.context = context, .error = error};
    mote_change shown = {0};
    for (const cJSON *text = texts->child; text; text = text->next) {
        mote_put_bytes(&walk.touched, text->string, strlen(text->string));
        mote_put_bytes(&walk.touched, "/value", sizeof "/value");
    }
    uint32_t first_reader = walk.touched.size;
    bool ok = (!walk.touched.failed || mote_fail_memory(error)) && mote_change_begin(&walk, document, &shown) &&
              mote_touch_readers(&walk, shown.document.json, document->scene);
    bool has_readers = ok && walk.touched.size > first_reader &&
                       (!after || writes_any(edit, &walk, (const char *)walk.touched.data + first_reader));
    ok = ok && (!context || !has_readers || bake_readers(&walk, document, &shown.document));
    for (const char *reader = ok && has_readers ? (const char *)walk.touched.data + first_reader : NULL; reader;
         reader = mote_next_touched(&walk, reader))
        mote_edit_set(edit, document->scene, context ? shown.document.scene : document->scene, reader,
                      after ? after->over : 0);
    ok = ok && (!(walk.touched.failed || edit->failed) || mote_fail_memory(error));
    mote_buffer_free(&walk.touched);
    mote_change_free(&shown);
    return ok;
}

bool mote_edit_readers(mote_buffer *edit, const mote_document *document, const cJSON *texts,
                       const mote_context *context, mote_error *error) {
    return edit_readers(edit, document, texts, context, NULL, error);
}

bool mote_keep_live_texts(mote_change *change, const mote_write *write, const mote_context *context,
                          mote_error *error) {
    if (!context->live_texts || !change->document.json)
        return true;
    cJSON *kept = cJSON_Duplicate(context->live_texts, true);
    if (!kept)
        return mote_fail_memory(error);
    mote_drop_live_texts(kept, &change->edit);
    mote_context showing = *context;
    showing.live_texts = kept;
    bool ok = !kept->child || edit_readers(&change->edit, &change->document, kept, &showing, write, error);
    cJSON_Delete(kept);
    return ok;
}

cJSON *mote_add_live_texts(const cJSON *earlier, const cJSON *texts) {
    cJSON *all = earlier ? cJSON_Duplicate(earlier, true) : cJSON_CreateObject();
    for (const cJSON *text = texts->child; text; text = text->next)
        if (!mote_set_member(&(mote_walk){.error = &(mote_error){0}}, all, text->string, false,
                             cJSON_Duplicate(text, false))) {
            cJSON_Delete(all);
            return NULL;
        }
    return all;
}

/* A write to another field of the param, such as its title, leaves the live value as it is. */
static bool ends_live_value(const char *written, const char *param) {
    return mote_is_within(param, written) ||
           (mote_is_within(written, param) && strcmp(written + strlen(param), "/value") == 0);
}

static void drop_ended(cJSON *texts, const char *pointer) {
    for (cJSON *text = texts->child, *next; text; text = next) {
        next = text->next;
        if (ends_live_value(pointer, text->string))
            cJSON_Delete(cJSON_DetachItemViaPointer(texts, text));
    }
}

void mote_drop_live_texts(cJSON *texts, const mote_buffer *edit) {
    mote_walk written = {0};
    for (mote_reader in = mote_read(edit->data, edit->size); texts && next_written(&in, &written);)
        drop_ended(texts, written.pointer);
}

static void restore(mote_buffer *edit, const char *effect, const mote_map *params) {
    for (uint32_t i = 0; i < params->count; i++)
        mote_edit_param(edit, effect, params->entries[i].name, &params->entries[i].item, 0);
}

void mote_edit_restore_params(mote_buffer *edit, const mote_scene *scene) {
    restore(edit, "", &scene->params);
    for (uint32_t i = 0; i < scene->effects.count; i++)
        restore(edit, scene->effects.entries[i].name,
                &((const mote_effect *)scene->effects.entries[i].item.value)->params);
}
