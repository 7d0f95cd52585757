/* A message may wait for its time, or be for a scene that another node holds, so this goes by the field tables and not
 * by the document. Below a variant it tries each type that the variant can have. */
#include "server/osc/whole.h"

#include "protocol/document/tables.h"

#include <stdio.h>
#include <string.h>

enum { WHOLE = 1, FRACTIONAL = 2 };

static unsigned kinds_at(const mote_field *field, const char *pointer);

static unsigned kinds_in(const mote_type *type, const char *name, const char *rest) {
    const mote_field *field = mote_find_field(type, name);
    return field ? kinds_at(field, rest) : 0;
}

/* The kinds of number that `pointer` can name below `field`. */
static unsigned kinds_at(const mote_field *field, const char *pointer) {
    if (!pointer[0] || strcmp(pointer, "/") == 0)
        return field->kind == MOTE_FIELD_COUNT || field->kind == MOTE_FIELD_BOOL      ? WHOLE
               : field->kind == MOTE_FIELD_NUMBER || field->kind == MOTE_FIELD_RANDOM ? FRACTIONAL
                                                                                      : 0;
    char name[MOTE_NAME_SIZE];
    size_t length = strcspn(++pointer, "/");
    snprintf(name, sizeof name, "%.*s", (int)length, pointer);
    const char *rest = pointer + length;
    if (field->kind == MOTE_FIELD_MAP) {
        mote_field entry = mote_entry_field(field);
        return kinds_at(&entry, rest);
    }
    if (field->kind == MOTE_FIELD_RECORD)
        return kinds_in(field->type, name, rest);
    if (field == mote_find_field(&mote_scene_type, "presets"))
        return kinds_at(&mote_effect_field, rest);
    unsigned kinds = 0;
    for (uint32_t i = 0; field->kind == MOTE_FIELD_VARIANT && i < field->family->count; i++)
        if (mote_type_fits(field, field->family->types[i]))
            kinds |= kinds_in(field->family->types[i], name, rest);
    return kinds;
}

bool mote_osc_is_whole(const char *pointer) {
    return kinds_at(&mote_scene_field, pointer) == WHOLE;
}
