#include "engine/shapes/shape.h"

static const mote_field fields[] = {MOTE_SHAPE_FIELDS};

static mote_shape_sample sample(const void *parameters, uintw id, uint32_t key) {
    (void)parameters;
    return (mote_shape_sample){.outward = vec3w_random_direction(id, key, 0)};
}

MOTE_SHAPE(point) = {
    MOTE_TYPE("point", mote_pose, fields, "One place. Outward is any direction.", .roles = MOTE_SHAPE_EMITS),
    .sample = sample};
