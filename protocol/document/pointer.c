#include "protocol/document/pointer.h"

#include "protocol/document/merge.h"
#include "protocol/document/tables.h"
#include "protocol/document/text.h"
#include "protocol/document/values.h"

#include <stdlib.h>
#include <string.h>

#define SEGMENT_SIZE 128

/* Where a pointer leads, as far as the tables describe it. The walk's pointer is there too. */
typedef struct {
    mote_field field;
    const cJSON *stored, *parent; /* each NULL when unset */
    bool is_entry;
    int depth;
    char name[SEGMENT_SIZE]; /* the last segment */
    const char *rest;        /* what remains of the pointer, which goes inside one value */
} place;

static bool is_end(const char *pointer) {
    return pointer[0] == '\0' || strcmp(pointer, "/") == 0;
}

/* Copies the first segment, unescaped, and returns what follows it. */
static const char *take_segment(const char *pointer, char segment[SEGMENT_SIZE]) {
    size_t length = 0;
    for (pointer += *pointer == '/'; *pointer && *pointer != '/'; pointer++) {
        char character = *pointer;
        if (character == '~' && (pointer[1] == '0' || pointer[1] == '1'))
            character = *++pointer == '0' ? '~' : '/';
        if (length < SEGMENT_SIZE - 1)
            segment[length++] = character;
    }
    segment[length] = '\0';
    return pointer;
}

bool mote_no_such_entry(mote_walk *walk, const cJSON *map, const char *name) {
    mote_nearest nearest = {.typed = name};
    for (const cJSON *entry = map ? map->child : NULL; entry; entry = entry->next)
        mote_consider(&nearest, entry->string);
    return mote_fail(walk->error, MOTE_NOT_FOUND, walk->pointer, "nothing here is named \"%.64s\"%s", name,
                     nearest.hint);
}

static bool nothing_there(mote_walk *walk) {
    return mote_fail(walk->error, MOTE_NOT_FOUND, walk->pointer, "there is no value here");
}

static bool enter_field(mote_walk *walk, place *at, bool setting) {
    const mote_type *type = mote_stored_type(&at->field, at->stored);
    const mote_field *field = type ? mote_find_field(type, at->name) : NULL;
    if (at->field.family && mote_is_word(at->name, mote_type_key.name))
        field = &mote_type_key;
    else if (mote_takes_preset(type) && mote_is_word(at->name, mote_preset_key.name))
        field = &mote_preset_key;
    if (!field && !type)
        return nothing_there(walk);
    mote_enter(walk, field ? field->name : at->name);
    if (!field)
        return mote_unknown_field(walk, setting && is_end(at->rest) ? MOTE_INVALID : MOTE_NOT_FOUND, type, at->name);
    at->field = *field;
    at->stored = mote_member(at->stored, field->name);
    if (field == &mote_type_key && type) {
        /* An unset variant still has a type. */
        at->field.words = &type->name;
        at->field.flags = 0;
    }
    return true;
}

/* Only the last segment may name an entry that does not exist. */
static bool find_place(mote_walk *walk, const cJSON *scene, const char *pointer, bool setting, place *at) {
    *at = (place){.field = mote_scene_field, .stored = scene, .rest = pointer};
    mote_leave(walk, 0);
    for (; !is_end(at->rest) && mote_has_members(&at->field); at->depth++) {
        if (at->is_entry && !at->stored)
            return mote_no_such_entry(walk, at->parent, at->name);
        at->rest = take_segment(at->rest, at->name);
        at->parent = at->stored;
        at->is_entry = at->field.kind == MOTE_FIELD_MAP;
        if (at->is_entry) {
            char typed[SEGMENT_SIZE];
            memcpy(typed, at->name, sizeof typed);
            mote_copy_trimmed(typed, at->name, sizeof at->name);
            mote_enter(walk, at->name);
            at->field = mote_entry_field(&at->field);
            at->stored = mote_member(at->parent, at->name);
        } else if (!enter_field(walk, at, setting)) {
            return false;
        }
    }
    return true;
}

static bool add_copy(cJSON *object, const char *key, const cJSON *number, double otherwise) {
    if (mote_is_formula(number))
        return cJSON_AddStringToObject(object, key, number->valuestring);
    return cJSON_AddNumberToObject(object, key, number ? number->valuedouble : otherwise);
}

/* A copy of the place's value. For a pointer that goes inside it, a random quantity has both its members. */
static cJSON *copy_value(mote_walk *walk, const place *at) {
    cJSON *value = at->stored ? cJSON_Duplicate(at->stored, true) : mote_default_json(&at->field);
    if (value && at->field.kind == MOTE_FIELD_RANDOM && !is_end(at->rest)) {
        const cJSON *mean = cJSON_IsObject(value) ? mote_member(value, "mean") : value;
        const cJSON *var = mote_member(value, "var");
        cJSON *both = cJSON_CreateObject();
        if (!add_copy(both, "mean", mean, mote_json_float(at->field.initial[0])) || !add_copy(both, "var", var, 0)) {
            cJSON_Delete(both);
            both = NULL;
        }
        cJSON_Delete(value);
        value = both;
    }
    if (!value)
        mote_fail_memory(walk->error);
    return value;
}

/* -1 unless `segment` is an index into `list`. "-" is the one just past its end. */
static int index_in(const cJSON *list, const char *segment) {
    if (strcmp(segment, "-") == 0)
        return cJSON_GetArraySize(list);
    size_t digits = strspn(segment, "0123456789");
    return digits && digits < 9 && !segment[digits] ? (int)strtol(segment, NULL, 10) : -1;
}

/* Follows the rest of the pointer inside `value`. Only the last segment may be missing: `*found` is then NULL. */
static bool find_inside(mote_walk *walk, place *at, cJSON *value, cJSON **parent, cJSON **found) {
    *parent = NULL;
    for (*found = value; !is_end(at->rest);) {
        *parent = *found;
        if (!*parent)
            return nothing_there(walk);
        at->rest = take_segment(at->rest, at->name);
        mote_enter(walk, at->name);
        if (cJSON_IsArray(*parent)) {
            int index = index_in(*parent, at->name);
            if (index < 0 || index > cJSON_GetArraySize(*parent))
                return nothing_there(walk);
            *found = cJSON_GetArrayItem(*parent, index);
        } else if (cJSON_IsObject(*parent)) {
            *found = (at->field.kind == MOTE_FIELD_JSON ? mote_member : mote_loose_member)(*parent, at->name);
        } else {
            return nothing_there(walk);
        }
    }
    return true;
}

cJSON *mote_read_at(mote_walk *walk, const cJSON *scene, const char *pointer) {
    place at;
    if (!find_place(walk, scene, pointer, false, &at))
        return NULL;
    if (at.is_entry && !at.stored) {
        mote_no_such_entry(walk, at.parent, at.name);
        return NULL;
    }
    cJSON *value = copy_value(walk, &at), *parent, *found;
    if (!value || is_end(at.rest))
        return value;
    bool ok = find_inside(walk, &at, value, &parent, &found) && (found || nothing_there(walk));
    found = ok ? cJSON_DetachItemViaPointer(parent, found) : NULL;
    cJSON_Delete(value);
    return found;
}

static bool write_inside(mote_walk *walk, place *at, cJSON *value, const mote_write *write) {
    cJSON *parent, *found;
    if (!find_inside(walk, at, value, &parent, &found))
        return false;
    if (write->method == MOTE_DELETE) {
        cJSON_Delete(cJSON_DetachItemViaPointer(parent, found));
        return found || nothing_there(walk);
    }
    cJSON *part =
        write->method == MOTE_PUT ? cJSON_Duplicate(write->body, true) : mote_merge_plain(walk, found, write->body);
    if (cJSON_IsObject(parent))
        return mote_set_member(walk, parent, found ? found->string : at->name, false, part);
    if (!part)
        return mote_fail_memory(walk->error);
    return found ? cJSON_ReplaceItemViaPointer(parent, found, part) : cJSON_AddItemToArray(parent, part);
}

/* Merges `value` in at the walk's pointer, as a patch of the whole scene, which makes any unset records on the way. */
static bool merge_at(mote_walk *walk, cJSON *scene, const cJSON *value, int depth, bool replace) {
    cJSON levels[MOTE_JSON_DEPTH + 1] = {{.type = cJSON_Object}};
    char names[MOTE_JSON_DEPTH][SEGMENT_SIZE];
    const char *rest = walk->pointer;
    for (int i = 1; i <= depth; i++) {
        rest = take_segment(rest, names[i - 1]);
        levels[i] = i < depth ? (cJSON){.type = cJSON_Object} : *value;
        levels[i].string = names[i - 1];
        levels[i].next = levels[i].prev = NULL;
        levels[i - 1].child = &levels[i];
    }
    mote_leave(walk, 0);
    walk->literal = replace;
    return mote_merge(walk, &mote_scene_field, scene, depth ? levels : value, replace ? depth : MOTE_NO_REPLACE);
}

/* Whether `patch` says enough to be a new entry, and so is more than a change to one whose name was mistyped. */
static bool stands_alone(const mote_field *entry, const cJSON *patch) {
    if (!patch)
        return false;
    if (entry->family == &mote_params || !mote_has_members(entry))
        return true;
    if (entry->family)
        return mote_loose_member(patch, mote_type_key.name) != NULL;
    const char *required = mote_required_field(entry->type);
    return required && (mote_loose_member(patch, required) || mote_loose_member(patch, mote_preset_key.name));
}

static bool replace_scene(mote_walk *walk, cJSON *scene, const mote_write *write) {
    if (write->method == MOTE_DELETE)
        return mote_refuse(walk, "a scene cannot be deleted from within");
    while (scene->child)
        cJSON_DeleteItemFromArray(scene, 0);
    mote_touch(walk);
    walk->covered = true;
    bool ok = merge_at(walk, scene, write->body, 0, true);
    walk->covered = false;
    return ok;
}

bool mote_write_at(mote_walk *walk, cJSON *scene, const mote_write *write, bool *created) {
    static const cJSON null = {.type = cJSON_NULL};
    place at;
    if (write->method != MOTE_DELETE && !write->body)
        return mote_fail(walk->error, MOTE_MALFORMED, NULL, "the request needs a JSON body");
    if (!find_place(walk, scene, write->pointer, write->method != MOTE_DELETE, &at))
        return false;
    *created = at.is_entry && !at.stored;
    bool is_bare_value = at.field.family == &mote_params && !cJSON_IsObject(write->body);
    if (*created && (is_bare_value || (write->method != MOTE_PUT && !stands_alone(&at.field, write->body))))
        return mote_no_such_entry(walk, at.parent, at.name);
    if (at.depth == 0 && write->method != MOTE_PATCH)
        return replace_scene(walk, scene, write);
    if (!is_end(at.rest)) {
        size_t mark = walk->length;
        cJSON *value = copy_value(walk, &at);
        bool ok = value && write_inside(walk, &at, value, write);
        mote_leave(walk, mark);
        ok = ok && merge_at(walk, scene, value, at.depth, true);
        cJSON_Delete(value);
        return ok;
    }
    if (write->method == MOTE_DELETE && !at.parent) {
        /* There is nothing to remove, but a cue may have set it in the running scene. */
        mote_touch(walk);
        return true;
    }
    if (write->method == MOTE_PUT && at.is_entry && cJSON_IsNull(write->body))
        return mote_expected(walk, "an object", write->body);
    return merge_at(walk, scene, write->method == MOTE_DELETE ? &null : write->body, at.depth,
                    write->method != MOTE_PATCH);
}
