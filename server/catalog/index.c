#include "server/catalog/index.h"

#include "engine/base/memory.h"

#include <string.h>

/* Where `key` is, or would go. */
static uint32_t place_of(const mote_index *index, const char *key) {
    uint32_t low = 0, high = index->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (strcmp(index->items[middle], key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void *mote_index_find(const mote_index *index, const char *key) {
    uint32_t place = place_of(index, key);
    return place < index->count && strcmp(index->items[place], key) == 0 ? index->items[place] : NULL;
}

bool mote_index_add(mote_index *index, void *item) {
    if (!mote_reserve((void *)&index->items, &index->capacity, index->count + 1, sizeof(void *)))
        return false;
    uint32_t place = place_of(index, item);
    mote_copy((void *)(index->items + place + 1), (void *)(index->items + place),
              (index->count++ - place) * sizeof(void *));
    index->items[place] = item;
    return true;
}

void mote_index_remove(mote_index *index, const void *item) {
    uint32_t place = place_of(index, item);
    mote_copy((void *)(index->items + place), (void *)(index->items + place + 1),
              (--index->count - place) * sizeof(void *));
}

void mote_index_free(mote_index *index) {
    mote_release((void *)index->items);
    *index = (mote_index){0};
}
