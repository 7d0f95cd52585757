/* `enter` and `leave`, which differ only in the side that they watch for. */
#include "engine/triggers/trigger.h"

static const mote_field fields[] = {MOTE_PLACEMENT_FIELDS("The shape that it watches.", 0)};

static floatw crossing_share(const mote_placed_shape *region, vec3w from, vec3w to) {
    mote_crossing crossing = {.share = floatw_splat(MOTE_NEVER)};
    from = shape_local(region, vec3w_clamp(from, MOTE_STATE_LIMIT));
    to = shape_local(region, vec3w_clamp(to, MOTE_STATE_LIMIT));
    if (shape_of(region)->cross)
        shape_of(region)->cross(region->parameters, &from, &to, &crossing);
    return crossing.share;
}

/* When the step's path, with its first bounce, first meets the region's surface. */
static floatw first_crossing(const mote_placed_shape *region, const mote_chunk_step *step, uint32_t i) {
    vec3w from = step->from[i], to = step_position(step, i);
    floatw straight = crossing_share(region, from, to);
    if (!step->has_colliders || !mask_any(step->touch[i] <= 1))
        return straight;
    floatw touch = step->touch[i], before = crossing_share(region, from, step->touch_position[i]),
           after = crossing_share(region, step->touch_position[i], to);
    floatw bent = floatw_select(after <= 1, floatw_min(touch + after * (1 - touch), floatw_splat(1)), after);
    return floatw_select(touch <= 1, floatw_select(before <= 1, before * touch, bent), straight);
}

static mote_condition is_on_side(const mote_placed_shape *region, const mote_chunk_step *step, uint32_t i,
                                 int32_t flip) {
    intw at_end = shape_contains(region, step_position(step, i)) ^ flip;
    floatw share = first_crossing(region, step, i);
    return (mote_condition){shape_contains(region, step->from[i]) ^ flip, at_end,
                            fire_once(at_end | (share <= 1), floatw_select(share <= 1, share, floatw_splat(1))).first};
}

static mote_condition is_inside(const mote_binding *binding, const mote_chunk_step *step, uint32_t i) {
    return is_on_side(&binding->region, step, i, 0);
}

static mote_condition is_outside(const mote_binding *binding, const mote_chunk_step *step, uint32_t i) {
    return is_on_side(&binding->region, step, i, -1);
}

MOTE_TRIGGER(enter) = {MOTE_TYPE("enter", mote_placement, fields, "It enters a region, or is born inside it."),
                       .test = is_inside, .placed = true};
MOTE_TRIGGER(leave) = {MOTE_TYPE("leave", mote_placement, fields, "It leaves a region, or is born outside it."),
                       .test = is_outside, .placed = true};
