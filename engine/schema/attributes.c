#include "engine/schema/attributes.h"

typedef struct {
    float value[4];
} entry_value;

static const mote_field attribute_fields[] = {
    MOTE_FIELD(FORMULA, entry_value, value, "", "Its value at birth: a number, a vector or a colour.",
               .flags = MOTE_VARIES_AFTER_BIRTH),
};

const mote_type mote_attribute_type =
    MOTE_TYPE("attribute", entry_value, attribute_fields, "A value that each particle carries, for formulas to read.",
              .is_bare = true);

static const mote_field assignment_fields[] = {
    MOTE_FIELD(FORMULA, entry_value, value, "", "The attribute's new value.", .flags = MOTE_VARIES_IN_LIFE),
};

const mote_type mote_assignment_type = MOTE_TYPE("assignment", entry_value, assignment_fields,
                                                 "Changes an attribute at the end of each tick.", .is_bare = true);

static uint32_t key_of(const char *name, uint32_t width, uint32_t component) {
    return mote_mix(mote_mix_text(0, name), 4 * width + component);
}

bool mote_add_attribute(mote_attribute_layout *layout, const char *name, uint32_t width) {
    if (layout->count + width > MOTE_MAX_ATTRIBUTES)
        return false;
    for (uint32_t component = 0; component < width; component++)
        layout->keys[layout->count++] = key_of(name, width, component);
    return true;
}

mote_attribute_layout mote_lay_out_attributes(const mote_map *attributes) {
    mote_attribute_layout layout = {0};
    for (uint32_t i = 0; i < attributes->count; i++) {
        const mote_formula *formula = mote_formula_of_entry(&attributes->entries[i]);
        const char *name = attributes->entries[i].name;
        if (formula && mote_slot_of_key(&layout, key_of(name, formula->width, 0)) < 0)
            mote_add_attribute(&layout, name, formula->width);
    }
    return layout;
}

int mote_slot_of_key(const mote_attribute_layout *layout, uint32_t key) {
    for (uint32_t slot = 0; slot < layout->count; slot++)
        if (layout->keys[slot] == key)
            return (int)slot;
    return -1;
}

int mote_slot_of_attribute(const mote_attribute_layout *layout, const char *name, uint32_t width) {
    int slot = mote_slot_of_key(layout, key_of(name, width, 0));
    /* Two keys may happen to be the same. */
    return slot + (int)width <= (int)layout->count ? slot : -1;
}
