/* A particle meets only colliders whose boxes its own path's box touches. The tests for a whole chunk or vector make
 * the same exact comparisons with a larger box, so they never change a result. Among moving colliders a box also holds
 * the place where the particle began the tick, so that one whose turn it feels is tested on all its way or on none. */
#include "engine/collision/contact.h"

#include "engine/collision/drift.h"

typedef struct {
    vec3w low, high;
} bounds;

MOTE_INLINE bounds empty_bounds(void) {
    const mote_vec3 far = {MOTE_ENDLESS, MOTE_ENDLESS, MOTE_ENDLESS};
    return (bounds){vec3w_splat(far), vec3w_splat(mote_scale(far, -1))};
}

MOTE_INLINE vec3w least(vec3w a, vec3w b) {
    return (vec3w){floatw_min(a.x, b.x), floatw_min(a.y, b.y), floatw_min(a.z, b.z)};
}

MOTE_INLINE vec3w most(vec3w a, vec3w b) {
    return (vec3w){floatw_max(a.x, b.x), floatw_max(a.y, b.y), floatw_max(a.z, b.z)};
}

MOTE_INLINE intw touches(const bounds *box, mote_vec3 low, mote_vec3 high) {
    return (box->low.x <= high.x) & (box->high.x >= low.x) & (box->low.y <= high.y) & (box->high.y >= low.y) &
           (box->low.z <= high.z) & (box->high.z >= low.z);
}

MOTE_INLINE intw strays(const bounds *box, mote_vec3 low, mote_vec3 high) {
    return (box->low.x < low.x) | (box->high.x > high.x) | (box->low.y < low.y) | (box->high.y > high.y) |
           (box->low.z < low.z) | (box->high.z > high.z);
}

MOTE_INLINE bounds bounds_of(const mote_chunk *chunk, mote_channel first) {
    const floatw *x = chunk_array(chunk, first), *y = chunk_array(chunk, first + 1), *z = chunk_array(chunk, first + 2);
    bounds box = empty_bounds();
#pragma GCC unroll 2
    for (uint32_t i = 0, vectors = vectors_for(chunk->count); i < vectors; i++) {
        vec3w next = {x[i], y[i], z[i]};
        box = (bounds){least(next, box.low), most(next, box.high)};
    }
    return box;
}

/* Each lane has its own box. Rounding keeps order, so coasting's arithmetic on a box's corners bounds its results. */
bool MOTE_WIDE(mote_coasts_clear)(const mote_step_plan *plan, const mote_chunk *chunk) {
    const mote_vec3 highest = {MOTE_STATE_LIMIT, MOTE_STATE_LIMIT, MOTE_STATE_LIMIT}, lowest = mote_scale(highest, -1);
    bounds from = bounds_of(chunk, MOTE_X), velocity = bounds_of(chunk, MOTE_VX);
    vec3w fall = vec3w_splat(plan->coasting.fall);
    floatw reach = floatw_splat(plan->coasting.reach);
    bounds way = {least(from.low, vec3w_add(from.low, vec3w_along(fall, velocity.low, reach))),
                  most(from.high, vec3w_add(from.high, vec3w_along(fall, velocity.high, reach)))};
    intw in_doubt = strays(&from, lowest, highest) | strays(&velocity, lowest, highest);
    for (uint32_t c = 0; c < plan->collider_count && !mask_any(in_doubt); c++)
        in_doubt = touches(&way, plan->colliders[c].low, plan->colliders[c].high);
    return !mask_any(in_doubt);
}

void MOTE_WIDE(mote_find_nearby)(const mote_step_plan *plan, const mote_chunk_step *step, mote_nearby *nearby) {
    mote_vec3 low = {MOTE_ENDLESS, MOTE_ENDLESS, MOTE_ENDLESS}, high = mote_scale(low, -1);
    bounds all = empty_bounds();
    for (uint32_t i = 0; i < step->vectors; i++) {
        vec3w from = step->from[i], to = step_position(step, i);
        all = (bounds){least(least(from, to), all.low), most(most(from, to), all.high)};
    }
    for (uint32_t i = 0; plan->has_moving_colliders && i < step->vectors; i++)
        all = (bounds){least(step->tick_start[i], all.low), most(step->tick_start[i], all.high)};
    for (int lane = 0; lane < MOTE_LANES; lane++) {
        low = (mote_vec3){mote_min(all.low.x[lane], low.x), mote_min(all.low.y[lane], low.y),
                          mote_min(all.low.z[lane], low.z)};
        high = (mote_vec3){mote_max(all.high.x[lane], high.x), mote_max(all.high.y[lane], high.y),
                           mote_max(all.high.z[lane], high.z)};
    }
    /* With a little room, rebounds seldom leave the box and need every collider tried. */
    const mote_vec3 room = {0.05f, 0.05f, 0.05f};
    nearby->plan = plan;
    nearby->low = mote_sub(low, room);
    nearby->high = mote_add(high, room);
    nearby->count = 0;
    all = (bounds){vec3w_splat(nearby->low), vec3w_splat(nearby->high)};
    bounds round = empty_bounds();
    for (uint32_t c = 0; c < plan->collider_count; c++) {
        const mote_collider *collider = &plan->colliders[c];
        if (!mask_any(touches(&all, collider->low, collider->high)))
            continue;
        round = (bounds){least(vec3w_splat(collider->low), round.low), most(vec3w_splat(collider->high), round.high)};
        if (nearby->count++ < MOTE_MAX_NEARBY)
            nearby->colliders[nearby->count - 1] = c;
    }
    nearby->colliders_low = (mote_vec3){round.low.x[0], round.low.y[0], round.low.z[0]};
    nearby->colliders_high = (mote_vec3){round.high.x[0], round.high.y[0], round.high.z[0]};
}

MOTE_INLINE bounds box_of(const mote_step_plan *plan, const mote_chunk_step *step, uint32_t i, vec3w from, vec3w to) {
    bounds box = {least(from, to), most(from, to)};
    if (plan->has_moving_colliders)
        box = (bounds){least(box.low, step->tick_start[i]), most(box.high, step->tick_start[i])};
    return box;
}

void MOTE_WIDE(mote_find_near_lanes)(const mote_nearby *nearby, const mote_chunk_step *step,
                                     uint8_t lanes[MOTE_VECTORS]) {
    const mote_chunk chunk = step->chunk;
    const mote_step_plan *plan = nearby->plan;
    const mote_vec3 low = nearby->colliders_low, high = nearby->colliders_high;
    for (uint32_t i = 0, vectors = step->vectors; i < vectors; i++) {
        bounds box = box_of(plan, step, i, step->from[i], chunk_vector(&chunk, MOTE_X, i));
        lanes[i] =
            (uint8_t)mask_bits(touches(&box, low, high) & (step->from_age[i] < chunk_array(&chunk, MOTE_LIFE)[i]));
    }
}

void MOTE_WIDE(mote_cross_collider)(const mote_collider *collider, MOTE_SWEEP) {
    const mote_placed_shape *shape = &collider->shape;
    if (collider->is_prop)
        MOTE_WIDE(mote_cross_prop)(shape->kind, shape->parameters, from, to, crossing);
    else
        shape_of(shape)->cross(shape->parameters, from, to, crossing);
}

/* Turns a path's ends, in the collider's frame, into what the moving collider sees, and returns the drift. */
static vec3w add_motion(const mote_collider *collider, vec3w tick_start, const mote_segment *path, vec3w *from,
                        vec3w *to) {
    vec3w first = MOTE_WIDE(mote_carry_local)(collider, &tick_start), now = shape_local(&collider->shape, tick_start);
    vec3w apart = vec3w_sub(tick_start, vec3w_splat(collider->before.frame.origin));
    if (collider->shear > 0 || collider->grows)
        first =
            vec3w_select(vec3w_length(apart) < collider->reach, first, frame_vector(&collider->shape.inverse, apart));
    vec3w drift = vec3w_sub(first, now);
    vec3w gone = vec3w_sub(path->from, tick_start);
    intw is_first = (path->from_left == 1) & (vec3w_dot(gone, gone) == 0);
    *from = vec3w_select(is_first, first, vec3w_along(*from, drift, path->from_left));
    *to = vec3w_along(*to, drift, path->to_left);
    return frame_vector(&collider->shape.frame, drift);
}

/* A region may stand still or move with its collider, so the place counts as either would have it. */
static intw is_in_region(const mote_collider *collider, const mote_segment *path, floatw share, vec3w drift) {
    vec3w place = vec3w_lerp(path->from, path->to, share);
    intw inside = shape_contains(&collider->region, place);
    if (!collider->moves)
        return inside;
    floatw left = path->from_left + (path->to_left - path->from_left) * share;
    return inside | shape_contains(&collider->region, vec3w_along(place, drift, left));
}

static void keep_contact(const mote_collider *collider, const mote_crossing *crossing, intw hit,
                         mote_contact *nearest) {
    nearest->crossing.share = floatw_select(hit, crossing->share, nearest->crossing.share);
    nearest->crossing.normal =
        vec3w_select(hit, frame_direction(&collider->shape.frame, crossing->normal), nearest->crossing.normal);
    nearest->origin = vec3w_select(hit, vec3w_splat(collider->shape.frame.origin), nearest->origin);
    nearest->bounce = floatw_select(hit, floatw_splat(collider->bounce), nearest->bounce);
    nearest->friction = floatw_select(hit, floatw_splat(collider->friction), nearest->friction);
    nearest->energy_loss = floatw_select(hit, floatw_splat(collider->energy_loss), nearest->energy_loss);
    nearest->sticks &= (uintw)~hit;
}

bool MOTE_WIDE(mote_find_contact)(const mote_nearby *nearby, const mote_chunk_step *step, uint32_t i,
                                  const mote_segment *path, intw moving, mote_contact *nearest) {
    const mote_step_plan *plan = nearby->plan;
    bounds box = box_of(plan, step, i, path->from, path->to);
    bool tries_all = nearby->count > MOTE_MAX_NEARBY || (nearby->count < plan->collider_count &&
                                                         mask_any(moving & strays(&box, nearby->low, nearby->high)));
    bool found = false;
    for (uint32_t c = 0, count = tries_all ? plan->collider_count : nearby->count; c < count; c++) {
        const mote_collider *collider = &plan->colliders[tries_all ? c : nearby->colliders[c]];
        intw hit = moving & touches(&box, collider->low, collider->high);
        if (!mask_any(hit))
            continue;
        mote_crossing crossing;
        vec3w from = shape_local(&collider->shape, path->from), to = shape_local(&collider->shape, path->to);
        vec3w drift = collider->moves ? add_motion(collider, step->tick_start[i], path, &from, &to) : (vec3w){0};
        MOTE_WIDE(mote_cross_collider)(collider, &from, &to, &crossing);
        hit &= found ? crossing.share < nearest->crossing.share : crossing.share <= 1;
        uintw id = chunk_id(&step->chunk, i);
        hit &= ~passes_through(collider, id);
        if (collider->one_sided)
            hit &= ~crossing.from_behind;
        if (collider->region.parameters && mask_any(hit))
            hit &= is_in_region(collider, path, crossing.share, drift);
        if (!mask_any(hit))
            continue;
        if (!found)
            *nearest = (mote_contact){.crossing.share = floatw_splat(MOTE_NEVER)};
        found = true;
        keep_contact(collider, &crossing, hit, nearest);
        nearest->collider =
            ((uintw)hit & (uint32_t)(collider - plan->colliders + 1)) | ((uintw)~hit & nearest->collider);
        if (plan->has_moving_colliders) {
            nearest->drift = vec3w_select(hit, drift, nearest->drift);
            nearest->shear = floatw_select(hit, floatw_splat(collider->moves ? collider->shear : 0), nearest->shear);
        }
        if (collider->stick > 0 && !step->only_slides) {
            floatw draw =
                floatw_random(id ^ uintw_scramble((uintw)step->from_age[i]), collider->key, MOTE_STREAM_STICK);
            nearest->sticks |= (uintw)(hit & (draw < collider->stick)) & collider->pose.id;
        }
    }
    return found;
}
