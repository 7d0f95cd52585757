#include "engine/schema/shared.h"

/* As a buffer's capacity: it is shared, and its count of holders lies MOTE_ALIGNMENT bytes before its data. */
#define SHARED UINT32_MAX

static uint32_t *holders_of(const mote_buffer *bytes) {
    return (uint32_t *)(bytes->data - MOTE_ALIGNMENT);
}

void mote_release_bytes(mote_buffer *bytes) {
    if (bytes->capacity != SHARED)
        mote_release(bytes->data);
    else if (__atomic_sub_fetch(holders_of(bytes), 1, __ATOMIC_ACQ_REL) == 0)
        mote_release(holders_of(bytes));
    *bytes = (mote_buffer){0};
}

bool mote_share_bytes(mote_buffer *from, mote_buffer *to) {
    if (from->capacity != SHARED) {
        uint8_t *block = mote_allocate(MOTE_ALIGNMENT + (size_t)from->size);
        if (!block)
            return false;
        mote_copy(block + MOTE_ALIGNMENT, from->data, from->size);
        mote_release(from->data);
        *from = (mote_buffer){block + MOTE_ALIGNMENT, from->size, SHARED, false};
        *holders_of(from) = 1;
    }
    __atomic_add_fetch(holders_of(from), 1, __ATOMIC_RELAXED);
    *to = *from;
    return true;
}

/* The number of the listed bytes that equal these, or -1 after listing them. */
static int find_or_list(mote_distinct_bytes *seen, const mote_buffer *bytes) {
    if (bytes->size < MOTE_LEAST_SHARED)
        return -1;
    for (uint32_t i = 0; i < seen->count; i++) {
        const mote_buffer *known = seen->items[i];
        if (known->size == bytes->size &&
            (known->data == bytes->data || mote_same_bytes(known->data, bytes->data, bytes->size)))
            return (int)i;
    }
    if (seen->count < MOTE_COUNT_OF(seen->items))
        seen->items[seen->count++] = bytes;
    return -1;
}

bool mote_is_repeat(mote_distinct_bytes *seen, const mote_buffer *bytes) {
    return find_or_list(seen, bytes) >= 0;
}

mote_buffer mote_bytes_or_repeat(mote_distinct_bytes *written, const mote_field *field, const mote_buffer *bytes) {
    int number = field->flags & MOTE_SHARED ? find_or_list(written, bytes) : -1;
    if (number < 0)
        return *bytes;
    written->repeat = (uint8_t)number;
    return (mote_buffer){.data = &written->repeat, .size = 1};
}

static bool share_field(mote_distinct_bytes *seen, mote_buffer *bytes) {
    int number = bytes->size == 1 ? bytes->data[0] : find_or_list(seen, bytes);
    if (number < 0 || (uint32_t)number >= seen->count || seen->items[number]->data == bytes->data)
        return true;
    mote_release_bytes(bytes);
    return mote_share_bytes((mote_buffer *)seen->items[number], bytes);
}

static bool share_in_field(mote_distinct_bytes *seen, const mote_field *field, void *value);

static bool share_in_record(mote_distinct_bytes *seen, const mote_type *type, void *record) {
    for (uint32_t i = 0; i < type->field_count; i++)
        if (!share_in_field(seen, &type->fields[i], mote_field_in(&type->fields[i], record)))
            return false;
    return true;
}

static bool share_in_item(mote_distinct_bytes *seen, const mote_field *field, const mote_variant *item) {
    return !item->value || share_in_record(seen, mote_item_type(field, item), item->value);
}

static bool share_in_field(mote_distinct_bytes *seen, const mote_field *field, void *value) {
    const mote_map *map = value;
    switch (field->kind) {
    case MOTE_FIELD_BYTES:
        return !(field->flags & MOTE_SHARED) || share_field(seen, value);
    case MOTE_FIELD_RECORD:
        return share_in_record(seen, field->type, value);
    case MOTE_FIELD_VARIANT:
        return share_in_item(seen, field, value);
    case MOTE_FIELD_MAP:
        for (uint32_t i = 0; i < map->count; i++)
            if (!share_in_item(seen, field, &map->entries[i].item))
                return false;
        return true;
    default:
        return true;
    }
}

bool mote_share_within(const mote_place *place) {
    mote_distinct_bytes seen = {0};
    return place->is_entry ? share_in_item(&seen, place->field, place->value)
                           : share_in_field(&seen, place->field, place->value);
}
