/* The flux (air.h), which is all that the air keeps: making it, reading the velocities from it, and storing it. */
#include "engine/air/cells.h"

/* Rounding to the nearest would undo the decay of a faint flow. So while all the flux is below this, it is rounded
 * toward zero, and the air comes wholly to rest. */
#define FAINT_FLUX 4096

void mote_air_sum_flux(mote_air_state *air) {
    const floatw rounding = floatw_splat(air->flux_bits < FAINT_FLUX ? 0 : 0.5f);
    const ptrdiff_t row = air->stride[1];
    float *sums = air->scratch[0];
    for (uint32_t axis = 0; axis < air->axes; axis += 2)
        for (uint32_t z = 0; z < air->cells[2]; z++) {
            mote_zero(sums, (size_t)row * sizeof *sums);
            for (uint32_t y = 1; y <= air->cells[1]; y++) {
                ptrdiff_t first = mote_row_at(air, y, z + mote_first_layer(air));
                const float *face = air->face[axis] + first;
                int32_t *flux = air->flux[axis] + first + row;
                for (ptrdiff_t x = 0; x < row; x += MOTE_LANES) {
                    CELLS(sums, x) += CELLS(face, x);
                    floatw parts = floatw_clamp(CELLS(sums, x) * MOTE_FLUX_PARTS, -MOTE_MOST_FLUX, MOTE_MOST_FLUX);
                    WHOLE_CELLS(flux, x) = floatw_to_int(parts + floatw_flip(rounding, parts));
                }
            }
        }
}

static void find_faces(mote_air_state *air) {
    const mote_air_state fixed = *air;
    intw bits = {0};
    for (ptrdiff_t i = 0; i < (ptrdiff_t)fixed.count; i += MOTE_LANES) {
        intw across_y = {0};
        for (uint32_t axis = 0; axis < fixed.axes; axis += 2) {
            const int32_t *flux = fixed.flux[axis];
            intw here = WHOLE_CELLS(flux, i);
            CELLS(fixed.face[axis], i) = floatw_from_int(WHOLE_CELLS(flux, i + fixed.stride[1]) - here) *
                                         (1 / MOTE_FLUX_PARTS) * CELLS(fixed.is_open[axis], i);
            across_y += here - WHOLE_CELLS(flux, i + fixed.stride[axis]);
            bits |= (here ^ (here >> 31)) - (here >> 31);
        }
        CELLS(fixed.face[1], i) = floatw_from_int(across_y) * (1 / MOTE_FLUX_PARTS) * CELLS(fixed.is_open[1], i);
    }
    air->flux_bits = 0;
    for (int lane = 0; lane < MOTE_LANES; lane++)
        air->flux_bits |= (uint32_t)bits[lane];
}

/* A ghost is the mirror image of the cell beside it, so the air slides along a wall and never crosses it. */
static void mirror(const mote_air_state *air, float *values, uint32_t axis, float sign) {
    const ptrdiff_t step = air->stride[axis], beyond = step * (ptrdiff_t)(air->cells[axis] + 1);
    const ptrdiff_t period = axis == 2 ? (ptrdiff_t)air->count : air->stride[axis + 1];
    for (float *first = values; first < values + air->count; first += period)
        for (float *ghost = first; ghost < first + step; ghost++) {
            ghost[0] = sign * ghost[step];
            ghost[beyond] = sign * ghost[beyond - step];
        }
}

static void find_middles(mote_air_state *air) {
    for (uint32_t axis = 0; axis < air->axes; axis++) {
        float *middle = air->middle[axis];
        const float *face = air->face[axis], *far_face = face + air->stride[axis];
        for (ptrdiff_t i = 0, count = (ptrdiff_t)air->count; i < count; i += MOTE_LANES)
            CELLS(middle, i) = 0.5f * (CELLS(face, i) + CELLS(far_face, i));
        for (uint32_t wall = 0; wall < air->axes; wall++)
            mirror(air, middle, wall, wall == axis ? -1 : 1);
    }
}

static void fill_records(mote_air_state *air) {
    const float *x = air->middle[0], *y = air->middle[1], *z = air->axes == 3 ? air->middle[2] : x + 1;
    const uintw offsets = uintw_lanes() * (uint32_t)sizeof(mote_record4);
    mote_record4 *records = air->records;
    for (ptrdiff_t i = 0, count = (ptrdiff_t)air->count; i < count; i += MOTE_LANES)
        scatter_records(records + i, (const uint32_t *)&offsets, (vec3w){CELLS(x, i), CELLS(y, i), CELLS(z, i)},
                        CELLS(y, i + 1));
}

void mote_air_follow_flux(mote_air_state *air) {
    find_faces(air);
    air->velocity.records = air->flux_bits ? air->records : NULL;
    find_middles(air);
    fill_records(air);
}

void mote_air_stop(mote_air_state *air) {
    if (!mote_air_moves(air))
        return;
    for (uint32_t axis = 0; axis < air->axes; axis += 2)
        mote_zero(air->flux[axis], air->count * sizeof(int32_t));
    mote_air_follow_flux(air);
}

/* A face's flux is stored as its difference from the plane through those of three earlier faces. */
static int64_t predict(const mote_air_state *air, const int32_t *flux) {
    return (int64_t)flux[-1] + flux[-air->stride[1]] - flux[-air->stride[1] - 1];
}

/* Only the flux past an open face can be other than 0. */
static bool is_stored(const mote_air_state *air, uint32_t axis, ptrdiff_t index) {
    return air->is_open[axis][index - air->stride[1]] != 0;
}

void mote_air_save(const mote_air_state *air, mote_buffer *out) {
    MOTE_ASSERT(!air->is_stepping);
    if (air->count)
        mote_put_u8(out, mote_air_moves(air));
    for (uint32_t axis = 0; mote_air_moves(air) && axis < air->axes; axis += 2)
        for (ptrdiff_t i = 0; i < (ptrdiff_t)air->count; i++) {
            if (!is_stored(air, axis, i))
                continue;
            int64_t error = air->flux[axis][i] - predict(air, air->flux[axis] + i);
            mote_put_varint(out, (uint64_t)(error < 0 ? -2 * error - 1 : 2 * error));
        }
}

bool mote_air_load(mote_air_state *air, mote_reader *in) {
    if (!air->count || !mote_get_u8(in))
        return !in->failed;
    for (uint32_t axis = 0; axis < air->axes; axis += 2)
        for (ptrdiff_t i = 0; i < (ptrdiff_t)air->count; i++) {
            if (!is_stored(air, axis, i))
                continue;
            int64_t code = (uint32_t)mote_get_varint(in);
            int64_t flux = predict(air, air->flux[axis] + i) + (code % 2 ? -(code + 1) / 2 : code / 2);
            if (in->failed || flux < -MOTE_MOST_FLUX || flux > MOTE_MOST_FLUX)
                return mote_reject(in);
            air->flux[axis][i] = (int32_t)flux;
        }
    mote_air_follow_flux(air);
    return true;
}

uint32_t mote_air_hash(const mote_air_state *air) {
    uintw sums = {0};
    for (uint32_t axis = 0; mote_air_moves(air) && axis < air->axes; axis += 2)
        for (uint32_t i = 0; i < air->count; i += MOTE_LANES)
            sums += uintw_scramble((uintw)WHOLE_CELLS(air->flux[axis], i) ^
                                   uintw_scramble(uintw_lanes() + i + axis * air->count));
    return uintw_sum(sums);
}
