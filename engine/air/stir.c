/* A stir draws the air near its stroke toward its own velocity, by more the further it has gone. So one that stands
 * still does nothing, and any number of them in one place make the air no faster than the fastest. */
#include "engine/air/cells.h"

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
    for (uint32_t z = range->low[2]; z <= range->high[2]; z++)
        for (uint32_t y = range->low[1]; y <= range->high[1]; y++) {
            const ptrdiff_t row = mote_row_at(air, y, z);
            const float past_y = (float)y - from.y, past_z = (float)z - from.z;
            const float row_share = past_y * per_way.y + past_z * per_way.z;
            for (ptrdiff_t x = (ptrdiff_t)range->low[0]; x <= (ptrdiff_t)range->high[0]; x += MOTE_LANES) {
                floatw column = columns_from(x), share = floatw_clamp((column - from.x) * per_way.x + row_share, 0, 1);
                vec3w apart = {column - from.x - share * way.x, past_y - share * way.y, past_z - share * way.z};
                floatw square = is_flat ? apart.x * apart.x + apart.y * apart.y : vec3w_dot(apart, apart);
                floatw nearness = floatw_at_least(1 - square * per_area, 0);
                floatw weight = (floatw)((intw)(pull * nearness * nearness) & (column <= last));
                CELLS(next[0], row + x) = floatw_lerp(CELLS(next[0], row + x), velocity.x, weight);
                CELLS(next[1], row + x) = floatw_lerp(CELLS(next[1], row + x), velocity.y, weight);
                if (!is_flat)
                    CELLS(next[2], row + x) = floatw_lerp(CELLS(next[2], row + x), velocity.z, weight);
            }
        }
}

static mote_vec3 no_longer_than(mote_vec3 a, float most) {
    return mote_scale(a, most / mote_max(mote_length(a), most));
}

void mote_air_stir(mote_air_state *air, const mote_air *definition, mote_stroke stroke) {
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
