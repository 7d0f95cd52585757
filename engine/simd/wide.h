/* The SIMD vector types that kernels are written over. Only this folder knows the instruction set.
 *
 * A lane's result must never depend on its neighbours: use mask_any only to skip work that would change nothing. */
#ifndef MOTE_WIDE_H
#define MOTE_WIDE_H

#include "engine/schema/fields.h"

#ifndef MOTE_LANES
#define MOTE_LANES 4
#endif

/* A file of kernels is compiled once for each instruction set, so its external names carry a suffix. */
#define MOTE_PASTE_NOW(a, b) a##b
#define MOTE_PASTE(a, b) MOTE_PASTE_NOW(a, b)
#ifdef MOTE_SUFFIX
#define MOTE_WIDE(name) MOTE_PASTE(name, MOTE_SUFFIX)
#else
#define MOTE_WIDE(name) name
#endif

#if MOTE_LANES == 8
#define MOTE_X86(operation) __builtin_ia32_##operation##256
#elif MOTE_LANES == 4 && defined(__SSE2__)
#define MOTE_X86(operation) __builtin_ia32_##operation
#elif MOTE_LANES == 4 && defined(__wasm_simd128__)
#define MOTE_WASM_SIMD
#elif MOTE_LANES == 4 && defined(__aarch64__)
#define MOTE_NEON
#include <arm_neon.h>
#endif

#define MOTE_INLINE static inline __attribute__((always_inline))

typedef float floatw __attribute__((vector_size(4 * MOTE_LANES)));
typedef uint32_t uintw __attribute__((vector_size(4 * MOTE_LANES)));
/* Also the result of a comparison: all bits set where it holds. */
typedef int32_t intw __attribute__((vector_size(4 * MOTE_LANES)));

typedef struct {
    floatw x, y, z;
} vec3w;

MOTE_INLINE uint32_t vectors_for(uint32_t count) {
    return (count + MOTE_LANES - 1) / MOTE_LANES;
}

MOTE_INLINE floatw floatw_splat(float value) {
    return value - (floatw){0};
}

MOTE_INLINE uintw uintw_splat(uint32_t value) {
    return value + (uintw){0};
}

/* 0, 1, 2 and so on. */
MOTE_INLINE uintw uintw_lanes(void) {
    static const _Alignas(MOTE_ALIGNMENT) uint32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
    return *(const uintw *)numbers;
}

MOTE_INLINE uint32_t uintw_sum(uintw a) {
    uint32_t sum = 0;
#pragma GCC unroll 8
    for (int lane = 0; lane < MOTE_LANES; lane++)
        sum += a[lane];
    return sum;
}

MOTE_INLINE floatw floatw_select(intw mask, floatw yes, floatw no) {
    return (floatw)((mask & (intw)yes) | (~mask & (intw)no));
}

/* Exactly a < b ? a : b and a > b ? a : b, since processors' own minimum and maximum disagree about -0 and NaN. */
MOTE_INLINE floatw floatw_min(floatw a, floatw b) {
#if defined(MOTE_X86)
    return MOTE_X86(minps)(a, b);
#elif defined(MOTE_WASM_SIMD)
    return __builtin_wasm_pmin_f32x4(b, a);
#else
    return floatw_select(a < b, a, b);
#endif
}

MOTE_INLINE floatw floatw_max(floatw a, floatw b) {
#if defined(MOTE_X86)
    return MOTE_X86(maxps)(a, b);
#elif defined(MOTE_WASM_SIMD)
    return __builtin_wasm_pmax_f32x4(b, a);
#else
    return floatw_select(a > b, a, b);
#endif
}

MOTE_INLINE floatw floatw_sqrt(floatw a) {
#if defined(MOTE_X86)
    return MOTE_X86(sqrtps)(a);
#elif defined(MOTE_WASM_SIMD)
    return __builtin_wasm_sqrt_f32x4(a);
#elif defined(MOTE_NEON)
    return (floatw)vsqrtq_f32((float32x4_t)a);
#else
    for (int lane = 0; lane < MOTE_LANES; lane++)
        a[lane] = __builtin_sqrtf(a[lane]);
    return a;
#endif
}

/* Bit n is lane n. */
MOTE_INLINE uint32_t mask_bits(intw mask) {
#if defined(MOTE_X86)
    return (uint32_t)MOTE_X86(movmskps)((floatw)mask);
#elif defined(MOTE_WASM_SIMD)
    return __builtin_wasm_bitmask_i32x4(mask);
#elif defined(MOTE_NEON)
    return vaddvq_u32((uint32x4_t)(mask & (intw){1, 2, 4, 8}));
#else
    uint32_t bits = 0;
    for (int lane = 0; lane < MOTE_LANES; lane++)
        bits |= (uint32_t)(mask[lane] & 1) << lane;
    return bits;
#endif
}

MOTE_INLINE bool mask_any(intw mask) {
    return mask_bits(mask) != 0;
}

MOTE_INLINE floatw floatw_clamp(floatw a, float low, float high) {
    return floatw_min(floatw_max(a, floatw_splat(low)), floatw_splat(high));
}

MOTE_INLINE floatw floatw_at_least(floatw a, float low) {
    return floatw_max(a, floatw_splat(low));
}

MOTE_INLINE floatw floatw_abs(floatw a) {
    return (floatw)((uintw)a & 0x7fffffffU);
}

/* `a`, negated where `sign` is negative. */
MOTE_INLINE floatw floatw_flip(floatw a, floatw sign) {
    return (floatw)((uintw)a ^ ((uintw)sign & 0x80000000U));
}

MOTE_INLINE floatw floatw_lerp(floatw a, floatw b, floatw share) {
    return a + (b - a) * share;
}

MOTE_INLINE floatw floatw_from_int(intw a) {
    return __builtin_convertvector(a, floatw);
}

/* Rounds toward zero. Clamp first: processors disagree about what does not fit. */
MOTE_INLINE intw floatw_to_int(floatw a) {
    return __builtin_convertvector(a, intw);
}

/* To the nearest whole number, for |a| below 2^22. */
MOTE_INLINE floatw floatw_round(floatw a) {
    return (a + 0x1.8p23f) - 0x1.8p23f;
}

/* `a` less the nearest whole number, for |a| below 2^22. Not for -0, where the two ways differ in sign. */
MOTE_INLINE floatw floatw_past_whole(floatw a) {
#if MOTE_LANES == 8
    return a - __builtin_ia32_roundps256(a, 8);
#elif defined(MOTE_WASM_SIMD)
    return a - __builtin_wasm_nearest_f32x4(a);
#elif defined(MOTE_NEON)
    return a - (floatw)vrndnq_f32((float32x4_t)a);
#else
    return a - floatw_round(a);
#endif
}

/* For |a| below 2^31. */
MOTE_INLINE floatw floatw_floor(floatw a) {
    intw whole = floatw_to_int(a);
    return floatw_from_int(whole + (floatw_from_int(whole) > a));
}

/* Within 3e-7, for |turns| below 2^22. */
MOTE_INLINE floatw floatw_sin_turns(floatw turns) {
    floatw folded = turns - floatw_round(turns), size = floatw_abs(folded);
    floatw x = floatw_min(size, 0.5f - size) * MOTE_TAU, x2 = x * x;
    floatw series =
        1 + x2 * (-1.0f / 6 + x2 * (1.0f / 120 + x2 * (-1.0f / 5040 + x2 * (1.0f / 362880 + x2 * -2.47e-8f))));
    return floatw_flip(x * series, folded);
}

MOTE_INLINE floatw floatw_cos_turns(floatw turns) {
    return floatw_sin_turns(turns + 0.25f);
}

/* The scrambler inside mote_mix. */
MOTE_INLINE uintw uintw_scramble(uintw x) {
    x = (x ^ (x >> 16)) * 0x7feb352dU;
    x = (x ^ (x >> 15)) * 0x846ca68bU;
    return x ^ (x >> 16);
}

/* Uniform in [0, 1). A particle's draws are independent when their `key` or `stream` differ. */
MOTE_INLINE floatw floatw_random(uintw id, uint32_t key, uint32_t stream) {
    uint32_t salt = (key + stream) * 0x9e3779b1U;
    uintw bits = uintw_scramble((id + salt) ^ ((salt ^ (salt >> 15)) * 0x2c1b3c6dU));
    return floatw_from_int((intw)(bits >> 8)) * 0x1p-24f;
}

MOTE_INLINE floatw floatw_draw(mote_random quantity, uintw id, uint32_t key, uint32_t stream) {
    if (quantity.var == 0)
        return floatw_splat(quantity.mean);
    return quantity.mean + quantity.var * (2 * floatw_random(id, key, stream) - 1);
}

MOTE_INLINE vec3w vec3w_splat(mote_vec3 a) {
    return (vec3w){floatw_splat(a.x), floatw_splat(a.y), floatw_splat(a.z)};
}

MOTE_INLINE vec3w vec3w_add(vec3w a, vec3w b) {
    return (vec3w){a.x + b.x, a.y + b.y, a.z + b.z};
}

MOTE_INLINE vec3w vec3w_sub(vec3w a, vec3w b) {
    return (vec3w){a.x - b.x, a.y - b.y, a.z - b.z};
}

MOTE_INLINE vec3w vec3w_scale(vec3w a, floatw factor) {
    return (vec3w){a.x * factor, a.y * factor, a.z * factor};
}

/* a + b * factor */
MOTE_INLINE vec3w vec3w_along(vec3w a, vec3w b, floatw factor) {
    return vec3w_add(a, vec3w_scale(b, factor));
}

MOTE_INLINE vec3w vec3w_lerp(vec3w a, vec3w b, floatw share) {
    return vec3w_along(a, vec3w_sub(b, a), share);
}

MOTE_INLINE floatw vec3w_dot(vec3w a, vec3w b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

MOTE_INLINE vec3w vec3w_cross(vec3w a, vec3w b) {
    return (vec3w){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

MOTE_INLINE floatw vec3w_length(vec3w a) {
    return floatw_sqrt(vec3w_dot(a, a));
}

MOTE_INLINE vec3w vec3w_select(intw mask, vec3w yes, vec3w no) {
    return (vec3w){floatw_select(mask, yes.x, no.x), floatw_select(mask, yes.y, no.y),
                   floatw_select(mask, yes.z, no.z)};
}

MOTE_INLINE vec3w vec3w_clamp(vec3w a, float limit) {
    return (vec3w){floatw_clamp(a.x, -limit, limit), floatw_clamp(a.y, -limit, limit),
                   floatw_clamp(a.z, -limit, limit)};
}

/* `fallback` where `a` is too short to have a direction. */
MOTE_INLINE vec3w vec3w_normalize(vec3w a, vec3w fallback) {
    floatw length = vec3w_length(a);
    return vec3w_select(length > 1e-12f, vec3w_scale(a, 1 / floatw_at_least(length, 1e-12f)), fallback);
}

/* A unit vector in the XZ plane. */
MOTE_INLINE vec3w vec3w_around(floatw turns) {
    return (vec3w){floatw_cos_turns(turns), floatw_splat(0), floatw_sin_turns(turns)};
}

/* Uniform over all directions. Uses streams `stream` and `stream` + 1. */
MOTE_INLINE vec3w vec3w_random_direction(uintw id, uint32_t key, uint32_t stream) {
    floatw y = 1 - 2 * floatw_random(id, key, stream);
    vec3w direction = vec3w_scale(vec3w_around(floatw_random(id, key, stream + 1)), floatw_sqrt(1 - y * y));
    direction.y = y;
    return direction;
}

/* The wide forms of mote_frame_direction, _vector and _point. */
MOTE_INLINE vec3w frame_direction(const mote_frame *frame, vec3w a) {
    vec3w turned = vec3w_scale(vec3w_splat(frame->axis[0]), a.x);
    return vec3w_along(vec3w_along(turned, vec3w_splat(frame->axis[1]), a.y), vec3w_splat(frame->axis[2]), a.z);
}

MOTE_INLINE vec3w frame_vector(const mote_frame *frame, vec3w a) {
    return vec3w_scale(frame_direction(frame, a), floatw_splat(frame->scale));
}

MOTE_INLINE vec3w frame_point(const mote_frame *frame, vec3w a) {
    return vec3w_add(vec3w_splat(frame->origin), frame_vector(frame, a));
}

/* Without its part along `normal`, which is a unit vector or 0. */
MOTE_INLINE vec3w vec3w_flatten(vec3w a, vec3w normal) {
    return vec3w_along(a, normal, -vec3w_dot(a, normal));
}

#endif
