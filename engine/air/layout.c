/* The air's cells: how many there are, where they lie, and their memory. */
#include "engine/air/cells.h"

#define FLAT_CELLS 128
#define SOLID_CELLS 32
/* In metres. A shorter side counts as 0. */
#define SHORTEST_SIDE 1e-3f
/* For each cell, in steps of a plain particle. */
#define FLAT_WORK 24
#define SOLID_WORK 60
#define STIR_WORK 1
/* For each cell: its arrays, and its share of the checkpoints that a history keeps. */
#define FLAT_BYTES 160
#define SOLID_BYTES 320

mote_air_layout mote_air_layout_of(const mote_air *definition) {
    const float *size = &definition->size.x;
    uint32_t longest = size[1] > size[0];
    longest = size[2] > size[longest] ? 2 : longest;
    uint32_t middle = (longest + 1) % 3, shortest = (longest + 2) % 3;
    if (size[shortest] > size[middle]) {
        shortest = middle;
        middle = (longest + 2) % 3;
    }
    if (!mote_is_set(size[0]) || size[middle] < SHORTEST_SIDE)
        return (mote_air_layout){0};
    bool is_flat = size[shortest] < SHORTEST_SIDE;
    uint32_t cells = definition->cells != MOTE_UNSET_COUNT ? definition->cells : is_flat ? FLAT_CELLS : SOLID_CELLS;
    mote_air_layout layout = {{1, 1, 1}, {middle, longest, shortest}, size[longest] / (float)cells};
    /* The cells cover the box, and rounding in the division must not add one. */
    for (int axis = 0; axis < (is_flat ? 2 : 3); axis++)
        layout.cells[axis] = (uint32_t)mote_max(size[layout.sides[axis]] / layout.spacing + 0.999f, 2);
    return layout;
}

mote_frame mote_air_frame(const mote_air *definition) {
    mote_air_layout layout = mote_air_layout_of(definition);
    if (!mote_air_cell_count(&layout))
        return mote_frame_identity();
    mote_frame box = mote_frame_from(definition->center, definition->rotation, layout.spacing), grid = box;
    mote_vec3 corner;
    for (int axis = 0; axis < 3; axis++) {
        grid.axis[axis] = box.axis[layout.sides[axis]];
        (&corner.x)[axis] = layout.cells[axis] == 1 ? 0 : -0.5f * (float)(layout.cells[axis] + 1);
    }
    grid.origin = mote_frame_point(&grid, corner);
    return grid;
}

double mote_air_work(const mote_air *definition) {
    mote_air_layout layout = mote_air_layout_of(definition);
    return (double)mote_air_cell_count(&layout) * (layout.cells[2] == 1 ? FLAT_WORK : SOLID_WORK);
}

double mote_stir_work(const mote_air *definition, float radius) {
    mote_air_layout layout = mote_air_layout_of(definition);
    if (!mote_air_cell_count(&layout) || !mote_is_set(radius))
        return 0;
    double work = STIR_WORK;
    for (int axis = 0; axis < 3; axis++)
        work *= mote_min(2 * radius / layout.spacing + MOTE_ROW_MULTIPLE, (float)layout.cells[axis]);
    return work;
}

double mote_air_bytes(const mote_air *definition) {
    mote_air_layout layout = mote_air_layout_of(definition);
    return (double)mote_air_cell_count(&layout) * (layout.cells[2] == 1 ? FLAT_BYTES : SOLID_BYTES);
}

/* Hands out parts of one allocation. With no `memory`, it only adds up their sizes. */
typedef struct {
    float *memory;
    size_t used, margin;
} carving;

static void *carve(carving *from, size_t count) {
    float *part = from->memory ? from->memory + from->used + from->margin : NULL;
    from->used += (count + MOTE_ROW_MULTIPLE - 1) / MOTE_ROW_MULTIPLE * MOTE_ROW_MULTIPLE + 2 * from->margin;
    return part;
}

static size_t carve_arrays(mote_air_state *air) {
    carving from = {air->memory, .margin = (size_t)air->stride[air->axes - 1]};
    for (uint32_t axis = 0; axis < air->axes; axis++) {
        air->face[axis] = carve(&from, air->count);
        air->middle[axis] = carve(&from, air->count);
        air->is_open[axis] = carve(&from, air->count);
        air->next[axis] = carve(&from, air->count);
        if (axis == 1)
            continue;
        size_t side = axis ? air->velocity.nodes[axis] : air->velocity.row;
        air->flux[axis] = carve(&from, air->count);
        air->to_waves[axis] = carve(&from, side * side);
        air->from_waves[axis] = carve(&from, side * side);
    }
    for (uint32_t i = 0; i < (air->axes == 3 ? 4 : 2); i++)
        air->scratch[i] = carve(&from, air->count);
    air->pivots = carve(&from, air->count);
    air->records = carve(&from, 4 * (size_t)air->count);
    return from.used * sizeof(float);
}

static void open_faces(mote_air_state *air) {
    for (uint32_t z = 1; z <= air->cells[2]; z++)
        for (uint32_t y = 1; y <= air->cells[1]; y++)
            for (uint32_t x = 1; x <= air->cells[0]; x++) {
                const uint32_t place[3] = {x, y, z};
                for (uint32_t axis = 0; axis < 3; axis++)
                    if (place[axis] > 1)
                        air->is_open[axis][mote_row_at(air, y, z - 1 + mote_first_layer(air)) + x] = 1;
            }
}

bool mote_air_fit(mote_air_state *air, const mote_air *definition) {
    mote_air_layout layout = mote_air_layout_of(definition);
    if (mote_same_words(air->cells, layout.cells, sizeof layout.cells))
        return true;
    mote_air_free(air);
    if (!mote_air_cell_count(&layout) || mote_air_cell_count(&layout) > MOTE_MOST_AIR_CELLS)
        return true;
    mote_copy(air->cells, layout.cells, sizeof layout.cells);
    air->axes = layout.cells[2] == 1 ? 2 : 3;
    mote_vector_grid *grid = &air->velocity;
    for (uint32_t axis = 0; axis < 3; axis++)
        grid->nodes[axis] = axis < air->axes ? layout.cells[axis] + 2 : 1;
    grid->row = (grid->nodes[0] + MOTE_ROW_MULTIPLE - 1) / MOTE_ROW_MULTIPLE * MOTE_ROW_MULTIPLE;
    grid->layer = grid->row * grid->nodes[1];
    air->count = grid->layer * grid->nodes[2];
    air->stride[0] = 1;
    air->stride[1] = (ptrdiff_t)grid->row;
    air->stride[2] = (ptrdiff_t)grid->layer;
    if (!(air->memory = mote_allocate_zeroed(carve_arrays(air)))) {
        mote_air_free(air);
        return false;
    }
    carve_arrays(air);
    open_faces(air);
    mote_air_prepare_pressure(air);
    return true;
}

void mote_air_free(mote_air_state *air) {
    mote_release(air->memory);
    *air = (mote_air_state){0};
}
