/* A particle meets only colliders whose boxes its own path's box touches. The tests for a whole chunk or vector make
 * the same exact comparisons with a larger box, so they never change a result. */
#include "engine/wide/contact.h"

#include "engine/shapes/shape.h"

enum { STREAM_PASS, STREAM_STICK };

typedef struct {
    vec3w low, high;
} bounds;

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

void MOTE_WIDE(mote_find_nearby)(const mote_plan *plan, const mote_step *step, mote_nearby *nearby) {
    mote_vec3 low = {MOTE_ENDLESS, MOTE_ENDLESS, MOTE_ENDLESS}, high = mote_scale(low, -1);
    bounds all = {vec3w_splat(low), vec3w_splat(high)};
    for (uint32_t i = 0; i < step->vectors; i++) {
        vec3w from = step->from[i], to = step_position(step, i);
        all = (bounds){least(least(from, to), all.low), most(most(from, to), all.high)};
    }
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
    for (uint32_t c = 0; c < plan->collider_count; c++)
        if (mask_any(touches(&all, plan->colliders[c].low, plan->colliders[c].high)) &&
            nearby->count++ < MOTE_MAX_NEARBY)
            nearby->colliders[nearby->count - 1] = c;
}

static void cross(const mote_collider *collider, MOTE_SWEEP) {
    const mote_placed_shape *shape = &collider->shape;
    vec3w start = shape_local(shape, *from), end = shape_local(shape, *to);
    if (collider->is_prop)
        MOTE_WIDE(mote_cross_prop)(shape->kind, shape->parameters, &start, &end, crossing);
    else
        shape_of(shape)->cross(shape->parameters, &start, &end, crossing);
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
    nearest->sticks &= ~hit;
}

bool MOTE_WIDE(mote_find_contact)(const mote_nearby *nearby, const mote_step *step, uint32_t i, const vec3w *from,
                                  const vec3w *to, intw moving, mote_contact *nearest) {
    const mote_plan *plan = nearby->plan;
    bounds path = {least(*from, *to), most(*from, *to)};
    bool tries_all = nearby->count > MOTE_MAX_NEARBY || (nearby->count < plan->collider_count &&
                                                         mask_any(moving & strays(&path, nearby->low, nearby->high)));
    bool found = false;
    for (uint32_t c = 0, count = tries_all ? plan->collider_count : nearby->count; c < count; c++) {
        const mote_collider *collider = &plan->colliders[tries_all ? c : nearby->colliders[c]];
        intw hit = moving & touches(&path, collider->low, collider->high);
        if (!mask_any(hit))
            continue;
        mote_crossing crossing;
        cross(collider, from, to, &crossing);
        hit &= found ? crossing.share < nearest->crossing.share : crossing.share <= 1;
        uintw id = chunk_id(&step->chunk, i);
        if (collider->pass > 0)
            hit &= floatw_random(id, collider->key, STREAM_PASS) >= collider->pass;
        if (collider->one_sided && !collider->is_prop && shape_of(&collider->shape)->contains)
            hit &= ~shape_contains(&collider->shape, *from);
        if (collider->region.parameters && mask_any(hit))
            hit &= shape_contains(&collider->region, vec3w_lerp(*from, *to, crossing.share));
        if (!mask_any(hit))
            continue;
        if (!found)
            *nearest = (mote_contact){.crossing.share = floatw_splat(MOTE_NEVER)};
        found = true;
        keep_contact(collider, &crossing, hit, nearest);
        if (collider->stick > 0)
            nearest->sticks |= hit & (floatw_random(id ^ uintw_scramble((uintw)step->from_age[i]), collider->key,
                                                    STREAM_STICK) < collider->stick);
    }
    return found;
}
