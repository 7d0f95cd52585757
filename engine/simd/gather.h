/* Reads or writes one record of four floats for each lane, anywhere. */
#ifndef MOTE_GATHER_H
#define MOTE_GATHER_H

#include "engine/simd/wide.h"

typedef float mote_record4 __attribute__((vector_size(16)));

typedef struct {
    vec3w vector;
    floatw extra;
} record4w;

/* Records are named by their distance in bytes from the first, which saves a shift in every load. */
#define GATHER_ONE(n) (*(mote_record4 *)((char *)records + offset[n]))

#if MOTE_LANES == 1
MOTE_INLINE record4w gather_records(const mote_record4 *records, const uint32_t *offset) {
    mote_record4 one = GATHER_ONE(0);
    return (record4w){{{one[0]}, {one[1]}, {one[2]}}, {one[3]}};
}

MOTE_INLINE void scatter_records(mote_record4 *records, const uint32_t *offset, vec3w vector, floatw extra) {
    GATHER_ONE(0) = (mote_record4){vector.x[0], vector.y[0], vector.z[0], extra[0]};
}
#else
#if MOTE_LANES == 8
#define GATHER_ROW(n) __builtin_shufflevector(GATHER_ONE(n), GATHER_ONE((n) + 4), 0, 1, 2, 3, 4, 5, 6, 7)
#define SCATTER_ROW(n, row)                                                                                            \
    GATHER_ONE(n) = __builtin_shufflevector(row, row, 0, 1, 2, 3),                                                     \
    GATHER_ONE((n) + 4) = __builtin_shufflevector(row, row, 4, 5, 6, 7)
#define GATHER_ZIP(a, b, n)                                                                                            \
    __builtin_shufflevector(a, b, n, (n) + 8, (n) + 1, (n) + 9, (n) + 4, (n) + 12, (n) + 5, (n) + 13)
#define GATHER_JOIN(a, b, n)                                                                                           \
    __builtin_shufflevector(a, b, n, (n) + 1, (n) + 8, (n) + 9, (n) + 4, (n) + 5, (n) + 12, (n) + 13)
#else
#define GATHER_ROW(n) GATHER_ONE(n)
#define SCATTER_ROW(n, row) GATHER_ONE(n) = (row)
#define GATHER_ZIP(a, b, n) __builtin_shufflevector(a, b, n, (n) + 4, (n) + 1, (n) + 5)
#define GATHER_JOIN(a, b, n) __builtin_shufflevector(a, b, n, (n) + 1, (n) + 4, (n) + 5)
#endif

/* Whole records and a transposition are quicker than a processor's own gather, and wasm has none. */
MOTE_INLINE record4w gather_records(const mote_record4 *records, const uint32_t *offset) {
    floatw a = GATHER_ROW(0), b = GATHER_ROW(1), c = GATHER_ROW(2), d = GATHER_ROW(3);
    floatw low_ab = GATHER_ZIP(a, b, 0), low_cd = GATHER_ZIP(c, d, 0);
    floatw high_ab = GATHER_ZIP(a, b, 2), high_cd = GATHER_ZIP(c, d, 2);
    return (record4w){
        {GATHER_JOIN(low_ab, low_cd, 0), GATHER_JOIN(low_ab, low_cd, 2), GATHER_JOIN(high_ab, high_cd, 0)},
        GATHER_JOIN(high_ab, high_cd, 2)};
}

MOTE_INLINE void scatter_records(mote_record4 *records, const uint32_t *offset, vec3w vector, floatw extra) {
    floatw low_xy = GATHER_ZIP(vector.x, vector.y, 0), low_zw = GATHER_ZIP(vector.z, extra, 0);
    floatw high_xy = GATHER_ZIP(vector.x, vector.y, 2), high_zw = GATHER_ZIP(vector.z, extra, 2);
    floatw a = GATHER_JOIN(low_xy, low_zw, 0), b = GATHER_JOIN(low_xy, low_zw, 2);
    floatw c = GATHER_JOIN(high_xy, high_zw, 0), d = GATHER_JOIN(high_xy, high_zw, 2);
    SCATTER_ROW(0, a);
    SCATTER_ROW(1, b);
    SCATTER_ROW(2, c);
    SCATTER_ROW(3, d);
}
#endif

MOTE_INLINE floatw gather_floats(const float *values, const uint32_t *index) {
    floatw result = {0};
#pragma GCC unroll 8
    for (int lane = 0; lane < MOTE_LANES; lane++)
        result[lane] = values[index[lane]];
    return result;
}

typedef uint32_t four_slots __attribute__((vector_size(16), aligned(4)));

/* Writes four slots at `to`, first those of four `values` whose bits are set in `mask`, and returns how many those are.
 * A table of orders avoids a branch for each value. */
MOTE_INLINE uint32_t keep_of_four(uint32_t *to, const uint32_t *values, uint32_t mask) {
#if defined(MOTE_WASM_SIMD)
    enum { A = 0x03020100, B = 0x07060504, C = 0x0b0a0908, D = 0x0f0e0d0c };
#else
    enum { A, B, C, D };
#endif
    static const four_slots orders[16] = {{A}, {A},    {B},    {A, B},    {C},    {A, C},    {B, C},    {A, B, C},
                                          {D}, {A, D}, {B, D}, {A, B, D}, {C, D}, {A, C, D}, {B, C, D}, {A, B, C, D}};
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    four_slots order = orders[mask];
#if MOTE_LANES == 8
    typedef int32_t four_ints __attribute__((vector_size(16)));
    four_slots all = *(const four_slots *)values;
    *(four_slots *)to = (four_slots)__builtin_ia32_vpermilvarps((mote_record4)all, (four_ints)order);
#elif defined(MOTE_WASM_SIMD)
    typedef int8_t bytes __attribute__((vector_size(16)));
    four_slots all = *(const four_slots *)values;
    *(four_slots *)to = (four_slots)__builtin_wasm_swizzle_i8x16((bytes)all, (bytes)order);
#else
    *(four_slots *)to = (four_slots){values[order[0]], values[order[1]], values[order[2]], values[order[3]]};
#endif
    return counts[mask];
}

#endif
