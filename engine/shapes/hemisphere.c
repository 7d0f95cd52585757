#include "engine/shapes/shape.h"

typedef struct {
    mote_pose pose;
    float radius;
    bool surface;
} hemisphere;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, hemisphere, radius, "m", "From the middle of its base to the dome.", .initial = {1},
               .max = MOTE_MAX_METERS),
    MOTE_FIELD(BOOL, hemisphere, surface, "", "Emits from the dome only."),
    MOTE_SHAPE_FIELDS,
};

static mote_shape_sample sample(const void *parameters, uintw id, uint32_t key) {
    const hemisphere *dome = parameters;
    vec3w outward = vec3w_random_direction(id, key, 0);
    outward.y = floatw_abs(outward.y);
    floatw reach = dome->surface ? floatw_splat(1) : shape_cube_root_draw(id, key, 2);
    return (mote_shape_sample){vec3w_scale(outward, reach * dome->radius), outward};
}

static intw contains(const void *parameters, const vec3w *point) {
    float radius = ((const hemisphere *)parameters)->radius;
    return (vec3w_dot(*point, *point) < radius * radius) & (point->y >= 0);
}

MOTE_SHAPE(hemisphere) = {MOTE_TYPE("hemisphere", hemisphere, fields, "The upper half of a ball round `center`.",
                                    .roles = MOTE_SHAPE_EMITS | MOTE_SHAPE_CONTAINS),
                          .sample = sample, .contains = contains};
