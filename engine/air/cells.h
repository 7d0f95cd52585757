/* What the air's own files share. */
#ifndef MOTE_AIR_CELLS_H
#define MOTE_AIR_CELLS_H

#include "engine/air/air.h"

/* The flux counts in parts of a cell a tick, and stays small enough that no sum of a few overflows. */
#define MOTE_FLUX_PARTS 65536.0f
#define MOTE_MOST_FLUX (1 << 28)
/* In cells a tick. */
#define MOTE_FASTEST_AIR 4.0f
/* In cells. A narrower stir could pass between the middles of the cells, and a longer stroke would cost too much. */
#define MOTE_NARROWEST_STIR 1.5f
#define MOTE_LONGEST_STROKE 24.0f
/* Rows are padded to this many numbers, so that every build works on the same ones. */
#define MOTE_ROW_MULTIPLE 8

typedef float unaligned_floatw __attribute__((vector_size(sizeof(floatw)), aligned(4)));
typedef int32_t unaligned_intw __attribute__((vector_size(sizeof(intw)), aligned(4)));

/* The numbers of the cells from `index` on, to read or to write. */
#define CELLS(array, index) (*(unaligned_floatw *)((array) + (index)))
#define WHOLE_CELLS(array, index) (*(unaligned_intw *)((array) + (index)))

/* The layers that are not ghosts run from this one. */
static inline uint32_t mote_first_layer(const mote_air_state *air) {
    return air->axes == 3;
}

static inline ptrdiff_t mote_row_at(const mote_air_state *air, uint32_t y, uint32_t z) {
    return air->stride[1] * (ptrdiff_t)y + air->stride[2] * (ptrdiff_t)z;
}

MOTE_INLINE floatw columns_from(ptrdiff_t x) {
    return floatw_from_int((intw)(uintw_lanes() + (uint32_t)x));
}

/* flux.c. The first sums the faces into the flux. The second works out everything else from that. */
void mote_air_sum_flux(mote_air_state *air);
void mote_air_follow_flux(mote_air_state *air);

/* pressure.c. Projecting takes the divergence out of the faces, though it writes only those across x and z. */
void mote_air_prepare_pressure(mote_air_state *air);
void mote_air_project(mote_air_state *air);

/* step.c. Fills `next`, unless that has been done in this tick. */
void mote_air_begin_step(mote_air_state *air, const mote_air *definition);

#endif
