/* The air: one small grid of incompressible flow in a closed box. It is control state, so particles never change it.
 *
 * Velocities lie on the faces of cubic cells, and are in cells a tick. The grid's y runs along the box's longest side
 * and its z along the shortest. A layer of ghost cells surrounds it, but for the two sides of a flat one.
 *
 * What is kept from tick to tick is the flux: for each face across x, and each across z, the sum of the velocities on
 * the faces before it along y, as a whole number. In a flat air that is the stream function. Its differences give back
 * those velocities, and since what enters a cell must leave it, the velocities across y too. So rounding it adds no
 * divergence, and a checkpoint holds the air exactly, in about two bytes a cell for a flat one and four for a solid. */
#ifndef MOTE_AIR_H
#define MOTE_AIR_H

#include "engine/schema/scene.h"
#include "engine/simd/vector_grid.h"

#define MOTE_MOST_AIR_CELLS 65536

/* How a scene's `air` is divided. */
typedef struct {
    uint32_t cells[3]; /* along the grid's axes; 1 along z when it is flat, and all 0 when there is no air */
    uint32_t sides[3]; /* the axis of `size` that each of those runs along */
    float spacing;     /* in metres */
} mote_air_layout;

/* The scene has no air when `size` is absent or has two zeros. Whether the cells are too many is left to the caller. */
mote_air_layout mote_air_layout_of(const mote_air *definition);

static inline uint32_t mote_air_cell_count(const mote_air_layout *layout) {
    return layout->cells[0] * layout->cells[1] * layout->cells[2];
}

/* From the grid's coordinates, in which the middle of each cell is a node, into the world. It may be a reflection. */
mote_frame mote_air_frame(const mote_air *definition);
/* What a tick of the air costs, in steps of a plain particle; the same for a stir of that radius; and its memory. */
double mote_air_work(const mote_air *definition);
double mote_stir_work(const mote_air *definition, float radius);
double mote_air_bytes(const mote_air *definition);

/* Zeroed, there is no air. Every array has a number for each of `count` cells, ghosts and padding included, and can be
 * read a layer beyond either end. A face belongs to the cell after it. */
typedef struct mote_air_state {
    uint32_t cells[3], axes; /* `axes` is 2 or 3 */
    uint32_t count;
    ptrdiff_t stride[3];
    mote_vector_grid velocity; /* at the middles of the cells; it has no records while the air is at rest */
    int32_t *flux[3];          /* none for y */
    float *face[3], *middle[3];
    float *is_open[3]; /* 1 for a face between two cells of the box, and otherwise 0 */
    float *next[3];    /* during a step: what `middle` is to become, before it is made incompressible */
    float *scratch[4];
    float *pivots, *to_waves[3], *from_waves[3]; /* for pressure.c */
    mote_record4 *records;
    void *memory;
    uint32_t flux_bits; /* every bit that is set in the size of any flux */
    bool is_stepping;
} mote_air_state;

/* Gives the air the definition's cells. If those are new, it is at rest. False when out of memory. */
bool mote_air_fit(mote_air_state *air, const mote_air *definition);
void mote_air_free(mote_air_state *air);
void mote_air_stop(mote_air_state *air);

static inline bool mote_air_moves(const mote_air_state *air) {
    return air->velocity.records != NULL;
}

/* A stir's push in one tick, in the grid's coordinates. */
typedef struct mote_stroke {
    mote_vec3 from, to, velocity;
    float radius, strength;
} mote_stroke;

/* A tick is any number of strokes, by the kernel `air_stir`, and then a step. Air at rest that has had no stroke costs
 * nothing. */
void mote_air_step(mote_air_state *air, const mote_air *definition);

/* Loading takes an air that has been fitted to the same definition. Where there is no air, there are no bytes. */
void mote_air_save(const mote_air_state *air, mote_buffer *out);
bool mote_air_load(mote_air_state *air, mote_reader *in);
/* 0 at rest. */
uint32_t mote_air_hash(const mote_air_state *air);

#endif
