/* Finds each particle's neighbours by spatial hashing. Space is cut into cells as wide as the search radius, cells
 * wrap round a table so that positions may be anywhere, and a counting sort orders the particles by cell. A search
 * reads the 27 cells round a particle. Results and their order depend only on the positions, never on the lane
 * width. */
#ifndef MOTE_GRID_H
#define MOTE_GRID_H

#include "engine/simd/wide.h"

/* The most particles that one search examines. Where more are near, it examines an even sample of them. */
#define MOTE_GRID_CANDIDATES 384

/* Zeroed at first. It is all scratch memory, reused from one build to the next. */
typedef struct {
    /* Everything below counts particles in sorted order, as "slots". Arrays are aligned and padded to a multiple of 8,
     * with room for 8 more. */
    uint32_t count;
    uint32_t *particle; /* the caller's index of the particle in each slot */
    float *position[3];

    float radius;
    uint32_t *cell, *first_slot; /* of each slot; of each cell */
    uint32_t cell_mask, stride[3];
    uint32_t *memory, capacity;
} mote_grid;

/* One walk over a grid. It keeps the candidates of the last cell, so it is fastest when slots come in order. */
typedef struct {
    floatw position[3][MOTE_GRID_CANDIDATES / MOTE_LANES + 16 / MOTE_LANES];
    uint32_t slot[MOTE_GRID_CANDIDATES + 16];
    uint32_t cell, candidates;
    uint32_t nearby; /* particles in the cells round the last slot, examined or not */
    uint32_t found[MOTE_GRID_CANDIDATES + 16];
} mote_grid_search;

/* Sorts `count` particles, whose neighbours are those within `radius`. False when out of memory. */
bool MOTE_WIDE(mote_grid_build)(mote_grid *grid, const float *const position[3], uint32_t count, float radius);

/* Puts the slots of the neighbours of `slot`, without itself, in search->found, and returns how many.
 * Of more than `most` it keeps an even sample. */
uint32_t MOTE_WIDE(mote_grid_find)(const mote_grid *grid, mote_grid_search *search, uint32_t slot, uint32_t most);

/* Call after each build, before the first find. */
static inline void mote_grid_begin(mote_grid_search *search) {
    search->cell = UINT32_MAX;
}

static inline void mote_grid_free(mote_grid *grid) {
    mote_release(grid->memory);
    *grid = (mote_grid){0};
}

#endif
