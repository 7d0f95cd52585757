#ifndef MOTE_OPERATORS_VECTOR_FIELD_H
#define MOTE_OPERATORS_VECTOR_FIELD_H

#include "engine/operators/operator.h"

/* "Field" alone is a row of a table, so identifiers say vector field. */
typedef struct {
    mote_placement placement;
    char *file;
    mote_buffer baked;
    uint32_t meaning, up;
    float strength, rate;
    mote_vec3 center, rotation, size;
} mote_vector_field;

extern MOTE_OPERATOR(vector_field);

/* NULL for any other operator. */
static inline mote_vector_field *mote_vector_field_of(const mote_variant *item) {
    return MOTE_WIDE(mote_operator_list)[item->kind] == &MOTE_WIDE(mote_vector_field_operator) ? item->value : NULL;
}

#endif
