#ifndef MOTE_OPERATORS_MORPH_H
#define MOTE_OPERATORS_MORPH_H

#include "engine/operators/operator.h"

typedef struct {
    mote_placement placement;
    mote_variant shape;
    mote_random seconds;
    char *color_into;
    uint32_t color_slot; /* in no table: the world makes it one more than that attribute's first slot, or 0 */
} mote_morph;

extern MOTE_OPERATOR(morph);

/* NULL for any other operator. */
static inline mote_morph *mote_morph_of(const mote_variant *item) {
    return MOTE_WIDE(mote_operator_list)[item->kind] == &MOTE_WIDE(mote_morph_operator) ? item->value : NULL;
}

#endif
