/* Makes the flow incompressible, by solving Poisson's equation for the pressure exactly.
 *
 * In a closed box, cosine waves along x and z are each left in their own shape by the Laplacian. Once the divergence
 * has been written as a sum of them, each wave has one tridiagonal system along y, and those are solved side by side.
 * The sides are short, so the change to waves and back is a plain product of matrices. */
#include "engine/air/cells.h"

#define ROWS_ABREAST 4
#define VECTORS_ABREAST (MOTE_LANES == MOTE_ROW_MULTIPLE ? 1 : 2)

/* How much of a wave the second difference along that axis takes away. */
static double stiffness_of(const mote_air_state *air, uint32_t axis, uint32_t wave) {
    return 2 - 2 * mote_cos_turns(wave / (2.0 * air->cells[axis]));
}

/* Along x the cells' values multiply a matrix from the left, and along z from the right. */
static void prepare_waves(mote_air_state *air, uint32_t axis) {
    size_t cells = air->cells[axis], side = axis ? air->velocity.nodes[axis] : air->velocity.row;
    for (size_t wave = 0; wave < cells; wave++)
        for (size_t cell = 1; cell <= cells; cell++) {
            double height = mote_cos_turns((double)(wave * (2 * cell - 1)) / (4.0 * (double)cells));
            size_t by_cell = cell * side + wave, by_wave = wave * side + cell;
            air->to_waves[axis][axis ? by_wave : by_cell] = (float)(height * (wave ? 2 : 1) / (double)cells);
            air->from_waves[axis][axis ? by_cell : by_wave] = (float)height;
        }
}

void mote_air_prepare_pressure(mote_air_state *air) {
    for (uint32_t axis = 0; axis < air->axes; axis += 2)
        prepare_waves(air, axis);
    /* The wave that is level both ways pushes nothing across x or z, so its pivots are left at 0. */
    for (uint32_t z = 0; z < air->cells[2]; z++)
        for (uint32_t x = !z; x < air->cells[0]; x++) {
            double stiffness = stiffness_of(air, 0, x) + stiffness_of(air, 2, z), pivot = 0;
            for (uint32_t y = 1; y <= air->cells[1]; y++) {
                pivot = 1 / (stiffness + (y > 1) + (y < air->cells[1]) - pivot);
                air->pivots[mote_row_at(air, y, z) + x] = (float)pivot;
            }
        }
}

/* `left` has `depth` numbers in a row. `right` has `depth` rows, and it and `product` have `width` numbers in each. */
MOTE_INLINE void multiply_rows(float *product, const float *left, const float *right, size_t rows, size_t depth,
                               size_t width) {
    for (size_t x = 0; x < width; x += (size_t)VECTORS_ABREAST * MOTE_LANES) {
        floatw sums[ROWS_ABREAST][VECTORS_ABREAST] = {0};
        for (size_t k = 0; k < depth; k++)
#pragma GCC unroll 8
            for (size_t i = 0; i < rows * VECTORS_ABREAST; i++)
                sums[i / VECTORS_ABREAST][i % VECTORS_ABREAST] +=
                    left[i / VECTORS_ABREAST * depth + k] *
                    CELLS(right, k * width + x + i % VECTORS_ABREAST * MOTE_LANES);
#pragma GCC unroll 8
        for (size_t i = 0; i < rows * VECTORS_ABREAST; i++)
            CELLS(product, i / VECTORS_ABREAST * width + x + i % VECTORS_ABREAST * MOTE_LANES) =
                sums[i / VECTORS_ABREAST][i % VECTORS_ABREAST];
    }
}

static void multiply(float *product, const float *left, const float *right, size_t rows, size_t depth, size_t width) {
    _Static_assert(MOTE_ROW_MULTIPLE % (VECTORS_ABREAST * MOTE_LANES) == 0, "a row is a whole number of passes");
    size_t row = 0;
    for (; row + ROWS_ABREAST <= rows; row += ROWS_ABREAST)
        multiply_rows(product + row * width, left + row * depth, right, ROWS_ABREAST, depth, width);
    for (; row < rows; row++)
        multiply_rows(product + row * width, left + row * depth, right, 1, depth, width);
}

/* `values` is one of the first two scratch arrays. Returns the one that then has the result. */
static float *transform(const mote_air_state *air, float *values, float *const matrices[3]) {
    const mote_vector_grid *grid = &air->velocity;
    float *other = air->scratch[values == air->scratch[0]];
    multiply(other, values, matrices[0], air->count / grid->row, grid->row, grid->row);
    if (air->axes == 2)
        return other;
    multiply(values, matrices[2], other, grid->nodes[2], grid->nodes[2], grid->layer);
    return values;
}

/* The Thomas algorithm. Ghost rows have no pivots, which keeps the layers apart. */
static void solve_along_y(const mote_air_state *air, float *waves) {
    const ptrdiff_t row = air->stride[1], count = (ptrdiff_t)air->count;
    const float *pivots = air->pivots;
    for (ptrdiff_t i = 0; i < count; i += MOTE_LANES)
        CELLS(waves, i) = (CELLS(waves, i) + CELLS(waves, i - row)) * CELLS(pivots, i);
    for (ptrdiff_t i = count - MOTE_LANES; i >= 0; i -= MOTE_LANES)
        CELLS(waves, i) += CELLS(waves, i + row) * CELLS(pivots, i);
}

void mote_air_project(mote_air_state *air) {
    const ptrdiff_t count = (ptrdiff_t)air->count;
    float *inflow = air->scratch[0];
    mote_zero(inflow, air->count * sizeof *inflow);
    for (uint32_t axis = 0; axis < air->axes; axis++) {
        const float *face = air->face[axis], *far_face = face + air->stride[axis];
        for (ptrdiff_t i = 0; i < count; i += MOTE_LANES)
            CELLS(inflow, i) += CELLS(face, i) - CELLS(far_face, i);
    }
    float *waves = transform(air, inflow, air->to_waves);
    solve_along_y(air, waves);
    const float *pressure = transform(air, waves, air->from_waves);
    for (uint32_t axis = 0; axis < air->axes; axis += 2) {
        float *face = air->face[axis];
        const float *is_open = air->is_open[axis], *behind = pressure - air->stride[axis];
        for (ptrdiff_t i = 0; i < count; i += MOTE_LANES)
            CELLS(face, i) += (CELLS(behind, i) - CELLS(pressure, i)) * CELLS(is_open, i);
    }
}
