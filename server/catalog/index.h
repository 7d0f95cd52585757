/* Things found by a text key, and listed in its order. */
#ifndef MOTE_CATALOG_INDEX_H
#define MOTE_CATALOG_INDEX_H

#include <stdbool.h>
#include <stdint.h>

/* Each item starts with its key, as an array of char. Zeroed, it is empty. It does not own the items. */
typedef struct {
    void **items;
    uint32_t count, capacity;
} mote_index;

void *mote_index_find(const mote_index *index, const char *key);
/* The key must be new. False when out of memory. */
bool mote_index_add(mote_index *index, void *item);
/* The item must be there. */
void mote_index_remove(mote_index *index, const void *item);
void mote_index_free(mote_index *index);

#endif
