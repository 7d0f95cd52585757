/* Triangles: put together in memory, then kept on the GPU. */
#ifndef MOTE_RENDER_MESH_H
#define MOTE_RENDER_MESH_H

#include "engine/base/bytes.h"
#include "native/render/gpu.h"

typedef struct {
    mote_vec3 position, normal;
    float slot; /* which copy it belongs to */
} mote_vertex;

/* Zeroed, it is empty. Triangles run anticlockwise, seen from outside. */
typedef struct {
    mote_buffer vertices, indices;
} mote_draft;

/* One point of an outline that is spun round the Y axis, with its normal's outward and upward parts. */
typedef struct {
    float radius, y, out, up;
} mote_outline;

/* Returns its index. */
uint32_t mote_draft_vertex(mote_draft *draft, mote_vertex vertex);
void mote_draft_triangle(mote_draft *draft, uint32_t a, uint32_t b, uint32_t c);
/* A flat, convex face. */
void mote_draft_face(mote_draft *draft, const mote_vec3 *corners, uint32_t count);
/* The outline runs down an outer wall, and outward along a top. */
void mote_draft_lathe(mote_draft *draft, const mote_outline *outline, uint32_t count, uint32_t sides);
void mote_draft_box(mote_draft *draft, mote_vec3 size);
void mote_draft_sphere(mote_draft *draft, float radius, uint32_t sides, uint32_t bands);

/* Zeroed, it is empty. */
typedef struct {
    GLuint array, buffers[2];
    uint32_t indices, copies; /* an instance draws `copies` times `indices` */
    mote_box box;
} mote_gpu_mesh;

/* Frees the draft. */
mote_gpu_mesh mote_gpu_mesh_create(mote_gpu *gpu, mote_draft *draft, uint32_t copies);
/* Draws at least `count` copies with the program in use. */
void mote_gpu_mesh_draw(const mote_gpu_mesh *mesh, uint32_t count);
void mote_gpu_mesh_free(mote_gpu_mesh *mesh);

#endif
