/* Props' triangles, at their true size so that patterns can be measured in metres. */
#ifndef MOTE_PROP_SHAPES_H
#define MOTE_PROP_SHAPES_H

#include "engine/schema/fields.h"
#include "native/render/mesh.h"

/* What of a prop cannot change without a new mesh. */
typedef struct {
    char type[MOTE_NAME_SIZE];
    mote_vec3 size;
    float radius, height, thickness;
} mote_prop_form;

/* Adds nothing for a type that only a later version knows. */
void mote_draft_prop(mote_draft *draft, const mote_prop_form *form);

#endif
