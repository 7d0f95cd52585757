/* The shape that stands for the scene's props. The collide operator makes a collider of each. */
#ifndef MOTE_SHAPES_PROPS_H
#define MOTE_SHAPES_PROPS_H

#include "engine/shapes/shape.h"

typedef struct {
    mote_pose pose; /* unused: props stand where the scene has them */
    char *prop;
} mote_props_choice;

extern MOTE_SHAPE(props);

/* NULL for any other shape. */
static inline const mote_props_choice *mote_props_choice_of(const mote_variant *shape) {
    return MOTE_WIDE(mote_shape_list)[shape->kind] == &MOTE_WIDE(mote_props_shape) ? shape->value : NULL;
}

#endif
