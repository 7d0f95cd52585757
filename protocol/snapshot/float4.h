/* Four lanes, which SSE2, NEON and wasm all have. Columns are padded, so loops over them need no tail. */
#ifndef MOTE_SNAPSHOT_FLOAT4_H
#define MOTE_SNAPSHOT_FLOAT4_H

#include "engine/base/math.h"
#include "engine/particles/view.h"

typedef float float4 __attribute__((vector_size(16), aligned(4)));
typedef int32_t int4 __attribute__((vector_size(16), aligned(4)));
typedef uint32_t uint4 __attribute__((vector_size(16), aligned(4)));

#define FLOAT4(address) (*(float4 *)(address))
#define INT4(address) (*(int4 *)(address))
#define UINT4(address) (*(uint4 *)(address))

static inline float4 float4_splat(float value) {
    return (float4){value, value, value, value};
}

static inline float4 float4_from(int4 value) {
    return __builtin_convertvector(value, float4);
}

static inline float4 float4_select(int4 mask, float4 yes, float4 no) {
    return (float4)((mask & (int4)yes) | (~mask & (int4)no));
}

static inline float4 float4_abs(float4 value) {
    return (float4)((int4)value & INT32_MAX);
}

/* Into -limit to limit. NaN becomes one of the two. */
static inline float4 float4_limit(float4 value, float4 limit) {
    return float4_select(float4_abs(value) <= limit, value, (float4)(((int4)value & INT32_MIN) | (int4)limit));
}

static inline bool int4_any(int4 mask) {
    uint64_t halves[2];
    __builtin_memcpy(halves, &mask, sizeof halves);
    return halves[0] | halves[1];
}

/* Lanes that each fit a byte, as those bytes lie in memory. */
static inline uint32_t uint4_pack_bytes(uint4 lanes) {
    uint64_t halves[2];
    __builtin_memcpy(halves, &lanes, sizeof halves);
    uint64_t mixed = halves[0] | halves[1] << 16;
    return (uint32_t)(mixed | mixed >> 24);
}

/* `chosen` rises, so `to` may lie at or before `from`. */
static inline void mote_gather_words(mote_word *to, const mote_word *from, const uint32_t *chosen, uint32_t count) {
    uint32_t n = 0;
    for (; n + 4 <= count; n += 4, chosen += 4)
        UINT4(to + n) = (uint4){from[chosen[0]].bits, from[chosen[1]].bits, from[chosen[2]].bits, from[chosen[3]].bits};
    for (; n < count; n++)
        to[n] = from[*chosen++];
}

/* The nearest integer, or 0 for a value too large to count. */
static inline int4 int4_nearest(float4 value) {
    float4 half = (float4)(((int4)value & INT32_MIN) | (int4)float4_splat(0.5f));
    return __builtin_convertvector((float4)((int4)(value + half) & (float4_abs(value) < 2e9f)), int4);
}

static inline uint32_t mote_round_to_word(float value) {
    return (uint32_t)int4_nearest(float4_splat(value))[0];
}

#endif
