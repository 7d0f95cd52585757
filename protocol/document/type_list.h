/* Every type that a scene can hold, found by following the field tables. */
#ifndef MOTE_DOCUMENT_TYPE_LIST_H
#define MOTE_DOCUMENT_TYPE_LIST_H

#include "engine/schema/fields.h"

/* One of the two is set. */
typedef struct {
    const mote_type *record;
    const mote_family *family;
} mote_listed_type;

/* Each comes after the first that holds it. */
typedef struct {
    mote_listed_type entries[256];
    size_t count;
} mote_type_list;

void mote_list_types(mote_type_list *types);
/* The same for what one record can hold. */
void mote_list_types_in(const mote_field *field, mote_type_list *types);

#endif
