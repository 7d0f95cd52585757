/* Scalar maths built only from operations that IEEE 754 rounds exactly, so every platform agrees. */
#ifndef MOTE_MATH_H
#define MOTE_MATH_H

#include "engine/base/memory.h"

#if defined(__FAST_MATH__) || (defined(__FLT_EVAL_METHOD__) && __FLT_EVAL_METHOD__ > 0 && __FLT_EVAL_METHOD__ < 16)
#error "Fast math and x87 arithmetic round differently, so viewers would drift from the server."
#endif

#define MOTE_TICK_RATE 60
#define MOTE_TICK_SECONDS (1.0f / MOTE_TICK_RATE)
#define MOTE_TAU 6.28318530717958647692f

typedef struct {
    float x, y, z;
} mote_vec3;

/* sRGB with straight alpha, each 0 to 1. */
typedef struct {
    float r, g, b, a;
} mote_color;

/* A similarity transform: point = origin + scale * (x * axis[0] + y * axis[1] + z * axis[2]). */
typedef struct {
    mote_vec3 origin;
    mote_vec3 axis[3];
    float scale;
} mote_frame;

static inline float mote_min(float a, float b) {
    return a < b ? a : b;
}

static inline float mote_max(float a, float b) {
    return a > b ? a : b;
}

static inline float mote_clamp(float value, float low, float high) {
    return mote_min(mote_max(value, low), high);
}

static inline mote_vec3 mote_add(mote_vec3 a, mote_vec3 b) {
    return (mote_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline mote_vec3 mote_sub(mote_vec3 a, mote_vec3 b) {
    return (mote_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline mote_vec3 mote_scale(mote_vec3 a, float factor) {
    return (mote_vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline mote_vec3 mote_lerp(mote_vec3 from, mote_vec3 to, float share) {
    return mote_add(from, mote_scale(mote_sub(to, from), share));
}

static inline float mote_dot(mote_vec3 a, mote_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline mote_vec3 mote_cross(mote_vec3 a, mote_vec3 b) {
    return (mote_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float mote_length(mote_vec3 a) {
    return __builtin_sqrtf(mote_dot(a, a));
}

/* +Y for a vector too short to have a direction. */
mote_vec3 mote_normalize(mote_vec3 a);

/* Rounds toward minus infinity; exact for every finite value. */
static inline double mote_floor(double value) {
    if (!(value > -0x1p52 && value < 0x1p52))
        return value;
    double whole = (double)(int64_t)value;
    return whole > value ? whole - 1 : whole;
}

/* Angles are in turns: 1 is a full circle. */
double mote_sin_turns(double turns);
double mote_cos_turns(double turns);
/* The angle of (x, y), from -1/2 to 1/2; 0 for the origin. */
double mote_atan2_turns(double y, double x);
/* exp(-x), for x >= 0. */
double mote_decay(double x);

static inline mote_frame mote_frame_identity(void) {
    return (mote_frame){.axis = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .scale = 1};
}

/* `degrees` is Euler XYZ, as in three.js. */
mote_frame mote_frame_turned(mote_vec3 position, mote_vec3 degrees, float scale);

/* The same, but exact and quick for no turn. */
static inline mote_frame mote_frame_from(mote_vec3 position, mote_vec3 degrees, float scale) {
    if (degrees.x == 0 && degrees.y == 0 && degrees.z == 0)
        return (mote_frame){position, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, scale};
    return mote_frame_turned(position, degrees, scale);
}

/* The Euler angles from which mote_frame_from makes those axes. */
mote_vec3 mote_frame_degrees(const mote_frame *frame);
/* The frame that applies `inner`, then `outer`. */
mote_frame mote_frame_compose(const mote_frame *outer, const mote_frame *inner);
mote_frame mote_frame_inverse(const mote_frame *frame);
/* The frame that, applied twice, is `frame`. It turns the shorter way. */
mote_frame mote_frame_half(const mote_frame *frame);

/* Rotates only; rotates and scales; rotates, scales and moves. */
static inline mote_vec3 mote_frame_direction(const mote_frame *frame, mote_vec3 direction) {
    return mote_add(mote_add(mote_scale(frame->axis[0], direction.x), mote_scale(frame->axis[1], direction.y)),
                    mote_scale(frame->axis[2], direction.z));
}

static inline mote_vec3 mote_frame_vector(const mote_frame *frame, mote_vec3 vector) {
    return mote_scale(mote_frame_direction(frame, vector), frame->scale);
}

static inline mote_vec3 mote_frame_point(const mote_frame *frame, mote_vec3 point) {
    return mote_add(frame->origin, mote_frame_vector(frame, point));
}

/* Counter-based randomness: the result depends on the arguments alone, never on the order of calls. */
uint32_t mote_mix(uint32_t key, uint32_t value);
uint32_t mote_mix_text(uint32_t key, const char *text);
/* Uniform in [0, 1). */
float mote_unit_random(uint32_t key, uint32_t value);

#endif
