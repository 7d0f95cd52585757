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

static mote_sample sample(const void *parameters, uintw id, uint32_t key) {
    const sphere *ball = parameters;
    vec3w outward = vec3w_random_direction(id, key, 0);
    floatw reach = floatw_splat(ball->radius);
    /* The largest of three uniform draws is distributed as the cube root of one. */
    if (!ball->surface)
        reach *=
            floatw_max(floatw_random(id, key, 2), floatw_max(floatw_random(id, key, 3), floatw_random(id, key, 4)));
    return (mote_sample){vec3w_scale(outward, reach), outward};
}

static intw contains(const void *parameters, const vec3w *point) {
    float radius = ((const sphere *)parameters)->radius;
    return vec3w_dot(*point, *point) < radius * radius;
}

MOTE_SHAPE(sphere) = {MOTE_TYPE("sphere", sphere, fields, "A ball.", .roles = MOTE_SHAPE_EMITS | MOTE_SHAPE_CONTAINS),
                      .sample = sample, .contains = contains};
