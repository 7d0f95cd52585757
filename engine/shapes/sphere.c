/* `sphere`, and `hemisphere`, which folds its lower half onto the upper. */
#include "engine/shapes/shape.h"

typedef struct {
    mote_pose pose;
    float radius;
    bool surface;
} sphere;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, sphere, radius, "m", "From the middle to the surface.", .initial = {1}, .max = MOTE_MAX_METERS),
    MOTE_FIELD(BOOL, sphere, surface, "", "Emits from the surface only."),
    MOTE_SHAPE_FIELDS,
};

static mote_shape_sample sample(const void *parameters, uintw id, uint32_t key) {
    const sphere *ball = parameters;
    vec3w outward = vec3w_random_direction(id, key, 0);
    floatw reach = ball->surface ? floatw_splat(1) : shape_cube_root_draw(id, key, 2);
    return (mote_shape_sample){vec3w_scale(outward, reach * ball->radius), outward};
}

static void cross(const void *parameters, MOTE_SWEEP) {
    MOTE_WIDE(mote_cross_sphere)(((const sphere *)parameters)->radius, from, to, crossing);
}

static mote_vec3 extent(const void *parameters) {
    float radius = ((const sphere *)parameters)->radius;
    return (mote_vec3){radius, radius, radius};
}

static intw contains(const void *parameters, const vec3w *point) {
    float radius = ((const sphere *)parameters)->radius;
    return vec3w_dot(*point, *point) < radius * radius;
}

MOTE_SHAPE(sphere) = {MOTE_TYPE("sphere", sphere, fields, "A ball.", .roles = MOTE_SOLID | MOTE_SHAPE_HOLDS_PLAYERS),
                      .sample = sample,
                      .cross = cross,
                      .extent = extent,
                      .solid = MOTE_PROP_SPHERE,
                      .contains = contains};

static const mote_field half_fields[] = {
    MOTE_FIELD(NUMBER, sphere, radius, "m", "From the middle of its base to the dome.", .initial = {1},
               .max = MOTE_MAX_METERS),
    MOTE_FIELD(BOOL, sphere, surface, "", "Emits from the dome only."),
    MOTE_SHAPE_FIELDS,
};

static mote_shape_sample sample_half(const void *parameters, uintw id, uint32_t key) {
    mote_shape_sample place = sample(parameters, id, key);
    place.position.y = floatw_abs(place.position.y);
    place.outward.y = floatw_abs(place.outward.y);
    return place;
}

static intw half_contains(const void *parameters, const vec3w *point) {
    return contains(parameters, point) & (point->y >= 0);
}

MOTE_SHAPE(hemisphere) = {MOTE_TYPE("hemisphere", sphere, half_fields, "The upper half of a ball round `center`.",
                                    .roles = MOTE_SHAPE_EMITS | MOTE_SHAPE_CONTAINS),
                          .sample = sample_half, .contains = half_contains};
