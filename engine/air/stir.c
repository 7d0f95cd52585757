/* A stir draws the air near its stroke toward its own velocity, by more the further it has gone. So one that stands
 * still does nothing, and any number of them in one place make the air no faster than the fastest. */
#include "engine/air/cells.h"
#include "engine/step/step.h"

/* The cells that a stroke reaches, from `low` up to and including `high`. */
typedef struct {
    uint32_t low[3], high[3];
} cell_range;

static bool find_range(const mote_air_state *air, const mote_stroke *stroke, cell_range *range) {
    *range = (cell_range){0};
    for (uint32_t axis = 0; axis < air->axes; axis++) {
        float from = (&stroke->from.x)[axis], to = (&stroke->to.x)[axis];
        float low = mote_max(mote_min(from, to) - stroke->radius + 1, 1);
        float high = mote_min(mote_max(from, to) + stroke->radius, (float)air->cells[axis]);
        if (!(low < high + 1 && high >= 1))
            return false;
        range->low[axis] = (uint32_t)low;
        range->high[axis] = (uint32_t)high;
    }
    return true;
}

/* The pull falls smoothly from `pull` on the stroke to nothing at its radius. */
MOTE_INLINE void draw_along(const mote_air_state *air, const mote_stroke *stroke, const cell_range *range, float pull,
                            bool is_flat) {
    const mote_vec3 from = stroke->from, way = mote_sub(stroke->to, from);
    const mote_vec3 per_way = mote_scale(way, 1 / mote_max(mote_dot(way, way), 1e-12f));
    const float per_area = 1 / (stroke->radius * stroke->radius);
    const vec3w velocity = vec3w_splat(stroke->velocity);
    /* A vector may reach past the range, by more in a build that has more lanes. */
    const floatw last = floatw_splat((float)range->high[0]);
    float *const next[3] = {air->next[0], air->next[1], air->next[2]};
    const ptrdiff_t stride = air->stride[1];
    const uint32_t rows = range->high[1] + 1 - range->low[1];
    /* A stir is only a vector or two wide, so the long inner loop runs down the columns. */
    for (uint32_t z = range->low[2]; z <= range->high[2]; z++)
        for (ptrdiff_t x = (ptrdiff_t)range->low[0]; x <= (ptrdiff_t)range->high[0]; x += MOTE_LANES) {
            const floatw column = columns_from(x), past_x = column - from.x, column_share = past_x * per_way.x;
            const floatw pulls = (floatw)((intw)floatw_splat(pull) & (column <= last));
            const float past_z = (float)z - from.z;
            floatw y = floatw_splat((float)range->low[1]);
            ptrdiff_t i = mote_row_at(air, range->low[1], z) + x;
            for (uint32_t row = 0; row < rows; row++, y += 1, i += stride) {
                floatw past_y = y - from.y, row_share = past_y * per_way.y;
                floatw share =
                    floatw_clamp(column_share + (is_flat ? row_share : row_share + past_z * per_way.z), 0, 1);
                vec3w apart = {past_x - share * way.x, past_y - share * way.y, past_z - share * way.z};
                floatw square = is_flat ? apart.x * apart.x + apart.y * apart.y : vec3w_dot(apart, apart);
                floatw nearness = floatw_at_least(1 - square * per_area, 0), weight = pulls * nearness * nearness;
                CELLS(next[0], i) = floatw_lerp(CELLS(next[0], i), velocity.x, weight);
                CELLS(next[1], i) = floatw_lerp(CELLS(next[1], i), velocity.y, weight);
                if (!is_flat)
                    CELLS(next[2], i) = floatw_lerp(CELLS(next[2], i), velocity.z, weight);
            }
        }
}

static mote_vec3 no_longer_than(mote_vec3 a, float most) {
    return mote_scale(a, most / mote_max(mote_length(a), most));
}

void MOTE_WIDE(mote_air_stir)(mote_air_state *air, const mote_air *definition, const mote_stroke *given) {
    mote_stroke stroke = *given;
    if (air->axes == 2)
        stroke.from.z = stroke.to.z = stroke.velocity.z = 0;
    stroke.radius = mote_max(stroke.radius, MOTE_NARROWEST_STIR);
    stroke.from = mote_add(stroke.to, no_longer_than(mote_sub(stroke.from, stroke.to), MOTE_LONGEST_STROKE));
    /* A stroke as long as the stir is wide has given each cell on it all that it will. */
    float push = stroke.strength * mote_min(mote_length(stroke.velocity) / stroke.radius, 2);
    stroke.velocity = no_longer_than(stroke.velocity, MOTE_FASTEST_AIR);
    cell_range range;
    if (!air->count || !(push > 0) || !find_range(air, &stroke, &range))
        return;
    mote_air_begin_step(air, definition);
    if (air->axes == 2)
        draw_along(air, &stroke, &range, push / (1 + push), true);
    else
        draw_along(air, &stroke, &range, push / (1 + push), false);
}
