/* Triangles on the GPU. */
#ifndef MOTE_RENDER_MESH_H
#define MOTE_RENDER_MESH_H

#include "native/render/gpu.h"
#include "picture/geometry.h"

/* Zeroed, it is empty. */
typedef struct {
    GLuint array, buffers[2];
    uint32_t indices, copies; /* an instance draws `copies` times `indices` */
    mote_box box;
} mote_gpu_mesh;

/* Frees the geometry, which holds `copies` of one shape. */
mote_gpu_mesh mote_gpu_mesh_create(mote_gpu *gpu, mote_geometry *geometry, uint32_t copies);
/* Draws at least `count` copies with the program in use. */
void mote_gpu_mesh_draw(const mote_gpu_mesh *mesh, uint32_t count);
void mote_gpu_mesh_free(mote_gpu_mesh *mesh);

#endif
