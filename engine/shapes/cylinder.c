/* `cylinder`, and `cone`, which has the same fields and the same box round it. */
#include "engine/shapes/shape.h"

typedef struct {
    mote_pose pose;
    float radius, height;
    bool surface, caps;
} cylinder;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, cylinder, radius, "m", "From the axis to the side.", .initial = {1}, .max = MOTE_MAX_METERS),
    MOTE_FIELD(NUMBER, cylinder, height, "m", "From end to end.", .initial = {1}, .max = MOTE_MAX_METERS),
    MOTE_FIELD(BOOL, cylinder, surface, "", "Emits from the surface only."),
    MOTE_FIELD(BOOL, cylinder, caps, "", "Whether the surface that emits includes the two ends.", .initial = {1}),
    MOTE_SHAPE_FIELDS,
};

static mote_shape_sample sample(const void *parameters, uintw id, uint32_t key) {
    const cylinder *drum = parameters;
    vec3w outward = vec3w_around(floatw_random(id, key, 0));
    floatw reach = floatw_sqrt(floatw_random(id, key, 1)), level = floatw_random(id, key, 2) - 0.5f;
    intw on_cap = {0};
    if (drum->surface && drum->caps)
        on_cap = floatw_random(id, key, 3) * (drum->radius + drum->height) < drum->radius;
    if (drum->surface)
        reach = floatw_select(on_cap, reach, floatw_splat(1));
    vec3w position = vec3w_scale(outward, reach * drum->radius), end = {.y = floatw_flip(floatw_splat(1), level)};
    position.y = floatw_select(on_cap, end.y * 0.5f, level) * drum->height;
    return (mote_shape_sample){position, vec3w_select(on_cap, end, outward)};
}

static void cross(const void *parameters, MOTE_SWEEP) {
    const cylinder *drum = parameters;
    MOTE_WIDE(mote_cross_cylinder)(drum->radius, drum->height, from, to, crossing);
}

static mote_vec3 extent(const void *parameters) {
    const cylinder *drum = parameters;
    return (mote_vec3){drum->radius, drum->height / 2, drum->radius};
}

static intw contains(const void *parameters, const vec3w *point) {
    const cylinder *drum = parameters;
    return (point->x * point->x + point->z * point->z < drum->radius * drum->radius) &
           (floatw_abs(point->y) < drum->height / 2);
}

MOTE_SHAPE(cylinder) = {MOTE_TYPE("cylinder", cylinder, fields,
                                  "A cylinder round its middle, along Y. Outward is away from the axis, or off an end.",
                                  .roles = MOTE_SOLID | MOTE_SHAPE_HOLDS_PLAYERS),
                        .sample = sample,
                        .cross = cross,
                        .extent = extent,
                        .solid = MOTE_PROP_CYLINDER,
                        .contains = contains};

static const mote_field cone_fields[] = {
    MOTE_FIELD(NUMBER, cylinder, radius, "m", "Of its base.", .initial = {1}, .max = MOTE_MAX_METERS),
    MOTE_FIELD(NUMBER, cylinder, height, "m", "From the base to the tip.", .initial = {1}, .max = MOTE_MAX_METERS),
    MOTE_FIELD(BOOL, cylinder, surface, "", "Emits from the surface only."),
    MOTE_FIELD(BOOL, cylinder, caps, "", "Whether the surface that emits includes the base.", .initial = {1}),
    MOTE_SHAPE_FIELDS,
};

static mote_shape_sample sample_cone(const void *parameters, uintw id, uint32_t key) {
    const cylinder *spire = parameters;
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

static void cross_cone(const void *parameters, MOTE_SWEEP) {
    const cylinder *spire = parameters;
    MOTE_WIDE(mote_cross_cone)(spire->radius, spire->height, from, to, crossing);
}

static intw cone_contains(const void *parameters, const vec3w *point) {
    const cylinder *spire = parameters;
    floatw reach = floatw_sqrt(point->x * point->x + point->z * point->z), below_tip = spire->height / 2 - point->y;
    return (reach * spire->height < below_tip * spire->radius) & (below_tip < spire->height);
}

MOTE_SHAPE(cone) = {MOTE_TYPE("cone", cylinder, cone_fields,
                              "A cone with its tip up, and its middle halfway up. Outward is the way its side faces.",
                              .roles = MOTE_SOLID),
                    .sample = sample_cone,
                    .cross = cross_cone,
                    .extent = extent,
                    .solid = MOTE_PROP_CONE,
                    .contains = cone_contains};
