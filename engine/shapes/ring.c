#include "engine/shapes/shape.h"

typedef struct {
    mote_pose pose;
    float radius, arc;
    uint32_t points;
} ring;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, ring, radius, "m", "From the middle to the ring.", .initial = {1}, .max = MOTE_MAX_METERS),
    MOTE_FIELD(COUNT, ring, points, "",
               "Makes it this many nozzles, the first on +X, which take turns. 0: the whole circle.", .max = 65536),
    MOTE_FIELD(NUMBER, ring, arc, "°", "How much of the circle it covers, from +X toward +Z.", .initial = {360},
               .max = 360),
    MOTE_SHAPE_FIELDS,
};

static mote_shape_sample sample(const void *parameters, uintw id, uint32_t key) {
    const ring *circle = parameters;
    floatw turns = circle->points ? floatw_from_int((intw)(id % circle->points)) / (float)circle->points
                                  : floatw_random(id, key, 0);
    vec3w outward = vec3w_around(turns * (circle->arc / 360));
    return (mote_shape_sample){vec3w_scale(outward, floatw_splat(circle->radius)), outward};
}

MOTE_SHAPE(ring) = {MOTE_TYPE("ring", ring, fields, "A circle in the XZ plane. Outward is along its radius.",
                              .roles = MOTE_SHAPE_EMITS),
                    .sample = sample};
