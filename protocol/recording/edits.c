/* An edit (engine/world/edit.c) as a list of operations: {"set": "/effects/fire/scale", "value": 2, "over": 1}. */
#include "protocol/recording/json_codec.h"

#include "engine/schema/params.h"
#include "engine/world/edit.h"
#include "engine/world/players.h"
#include "protocol/recording/encodings.h"

#include <stdio.h>
#include <string.h>

static const char *const operations[] = {
    [MOTE_EDIT_SET] = "set",
    [MOTE_EDIT_REMOVE] = "remove",
    [MOTE_EDIT_RESTART] = "restart",
    [MOTE_EDIT_BURST] = "burst",
    [MOTE_EDIT_ONE_SHOT] = "one_shot",
    [MOTE_EDIT_CLEAR] = "clear",
    [MOTE_EDIT_REMOVE_EFFECT] = "remove_effect",
    [MOTE_EDIT_STOP_ONE_SHOT] = "stop_one_shot",
    [MOTE_EDIT_RESTART_SHOW] = "restart_show",
    [MOTE_EDIT_RESTART_CUES] = "restart_cues",
    [MOTE_EDIT_KEEP_CHANGES] = "keep_changes",
    [MOTE_EDIT_JOIN] = "join",
    [MOTE_EDIT_PLAYER_PARAM] = "player_param",
    [MOTE_EDIT_MOVES] = "moves",
};

static bool is_bare(size_t operation) {
    return operation == MOTE_EDIT_CLEAR || operation == MOTE_EDIT_RESTART_SHOW || operation == MOTE_EDIT_RESTART_CUES ||
           operation == MOTE_EDIT_KEEP_CHANGES;
}

static bool holds_effect(size_t operation) {
    return operation == MOTE_EDIT_ONE_SHOT || operation == MOTE_EDIT_JOIN;
}

static mote_place effect_place(void) {
    return (mote_place){mote_type_field(&mote_scene_type, "effects"), NULL, true, NULL};
}

static bool is_typed(const mote_place *place) {
    return place->field->family && (place->is_entry || place->field->kind == MOTE_FIELD_VARIANT);
}

/* Follows one name through the tables alone. `kind` is the type that `place` is taken to have. */
static bool descend(mote_place *place, uint64_t kind, const char *name) {
    const mote_field *field = place->field;
    if (field->kind == MOTE_FIELD_MAP && !place->is_entry)
        return (place->is_entry = true);
    const mote_type *type = !is_typed(place)              ? field->type
                            : kind < field->family->count ? field->family->types[kind]
                                                          : NULL;
    *place = (mote_place){.field = type ? mote_type_field(type, name) : NULL};
    return place->field && mote_field_size(place->field);
}

/* "types" names the type of each typed thing that the path passes through. */
static bool path_to_json(mote_reader *in, const char *key, cJSON *json, mote_place *place) {
    char path[MOTE_POINTER_SIZE] = "", name[MOTE_NAME_SIZE];
    cJSON *text = cJSON_AddStringToObject(json, key, ""), *types = NULL;
    *place = mote_place_root(NULL);
    for (size_t used = 0; mote_get_text(in, name, sizeof name) && name[0];) {
        uint64_t kind = mote_get_varint(in);
        const mote_family *family = is_typed(place) ? place->field->family : NULL;
        used += (size_t)snprintf(path + used, sizeof path - used, "/%s", name);
        if (used >= sizeof path || !descend(place, kind, name))
            return false;
        if (family && !types)
            types = cJSON_AddArrayToObject(json, "types");
        if (family && !cJSON_AddItemToArray(types, cJSON_CreateString(family->types[kind]->name)))
            return false;
    }
    return text && cJSON_SetValuestring(text, path) && !in->failed;
}

static bool encoded_to_json(mote_json_encoder *encoder, mote_reader *in, mote_place place, cJSON *json) {
    bool ok = mote_place_create(&place) && mote_decode_place(in, &place) &&
              cJSON_AddItemToObjectCS(json, "value", mote_value_to_json(encoder, place));
    mote_place_destroy(&place);
    return ok;
}

static mote_place param_place(uint32_t kind) {
    return (mote_place){.field = mote_type_field(mote_params.types[kind], "value")};
}

static bool text_to_json(mote_reader *in, size_t capacity, cJSON *json, const char *key) {
    char text[MOTE_TITLE_SIZE];
    return mote_get_text(in, text, capacity) && cJSON_AddStringToObject(json, key, text);
}

static bool player_param_to_json(mote_json_encoder *encoder, mote_reader *in, cJSON *json) {
    uint64_t kind = text_to_json(in, MOTE_NAME_SIZE, json, "param") ? mote_get_varint(in) : UINT64_MAX;
    return kind < mote_params.count && cJSON_AddStringToObject(json, "type", mote_params.types[kind]->name) &&
           encoded_to_json(encoder, in, param_place((uint32_t)kind), json);
}

static bool operation_to_json(mote_json_encoder *encoder, uint8_t operation, mote_reader *in, cJSON *json) {
    const char *key = operations[operation];
    mote_place place;
    if (operation == MOTE_EDIT_MOVES)
        return cJSON_AddItemToObjectCS(json, key, mote_bytes_to_json(in->at, mote_remaining(in)));
    if (is_bare(operation))
        return cJSON_AddTrueToObject(json, key);
    if (operation == MOTE_EDIT_REMOVE)
        return path_to_json(in, key, json, &place);
    if (operation == MOTE_EDIT_SET) {
        if (!path_to_json(in, key, json, &place))
            return false;
        float over = mote_get_f32(in);
        return encoded_to_json(encoder, in, place, json) &&
               (over == 0 || cJSON_AddNumberToObject(json, "over", mote_json_float(over)));
    }
    return text_to_json(in, MOTE_NAME_SIZE, json, key) &&
           (operation != MOTE_EDIT_PLAYER_PARAM || player_param_to_json(encoder, in, json)) &&
           (operation != MOTE_EDIT_JOIN || text_to_json(in, MOTE_TITLE_SIZE, json, "title")) &&
           (operation != MOTE_EDIT_BURST || cJSON_AddNumberToObject(json, "count", (uint32_t)mote_get_varint(in))) &&
           (!holds_effect(operation) || encoded_to_json(encoder, in, effect_place(), json));
}

cJSON *mote_edit_to_json(mote_json_encoder *encoder, mote_reader edit) {
    cJSON *list = cJSON_CreateArray();
    encoder->failed |= !list;
    while (mote_remaining(&edit) && !encoder->failed) {
        uint8_t operation = mote_get_u8(&edit);
        mote_reader in = mote_get_block(&edit);
        mote_buffer set = {0};
        if (operation == MOTE_EDIT_PARAM && mote_expand_param_edit(in, &set)) {
            operation = MOTE_EDIT_SET;
            in = mote_read(set.data, set.size);
        }
        cJSON *json = cJSON_CreateObject();
        if (!cJSON_AddItemToArray(list, json) || edit.failed || operation >= MOTE_COUNT_OF(operations) ||
            !operations[operation] || !operation_to_json(encoder, operation, &in, json) || in.failed)
            encoder->failed = true;
        mote_buffer_free(&set);
    }
    return list;
}

/* False when this engine has no such place. */
static bool put_path(const char *path, const cJSON *types, mote_buffer *edit, mote_place *place) {
    const cJSON *type = cJSON_IsArray(types) ? types->child : NULL;
    *place = mote_place_root(NULL);
    while (*path == '/') {
        char name[MOTE_NAME_SIZE];
        size_t length = strcspn(++path, "/");
        if (length == 0 || length >= sizeof name)
            return false;
        snprintf(name, sizeof name, "%.*s", (int)length, path);
        path += length;
        uint32_t kind = 0;
        if (is_typed(place)) {
            if (!type || !cJSON_IsString(type))
                return false;
            kind = mote_kind_named(place->field, type->valuestring);
            type = type->next;
        }
        mote_put_text(edit, name);
        mote_put_varint(edit, kind);
        if (!descend(place, kind, name))
            return false;
    }
    mote_put_text(edit, "");
    return !*path;
}

static bool put_value(const mote_json_decoder *decoder, const cJSON *json, mote_place place, mote_buffer *edit) {
    bool ok = (mote_place_create(&place) || mote_fail_memory(decoder->error)) &&
              mote_value_from_json(decoder, cJSON_GetObjectItem(json, "value"), place);
    if (ok)
        mote_encode_place(edit, &place, MOTE_OMIT_DEFAULTS);
    mote_place_destroy(&place);
    return ok;
}

static bool get_number(const mote_json_decoder *decoder, const cJSON *json, const char *key, double most, double *out) {
    const cJSON *member = cJSON_GetObjectItem(json, key);
    *out = member ? cJSON_GetNumberValue(member) : 0;
    return (*out >= 0 && *out <= most) ||
           mote_fail(decoder->error, MOTE_INVALID, NULL, "\"%s\" must be a number from 0 to %.0f", key, most);
}

static bool put_text(const mote_json_decoder *decoder, const cJSON *json, const char *key, size_t capacity,
                     mote_buffer *edit) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(json, key));
    if (!text || strlen(text) >= capacity)
        return mote_fail(decoder->error, MOTE_INVALID, NULL, "\"%s\" must be text of under %zu bytes", key, capacity);
    mote_put_text(edit, text);
    return true;
}

static bool put_player_param(const mote_json_decoder *decoder, const cJSON *json, mote_buffer *edit) {
    const char *type = cJSON_GetStringValue(cJSON_GetObjectItem(json, "type"));
    uint32_t kind = mote_kind_named(mote_type_field(&mote_scene_type, "params"), type ? type : "");
    if (kind == mote_params.count)
        return mote_fail(decoder->error, MOTE_INVALID, NULL, "\"type\" must name a type of param");
    if (!put_text(decoder, json, "param", MOTE_NAME_SIZE, edit))
        return false;
    mote_put_varint(edit, kind);
    return put_value(decoder, json, param_place(kind), edit);
}

static bool put_moves(const mote_json_decoder *decoder, const cJSON *json, mote_buffer *edit) {
    mote_put_u8(edit, MOTE_EDIT_MOVES);
    uint32_t start = edit->size;
    if (!mote_bytes_from_json(cJSON_GetObjectItem(json, operations[MOTE_EDIT_MOVES]), edit))
        return mote_fail(decoder->error, MOTE_INVALID, NULL, "\"moves\" must be base64");
    mote_close_block(edit, start);
    return true;
}

static bool put_operation(const mote_json_decoder *decoder, const cJSON *json, mote_buffer *edit) {
    size_t operation = 1;
    while (operation < MOTE_COUNT_OF(operations) &&
           !(operations[operation] && cJSON_GetObjectItem(json, operations[operation])))
        operation++;
    if (operation == MOTE_COUNT_OF(operations))
        return mote_unknown_name(decoder, "operation", cJSON_IsObject(json) && json->child ? json->child->string : "");
    if (operation == MOTE_EDIT_MOVES)
        return put_moves(decoder, json, edit);
    if (is_bare(operation)) {
        mote_put_u8(edit, (uint8_t)operation);
        mote_put_block(edit, NULL, 0);
        return true;
    }
    const char *target = cJSON_GetStringValue(cJSON_GetObjectItem(json, operations[operation]));
    bool has_path = operation == MOTE_EDIT_SET || operation == MOTE_EDIT_REMOVE;
    double over, count;
    if (!target || (!has_path && strlen(target) >= MOTE_NAME_SIZE))
        return mote_fail(decoder->error, MOTE_INVALID, NULL, "\"%s\" needs a %s", operations[operation],
                         has_path ? "path" : "name");
    if (!get_number(decoder, json, "over", MOTE_MAX_SECONDS, &over) ||
        !get_number(decoder, json, "count", UINT32_MAX, &count))
        return false;
    uint32_t mark = edit->size;
    mote_place place = effect_place();
    mote_put_u8(edit, (uint8_t)operation);
    if (!has_path) {
        mote_put_text(edit, target);
    } else if (!put_path(target, cJSON_GetObjectItem(json, "types"), edit, &place)) {
        edit->size = mark;
        return mote_unknown_name(decoder, "path", target);
    }
    if (operation == MOTE_EDIT_SET)
        mote_put_f32(edit, (float)over);
    if (operation == MOTE_EDIT_BURST)
        mote_put_varint(edit, (uint64_t)count);
    if ((operation == MOTE_EDIT_JOIN && !put_text(decoder, json, "title", MOTE_TITLE_SIZE, edit)) ||
        (operation == MOTE_EDIT_PLAYER_PARAM && !put_player_param(decoder, json, edit)))
        return false;
    if (holds_effect(operation) && !cJSON_IsObject(cJSON_GetObjectItem(json, "value")))
        return mote_fail(decoder->error, MOTE_INVALID, NULL, "a one-shot or a player needs an effect as its value");
    if ((operation == MOTE_EDIT_SET || holds_effect(operation)) && !put_value(decoder, json, place, edit))
        return false;
    mote_close_block(edit, mark + 1);
    return true;
}

bool mote_edit_from_json(const mote_json_decoder *decoder, const cJSON *json, mote_buffer *edit) {
    if (!cJSON_IsArray(json))
        return mote_fail(decoder->error, MOTE_INVALID, NULL, "an edit is a list of operations");
    for (const cJSON *operation = json->child; operation; operation = operation->next)
        if (!put_operation(decoder, operation, edit))
            return false;
    return !edit->failed || mote_fail_memory(decoder->error);
}
