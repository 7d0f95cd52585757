#include "engine/schema/binary.h"
#include "engine/schema/cbor.h"
#include "engine/schema/formulas.h"
#include "engine/schema/shared.h"

/* Tables may nest in themselves, and the input must not decide how deep the stack goes. */
#define MAX_DEPTH 32

/* `record` takes the formulas. Where it is NULL there may be none. */
static bool get_field(mote_reader *in, const mote_field *field, void *record, void *value, int depth);

static bool get_fields(mote_reader *in, const mote_type *type, void *record, void *fields, uint32_t count, int depth) {
    if (depth > MAX_DEPTH)
        return mote_reject(in);
    for (char name[MOTE_NAME_SIZE]; count > 0 && mote_cbor_get_text(in, name, sizeof name); count--) {
        const mote_field *field = mote_type_field(type, name);
        if (!field || !mote_field_size(field))
            mote_cbor_skip(in, 1);
        else if (!get_field(in, field, record, mote_field_in(field, fields), depth + 1))
            return false;
    }
    return !in->failed;
}

static bool get_item(mote_reader *in, const mote_field *field, mote_variant *item, int depth) {
    if (mote_cbor_take_null(in))
        return true;
    uint32_t count = mote_cbor_get(in, MOTE_CBOR_MAP), kind = 0;
    const mote_family *family = field->family;
    if (family) {
        char name[MOTE_NAME_SIZE];
        if (count-- == 0 || !mote_cbor_get_text(in, name, sizeof name) || mote_text_compare(name, "type") != 0 ||
            !mote_cbor_get_text(in, name, sizeof name))
            return mote_reject(in);
        while (kind < family->count && mote_text_compare(family->types[kind]->name, name) != 0)
            kind++;
        if (kind == family->count || (family->types[kind]->roles & field->role) != field->role) {
            mote_cbor_skip(in, 2 * (uint64_t)count);
            return !in->failed;
        }
    }
    return mote_variant_reset(field, item, kind) &&
           get_fields(in, mote_item_type(field, item), item->value, item->value, count, depth);
}

static bool get_variant(mote_reader *in, const mote_field *field, mote_variant *variant, int depth) {
    mote_item_free(field, variant);
    return get_item(in, field, variant, depth) && (variant->value || mote_field_init(field, variant));
}

static bool get_map(mote_reader *in, const mote_field *field, mote_map *map, int depth) {
    char name[MOTE_NAME_SIZE];
    for (uint32_t count = mote_cbor_get(in, MOTE_CBOR_MAP); count > 0 && mote_cbor_get_text(in, name, sizeof name);
         count--) {
        if (map->count && mote_text_compare(map->entries[map->count - 1].name, name) >= 0)
            return mote_reject(in);
        mote_variant item = {0};
        if (!get_item(in, field, &item, depth) || (item.value && !mote_map_insert(map, name, item))) {
            mote_item_free(field, &item);
            return false;
        }
    }
    return !in->failed;
}

static float get_in_range(mote_reader *in, const mote_field *field, uint32_t component) {
    float value = mote_cbor_get_float(in), low = (float)field->min, high = (float)field->max;
    if (field->kind == MOTE_FIELD_COLOR || field->kind == MOTE_FIELD_GRADIENT)
        low = 0, high = 1;
    else if (field->kind == MOTE_FIELD_RANDOM && component == 1)
        low = 0;
    return value < low ? low : value > high ? high : value;
}

static bool get_bytes(mote_reader *in, mote_buffer *bytes) {
    uint32_t length = mote_cbor_get(in, MOTE_CBOR_BYTES);
    mote_put_bytes(bytes, mote_get_bytes(in, length), length);
    return !in->failed && !bytes->failed;
}

static bool get_key(mote_reader *in, const char *wanted) {
    char key[MOTE_NAME_SIZE];
    return (mote_cbor_get_text(in, key, sizeof key) && mote_text_compare(key, wanted) == 0) || mote_reject(in);
}

static bool get_formula(mote_reader *in, const mote_field *field, void *record, void *value, int component) {
    if (!record || !mote_takes_formula(field) || (field->kind == MOTE_FIELD_RANDOM && component == MOTE_WHOLE_FIELD) ||
        mote_cbor_get(in, MOTE_CBOR_MAP) != 2 || !get_key(in, "formula"))
        return mote_reject(in);
    uint32_t length = mote_cbor_get(in, MOTE_CBOR_TEXT);
    const char *text = (const char *)mote_get_bytes(in, length);
    mote_formula *formula = in->failed ? NULL : mote_add_formula(record, field, value, component, text, length);
    return formula && get_key(in, "code") && get_bytes(in, &formula->code) &&
           (mote_accept_code(formula) || mote_reject(in));
}

static bool get_followed(mote_reader *in, const mote_field *field, mote_target *target) {
    target->is_found = mote_cbor_next_is(in, MOTE_CBOR_ARRAY) && mote_cbor_get(in, MOTE_CBOR_ARRAY);
    mote_cbor_get_text(in, target->name, sizeof target->name);
    for (uint32_t i = 0; target->is_found && i < 6; i++)
        ((float *)target)[i] = get_in_range(in, field, i);
    return !in->failed && (target->name[0] || mote_reject(in));
}

static bool is_point_next(mote_reader in) {
    return mote_cbor_next_is(&in, MOTE_CBOR_ARRAY) && mote_cbor_get(&in, MOTE_CBOR_ARRAY) != 7;
}

static bool get_floats(mote_reader *in, const mote_field *field, void *record, float *values) {
    uint32_t count = mote_float_count(field);
    if (count > 1 && mote_cbor_get(in, MOTE_CBOR_ARRAY) != count)
        return mote_reject(in);
    for (uint32_t i = 0; i < count; i++)
        if (!mote_cbor_next_is(in, MOTE_CBOR_MAP))
            values[i] = get_in_range(in, field, i);
        else if (!get_formula(in, field, record, values, (int)i))
            return false;
    return !in->failed;
}

static bool get_keys(mote_reader *in, const mote_field *field, mote_keys *keys) {
    uint32_t count = mote_cbor_get(in, MOTE_CBOR_ARRAY), width = mote_key_width(field);
    if (count == 0 || count > MOTE_MAX_KEYS)
        return count == 0 ? !in->failed : mote_reject(in);
    if (!(keys->rows = mote_allocate_zeroed(sizeof(float) * count * width)))
        return false;
    for (float *row = keys->rows; keys->count < count; keys->count++, row += width) {
        if (mote_cbor_get(in, MOTE_CBOR_ARRAY) != width)
            return mote_reject(in);
        row[0] = mote_clamp(mote_cbor_get_float(in), 0, field->flags & MOTE_IN_SECONDS ? MOTE_MAX_SECONDS : 1);
        for (uint32_t i = 1; i < width; i++)
            row[i] = get_in_range(in, field, i);
    }
    return !in->failed;
}

/* Leaves `*index` alone for a word that this version does not have. */
static bool get_word(mote_reader *in, const mote_field *field, uint32_t *index, uint32_t first) {
    char word[MOTE_NAME_SIZE];
    if (!mote_cbor_get_text(in, word, sizeof word))
        return false;
    for (uint32_t i = 0; field->words && field->words[i]; i++)
        if (mote_text_compare(field->words[i], word) == 0)
            *index = first + i;
    return true;
}

static bool get_text(mote_reader *in, char **text) {
    uint32_t length = mote_cbor_get(in, MOTE_CBOR_TEXT);
    if (in->failed || !(*text = mote_allocate_zeroed((size_t)length + 1)))
        return false;
    mote_copy(*text, mote_get_bytes(in, length), length);
    return true;
}

static bool get_field(mote_reader *in, const mote_field *field, void *record, void *value, int depth) {
    if (field->kind == MOTE_FIELD_VARIANT)
        return get_variant(in, field, value, depth);
    mote_drop_formulas(record, value, mote_field_size(field));
    mote_field_free(field, value);
    if (!mote_field_init(field, value))
        return false;
    if (mote_cbor_take_null(in))
        return true;
    if (mote_cbor_next_is(in, MOTE_CBOR_MAP) && mote_takes_formula(field))
        return get_formula(in, field, record, value, MOTE_WHOLE_FIELD);
    if (field->kind == MOTE_FIELD_TARGET && !is_point_next(*in))
        return get_followed(in, field, value);
    if (field->kind == MOTE_FIELD_DIRECTION && mote_cbor_next_is(in, MOTE_CBOR_TEXT))
        return get_word(in, field, &((mote_direction *)value)->word, 1);
    if (mote_float_count(field))
        return get_floats(in, field, record, value);
    if (mote_key_width(field))
        return get_keys(in, field, value);
    switch (field->kind) {
    case MOTE_FIELD_BOOL:
        *(bool *)value = mote_cbor_get(in, MOTE_CBOR_SIMPLE) == MOTE_CBOR_TRUE;
        return !in->failed;
    case MOTE_FIELD_COUNT: {
        double count = mote_cbor_get(in, MOTE_CBOR_UNSIGNED);
        *(uint32_t *)value = (uint32_t)(count < field->min ? field->min : count > field->max ? field->max : count);
        return !in->failed;
    }
    case MOTE_FIELD_WORD:
        return get_word(in, field, value, 0);
    case MOTE_FIELD_TEXT:
        return get_text(in, value);
    case MOTE_FIELD_RECORD:
        return get_fields(in, field->type, record, value, mote_cbor_get(in, MOTE_CBOR_MAP), depth);
    case MOTE_FIELD_MAP:
        return get_map(in, field, value, depth);
    case MOTE_FIELD_BYTES:
        return get_bytes(in, value);
    default:
        return mote_reject(in);
    }
}

/* An input too short to hold shared bytes needs no search for them. */
static bool share(const mote_reader *in, const uint8_t *start, const mote_place *place) {
    return in->at - start < MOTE_LEAST_SHARED || mote_share_within(place);
}

bool mote_decode_place(mote_reader *in, const mote_place *place) {
    const uint8_t *start = in->at;
    return (place->is_entry ? get_item(in, place->field, place->value, 0)
                            : get_field(in, place->field, place->record, place->value, 0)) &&
           share(in, start, place);
}

bool mote_decode_field(mote_reader *in, const mote_field *field, void *value) {
    return mote_decode_place(in, &(mote_place){field, value, false, NULL});
}

bool mote_decode_item(mote_reader *in, const mote_field *field, mote_variant *item) {
    return mote_decode_place(in, &(mote_place){field, item, true, NULL});
}

bool mote_decode_record(mote_reader *in, const mote_type *type, void *record) {
    return mote_decode_place(in, &(mote_place){&(mote_field){.kind = MOTE_FIELD_RECORD, .type = type}, record, false,
                                               type == &mote_scene_type ? NULL : record});
}

void *mote_decode_new_record(mote_reader *in, const mote_type *type) {
    const uint8_t *start = in->at;
    void *record = mote_record_create(type);
    if (record &&
        get_fields(in, type, type == &mote_scene_type ? NULL : record, record, mote_cbor_get(in, MOTE_CBOR_MAP), 0) &&
        share(in, start, &(mote_place){&(mote_field){.kind = MOTE_FIELD_RECORD, .type = type}, record, false, NULL}))
        return record;
    mote_record_destroy(type, record);
    return NULL;
}
