/* A lane as two signed 16-bit numbers, for work that needs few digits and can be done on two things at once. */
#ifndef MOTE_PAIRS_H
#define MOTE_PAIRS_H

#include "engine/simd/wide.h"

/* Unsigned, so that products wrap. */
typedef uint16_t pairw __attribute__((vector_size(4 * MOTE_LANES)));

MOTE_INLINE pairw pairw_splat(uint32_t first, uint32_t second) {
    return (pairw)uintw_splat((first & 0xffff) | second << 16);
}

/* The upper half of each lane, twice. */
MOTE_INLINE pairw pairw_from_upper(uintw a) {
#if MOTE_LANES == 8
    return __builtin_shufflevector((pairw)a, (pairw)a, 1, 1, 3, 3, 5, 5, 7, 7, 9, 9, 11, 11, 13, 13, 15, 15);
#elif defined(MOTE_WASM_SIMD) || defined(MOTE_NEON)
    return __builtin_shufflevector((pairw)a, (pairw)a, 1, 1, 3, 3, 5, 5, 7, 7);
#else
    return (pairw)(a >> 16 | (a & 0xffff0000U));
#endif
}

/* The product of the first numbers plus that of the second. `b` must not hold -32768. */
MOTE_INLINE intw pairw_dot(pairw a, pairw b) {
#if defined(MOTE_X86) || defined(MOTE_WASM_SIMD)
    typedef int16_t shorts __attribute__((vector_size(sizeof(pairw))));
#endif
#if MOTE_LANES == 8
    return __builtin_ia32_pmaddwd256((shorts)a, (shorts)b);
#elif defined(MOTE_X86)
    return __builtin_ia32_pmaddwd128((shorts)a, (shorts)b);
#elif defined(MOTE_WASM_SIMD)
    return __builtin_wasm_dot_s_i32x4_i16x8((shorts)a, (shorts)b);
#elif defined(MOTE_NEON)
    return (intw)vpaddq_s32(vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b)),
                            vmull_high_s16((int16x8_t)a, (int16x8_t)b));
#else
    return ((intw)((uintw)a << 16) >> 16) * ((intw)((uintw)b << 16) >> 16) + ((intw)a >> 16) * ((intw)b >> 16);
#endif
}

#endif
