/* Colours as four vectors, and their packed form, MOTE_COLOR. */
#ifndef MOTE_COLOR_H
#define MOTE_COLOR_H

#include "engine/simd/wide.h"

typedef struct {
    floatw channel[4];
} colorw;

MOTE_INLINE uintw colorw_pack(colorw color) {
    uintw packed = {0};
#pragma GCC unroll 4
    for (int c = 0; c < 4; c++)
        packed |= (uintw)floatw_to_int(floatw_clamp(color.channel[c], 0, 1) * 255 + 0.5f) << (8 * c);
    return packed;
}

MOTE_INLINE colorw colorw_unpack(uintw packed) {
    colorw color;
#pragma GCC unroll 4
    for (int c = 0; c < 4; c++)
        color.channel[c] = floatw_from_int((intw)(packed >> (8 * c) & 255)) * (1.0f / 255);
    return color;
}

/* The V of HSV. */
MOTE_INLINE floatw colorw_brightness(colorw color) {
    return floatw_max(color.channel[0], floatw_max(color.channel[1], color.channel[2]));
}

#endif
