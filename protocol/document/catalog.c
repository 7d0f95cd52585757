#include "protocol/document/catalog.h"

#include "protocol/document/tables.h"

#include <assert.h>

static void add_place(mote_catalog *catalog, const mote_field *field);

static void add_fields(mote_catalog *catalog, const mote_type *type) {
    for (uint32_t i = 0; i < type->field_count; i++)
        if (mote_has_members(&type->fields[i]))
            add_place(catalog, &type->fields[i]);
}

static void add_place(mote_catalog *catalog, const mote_field *field) {
    mote_catalog_entry entry = {field->family ? NULL : field->type, field->family};
    for (size_t i = 0; i < catalog->count; i++)
        if (catalog->entries[i].record == entry.record && catalog->entries[i].family == entry.family)
            return;
    assert(catalog->count < MOTE_COUNT_OF(catalog->entries));
    catalog->entries[catalog->count++] = entry;
    if (entry.record)
        add_fields(catalog, entry.record);
    for (uint32_t i = 0; entry.family && i < entry.family->count; i++)
        add_fields(catalog, entry.family->types[i]);
}

void mote_list_types(mote_catalog *catalog) {
    catalog->count = 0;
    add_place(catalog, &mote_scene_field);
}
