#include "protocol/document/attributes.h"

#include "engine/operators/formula.h"
#include "protocol/document/text.h"
#include "protocol/language/built_ins.h"

bool mote_check_attribute(mote_walk *walk, const mote_system *system, const char *name) {
    if (!mote_formula_is_identifier(name))
        return mote_refuse(
            walk, "\"%s\" cannot name an attribute: use letters, digits and _, and do not start with a digit", name);
    if (mote_formula_is_built_in(name))
        return mote_refuse(walk, "\"%s\" is a built-in name in formulas; give the attribute another", name);
    uint32_t numbers = 0;
    for (uint32_t i = 0; i < system->attributes.count; i++)
        numbers += mote_formula_of_entry(&system->attributes.entries[i])->width;
    return numbers <= MOTE_MAX_ATTRIBUTES ||
           mote_refuse(walk, "the system's attributes come to %u numbers, and the most allowed is %d", numbers,
                       MOTE_MAX_ATTRIBUTES);
}

bool mote_check_assignment(mote_walk *walk, const mote_system *system, const char *name, const mote_formula *formula) {
    if (!system)
        return mote_refuse(walk, "only a system's own operator can set its attributes");
    const mote_entry *attribute = mote_map_find(&system->attributes, name);
    uint32_t width = attribute ? mote_formula_of_entry(attribute)->width : 0;
    if (width)
        return width == formula->width ||
               mote_refuse(walk, "this gives %s, and the attribute is %s", mote_formula_type_phrase(formula->width),
                           mote_formula_type_phrase(width));
    mote_nearest nearest = {.typed = name};
    for (uint32_t i = 0; i < system->attributes.count; i++)
        mote_consider(&nearest, system->attributes.entries[i].name);
    return mote_refuse(walk, "this system has no attribute named \"%s\"%s", name, nearest.hint);
}

bool mote_check_motions(mote_walk *walk, const char *collection, const mote_map *operators) {
    for (uint32_t i = 0; i < operators->count; i++) {
        const mote_entry *entry = &operators->entries[i];
        const mote_motion_formulas *motion = entry->item.value;
        if (mote_operator_list[entry->item.kind] != &mote_formula_operator ||
            mote_is_set(motion->acceleration.x) + mote_is_set(motion->velocity.x) + mote_is_set(motion->position.x) < 2)
            continue;
        mote_enter(walk, collection);
        mote_enter(walk, entry->name);
        return mote_refuse(
            walk, "this takes only one of \"acceleration\", \"velocity\" and \"position\"; add an operator for each");
    }
    return true;
}
