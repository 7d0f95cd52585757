#include "engine/shapes/shape.h"

typedef struct {
    mote_pose pose;
    mote_vec3 size;
    bool surface;
} box;

static const mote_field fields[] = {
    MOTE_FIELD(VECTOR, box, size, "m", "Its whole extent on each axis.", .initial = {1, 1, 1}, .max = MOTE_MAX_METERS),
    MOTE_FIELD(BOOL, box, surface, "", "Emits from the faces only."),
    MOTE_SHAPE_FIELDS,
};

/* Moves a point inside onto a face, chosen by area. */
static mote_shape_sample on_face(mote_vec3 size, const vec3w *inside, uintw id, uint32_t key) {
    float facing_x = size.y * size.z, facing_z = size.x * size.y, facing_y = size.x * size.z;
    floatw pick = floatw_random(id, key, 3) * (facing_x + facing_z + facing_y), zero = {0};
    floatw side = floatw_flip(floatw_splat(1), floatw_random(id, key, 4) - 0.5f);
    intw x = pick < facing_x, y = pick >= facing_x + facing_z, z = ~(x | y);
    return (mote_shape_sample){
        {floatw_select(x, side * (size.x / 2), inside->x), floatw_select(y, side * (size.y / 2), inside->y),
         floatw_select(z, side * (size.z / 2), inside->z)},
        {floatw_select(x, side, zero), floatw_select(y, side, zero), floatw_select(z, side, zero)}};
}

static mote_shape_sample sample(const void *parameters, uintw id, uint32_t key) {
    mote_vec3 size = ((const box *)parameters)->size;
    vec3w position = {(floatw_random(id, key, 0) - 0.5f) * size.x, (floatw_random(id, key, 1) - 0.5f) * size.y,
                      (floatw_random(id, key, 2) - 0.5f) * size.z};
    if (((const box *)parameters)->surface)
        return on_face(size, &position, id, key);
    return (mote_shape_sample){position, vec3w_normalize(position, vec3w_splat((mote_vec3){0, 1, 0}))};
}

static void cross(const void *parameters, MOTE_SWEEP) {
    MOTE_WIDE(mote_cross_box)(((const box *)parameters)->size, from, to, crossing);
}

static mote_vec3 extent(const void *parameters) {
    return mote_scale(((const box *)parameters)->size, 0.5f);
}

static intw contains(const void *parameters, const vec3w *point) {
    mote_vec3 half = extent(parameters);
    return (floatw_abs(point->x) < half.x) & (floatw_abs(point->y) < half.y) & (floatw_abs(point->z) < half.z);
}

MOTE_SHAPE(box) = {
    MOTE_TYPE("box", box, fields, "A box round its middle.", .roles = MOTE_SOLID | MOTE_SHAPE_HOLDS_PLAYERS),
    .sample = sample,
    .cross = cross,
    .extent = extent,
    .solid = MOTE_PROP_BOX,
    .contains = contains};
