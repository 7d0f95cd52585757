/* The geometry of one instance: a block of quads or solids. Every batch draws with these same few. */
#ifndef MOTE_BLOCKS_H
#define MOTE_BLOCKS_H

#include "native/render/mesh.h"

#define MOTE_QUADS_IN_BLOCK 1024

/* The first three are in the order of mote_solid. */
typedef enum {
    MOTE_CUBES,
    MOTE_TETRAHEDRA,
    MOTE_SPHERES,
    MOTE_ROUGH_SPHERES,
    MOTE_QUADS,
    MOTE_BLOCK_KINDS
} mote_mesh_block_kind;

/* Zeroed, it is ready. */
typedef struct {
    mote_gpu_mesh made[MOTE_BLOCK_KINDS];
} mote_mesh_blocks;

const mote_gpu_mesh *mote_mesh_blocks_get(mote_gpu *gpu, mote_mesh_blocks *blocks, mote_mesh_block_kind kind);
void mote_mesh_blocks_free(mote_mesh_blocks *blocks);

#endif
