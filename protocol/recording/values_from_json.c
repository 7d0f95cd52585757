/* Ranges are left to the engine's decoder, which clamps whatever it is given. */
#include "protocol/recording/encodings.h"
#include "protocol/recording/json_codec.h"

#include "engine/schema/formulas.h"
#include "protocol/document/text.h"
#include "protocol/document/values.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

bool mote_unknown_name(const mote_json_decoder *decoder, const char *what, const char *name) {
    return decoder->lenient || mote_fail(decoder->error, MOTE_INVALID, NULL, "unknown %s \"%.80s\"", what, name);
}

uint32_t mote_kind_named(const mote_field *field, const char *name) {
    uint32_t kind = 0;
    while (kind < field->family->count && strcmp(field->family->types[kind]->name, name) != 0)
        kind++;
    return kind;
}

static bool read_floats(const cJSON *json, float *values, uint32_t count) {
    if (count == 1) {
        *values = (float)cJSON_GetNumberValue(json);
        return isfinite(*values);
    }
    bool ok = cJSON_IsArray(json) && cJSON_GetArraySize(json) == (int)count;
    for (const cJSON *item = ok ? json->child : NULL; ok && item; item = item->next)
        ok = read_floats(item, values++, 1);
    return ok;
}

static bool read_color(const cJSON *json, float *channels) {
    const char *hex = cJSON_GetStringValue(json);
    if (!hex)
        return read_floats(json, channels, 4);
    size_t digits = hex[0] == '#' ? strspn(++hex, "0123456789abcdefABCDEF") : 0;
    if (hex[digits] || (digits != 6 && digits != 8))
        return false;
    mote_color color = mote_hex_color(hex);
    memcpy(channels, &color, sizeof color);
    return true;
}

static bool read_random(const cJSON *json, mote_random *random) {
    random->var = 0;
    if (!cJSON_IsObject(json))
        return read_floats(json, &random->mean, 1);
    return read_floats(cJSON_GetObjectItem(json, "mean"), &random->mean, 1) &&
           read_floats(cJSON_GetObjectItem(json, "var"), &random->var, 1);
}

static bool read_keys(const mote_field *field, const cJSON *json, mote_keys *keys) {
    uint32_t count = (uint32_t)cJSON_GetArraySize(json), width = mote_key_width(field);
    mote_field_free(field, keys);
    if (!cJSON_IsArray(json) || count > MOTE_MAX_KEYS ||
        (count && !(keys->rows = mote_allocate_zeroed(sizeof(float) * count * width))))
        return false;
    for (const cJSON *key = json->child; key && keys->count < count; key = key->next) {
        float *row = keys->rows + (size_t)keys->count++ * width;
        const cJSON *value = field->flags & MOTE_UNTIMED ? key : cJSON_GetArrayItem(key, 1);
        if ((value != key && !read_floats(key->child, row, 1)) ||
            !(field->kind == MOTE_FIELD_GRADIENT ? read_color(value, row + 1) : read_floats(value, row + 1, width - 1)))
            return false;
    }
    return true;
}

static bool read_text(const mote_field *field, const cJSON *json, char **text) {
    if (!cJSON_IsString(json))
        return false;
    size_t size = strlen(json->valuestring) + 1;
    mote_field_free(field, text);
    if ((*text = mote_allocate(size)))
        memcpy(*text, json->valuestring, size);
    return *text != NULL;
}

static bool read_plain(const mote_field *field, const cJSON *json, void *value) {
    switch (field->kind) {
    case MOTE_FIELD_BOOL:
        *(bool *)value = cJSON_IsTrue(json);
        return cJSON_IsBool(json);
    case MOTE_FIELD_COUNT: {
        double count = cJSON_GetNumberValue(json);
        bool is_whole = count >= 0 && count <= UINT32_MAX && count == floor(count);
        *(uint32_t *)value = is_whole ? (uint32_t)count : 0;
        return is_whole;
    }
    case MOTE_FIELD_TEXT:
        return read_text(field, json, value);
    case MOTE_FIELD_RANDOM:
        return read_random(json, value);
    case MOTE_FIELD_COLOR:
        return read_color(json, value);
    case MOTE_FIELD_BYTES:
        return mote_bytes_from_json(json, value);
    case MOTE_FIELD_TARGET:
        if (!cJSON_IsString(json))
            return read_floats(json, value, 3);
        return mote_is_name(json->valuestring) &&
               snprintf(((mote_target *)value)->name, MOTE_NAME_SIZE, "%s", json->valuestring) > 0;
    case MOTE_FIELD_DIRECTION:
        ((mote_direction *)value)->word = 0;
        return read_floats(json, value, 3);
    default:
        return mote_key_width(field) ? read_keys(field, json, value)
                                     : mote_float_count(field) && read_floats(json, value, mote_float_count(field));
    }
}

static bool is_formula(const cJSON *json) {
    return cJSON_IsObject(json) && cJSON_HasObjectItem(json, "formula");
}

static bool read_formula(const cJSON *json, mote_place place, int component) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(json, "formula"));
    if (!text || !place.record || !mote_takes_formula(place.field))
        return false;
    mote_formula *formula = mote_add_formula(place.record, place.field, place.value, component, text, strlen(text));
    return formula && mote_bytes_from_json(cJSON_GetObjectItem(json, "code"), &formula->code) &&
           mote_accept_code(formula);
}

/* A value that may be a formula, or have one for some of its numbers. */
static bool read_leaf(const cJSON *json, mote_place place) {
    uint32_t count = mote_float_count(place.field);
    bool is_random = place.field->kind == MOTE_FIELD_RANDOM, has_formula = false;
    mote_drop_formulas(place.record, place.value, mote_field_size(place.field));
    if (is_formula(json))
        return !is_random && read_formula(json, place, MOTE_WHOLE_FIELD);
    for (int i = 0; i < (int)count; i++)
        has_formula |= is_formula(cJSON_GetArrayItem(json, i));
    if (!has_formula || count < 2)
        return read_plain(place.field, json, place.value);
    bool ok = true;
    for (int i = 0; ok && i < (int)count; i++) {
        const cJSON *part = is_random ? cJSON_GetObjectItem(json, i ? "var" : "mean") : cJSON_GetArrayItem(json, i);
        ok = is_formula(part) ? read_formula(part, place, i) : read_floats(part, (float *)place.value + i, 1);
    }
    return ok;
}

static bool read_word(const mote_json_decoder *decoder, const mote_field *field, const char *word, void *value) {
    int index = field->words ? mote_word_index(word, field->words) : -1;
    if (index < 0)
        return mote_unknown_name(decoder, field->name, word);
    if (field->kind == MOTE_FIELD_DIRECTION)
        ((mote_direction *)value)->word = 1 + (uint32_t)index;
    else
        *(uint32_t *)value = (uint32_t)index;
    return true;
}

static bool read_value(const mote_json_decoder *decoder, const cJSON *json, mote_place place);

static bool read_record(const mote_json_decoder *decoder, const cJSON *json, const mote_type *type, void *record,
                        void *fields) {
    if (!fields)
        return mote_fail_memory(decoder->error);
    for (const cJSON *member = json->child; member; member = member->next) {
        const mote_field *field = mote_type_field(type, member->string);
        if (!field || !mote_field_size(field)) {
            if (strcmp(member->string, "type") != 0 && !mote_unknown_name(decoder, "field", member->string))
                return false;
        } else if (!(type == &mote_cue_type && field->kind == MOTE_FIELD_BYTES
                         ? mote_edit_from_json(decoder, member, mote_field_in(field, fields))
                         : read_value(decoder, member,
                                      (mote_place){field, mote_field_in(field, fields), false, record}))) {
            return false;
        }
    }
    return true;
}

static bool read_item(const mote_json_decoder *decoder, const cJSON *json, const mote_field *field,
                      mote_variant *item) {
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(json, "type"));
    uint32_t kind = field->family ? mote_kind_named(field, name ? name : "") : 0;
    if (field->family && kind == field->family->count)
        return mote_unknown_name(decoder, field->family->name, name ? name : "");
    void *record = mote_variant_reset(field, item, kind);
    return read_record(decoder, json, mote_item_type(field, item), record, record);
}

static bool read_map(const mote_json_decoder *decoder, const cJSON *json, const mote_field *field, mote_map *map) {
    for (const cJSON *member = json->child; member; member = member->next) {
        if (strlen(member->string) >= MOTE_NAME_SIZE)
            return mote_fail(decoder->error, MOTE_INVALID, NULL, "a name in \"%s\" is too long", field->name);
        mote_variant item = {0};
        if (!read_value(decoder, member, (mote_place){field, &item, true, NULL}) ||
            (item.value && !mote_map_insert(map, member->string, item) && !mote_fail_memory(decoder->error))) {
            mote_item_free(field, &item);
            return false;
        }
    }
    return true;
}

static bool read_value(const mote_json_decoder *decoder, const cJSON *json, mote_place place) {
    const mote_field *field = place.field;
    if (cJSON_IsNull(json))
        return true;
    if (cJSON_IsObject(json) && mote_place_item(&place))
        return read_item(decoder, json, field, place.value);
    if (cJSON_IsObject(json) && field->kind == MOTE_FIELD_MAP)
        return read_map(decoder, json, field, place.value);
    if (cJSON_IsObject(json) && field->kind == MOTE_FIELD_RECORD)
        return read_record(decoder, json, field->type, place.record, place.value);
    if (cJSON_IsString(json) && (field->kind == MOTE_FIELD_WORD || field->kind == MOTE_FIELD_DIRECTION))
        return read_word(decoder, field, json->valuestring, place.value);
    return read_leaf(json, place) ||
           mote_fail(decoder->error, MOTE_INVALID, NULL, "\"%s\" cannot hold the value that it is given",
                     field->name[0] ? field->name : "scene");
}

bool mote_value_from_json(const mote_json_decoder *decoder, const cJSON *json, mote_place place) {
    return read_value(decoder, json, place) && (mote_share_within(&place) || mote_fail_memory(decoder->error));
}
