#include "engine/solvers/grid.h"

#include "engine/simd/gather.h"

#define FEWEST_CELLS 1024
/* Beyond the reach of any search, with a square that is still finite. */
#define NOWHERE 1e18f

typedef uint32_t eight_words __attribute__((vector_size(32), aligned(4)));

static bool lay_out(mote_grid *grid, uint32_t count) {
    size_t cells = FEWEST_CELLS, length = ((size_t)count + 7) / 8 * 8 + 8;
    while (cells < 2 * (size_t)count)
        cells *= 2;
    if (!mote_reserve(&grid->memory, &grid->capacity, 6 * length + cells + 2, sizeof(uint32_t)))
        return false;
    grid->count = count;
    grid->particle = grid->memory;
    grid->cell = grid->memory + length;
    for (size_t axis = 0; axis < 3; axis++)
        grid->position[axis] = (float *)grid->memory + (2 + axis) * length;
    grid->first_slot = grid->memory + 6 * length;
    /* Cells along X are adjacent. The other strides are the shares of the table that the plastic number gives, which
     * keep cells that coincide far apart, in a sheet as in a block. */
    grid->cell_mask = (uint32_t)cells - 1;
    grid->stride[0] = 1;
    grid->stride[1] = (uint32_t)((double)cells * 0.7548776662) | 1;
    grid->stride[2] = (uint32_t)((double)cells * 0.5698402910) | 1;
    return true;
}

static uint32_t cell_along(float position, float cells_per_metre) {
    float scaled = mote_clamp(position * cells_per_metre, -1e9f, 1e9f);
    int32_t whole = (int32_t)scaled;
    return (uint32_t)(whole - ((float)whole > scaled));
}

bool MOTE_WIDE(mote_grid_build)(mote_grid *grid, const float *const position[3], uint32_t count, float radius) {
    if (!lay_out(grid, count))
        return false;
    grid->radius = radius;
    uint32_t *cell_of = grid->first_slot - ((size_t)count + 7) / 8 * 8 - 8, *first = grid->first_slot;
    float cells_per_metre = 1 / radius;
    mote_zero(first, ((size_t)grid->cell_mask + 3) * sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t cell = 0;
        for (int axis = 0; axis < 3; axis++)
            cell += cell_along(position[axis][i], cells_per_metre) * grid->stride[axis];
        cell_of[i] = cell & grid->cell_mask;
        first[cell_of[i] + 2]++;
    }
    /* Counts stand two places up, so that placing the particles leaves each cell's start at its own place. */
    for (uint32_t cell = 2, total = 0; cell <= grid->cell_mask + 2; cell++)
        first[cell] = total += first[cell];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = first[cell_of[i] + 1]++;
        grid->particle[slot] = i;
        grid->cell[slot] = cell_of[i];
        for (int axis = 0; axis < 3; axis++)
            grid->position[axis][slot] = position[axis][i];
    }
    MOTE_ASSERT(first[0] == 0 && first[grid->cell_mask + 1] == count);
    for (uint32_t slot = count; slot < (count + 7) / 8 * 8 + 8; slot++) {
        grid->particle[slot] = 0;
        for (int axis = 0; axis < 3; axis++)
            grid->position[axis][slot] = 0;
    }
    return true;
}

typedef struct {
    uint32_t first, end;
} run;

/* The slots of the 27 cells round `cell`: nine rows, of which one may wrap round the table's end. */
static uint32_t runs_round(const mote_grid *grid, uint32_t cell, run runs[10]) {
    uint32_t count = 0, cells = grid->cell_mask + 1;
    for (uint32_t z = 0; z < 3; z++)
        for (uint32_t y = 0; y < 3; y++) {
            uint32_t low = (cell - 1 + (y - 1) * grid->stride[1] + (z - 1) * grid->stride[2]) & grid->cell_mask;
            uint32_t high = low + 3;
            if (high > cells) {
                runs[count++] = (run){0, grid->first_slot[high - cells]};
                high = cells;
            }
            runs[count++] = (run){grid->first_slot[low], grid->first_slot[high]};
        }
    return count;
}

static uint32_t take_all(const mote_grid *grid, mote_grid_search *search, const run *runs, uint32_t run_count) {
    const float *x = grid->position[0], *y = grid->position[1], *z = grid->position[2];
    uint32_t taken = 0;
    for (uint32_t r = 0; r < run_count; r++) {
        run each = runs[r];
        for (uint32_t slot = each.first, to = taken; slot < each.end; slot += 8, to += 8) {
            *(eight_words *)((float *)search->position[0] + to) = *(const eight_words *)(x + slot);
            *(eight_words *)((float *)search->position[1] + to) = *(const eight_words *)(y + slot);
            *(eight_words *)((float *)search->position[2] + to) = *(const eight_words *)(z + slot);
            *(eight_words *)(search->slot + to) = slot + (eight_words){0, 1, 2, 3, 4, 5, 6, 7};
        }
        taken += each.end - each.first;
    }
    return taken;
}

static uint32_t take_sample(const mote_grid *grid, mote_grid_search *search, const run *runs, uint32_t run_count) {
    uint32_t taken = 0, step = (search->nearby - 1) / MOTE_GRID_CANDIDATES + 1, skip = 0;
    for (uint32_t r = 0; r < run_count; r++) {
        uint32_t slot = runs[r].first + skip;
        for (; slot < runs[r].end; slot += step, taken++) {
            search->slot[taken] = slot;
            for (int axis = 0; axis < 3; axis++)
                ((float *)search->position[axis])[taken] = grid->position[axis][slot];
        }
        skip = slot - runs[r].end;
    }
    return taken;
}

static void enter_cell(const mote_grid *grid, mote_grid_search *search, uint32_t cell) {
    run runs[10];
    uint32_t run_count = runs_round(grid, cell, runs);
    search->cell = cell;
    search->nearby = 0;
    for (uint32_t r = 0; r < run_count; r++)
        search->nearby += runs[r].end - runs[r].first;
    search->candidates = search->nearby <= MOTE_GRID_CANDIDATES ? take_all(grid, search, runs, run_count)
                                                                : take_sample(grid, search, runs, run_count);
    MOTE_ASSERT(search->candidates <= MOTE_GRID_CANDIDATES);
    for (uint32_t i = search->candidates; i < search->candidates + 8; i++) {
        search->slot[i] = 0;
        for (int axis = 0; axis < 3; axis++)
            ((float *)search->position[axis])[i] = NOWHERE;
    }
}

uint32_t MOTE_WIDE(mote_grid_find)(const mote_grid *grid, mote_grid_search *search, uint32_t slot, uint32_t most) {
    MOTE_ASSERT(slot < grid->count);
    if (search->cell != grid->cell[slot])
        enter_cell(grid, search, grid->cell[slot]);
    vec3w here = vec3w_splat((mote_vec3){grid->position[0][slot], grid->position[1][slot], grid->position[2][slot]});
    float reach2 = grid->radius * grid->radius;
    uint32_t others = 0, *found = search->found, vectors = vectors_for(search->candidates);
    for (size_t i = 0; i < vectors; i++) {
        vec3w apart = vec3w_sub((vec3w){search->position[0][i], search->position[1][i], search->position[2][i]}, here);
        const uint32_t *slots = search->slot + i * MOTE_LANES;
        uint32_t near = mask_bits((vec3w_dot(apart, apart) < reach2) & (*(const uintw *)slots != slot));
#pragma GCC unroll 2
        for (uint32_t lane = 0; lane < MOTE_LANES; lane += 4, near >>= 4)
            others += keep_of_four(found + others, slots + lane, near & 15);
    }
    if (others <= most)
        return others;
    for (uint32_t i = 0; i < most; i++)
        found[i] = found[(i * others + slot % others) / most];
    return most;
}
