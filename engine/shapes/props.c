#include "engine/shapes/props.h"

static const mote_field fields[] = {
    MOTE_FIELD(TEXT, mote_props_choice, prop, "", "The name of one prop. Without it, all of them.",
               .flags = MOTE_OPTIONAL | MOTE_REFERENCE),
};

MOTE_SHAPE(props) = {MOTE_TYPE("props", mote_props_choice, fields,
                               "The scene's props, where they stand, whatever the effect's place and scale.",
                               .roles = MOTE_SHAPE_COLLIDES),
                     .cross = NULL};
