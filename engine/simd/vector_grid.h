/* A regular grid of vectors, read at any place by linear interpolation. */
#ifndef MOTE_VECTOR_GRID_H
#define MOTE_VECTOR_GRID_H

#include "engine/simd/gather.h"

/* Node (x, y, z) is at those coordinates, and its record is number x + `row` * y + `layer` * z. A solid grid has at
 * least two nodes each way, and a record holds a node's vector. A flat one has one layer and vectors with no z, so a
 * record holds the vectors of a node and of the next along x, which halves the reads. */
typedef struct mote_vector_grid {
    mote_record4 *records; /* NULL when every vector is 0 */
    uint32_t nodes[3], row, layer;
} mote_vector_grid;

static inline bool mote_grid_is_flat(const mote_vector_grid *grid) {
    return grid->nodes[2] == 1;
}

/* What reading needs, spread into vectors once for a whole loop. */
typedef struct {
    const mote_record4 *records;
    uint32_t row, layer;
    vec3w last; /* just short of the last node, so that a place always has a node beyond it */
    floatw row_bytes, layer_bytes;
} grid_reader;

/* The grid's bytes must number under 2^28, so that a float holds each record's offset exactly. */
MOTE_INLINE grid_reader grid_reader_of(const mote_vector_grid *grid) {
    mote_vec3 last = {(float)grid->nodes[0] - 1, (float)grid->nodes[1] - 1, (float)grid->nodes[2] - 1};
    return (grid_reader){grid->records,
                         grid->row,
                         grid->layer,
                         vec3w_splat(mote_scale(last, 1 - __FLT_EPSILON__)),
                         floatw_splat((float)(grid->row * sizeof(mote_record4))),
                         floatw_splat((float)(grid->layer * sizeof(mote_record4)))};
}

/* A place as the record of the node below it, and its share of the way to the next along each axis. */
typedef struct {
    uintw offset;
    vec3w share;
    intw inside; /* a place outside is taken to the nearest one inside */
} grid_cell;

/* Returns the node below `place`. */
MOTE_INLINE floatw grid_split(floatw place, floatw last, floatw *share, intw *inside) {
    floatw within = floatw_min(floatw_at_least(place, 0), last), node = floatw_from_int(floatw_to_int(within));
    *share = within - node;
    *inside &= within == place;
    return node;
}

MOTE_INLINE grid_cell grid_locate(const grid_reader *grid, vec3w place, bool is_flat) {
    grid_cell cell = {.inside = ~(intw){0}};
    floatw offset = grid_split(place.x, grid->last.x, &cell.share.x, &cell.inside) * (float)sizeof(mote_record4) +
                    grid_split(place.y, grid->last.y, &cell.share.y, &cell.inside) * grid->row_bytes;
    if (!is_flat)
        offset += grid_split(place.z, grid->last.z, &cell.share.z, &cell.inside) * grid->layer_bytes;
    cell.offset = (uintw)floatw_to_int(offset);
    return cell;
}

MOTE_INLINE vec3w grid_read_row(const mote_record4 *row, const grid_cell *cell, bool is_flat) {
    const uint32_t *offset = (const uint32_t *)&cell->offset;
    record4w first = gather_records(row, offset);
    if (is_flat)
        return (vec3w){floatw_lerp(first.vector.x, first.vector.z, cell->share.x),
                       floatw_lerp(first.vector.y, first.extra, cell->share.x), floatw_splat(0)};
    return vec3w_lerp(first.vector, gather_records(row + 1, offset).vector, cell->share.x);
}

MOTE_INLINE vec3w grid_read_layer(const grid_reader *grid, const mote_record4 *layer, const grid_cell *cell,
                                  bool is_flat) {
    vec3w near = grid_read_row(layer, cell, is_flat), far = grid_read_row(layer + grid->row, cell, is_flat);
    vec3w blend = vec3w_lerp(near, far, cell->share.y);
    return (vec3w){blend.x, blend.y, is_flat ? near.z : blend.z};
}

/* Pass `is_flat` as a constant, so that each kind of grid gets its own loop. */
MOTE_INLINE vec3w grid_read(const grid_reader *grid, const grid_cell *cell, bool is_flat) {
    vec3w near = grid_read_layer(grid, grid->records, cell, is_flat);
    if (is_flat)
        return near;
    return vec3w_lerp(near, grid_read_layer(grid, grid->records + grid->layer, cell, false), cell->share.z);
}

#endif
