#ifndef MOTE_OPERATORS_COLLIDE_H
#define MOTE_OPERATORS_COLLIDE_H

#include "engine/schema/scene.h"

/* The name of the one prop that an operator collides with, or NULL. */
const char *mote_named_prop(const mote_variant *item);
/* NULL for any other operator. */
const mote_variant *mote_collider_shape(const mote_variant *item);

#endif
