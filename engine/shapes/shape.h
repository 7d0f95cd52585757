/* A shape is one file here and one line in MOTE_SHAPES. Its functions work round the origin, unrotated and unscaled. */
#ifndef MOTE_SHAPE_H
#define MOTE_SHAPE_H

#include "engine/shapes/sweep.h"
#include "engine/simd/color.h"

/* The first with each role is that role's default. */
// clang-format off
#define MOTE_SHAPES(X) \
    X(point) X(plane) X(box) X(sphere) X(disc) X(ring) X(line) X(cylinder) X(cone) X(hemisphere) X(torus) X(curve) \
    X(props) X(image) X(text) X(model) X(fragments) X(formula)
// clang-format on

/* A shape's draws use the streams below this one. */
#define MOTE_SHAPE_STREAMS 32

typedef struct {
    vec3w position, outward; /* `outward` is a unit vector */
} mote_shape_sample;

#define MOTE_SOLID (MOTE_SHAPE_EMITS | MOTE_SHAPE_COLLIDES | MOTE_SHAPE_CONTAINS)

typedef struct {
    const void *words[1056];
} mote_shape_scratch;

/* It has the function for each of its type's roles. */
typedef struct {
    mote_type type;
    /* Optional. Works out what a batch of samples share, and returns what `sample` then takes as its parameters. */
    const void *(*prepare)(const void *parameters, mote_shape_scratch *scratch);
    mote_shape_sample (*sample)(const void *parameters, uintw id, uint32_t key);
    /* Optional, for a course (course.h) that is ordered. `order` is the channel MOTE_ORDER. */
    mote_shape_sample (*sample_in_order)(const void *parameters, uintw id, uint32_t key, uintw order);
    /* Optional. The colour where those samples lie. It returns false, for every id, when it has none. */
    bool (*color)(const void *parameters, uintw id, uint32_t key, colorw *tint);
    void (*cross)(const void *parameters, MOTE_SWEEP);
    mote_vec3 (*extent)(const void *parameters); /* with `cross`: half the box round it */
    mote_vec3 (*normal)(const void *parameters); /* of an endless plane only */
    mote_prop_kind solid;                        /* with `cross`: the prop that has the same form */
    intw (*contains)(const void *parameters, const vec3w *point);
    /* Optional. What a sample or a sweep, by `role`, costs beyond the usual, in steps of a plain particle. */
    float (*cost)(const void *parameters, uint32_t role);
    /* Its samples are parts of one body, which a look draws at the particles' size. */
    bool is_assembled;
} mote_shape;

#define MOTE_SHAPE(name) const mote_shape MOTE_WIDE(mote_##name##_shape)
extern const mote_shape *const MOTE_WIDE(mote_shape_list)[];

/* Every shape's struct starts with one. */
typedef struct {
    mote_vec3 center, rotation;
} mote_pose;

#define MOTE_SHAPE_FIELDS                                                                                              \
    MOTE_FIELD(VECTOR, mote_pose, center, "m", "Where its middle is.", MOTE_ANY_PLACE),                                \
        MOTE_FIELD(VECTOR, mote_pose, rotation, "°", "Euler XYZ, about its middle.", .min = -1e6, .max = 1e6,          \
                   .flags = MOTE_WRAPS)

/* How an operator or a trigger stands in space. */
typedef struct {
    mote_variant region;
    uint32_t frame;
} mote_placement;

enum { MOTE_IN_WORLD, MOTE_IN_EFFECT };

#define MOTE_PLACEMENT_FIELDS(region_help, region_flags)                                                               \
    MOTE_FIELD(VARIANT, mote_placement, region, "", region_help, .family = &mote_shapes, .role = MOTE_SHAPE_CONTAINS,  \
               .flags = (region_flags)),                                                                               \
        MOTE_FRAME_FIELD
#define MOTE_FRAME_FIELD                                                                                               \
    MOTE_FIELD(WORD, mote_placement, frame, "",                                                                        \
               "Whether its places and directions are the world's, or move and turn with the effect.",                 \
               MOTE_WORDS("world", "effect"))

/* `frame` is the one that the shape's `center` and `rotation` are given in. */
mote_placed_shape mote_place_shape(const mote_variant *shape, const mote_frame *frame);

MOTE_INLINE const mote_shape *shape_of(const mote_placed_shape *placed) {
    return MOTE_WIDE(mote_shape_list)[placed->kind];
}

/* Two unit vectors at right angles to `axis` and each other, by the method of Duff and others (2017). */
MOTE_INLINE void complete_basis(vec3w axis, vec3w *first, vec3w *second) {
    floatw sign = floatw_flip(floatw_splat(1), axis.z), a = -1 / (sign + axis.z), b = axis.x * axis.y * a;
    *first = (vec3w){1 + sign * axis.x * axis.x * a, sign * b, -sign * axis.x};
    *second = (vec3w){b, sign + axis.y * axis.y * a, -axis.y};
}

/* Outward is away from the origin, and at the origin it is any way. Uses two streams. */
MOTE_INLINE mote_shape_sample shape_sample_at(vec3w position, uintw id, uint32_t key) {
    return (mote_shape_sample){position, vec3w_normalize(position, vec3w_random_direction(id, key, 0))};
}

/* The largest of three uniform draws is distributed as the cube root of one. Uses three streams. */
MOTE_INLINE floatw shape_cube_root_draw(uintw id, uint32_t key, uint32_t stream) {
    return floatw_max(floatw_random(id, key, stream),
                      floatw_max(floatw_random(id, key, stream + 1), floatw_random(id, key, stream + 2)));
}

/* Subtracting the origin first keeps precision near a shape that stands far out. */
MOTE_INLINE vec3w shape_local(const mote_placed_shape *placed, vec3w point) {
    return frame_vector(&placed->inverse, vec3w_sub(point, vec3w_splat(placed->frame.origin)));
}

MOTE_INLINE intw shape_contains(const mote_placed_shape *placed, vec3w point) {
    vec3w local = shape_local(placed, point);
    return shape_of(placed)->contains(placed->parameters, &local);
}

#endif
