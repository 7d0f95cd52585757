/* Curves and gradients, for a vector of times. */
#ifndef MOTE_CURVE_H
#define MOTE_CURVE_H

#include "engine/step/step.h"

/* Writes the values at t[i] to values[column][i]. A curve is the sum of its segments' clamped ramps, which needs no
 * search. `keys` has at least one row, of `columns` + 1 floats. */
MOTE_INLINE void curve_fill(const mote_keys *keys, uint32_t columns, const floatw *t, uint32_t vectors,
                            floatw (*values)[MOTE_VECTORS]) {
    const float *row = keys->rows;
    if (keys->count == 1)
        for (uint32_t c = 0; c < columns; c++)
            for (uint32_t i = 0; i < vectors; i++)
                values[c][i] = floatw_splat(row[1 + c]);
    for (uint32_t key = 1; key < keys->count; key++, row += columns + 1) {
        const float *next = row + columns + 1;
        float start = row[0], per_t = 1 / mote_max(next[0] - start, 1e-9f);
        floatw base[4], rise[4];
#pragma GCC unroll 4
        for (uint32_t c = 0; c < columns; c++) {
            base[c] = floatw_splat(row[1 + c]);
            rise[c] = floatw_splat(next[1 + c] - row[1 + c]);
        }
        for (uint32_t i = 0; i < vectors; i++) {
            floatw share = floatw_clamp((t[i] - start) * per_t, 0, 1);
#pragma GCC unroll 4
            for (uint32_t c = 0; c < columns; c++)
                values[c][i] = (key == 1 ? base[c] : values[c][i]) + share * rise[c];
        }
    }
}

#endif
