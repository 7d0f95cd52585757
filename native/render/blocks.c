#include "native/render/blocks.h"

#define SOLIDS_IN_BLOCK 64

static void draft_tetrahedron(mote_draft *draft) {
    float r = 0.28867513f; /* puts the corners 0.5 from the centre */
    mote_vec3 a = {r, r, r}, b = {-r, -r, r}, c = {-r, r, -r}, d = {r, -r, -r};
    const mote_vec3 faces[][3] = {{a, c, b}, {a, d, c}, {a, b, d}, {b, c, d}};
    for (size_t i = 0; i < MOTE_COUNT_OF(faces); i++)
        mote_draft_face(draft, faces[i], 3);
}

/* Shaders place a quad's corners by their numbers. */
static void draft_quad(mote_draft *draft) {
    for (int i = 0; i < 4; i++)
        mote_draft_vertex(draft, (mote_vertex){0});
    mote_draft_triangle(draft, 0, 1, 2);
    mote_draft_triangle(draft, 2, 1, 3);
}

const mote_gpu_mesh *mote_mesh_blocks_get(mote_gpu *gpu, mote_mesh_blocks *blocks, mote_mesh_block_kind kind) {
    mote_gpu_mesh *block = &blocks->made[kind];
    if (block->array)
        return block;
    mote_draft draft = {0};
    if (kind == MOTE_CUBES)
        mote_draft_box(&draft, (mote_vec3){1, 1, 1});
    else if (kind == MOTE_TETRAHEDRA)
        draft_tetrahedron(&draft);
    else if (kind == MOTE_SPHERES)
        mote_draft_sphere(&draft, 0.5f, 24, 14);
    else if (kind == MOTE_ROUGH_SPHERES)
        mote_draft_sphere(&draft, 0.5f, 8, 6);
    else
        draft_quad(&draft);
    *block = mote_gpu_mesh_create(gpu, &draft, kind == MOTE_QUADS ? MOTE_QUADS_IN_BLOCK : SOLIDS_IN_BLOCK);
    return block;
}

void mote_mesh_blocks_free(mote_mesh_blocks *blocks) {
    for (int kind = 0; kind < MOTE_BLOCK_KINDS; kind++)
        mote_gpu_mesh_free(&blocks->made[kind]);
}
