#include "engine/schema/binary.h"
#include "engine/schema/cbor.h"

static bool record_is_default(const mote_type *type, const void *record) {
    for (uint32_t i = 0; i < type->field_count; i++)
        if (!mote_field_is_default(&type->fields[i], mote_field_in(&type->fields[i], record)))
            return false;
    return true;
}

bool mote_field_is_default(const mote_field *field, const void *value) {
    const mote_variant *variant = value;
    switch (field->kind) {
    case MOTE_FIELD_RECORD:
        return record_is_default(field->type, value);
    case MOTE_FIELD_VARIANT:
        return !variant->value || (!(field->flags & MOTE_OPTIONAL) && variant->kind == mote_default_kind(field) &&
                                   record_is_default(mote_item_type(field, variant), variant->value));
    case MOTE_FIELD_MAP:
        return ((const mote_map *)value)->count == 0;
    case MOTE_FIELD_BYTES:
        return ((const mote_buffer *)value)->size == 0;
    case MOTE_FIELD_CURVE:
    case MOTE_FIELD_GRADIENT:
    case MOTE_FIELD_TRACK:
        return ((const mote_keys *)value)->count == 0;
    default: {
        uint32_t initial[4] = {0};
        mote_field_init(field, initial);
        return mote_same_bytes(initial, value, mote_field_size(field));
    }
    }
}

static void put_null(mote_buffer *out) {
    mote_cbor_put(out, MOTE_CBOR_SIMPLE, MOTE_CBOR_NULL);
}

static void put_floats(mote_buffer *out, const float *values, uint32_t count) {
    if (count > 1)
        mote_cbor_put(out, MOTE_CBOR_ARRAY, count);
    for (uint32_t i = 0; i < count; i++)
        mote_cbor_put_float(out, values[i]);
}

static void put_keys(mote_buffer *out, const mote_keys *keys, uint32_t width) {
    mote_cbor_put(out, MOTE_CBOR_ARRAY, keys->count);
    for (size_t i = 0; i < keys->count; i++)
        put_floats(out, keys->rows + i * width, width);
}

static void put_map(mote_buffer *out, const mote_field *field, const mote_map *map, mote_detail detail) {
    mote_cbor_put(out, MOTE_CBOR_MAP, map->count);
    for (uint32_t i = 0; i < map->count; i++) {
        mote_cbor_put_text(out, map->entries[i].name);
        mote_encode_item(out, field, &map->entries[i].item, detail);
    }
}

static void put_record(mote_buffer *out, const mote_type *type, const void *record, mote_detail detail, bool tagged) {
    uint32_t start = out->size, count = tagged;
    mote_cbor_put(out, MOTE_CBOR_MAP, 0);
    if (tagged) {
        mote_cbor_put_text(out, "type");
        mote_cbor_put_text(out, type->name);
    }
    for (uint32_t i = 0; i < type->field_count; i++) {
        const mote_field *field = &type->fields[i];
        const void *value = mote_field_in(field, record);
        if (!mote_field_size(field) || (detail == MOTE_OMIT_DEFAULTS && mote_field_is_default(field, value)) ||
            (detail == MOTE_DESCRIBED && field->kind == MOTE_FIELD_BYTES))
            continue;
        mote_cbor_put_text(out, field->name);
        mote_encode_field(out, field, value, detail);
        count++;
    }
    mote_cbor_set_count(out, start, count);
}

void mote_encode_record(mote_buffer *out, const mote_type *type, const void *record, mote_detail detail) {
    put_record(out, type, record, detail, false);
}

void mote_encode_item(mote_buffer *out, const mote_field *field, const mote_variant *item, mote_detail detail) {
    if (item->value)
        put_record(out, mote_item_type(field, item), item->value, detail, field->family != NULL);
    else
        put_null(out);
}

static bool is_absent(const mote_field *field, const void *value) {
    if (field->kind == MOTE_FIELD_TEXT)
        return !*(char *const *)value;
    if (!(field->flags & MOTE_OPTIONAL))
        return false;
    if (field->kind == MOTE_FIELD_COUNT || field->kind == MOTE_FIELD_WORD)
        return *(const uint32_t *)value == MOTE_UNSET_COUNT;
    return mote_float_count(field) && !mote_is_set(*(const float *)value);
}

void mote_encode_field(mote_buffer *out, const mote_field *field, const void *value, mote_detail detail) {
    const mote_direction *direction = value;
    const mote_buffer *bytes = value;
    if (is_absent(field, value)) {
        put_null(out);
    } else if (field->kind == MOTE_FIELD_DIRECTION && direction->word) {
        mote_cbor_put_text(out, field->words[direction->word - 1]);
    } else if (mote_float_count(field)) {
        put_floats(out, value, mote_float_count(field));
    } else if (mote_key_width(field)) {
        put_keys(out, value, mote_key_width(field));
    } else if (field->kind == MOTE_FIELD_BOOL) {
        mote_cbor_put(out, MOTE_CBOR_SIMPLE, *(const bool *)value ? MOTE_CBOR_TRUE : MOTE_CBOR_FALSE);
    } else if (field->kind == MOTE_FIELD_COUNT) {
        mote_cbor_put(out, MOTE_CBOR_UNSIGNED, *(const uint32_t *)value);
    } else if (field->kind == MOTE_FIELD_WORD) {
        mote_cbor_put_text(out, field->words[*(const uint32_t *)value]);
    } else if (field->kind == MOTE_FIELD_TEXT) {
        mote_cbor_put_text(out, *(char *const *)value);
    } else if (field->kind == MOTE_FIELD_RECORD) {
        mote_encode_record(out, field->type, value, detail);
    } else if (field->kind == MOTE_FIELD_VARIANT) {
        mote_encode_item(out, field, value, detail);
    } else if (field->kind == MOTE_FIELD_MAP) {
        put_map(out, field, value, detail);
    } else if (field->kind == MOTE_FIELD_BYTES) {
        mote_cbor_put(out, MOTE_CBOR_BYTES, bytes->size);
        mote_put_bytes(out, bytes->data, bytes->size);
    }
}

void *mote_record_clone(const mote_type *type, const void *record) {
    mote_buffer bytes = {0};
    mote_encode_record(&bytes, type, record, MOTE_OMIT_DEFAULTS);
    mote_reader in = mote_read(bytes.data, bytes.size);
    void *clone = bytes.failed ? NULL : mote_decode_new_record(&in, type);
    mote_buffer_free(&bytes);
    return clone;
}
