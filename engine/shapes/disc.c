#include "engine/shapes/shape.h"

typedef struct {
    mote_pose pose;
    float radius;
} disc;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, disc, radius, "m", "From the middle to the edge.", .initial = {1}, .max = MOTE_MAX_METERS),
    MOTE_SHAPE_FIELDS,
};

static mote_shape_sample sample(const void *parameters, uintw id, uint32_t key) {
    vec3w outward = vec3w_around(floatw_random(id, key, 0));
    floatw reach = ((const disc *)parameters)->radius * floatw_sqrt(floatw_random(id, key, 1));
    return (mote_shape_sample){vec3w_scale(outward, reach), outward};
}

static void cross(const void *parameters, MOTE_SWEEP) {
    MOTE_WIDE(mote_cross_disc)(((const disc *)parameters)->radius, from, to, crossing);
}

static mote_vec3 extent(const void *parameters) {
    float radius = ((const disc *)parameters)->radius;
    return (mote_vec3){radius, 0, radius};
}

MOTE_SHAPE(disc) = {MOTE_TYPE("disc", disc, fields, "A filled circle in the XZ plane. Outward is along its radius.",
                              .roles = MOTE_SHAPE_EMITS | MOTE_SHAPE_COLLIDES),
                    .sample = sample, .cross = cross, .extent = extent, .solid = MOTE_PROP_WATER};
