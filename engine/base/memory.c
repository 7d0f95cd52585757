#include "engine/base/memory.h"

void *mote_allocate_zeroed(size_t size) {
    void *memory = mote_allocate(size);
    if (memory)
        mote_zero(memory, size);
    return memory;
}

bool mote_reserve(void *array, uint32_t *capacity, size_t needed, size_t item_size) {
    if (needed <= *capacity)
        return true;
    size_t most = INT32_MAX / item_size;
    if (needed > most)
        return false;
    size_t grown = (size_t)*capacity + *capacity / 2;
    if (grown < needed || grown > most)
        grown = needed;
    void *items = mote_allocate(grown * item_size);
    if (!items)
        return false;
    void **held = array;
    mote_copy(items, *held, *capacity * item_size);
    mote_release(*held);
    *held = items;
    *capacity = (uint32_t)grown;
    return true;
}

bool mote_same_bytes(const void *a, const void *b, size_t size) {
    const uint8_t *left = a, *right = b;
    size_t i = 0;
    for (uint64_t words[2]; i + 8 <= size; i += 8) {
        mote_copy(&words[0], left + i, 8);
        mote_copy(&words[1], right + i, 8);
        if (words[0] != words[1])
            return false;
    }
    for (; i < size; i++)
        if (left[i] != right[i])
            return false;
    return true;
}

size_t mote_text_length(const char *text) {
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

int mote_text_compare(const char *a, const char *b) {
    while (*a && *a == *b)
        a++, b++;
    return (uint8_t)*a - (uint8_t)*b;
}
