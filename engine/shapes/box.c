#include "engine/shapes/shape.h"

typedef struct {
    mote_pose pose;
    mote_vec3 size;
} box;

static const mote_field fields[] = {
    MOTE_FIELD(VECTOR, box, size, "m", "Its whole extent on each axis.", .initial = {1, 1, 1}, .max = MOTE_MAX_METERS),
    MOTE_SHAPE_FIELDS,
};

static mote_sample sample(const void *parameters, uintw id, uint32_t key) {
    mote_vec3 size = ((const box *)parameters)->size;
    vec3w position = {(floatw_random(id, key, 0) - 0.5f) * size.x, (floatw_random(id, key, 1) - 0.5f) * size.y,
                      (floatw_random(id, key, 2) - 0.5f) * size.z};
    return (mote_sample){position, vec3w_normalize(position, vec3w_splat((mote_vec3){0, 1, 0}))};
}

static intw contains(const void *parameters, const vec3w *point) {
    mote_vec3 half = mote_scale(((const box *)parameters)->size, 0.5f);
    return (floatw_abs(point->x) < half.x) & (floatw_abs(point->y) < half.y) & (floatw_abs(point->z) < half.z);
}

MOTE_SHAPE(box) = {
    MOTE_TYPE("box", box, fields, "A box round its middle.", .roles = MOTE_SHAPE_EMITS | MOTE_SHAPE_CONTAINS),
    .sample = sample, .contains = contains};
