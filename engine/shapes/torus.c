#include "engine/shapes/shape.h"

typedef struct {
    mote_pose pose;
    float radius, tube_radius;
    bool surface;
} torus;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, torus, radius, "m", "From the middle to the core of the tube.", .initial = {1},
               .max = MOTE_MAX_METERS),
    MOTE_FIELD(NUMBER, torus, tube_radius, "m", "From the core to the surface. More than `radius` closes the hole.",
               .initial = {0.25f}, .max = MOTE_MAX_METERS),
    MOTE_FIELD(BOOL, torus, surface, "", "Emits from the surface only."),
    MOTE_SHAPE_FIELDS,
};

/* At least two tries in five are taken, so about one particle in a million uses them all, and keeps its last. */
#define MOST_TRIES 26

/* A point of the tube's cross-section: its direction from the core, in X and Z, and its distance. */
typedef struct {
    vec3w way;
    floatw reach;
} section_point;

static section_point draw_in_section(const torus *hoop, uintw id, uint32_t key) {
    section_point point = {vec3w_around(floatw_random(id, key, 1)), floatw_splat(hoop->tube_radius)};
    if (!hoop->surface)
        point.reach *= floatw_sqrt(floatw_random(id, key, 2));
    return point;
}

/* The distances from the axis of a point and of its mirror image across the core, added. One past the axis has none. */
static floatw pair_weight(const torus *hoop, const section_point *point) {
    return hoop->radius + floatw_at_least(floatw_abs(point->way.x * point->reach), hoop->radius);
}

/* Pairs all weigh the same until the tube crosses the axis. Then they are drawn by rejection. */
static section_point draw_pair(const torus *hoop, uintw id, uint32_t key) {
    section_point point = draw_in_section(hoop, id, key);
    intw rejected = ~(intw){0};
    for (uint32_t attempt = 1; hoop->tube_radius > hoop->radius && attempt < MOST_TRIES; attempt++) {
        uint32_t own_key = mote_mix(key, attempt);
        rejected &= floatw_random(id, own_key, 0) * (hoop->radius + hoop->tube_radius) > pair_weight(hoop, &point);
        if (!mask_any(rejected))
            break;
        section_point next = draw_in_section(hoop, id, own_key);
        point = (section_point){vec3w_select(rejected, next.way, point.way),
                                floatw_select(rejected, next.reach, point.reach)};
    }
    return point;
}

static mote_shape_sample sample(const void *parameters, uintw id, uint32_t key) {
    const torus *hoop = parameters;
    vec3w around = vec3w_around(floatw_random(id, key, 0));
    section_point point = draw_pair(hoop, id, key);
    /* The outer half of the tube is the larger. Choosing between a point and its mirror image across the core, by their
     * distances from the axis, is exactly uniform. */
    intw kept = floatw_random(id, key, 3) * pair_weight(hoop, &point) < hoop->radius + point.way.x * point.reach;
    vec3w outward = vec3w_scale(around, floatw_select(kept, point.way.x, -point.way.x));
    outward.y = point.way.z;
    return (mote_shape_sample){vec3w_along(vec3w_scale(around, floatw_splat(hoop->radius)), outward, point.reach),
                               outward};
}

static intw contains(const void *parameters, const vec3w *point) {
    const torus *hoop = parameters;
    floatw beside = floatw_sqrt(point->x * point->x + point->z * point->z) - hoop->radius;
    return beside * beside + point->y * point->y < hoop->tube_radius * hoop->tube_radius;
}

MOTE_SHAPE(torus) = {MOTE_TYPE("torus", torus, fields, "A doughnut in the XZ plane. Outward is away from its core.",
                               .roles = MOTE_SHAPE_EMITS | MOTE_SHAPE_CONTAINS),
                     .sample = sample, .contains = contains};
