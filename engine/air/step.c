/* A tick of the air, after Stam's "Stable Fluids" (1999), with the vorticity confinement of Fedkiw and others (2001).
 *
 * The flow carries itself, its curls are strengthened and it is stirred, all at the middles of the cells, where the
 * three parts of a velocity lie together. The faces then take only the change, since taking the values would blur the
 * flow in every tick however slowly it moved. Last, the pressure removes the divergence. */
#include "engine/air/cells.h"

MOTE_INLINE vec3w vector_at(float *const arrays[3], ptrdiff_t i, bool is_flat) {
    return (vec3w){CELLS(arrays[0], i), CELLS(arrays[1], i), is_flat ? floatw_splat(0) : (floatw)CELLS(arrays[2], i)};
}

MOTE_INLINE void set_vector(float *const arrays[3], ptrdiff_t i, vec3w value, bool is_flat) {
    CELLS(arrays[0], i) = value.x;
    CELLS(arrays[1], i) = value.y;
    if (!is_flat)
        CELLS(arrays[2], i) = value.z;
}

/* Twice the slope of `values` along each axis. */
MOTE_INLINE vec3w slopes_of(const mote_air_state *air, const float *values, ptrdiff_t i, bool is_flat) {
    const ptrdiff_t row = air->stride[1], layer = air->stride[2];
    return (vec3w){CELLS(values, i + 1) - CELLS(values, i - 1), CELLS(values, i + row) - CELLS(values, i - row),
                   is_flat ? floatw_splat(0) : CELLS(values, i + layer) - CELLS(values, i - layer)};
}

/* The first scratch array takes its size, and the others its parts from z back to x. */
MOTE_INLINE void find_vorticity(const mote_air_state *air, bool is_flat) {
    for (ptrdiff_t i = 0; i < (ptrdiff_t)air->count; i += MOTE_LANES) {
        vec3w of_x = slopes_of(air, air->middle[0], i, is_flat), of_y = slopes_of(air, air->middle[1], i, is_flat);
        vec3w of_z = is_flat ? (vec3w){0} : slopes_of(air, air->middle[2], i, false);
        vec3w curl = vec3w_scale((vec3w){of_z.y - of_y.z, of_x.z - of_z.x, of_y.x - of_x.y}, floatw_splat(0.5f));
        CELLS(air->scratch[0], i) = is_flat ? floatw_abs(curl.z) : vec3w_length(curl);
        CELLS(air->scratch[1], i) = curl.z;
        if (is_flat)
            continue;
        CELLS(air->scratch[2], i) = curl.y;
        CELLS(air->scratch[3], i) = curl.x;
    }
}

/* A push round the nearest peak of vorticity, in the sense of its turning. */
MOTE_INLINE vec3w confinement_at(const mote_air_state *air, ptrdiff_t i, bool is_flat) {
    vec3w toward = slopes_of(air, air->scratch[0], i, is_flat), curl = {.z = CELLS(air->scratch[1], i)};
    if (!is_flat) {
        curl.y = CELLS(air->scratch[2], i);
        curl.x = CELLS(air->scratch[3], i);
    }
    return vec3w_scale(vec3w_cross(toward, curl), 1 / (vec3w_length(toward) + 1 / MOTE_FLUX_PARTS));
}

/* Each cell takes the velocity of the place that its air comes from. */
MOTE_INLINE void advect(const mote_air_state *state, float confinement, bool is_flat) {
    const mote_air_state air = *state;
    const grid_reader grid = grid_reader_of(&air.velocity);
    find_vorticity(&air, is_flat);
    for (uint32_t z = mote_first_layer(&air); z < mote_first_layer(&air) + air.cells[2]; z++)
        for (uint32_t y = 1; y <= air.cells[1]; y++)
            for (ptrdiff_t x = 0, i = mote_row_at(&air, y, z); x < air.stride[1]; x += MOTE_LANES, i += MOTE_LANES) {
                vec3w place = {columns_from(x), floatw_splat((float)y), floatw_splat((float)z)};
                grid_cell source = grid_locate(&grid, vec3w_sub(place, vector_at(air.middle, i, is_flat)), is_flat);
                vec3w carried = grid_read(&grid, &source, is_flat);
                set_vector(air.next, i,
                           vec3w_along(carried, confinement_at(&air, i, is_flat), floatw_splat(confinement)), is_flat);
            }
}

void mote_air_begin_step(mote_air_state *air, const mote_air *definition) {
    if (air->is_stepping)
        return;
    air->is_stepping = true;
    if (!mote_air_moves(air))
        for (uint32_t axis = 0; axis < air->axes; axis++)
            mote_zero(air->next[axis], air->count * sizeof(float));
    else if (air->axes == 2)
        advect(air, definition->curl * MOTE_TICK_SECONDS, true);
    else
        advect(air, definition->curl * MOTE_TICK_SECONDS, false);
}

static void change_faces(mote_air_state *air, uint32_t axis, float keep) {
    float *face = air->face[axis];
    const float *next = air->next[axis], *middle = air->middle[axis], *is_open = air->is_open[axis];
    const ptrdiff_t step = air->stride[axis], count = (ptrdiff_t)air->count;
    for (ptrdiff_t i = 0; i < count; i += MOTE_LANES) {
        floatw changes = (CELLS(next, i) - CELLS(middle, i)) + (CELLS(next, i - step) - CELLS(middle, i - step));
        CELLS(face, i) = floatw_clamp(CELLS(face, i) + 0.5f * changes, -MOTE_FASTEST_AIR, MOTE_FASTEST_AIR) * keep *
                         CELLS(is_open, i);
    }
}

void mote_air_step(mote_air_state *air, const mote_air *definition) {
    if (!mote_air_moves(air) && !air->is_stepping)
        return;
    mote_air_begin_step(air, definition);
    air->is_stepping = false;
    for (uint32_t axis = 0; axis < air->axes; axis++)
        change_faces(air, axis, (float)mote_decay((double)definition->calm / MOTE_TICK_RATE));
    mote_air_project(air);
    mote_air_sum_flux(air);
    mote_air_follow_flux(air);
}
