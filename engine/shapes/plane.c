#include "engine/shapes/shape.h"

typedef struct {
    mote_pose pose;
    mote_vec3 normal;
} plane;

static const mote_field fields[] = {
    MOTE_FIELD(VECTOR, plane, normal, "", "The way it faces.", .initial = {0, 1, 0}, MOTE_ANY_PLACE,
               .flags = MOTE_NONZERO),
    MOTE_SHAPE_FIELDS,
};

static void cross(const void *parameters, MOTE_SWEEP) {
    MOTE_WIDE(mote_cross_plane)(((const plane *)parameters)->normal, from, to, crossing);
}

static mote_vec3 extent(const void *parameters) {
    mote_vec3 normal = ((const plane *)parameters)->normal;
    bool x = normal.x != 0, y = normal.y != 0, z = normal.z != 0;
    return (mote_vec3){y || z ? MOTE_ENDLESS : 0, x || z ? MOTE_ENDLESS : 0, x || y ? MOTE_ENDLESS : 0};
}

static mote_vec3 normal_of(const void *parameters) {
    return ((const plane *)parameters)->normal;
}

static intw contains(const void *parameters, const vec3w *point) {
    return vec3w_dot(*point, vec3w_splat(((const plane *)parameters)->normal)) < 0;
}

MOTE_SHAPE(plane) = {MOTE_TYPE("plane", plane, fields, "An endless plane. As a region, all that is behind it.",
                               .roles = MOTE_SHAPE_COLLIDES | MOTE_SHAPE_CONTAINS),
                     .cross = cross,
                     .extent = extent,
                     .solid = MOTE_PROP_PLANE,
                     .normal = normal_of,
                     .contains = contains};
