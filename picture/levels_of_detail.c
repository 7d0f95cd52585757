/* Vertex clustering: a grid is laid over the model, each cell keeps one vertex, and triangles that collapse go. */
#include "picture/levels_of_detail.h"

/* A model with no more triangles than this is as coarse as it gets. */
#define FEW_TRIANGLES 32

/* Cells along the model's longest side. */
static const uint32_t grids[MOTE_MESH_LEVELS] = {0, 20, 9, 4};

static uint32_t cell_of(const mote_mesh_vertex *vertex, uint32_t grid) {
    uint32_t cell = 0;
    for (int axis = 0; axis < 3; axis++) {
        float along = ((float)vertex->position[axis] / MOTE_MESH_UNIT + 0.5f) * (float)grid;
        cell = cell * grid + (uint32_t)mote_clamp(along, 0, (float)grid - 1);
    }
    return cell;
}

static float squared_reach(const mote_mesh_vertex *vertex) {
    mote_vec3 place = {vertex->position[0], vertex->position[1], vertex->position[2]};
    return mote_dot(place, place);
}

static void put_clustered(const mote_mesh *mesh, uint32_t grid, mote_buffer *indices) {
    /* One more than the vertex that stands for each cell. The outermost makes up for the corners that are cut. */
    uint32_t *kept = mote_allocate_zeroed((size_t)grid * grid * grid * sizeof *kept);
    indices->failed |= !kept;
    for (uint32_t i = 0; kept && i < mesh->header.vertex_count; i++) {
        uint32_t *slot = &kept[cell_of(&mesh->vertices[i], grid)];
        if (!*slot || squared_reach(&mesh->vertices[i]) > squared_reach(&mesh->vertices[*slot - 1]))
            *slot = i + 1;
    }
    for (uint32_t triangle = 0; kept && triangle < mesh->header.triangle_count; triangle++) {
        uint32_t corners[3];
        for (int c = 0; c < 3; c++)
            corners[c] = kept[cell_of(mote_mesh_corner(mesh, triangle, c), grid)] - 1;
        if (corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0])
            mote_put_bytes(indices, corners, sizeof corners);
    }
    mote_release(kept);
}

void mote_put_levels_of_detail(const mote_mesh *mesh, mote_buffer *indices, uint32_t ends[MOTE_MESH_LEVELS]) {
    uint32_t finer = ends[0] = 3 * mesh->header.triangle_count;
    for (uint32_t i = 0; i < finer; i++)
        mote_put_u32(indices, (uint32_t)(mote_mesh_corner(mesh, i / 3, (int)(i % 3)) - mesh->vertices));
    for (int level = 1; level < MOTE_MESH_LEVELS; level++) {
        ends[level] = ends[level - 1];
        if (finer > 3 * FEW_TRIANGLES)
            put_clustered(mesh, grids[level], indices);
        if (indices->failed)
            return;
        uint32_t count = indices->size / sizeof(uint32_t) - ends[level];
        if (count && count <= finer / 3 * 2)
            ends[level] += finer = count;
        indices->size = ends[level] * sizeof(uint32_t);
    }
}
