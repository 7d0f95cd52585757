#include "engine/shapes/shape.h"

typedef struct {
    mote_pose pose;
    float radius, tube_radius;
    bool surface;
} torus;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, torus, radius, "m", "From the middle to the core of the tube.", .initial = {1},
               .max = MOTE_MAX_METERS),
    MOTE_FIELD(NUMBER, torus, tube_radius, "m", "From the core to the surface. More than `radius` counts as `radius`.",
               .initial = {0.25f}, .max = MOTE_MAX_METERS),
    MOTE_FIELD(BOOL, torus, surface, "", "Emits from the surface only."),
    MOTE_SHAPE_FIELDS,
};

static mote_sample sample(const void *parameters, uintw id, uint32_t key) {
    const torus *hoop = parameters;
    vec3w around = vec3w_around(floatw_random(id, key, 0)), section = vec3w_around(floatw_random(id, key, 1));
    floatw reach = floatw_splat(mote_min(hoop->tube_radius, hoop->radius));
    if (!hoop->surface)
        reach *= floatw_sqrt(floatw_random(id, key, 2));
    /* The outer half of the tube is the larger. Choosing between a point and its mirror image across the core, by their
     * distances from the axis, is exactly uniform and rejects nothing. */
    intw kept = floatw_random(id, key, 3) * (2 * hoop->radius) < hoop->radius + section.x * reach;
    vec3w outward = vec3w_scale(around, floatw_select(kept, section.x, -section.x));
    outward.y = section.z;
    return (mote_sample){vec3w_along(vec3w_scale(around, floatw_splat(hoop->radius)), outward, reach), outward};
}

static intw contains(const void *parameters, const vec3w *point) {
    const torus *hoop = parameters;
    float tube = mote_min(hoop->tube_radius, hoop->radius);
    floatw beside = floatw_sqrt(point->x * point->x + point->z * point->z) - hoop->radius;
    return beside * beside + point->y * point->y < tube * tube;
}

MOTE_SHAPE(torus) = {MOTE_TYPE("torus", torus, fields, "A doughnut in the XZ plane. Outward is away from its core.",
                               .roles = MOTE_SHAPE_EMITS | MOTE_SHAPE_CONTAINS),
                     .sample = sample, .contains = contains};
