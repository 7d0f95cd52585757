/* The machine's functions of floats. Unlike those of simd/wide.h, they take any value. A NaN gives a NaN, and no
 * other result depends on its sign or its payload, in which processors differ. */
#ifndef MOTE_FORMULA_FUNCTIONS_H
#define MOTE_FORMULA_FUNCTIONS_H

#include "engine/simd/wide.h"

MOTE_INLINE floatw one_where(intw holds) {
    return (floatw)(holds & (intw)floatw_splat(1));
}

/* Keeps a NaN. */
MOTE_INLINE floatw any_clamp(floatw a, floatw low, floatw high) {
    return floatw_min(high, floatw_max(low, a));
}

MOTE_INLINE floatw any_floor(floatw a) {
#if MOTE_LANES == 8
    return __builtin_ia32_roundps256(a, 9);
#elif defined(MOTE_WASM_SIMD)
    return __builtin_wasm_floor_f32x4(a);
#else
    floatw size = floatw_abs(a), nearest = floatw_flip((size + 0x1p23f) - 0x1p23f, a);
    return floatw_select(size < 0x1p23f, nearest - one_where(nearest > a), a);
#endif
}

/* Rounding can take the remainder of a large quotient out of its range. */
MOTE_INLINE floatw any_mod(floatw a, floatw b) {
    return any_clamp(a - b * any_floor(a / b), floatw_min(b, floatw_splat(0)), floatw_max(b, floatw_splat(0)));
}

/* Floats from 2^22 on are whole and half turns. */
MOTE_INLINE floatw any_sin_turns(floatw turns) {
    floatw sine = floatw_sin_turns(turns * one_where(floatw_abs(turns) < 0x1p22f));
    return any_clamp(sine, floatw_splat(-1), floatw_splat(1));
}

MOTE_INLINE floatw any_atan2(floatw y, floatw x) {
    floatw up = floatw_abs(y), across = floatw_abs(x);
    intw steep = up > across;
    floatw shorter = floatw_select(steep, across, up), longer = floatw_select(steep, up, across);
    floatw t = floatw_select(longer == 0, shorter, shorter / longer);
    /* Past a sixteenth of a turn, the angle is measured back from an eighth, which keeps the series short. */
    intw wide = t > 0.41421356f;
    t = floatw_select(wide, (t - 1) / (t + 1), t);
    floatw t2 = t * t, series = 1.0f / 9 - t2 * (1.0f / 11 - t2 * (1.0f / 13 - t2 * (1.0f / 15)));
    series = 1 - t2 * (1.0f / 3 - t2 * (1.0f / 5 - t2 * (1.0f / 7 - t2 * series)));
    floatw angle = t * series + one_where(wide) * (MOTE_TAU / 8);
    angle = floatw_select(steep, MOTE_TAU / 4 - angle, angle);
    angle = floatw_select(x < 0, MOTE_TAU / 2 - angle, angle);
    return floatw_select(y < 0, -angle, angle);
}

/* Gives 0 where it would give most denormals, which some processors are slow with. */
MOTE_INLINE floatw any_exp2(floatw a) {
    a = any_clamp(a, floatw_splat(-127), floatw_splat(128));
    /* The sum's lowest bits are the nearest whole number, plus the bias of an exponent. */
    floatw shifted = a + (0x1.8p23f + 127), x = (a - (shifted - (0x1.8p23f + 127))) * 0.69314718f;
    floatw series = 1.0f / 24 + x * (1.0f / 120 + x * (1.0f / 720 + x * (1.0f / 5040)));
    return (1 + x * (1 + x * (0.5f + x * (1.0f / 6 + x * series)))) * (floatw)((uintw)shifted << 23);
}

MOTE_INLINE floatw any_log2(floatw a) {
    /* A denormal has no exponent to read. */
    intw tiny = a < 0x1p-126f;
    uintw bits = (uintw)floatw_select(tiny, a * 0x1p24f, a);
    /* This leaves a mantissa between the square roots of 1/2 and 2. */
    intw exponent = (intw)(bits - 0x3f3504f3U) >> 23;
    floatw mantissa = (floatw)(bits - ((uintw)exponent << 23)), r = (mantissa - 1) / (mantissa + 1), r2 = r * r;
    floatw series = 1 + r2 * (1.0f / 3 + r2 * (1.0f / 5 + r2 * (1.0f / 7 + r2 * (1.0f / 9))));
    floatw result = floatw_from_int(exponent - (tiny & 24)) + r * series * 2.88539008f;
    floatw otherwise = floatw_select(a < 0, floatw_splat(__builtin_nanf("")), a);
    otherwise = floatw_select(a == 0, floatw_splat(-__builtin_inff()), otherwise);
    return floatw_select((a > 0) & (a < __builtin_inff()), result, otherwise);
}

MOTE_INLINE floatw any_pow(floatw base, floatw exponent) {
    floatw half = exponent * 0.5f;
    floatw size = any_exp2(exponent * any_log2(floatw_select(any_floor(exponent) == exponent, floatw_abs(base), base)));
    size = floatw_select((base < 0) & (any_floor(half) != half), -size, size);
    return floatw_select((exponent == 0) | (base == 1), floatw_splat(1), size);
}

#endif
