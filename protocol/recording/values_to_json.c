#include "protocol/recording/encodings.h"
#include "protocol/recording/json_codec.h"

#include "engine/schema/formulas.h"
#include "protocol/document/values.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

bool mote_place_create(mote_place *place) {
    place->value = place->record =
        mote_record_allocate(place->is_entry ? sizeof(mote_variant) : mote_field_size(place->field));
    return place->value && (place->is_entry || mote_field_init(place->field, place->value));
}

void mote_place_destroy(mote_place *place) {
    if (place->value && place->is_entry)
        mote_item_free(place->field, place->value);
    else if (place->value)
        mote_field_free(place->field, place->value);
    mote_record_release(place->value);
}

static void add(mote_json_encoder *encoder, cJSON *parent, const char *key, cJSON *child) {
    if (key ? cJSON_AddItemToObject(parent, key, child) : cJSON_AddItemToArray(parent, child))
        return;
    cJSON_Delete(child);
    encoder->failed = true;
}

static cJSON *floats_to_json(mote_json_encoder *encoder, const float *values, uint32_t count) {
    if (count == 1)
        return cJSON_CreateNumber(mote_json_float(values[0]));
    cJSON *list = cJSON_CreateArray();
    for (uint32_t i = 0; i < count; i++)
        add(encoder, list, NULL, floats_to_json(encoder, values + i, 1));
    return list;
}

static cJSON *color_to_json(mote_json_encoder *encoder, const float *channels) {
    char hex[10] = "#";
    for (size_t i = 0; i < 4; i++)
        snprintf(hex + 1 + 2 * i, 3, "%02x", (uint8_t)lroundf(channels[i] * 255));
    mote_color back = mote_hex_color(hex + 1);
    if (!encoder->as_document && !mote_same_bytes(&back, channels, sizeof back))
        return floats_to_json(encoder, channels, 4);
    if (strcmp(hex + 7, "ff") == 0)
        hex[7] = 0;
    return cJSON_CreateString(hex);
}

static cJSON *random_to_json(mote_json_encoder *encoder, const mote_random *random) {
    if (random->var == 0)
        return floats_to_json(encoder, &random->mean, 1);
    cJSON *json = cJSON_CreateObject();
    add(encoder, json, "mean", floats_to_json(encoder, &random->mean, 1));
    add(encoder, json, "var", floats_to_json(encoder, &random->var, 1));
    return json;
}

static cJSON *keys_to_json(mote_json_encoder *encoder, const mote_field *field, const mote_keys *keys) {
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0, width = mote_key_width(field); i < keys->count; i++) {
        const float *row = keys->rows + i * width;
        cJSON *key = field->kind == MOTE_FIELD_GRADIENT ? color_to_json(encoder, row + 1)
                                                        : floats_to_json(encoder, row + 1, (uint32_t)width - 1);
        if (!(field->flags & MOTE_UNTIMED)) {
            cJSON *value = key;
            key = cJSON_CreateArray();
            add(encoder, key, NULL, floats_to_json(encoder, row, 1));
            add(encoder, key, NULL, value);
        }
        add(encoder, list, NULL, key);
    }
    return list;
}

static cJSON *formula_to_json(mote_json_encoder *encoder, const mote_formula *formula) {
    if (encoder->as_document)
        return cJSON_CreateString(formula->text);
    cJSON *json = cJSON_CreateObject();
    add(encoder, json, "formula", cJSON_CreateString(formula->text));
    add(encoder, json, "code", mote_bytes_to_json(formula->code.data, formula->code.size));
    return json;
}

/* For a field with a formula, for all of it or for some of its numbers. */
static cJSON *computed_to_json(mote_json_encoder *encoder, mote_place place) {
    const mote_formula *formula = mote_formula_at(place.record, place.value);
    if (formula && formula->component == MOTE_WHOLE_FIELD)
        return formula_to_json(encoder, formula);
    bool is_random = place.field->kind == MOTE_FIELD_RANDOM;
    cJSON *json = is_random ? cJSON_CreateObject() : cJSON_CreateArray();
    for (uint32_t i = 0; i < mote_float_count(place.field); i++) {
        const float *number = (const float *)place.value + i;
        formula = mote_formula_at(place.record, number);
        add(encoder, json,
            !is_random ? NULL
            : i        ? "var"
                       : "mean",
            formula ? formula_to_json(encoder, formula) : floats_to_json(encoder, number, 1));
    }
    return json;
}

/* Each value in an edit repeats only its own bytes. */
static cJSON *cue_edit_to_json(mote_json_encoder *encoder, const mote_buffer *edit) {
    mote_distinct_bytes *written = encoder->written;
    encoder->written = NULL;
    cJSON *json = mote_edit_to_json(encoder, mote_read(edit->data, edit->size));
    encoder->written = written;
    return json;
}

/* `fields` is `record` itself, or one that is inline in it. */
static cJSON *record_to_json(mote_json_encoder *encoder, const mote_type *type, void *record, void *fields,
                             bool tagged) {
    if (type->is_bare && encoder->as_document)
        return mote_value_to_json(encoder,
                                  (mote_place){type->fields, mote_field_in(type->fields, fields), false, record});
    cJSON *json = cJSON_CreateObject();
    if (tagged)
        add(encoder, json, "type", cJSON_CreateString(type->name));
    for (uint32_t i = 0; i < type->field_count; i++) {
        const mote_field *field = &type->fields[i];
        mote_place place = {field, mote_field_in(field, fields), false, record};
        bool is_compiled = field->kind == MOTE_FIELD_BYTES || field->type == &mote_cue_type;
        if (!mote_field_size(field) || (encoder->as_document && is_compiled) ||
            (encoder->detail == MOTE_OMIT_DEFAULTS && mote_place_is_default(&place)))
            continue;
        add(encoder, json, field->name,
            type == &mote_cue_type && field->kind == MOTE_FIELD_BYTES ? cue_edit_to_json(encoder, place.value)
                                                                      : mote_value_to_json(encoder, place));
    }
    return json;
}

static cJSON *map_to_json(mote_json_encoder *encoder, const mote_field *field, const mote_map *map) {
    cJSON *json = cJSON_CreateObject();
    for (mote_entry *entry = map->entries; entry && entry < map->entries + map->count; entry++)
        add(encoder, json, entry->name, mote_value_to_json(encoder, (mote_place){field, &entry->item, true, NULL}));
    return json;
}

static cJSON *text_to_json(mote_json_encoder *encoder, const mote_field *field, const char *text) {
    if (text && field->flags & MOTE_ASSET && encoder->note_asset && mote_is_hash(text))
        encoder->note_asset(encoder->data, text);
    return text ? cJSON_CreateString(text) : cJSON_CreateNull();
}

static cJSON *to_json(mote_json_encoder *encoder, mote_place place) {
    const mote_field *field = place.field;
    const mote_variant *item = mote_place_item(&place);
    const void *value = place.value;
    if (item)
        return item->value ? record_to_json(encoder, mote_item_type(field, item), item->value, item->value,
                                            field->family != NULL)
                           : cJSON_CreateNull();
    if (field->kind != MOTE_FIELD_RECORD && mote_place_has_formula(&place))
        return computed_to_json(encoder, place);
    if (field->kind == MOTE_FIELD_TARGET && ((const mote_target *)value)->name[0])
        return cJSON_CreateString(((const mote_target *)value)->name);
    if (field->flags & MOTE_OPTIONAL && field->kind != MOTE_FIELD_BOOL && mote_field_is_default(field, value))
        return cJSON_CreateNull();
    switch (field->kind) {
    case MOTE_FIELD_BOOL:
        return cJSON_CreateBool(*(const bool *)value);
    case MOTE_FIELD_COUNT:
        return cJSON_CreateNumber(*(const uint32_t *)value);
    case MOTE_FIELD_WORD:
        return cJSON_CreateString(field->words[*(const uint32_t *)value]);
    case MOTE_FIELD_TEXT:
        return text_to_json(encoder, field, *(char *const *)value);
    case MOTE_FIELD_RANDOM:
        return random_to_json(encoder, value);
    case MOTE_FIELD_COLOR:
        return color_to_json(encoder, value);
    case MOTE_FIELD_RECORD:
        return record_to_json(encoder, field->type, place.record, place.value, false);
    case MOTE_FIELD_FORMULA:
        return cJSON_CreateNull();
    case MOTE_FIELD_MAP:
        return map_to_json(encoder, field, value);
    case MOTE_FIELD_BYTES: {
        mote_buffer bytes = mote_bytes_or_repeat(encoder->written, field, value);
        return mote_bytes_to_json(bytes.data, bytes.size);
    }
    default:
        if (field->kind == MOTE_FIELD_DIRECTION && ((const mote_direction *)value)->word)
            return cJSON_CreateString(field->words[((const mote_direction *)value)->word - 1]);
        return mote_key_width(field) ? keys_to_json(encoder, field, value)
                                     : floats_to_json(encoder, value, mote_float_count(field));
    }
}

cJSON *mote_value_to_json(mote_json_encoder *encoder, mote_place place) {
    mote_distinct_bytes own = {0}, *outer = encoder->written;
    encoder->written = outer ? outer : &own;
    /* Cues hold edits, which can hold cues, and the input must not decide how deep the stack goes. */
    cJSON *json = encoder->depth++ < MOTE_JSON_DEPTH ? to_json(encoder, place) : NULL;
    encoder->depth--;
    encoder->written = outer;
    encoder->failed |= !json;
    return json;
}
