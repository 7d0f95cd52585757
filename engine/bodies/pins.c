/* Pins are read afresh each tick, so an edit can move one, let go or take hold. */
#include "engine/bodies/bodies.h"

typedef struct {
    uint32_t low[3], high[3];
} block;

static uint32_t nearest_site(float share, uint32_t last) {
    return (uint32_t)(mote_clamp(share, 0, 1) * (float)last + 0.5f);
}

static block block_of(const mote_pin *pin, uint32_t corner) {
    const float *from = &pin->from.x, *to = mote_is_set(pin->to.x) ? &pin->to.x : from;
    block held;
    for (uint32_t axis = 0; axis < 3; axis++) {
        held.low[axis] = nearest_site(mote_min(from[axis], to[axis]), mote_site_along(corner, axis));
        held.high[axis] = nearest_site(mote_max(from[axis], to[axis]), mote_site_along(corner, axis));
    }
    return held;
}

static bool holds(const block *held, uint32_t every, uint32_t site) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t along = mote_site_along(site, axis);
        if (along < held->low[axis] || along > held->high[axis] || (every > 1 && (along - held->low[axis]) % every))
            return false;
    }
    return true;
}

static void visit_pin(const mote_solver_buffers *buffers, const mote_pin *pin, const mote_frame *frame,
                      mote_pin_visitor *hold, void *context) {
    const mote_bodies *bodies = buffers->state;
    block held = {0};
    mote_vec3 shift = pin->offset;
    for (uint32_t i = 0, corner = 0, last_held = UINT32_MAX; i < bodies->count; i++) {
        uint32_t site = bodies->site[i] & MOTE_SITE_BITS;
        if (bodies->corner[i] != corner)
            held = block_of(pin, corner = bodies->corner[i]);
        if (!corner || !holds(&held, pin->every, site))
            continue;
        /* Another effect takes a body's first held point at its own origin, and the rest as they lay round it. */
        if (pin->effect && site <= last_held)
            shift = mote_sub(pin->offset, bodies->points[i].home);
        last_held = site;
        hold(context, pin, i, mote_frame_point(frame, mote_add(bodies->points[i].home, shift)));
    }
}

void mote_visit_pinned(const mote_step_plan *plan, const mote_solver_buffers *buffers, mote_pin_visitor *hold,
                       void *context) {
    const mote_map *pins = &((const mote_body *)plan->solver.parameters)->pins;
    for (uint32_t i = 0; i < pins->count; i++) {
        const mote_pin *pin = pins->entries[i].item.value;
        const mote_entry *other = pin->effect ? mote_map_find(&plan->scene->effects, pin->effect) : NULL;
        mote_frame frame = plan->solver.frame;
        if (other)
            frame = mote_frame_compose(
                &plan->from_world,
                buffers->effect_frame(buffers->context, (uint32_t)(other - plan->scene->effects.entries)));
        if (other || !pin->effect)
            visit_pin(buffers, pin, &frame, hold, context);
    }
}
