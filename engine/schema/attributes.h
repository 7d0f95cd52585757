/* A system's attributes: numbers of the user's own that each of its particles carries. */
#ifndef MOTE_SCHEMA_ATTRIBUTES_H
#define MOTE_SCHEMA_ATTRIBUTES_H

#include "engine/bytecode/bytecode.h"
#include "engine/schema/formulas.h"

/* Which number lies in each slot. A number goes by a key, made from its attribute's name and type, so it can be found
 * again after an edit, in a key frame, or in another system. */
typedef struct {
    uint32_t count, keys[MOTE_MAX_ATTRIBUTES];
} mote_attribute_layout;

/* An entry of `attributes`, or of the formula operator's `set`. */
extern const mote_type mote_attribute_type, mote_assignment_type;

static inline const mote_formula *mote_formula_of_entry(const mote_entry *entry) {
    return mote_formulas_of(entry->item.value);
}

/* In the order of their names. One that does not fit, or whose key is taken, is left out. */
mote_attribute_layout mote_lay_out_attributes(const mote_map *attributes);
/* Puts it after the others. False when it does not fit. */
bool mote_add_attribute(mote_attribute_layout *layout, const char *name, uint32_t width);
/* Both are -1 when there is none. An attribute's numbers lie in a row from the slot of its first. */
int mote_slot_of_key(const mote_attribute_layout *layout, uint32_t key);
int mote_slot_of_attribute(const mote_attribute_layout *layout, const char *name, uint32_t width);

#endif
