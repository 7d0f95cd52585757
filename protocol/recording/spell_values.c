#include "protocol/recording/encodings.h"
#include "protocol/recording/spelling.h"

#include "protocol/document/values.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

bool mote_place_create(mote_place *place) {
    place->value = mote_allocate_zeroed(place->is_entry ? sizeof(mote_variant) : mote_field_size(place->field));
    return place->value && (place->is_entry || mote_field_init(place->field, place->value));
}

void mote_place_destroy(mote_place *place) {
    if (place->value && place->is_entry)
        mote_item_free(place->field, place->value);
    else if (place->value)
        mote_field_free(place->field, place->value);
    mote_release(place->value);
}

static void add(mote_speller *speller, cJSON *parent, const char *key, cJSON *child) {
    if (key ? cJSON_AddItemToObject(parent, key, child) : cJSON_AddItemToArray(parent, child))
        return;
    cJSON_Delete(child);
    speller->failed = true;
}

static cJSON *spell_floats(mote_speller *speller, const float *values, uint32_t count) {
    if (count == 1)
        return cJSON_CreateNumber(mote_json_float(values[0]));
    cJSON *list = cJSON_CreateArray();
    for (uint32_t i = 0; i < count; i++)
        add(speller, list, NULL, spell_floats(speller, values + i, 1));
    return list;
}

static cJSON *spell_color(mote_speller *speller, const float *channels) {
    char hex[10] = "#";
    for (size_t i = 0; i < 4; i++)
        snprintf(hex + 1 + 2 * i, 3, "%02x", (uint8_t)lroundf(channels[i] * 255));
    mote_color back = mote_hex_color(hex + 1);
    if (!speller->as_document && !mote_same_bytes(&back, channels, sizeof back))
        return spell_floats(speller, channels, 4);
    if (strcmp(hex + 7, "ff") == 0)
        hex[7] = 0;
    return cJSON_CreateString(hex);
}

static cJSON *spell_random(mote_speller *speller, const mote_random *random) {
    if (random->var == 0)
        return spell_floats(speller, &random->mean, 1);
    cJSON *json = cJSON_CreateObject();
    add(speller, json, "mean", spell_floats(speller, &random->mean, 1));
    add(speller, json, "var", spell_floats(speller, &random->var, 1));
    return json;
}

static cJSON *spell_keys(mote_speller *speller, const mote_field *field, const mote_keys *keys) {
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0, width = mote_key_width(field); i < keys->count; i++) {
        const float *row = keys->rows + i * width;
        cJSON *key = field->kind == MOTE_FIELD_GRADIENT ? spell_color(speller, row + 1)
                                                        : spell_floats(speller, row + 1, (uint32_t)width - 1);
        if (!(field->flags & MOTE_UNTIMED)) {
            cJSON *value = key;
            key = cJSON_CreateArray();
            add(speller, key, NULL, spell_floats(speller, row, 1));
            add(speller, key, NULL, value);
        }
        add(speller, list, NULL, key);
    }
    return list;
}

static cJSON *spell_record(mote_speller *speller, const mote_type *type, const void *record, bool tagged) {
    cJSON *json = cJSON_CreateObject();
    if (tagged)
        add(speller, json, "type", cJSON_CreateString(type->name));
    for (uint32_t i = 0; i < type->field_count; i++) {
        const mote_field *field = &type->fields[i];
        void *value = mote_field_in(field, record);
        bool is_compiled = field->kind == MOTE_FIELD_BYTES || field->type == &mote_cue_type;
        if (!mote_field_size(field) || (speller->as_document && is_compiled) ||
            (speller->detail == MOTE_OMIT_DEFAULTS && mote_field_is_default(field, value)))
            continue;
        const mote_buffer *bytes = value;
        add(speller, json, field->name,
            type == &mote_cue_type && field->kind == MOTE_FIELD_BYTES
                ? mote_spell_edit(speller, mote_read(bytes->data, bytes->size))
                : mote_spell_value(speller, (mote_place){field, value, false}));
    }
    return json;
}

static cJSON *spell_map(mote_speller *speller, const mote_field *field, const mote_map *map) {
    cJSON *json = cJSON_CreateObject();
    for (mote_entry *entry = map->entries; entry && entry < map->entries + map->count; entry++)
        add(speller, json, entry->name, mote_spell_value(speller, (mote_place){field, &entry->item, true}));
    return json;
}

static cJSON *spell_text(mote_speller *speller, const mote_field *field, const char *text) {
    if (text && field->flags & MOTE_ASSET && speller->note_asset && mote_is_hash(text))
        speller->note_asset(speller->data, text);
    return text ? cJSON_CreateString(text) : cJSON_CreateNull();
}

static cJSON *spell(mote_speller *speller, mote_place place) {
    const mote_field *field = place.field;
    const mote_variant *item = mote_place_item(&place);
    const void *value = place.value;
    if (item)
        return item->value ? spell_record(speller, mote_item_type(field, item), item->value, field->family != NULL)
                           : cJSON_CreateNull();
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
        return spell_text(speller, field, *(char *const *)value);
    case MOTE_FIELD_RANDOM:
        return spell_random(speller, value);
    case MOTE_FIELD_COLOR:
        return spell_color(speller, value);
    case MOTE_FIELD_RECORD:
        return spell_record(speller, field->type, value, false);
    case MOTE_FIELD_MAP:
        return spell_map(speller, field, value);
    case MOTE_FIELD_BYTES:
        return mote_bytes_to_json(((const mote_buffer *)value)->data, ((const mote_buffer *)value)->size);
    default:
        if (field->kind == MOTE_FIELD_DIRECTION && ((const mote_direction *)value)->word)
            return cJSON_CreateString(field->words[((const mote_direction *)value)->word - 1]);
        return mote_key_width(field) ? spell_keys(speller, field, value)
                                     : spell_floats(speller, value, mote_float_count(field));
    }
}

cJSON *mote_spell_value(mote_speller *speller, mote_place place) {
    /* Cues hold edits, which can hold cues, and the input must not decide how deep the stack goes. */
    cJSON *json = speller->depth++ < MOTE_JSON_DEPTH ? spell(speller, place) : NULL;
    speller->depth--;
    speller->failed |= !json;
    return json;
}
