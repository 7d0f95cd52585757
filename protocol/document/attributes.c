#include "protocol/document/attributes.h"

#include "engine/operators/formula.h"
#include "engine/operators/morph.h"
#include "engine/shapes/mask.h"
#include "engine/shapes/model.h"
#include "protocol/document/templates.h"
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

/* One that acts on other systems cannot count on their attributes, or follow a text param. */
static bool check_morph(mote_walk *walk, const mote_system *system, const char *collection, const mote_entry *entry) {
    const mote_morph *morph = mote_morph_of(&entry->item);
    if (!morph)
        return true;
    size_t mark = mote_enter(walk, collection);
    mote_enter(walk, entry->name);
    const mote_entry *attribute =
        system && morph->color_into ? mote_map_find(&system->attributes, morph->color_into) : NULL;
    if (morph->color_into && (!attribute || mote_formula_of_entry(attribute)->width < 3)) {
        mote_enter(walk, "color_into");
        return mote_refuse(walk, "this must name an attribute of its system that is a colour, such as \"=#ffffff\"");
    }
    mote_enter(walk, "shape");
    const mote_shape *kind = mote_shape_list[morph->shape.kind];
    if (kind == &mote_fragments_shape)
        return mote_refuse(walk, "a morph cannot form fragments; use the shape \"model\"");
    if ((kind == &mote_text_shape && mote_is_unfilled(((const mote_text_figure *)morph->shape.value)->text) &&
         !system) ||
        (kind == &mote_image_shape && mote_is_unfilled(((const mote_image_figure *)morph->shape.value)->image) &&
         !system))
        return mote_refuse(walk, "only a system's own morph can take its text or image from a param");
    for (const mote_formula *formula = mote_formulas_of(morph->shape.value); formula; formula = formula->next)
        if (formula->varies)
            return mote_refuse(walk, "this formula is worked out only at birth; keep it in an attribute, and draw "
                                     "particles to that with the operator \"formula\"");
    mote_leave(walk, mark);
    return true;
}

bool mote_check_motions(mote_walk *walk, const mote_system *system, const char *collection, const mote_map *operators) {
    for (uint32_t i = 0; i < operators->count; i++) {
        const mote_entry *entry = &operators->entries[i];
        const mote_motion_formulas *motion = entry->item.value;
        if (!check_morph(walk, system, collection, entry))
            return false;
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
