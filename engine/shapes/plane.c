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

static void cross(const void *parameters, const vec3w *from, const vec3w *to, mote_crossing *crossing) {
    mote_vec3 normal = ((const plane *)parameters)->normal;
    floatw before = vec3w_dot(*from, vec3w_splat(normal)), after = vec3w_dot(*to, vec3w_splat(normal));
    intw behind = before < 0, crosses = behind ^ (after < 0);
    crossing->share = floatw_splat(MOTE_NEVER);
    if (!mask_any(crosses))
        return;
    crossing->share = floatw_select(crosses, before / (before - after), crossing->share);
    crossing->normal =
        vec3w_scale(vec3w_splat(mote_normalize(normal)), floatw_select(behind, floatw_splat(-1), floatw_splat(1)));
}

static intw contains(const void *parameters, const vec3w *point) {
    return vec3w_dot(*point, vec3w_splat(((const plane *)parameters)->normal)) < 0;
}

MOTE_SHAPE(plane) = {MOTE_TYPE("plane", plane, fields, "An endless plane. As a region, all that is behind it.",
                               .roles = MOTE_SHAPE_COLLIDES | MOTE_SHAPE_CONTAINS),
                     .cross = cross, .contains = contains};
