#include "engine/shapes/shape.h"

typedef struct {
    mote_pose pose;
    float radius, height;
    bool surface, caps;
} cone;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, cone, radius, "m", "Of its base.", .initial = {1}, .max = MOTE_MAX_METERS),
    MOTE_FIELD(NUMBER, cone, height, "m", "From the base to the tip.", .initial = {1}, .max = MOTE_MAX_METERS),
    MOTE_FIELD(BOOL, cone, surface, "", "Emits from the surface only."),
    MOTE_FIELD(BOOL, cone, caps, "", "Whether the surface that emits includes the base.", .initial = {1}),
    MOTE_SHAPE_FIELDS,
};

static mote_shape_sample sample(const void *parameters, uintw id, uint32_t key) {
    const cone *spire = parameters;
    mote_vec3 slant = {spire->height, spire->radius, 0}, normal = mote_normalize(slant);
    vec3w around = vec3w_around(floatw_random(id, key, 0)), outward = vec3w_scale(around, floatw_splat(normal.x));
    outward.y = floatw_splat(normal.y);
    floatw reach = floatw_sqrt(floatw_random(id, key, 1)), below_tip = reach;
    if (!spire->surface) {
        below_tip = shape_cube_root_draw(id, key, 2);
        reach *= below_tip;
    } else if (spire->caps) {
        intw on_base = floatw_random(id, key, 2) * (spire->radius + mote_length(slant)) < spire->radius;
        below_tip = floatw_select(on_base, floatw_splat(1), below_tip);
        outward = vec3w_select(on_base, vec3w_splat((mote_vec3){0, -1, 0}), outward);
    }
    vec3w position = vec3w_scale(around, reach * spire->radius);
    position.y = (0.5f - below_tip) * spire->height;
    return (mote_shape_sample){position, outward};
}

static void cross(const void *parameters, MOTE_SWEEP) {
    const cone *spire = parameters;
    MOTE_WIDE(mote_cross_cone)(spire->radius, spire->height, from, to, crossing);
}

static mote_vec3 extent(const void *parameters) {
    const cone *spire = parameters;
    return (mote_vec3){spire->radius, spire->height / 2, spire->radius};
}

static intw contains(const void *parameters, const vec3w *point) {
    const cone *spire = parameters;
    floatw reach = floatw_sqrt(point->x * point->x + point->z * point->z), below_tip = spire->height / 2 - point->y;
    return (reach * spire->height < below_tip * spire->radius) & (below_tip < spire->height);
}

MOTE_SHAPE(cone) = {MOTE_TYPE("cone", cone, fields,
                              "A cone with its tip up, and its middle halfway up. Outward is the way its side faces.",
                              .roles = MOTE_SOLID),
                    .sample = sample,
                    .cross = cross,
                    .extent = extent,
                    .solid = MOTE_PROP_CONE,
                    .contains = contains};
