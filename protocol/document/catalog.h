/* Every type that a scene can hold, found by following the field tables. */
#ifndef MOTE_CATALOG_H
#define MOTE_CATALOG_H

#include "engine/schema/fields.h"

/* One of the two is set. */
typedef struct {
    const mote_type *record;
    const mote_family *family;
} mote_catalog_entry;

/* Each comes after the first that holds it. */
typedef struct {
    mote_catalog_entry entries[256];
    size_t count;
} mote_catalog;

void mote_list_types(mote_catalog *catalog);

#endif
