/* The triangles of props, and of the shapes that sprites are drawn as. They run anticlockwise, seen from outside. */
#ifndef MOTE_PICTURE_GEOMETRY_H
#define MOTE_PICTURE_GEOMETRY_H

#include "engine/stage/stage.h"

typedef struct {
    mote_vec3 position, normal;
    float slot; /* which of a block's copies it belongs to */
} mote_vertex;

/* Zeroed, it is empty. Out of memory, a buffer is marked as failed. */
typedef struct {
    mote_buffer vertices, indices; /* of mote_vertex and of uint32_t */
    float slot;                    /* given to the vertices that are added */
} mote_geometry;

/* The fields of a prop that decide its triangles. */
typedef struct {
    mote_prop_kind kind;
    mote_vec3 size;
    float radius, height, thickness;
} mote_prop_form;

/* A mesh block is many copies of one shape, a copy for each sprite, drawn as one GPU instance because tiny instances
 * are slow. The first three are in the order of a solid look's `shape`. */
typedef enum {
    MOTE_CUBES,
    MOTE_TETRAHEDRA,
    MOTE_SPHERES,
    MOTE_COARSE_SPHERES,
    MOTE_QUADS,
    MOTE_MESH_BLOCK_KINDS
} mote_mesh_block_kind;

/* At its true size, so that patterns can be measured in metres. A model gets a box of `size`, which only bounds it. */
void mote_geometry_of_prop(mote_geometry *geometry, const mote_prop_form *form);
/* Returns the number of copies. */
uint32_t mote_geometry_of_block(mote_geometry *geometry, mote_mesh_block_kind kind);
void mote_geometry_free(mote_geometry *geometry);

#endif
