/* How a moving collider carries the points round it. engine/collision/collider.h explains the method. */
#ifndef MOTE_DRIFT_H
#define MOTE_DRIFT_H

#include "engine/collision/collider.h"
#include "engine/shapes/shape.h"

/* In the moving collider's frame: the point that is to it now what `point` was as the tick began. It is on the same
 * side, to the last bit. */
vec3w MOTE_WIDE(mote_carry_local)(const mote_collider *collider, const vec3w *point);

/* How far the moving collider carries `point` in the whole tick. */
MOTE_INLINE vec3w drift_of(const mote_collider *collider, vec3w point) {
    return frame_vector(&collider->shape.frame,
                        vec3w_sub(MOTE_WIDE(mote_carry_local)(collider, &point), shape_local(&collider->shape, point)));
}

/* The same for particles whose MOTE_STUCK is `stuck`: 0 unless that names a collider which moves. */
MOTE_INLINE vec3w drift_of_stuck(const mote_step_plan *plan, uintw stuck, vec3w point) {
    vec3w drift = {0};
    for (uint32_t c = 0; plan->has_moving_colliders && c < plan->collider_count; c++) {
        const mote_collider *collider = &plan->colliders[c];
        if (collider->moves && mask_any(stuck == collider->pose.id))
            drift = vec3w_select(stuck == collider->pose.id, drift_of(collider, point), drift);
    }
    return drift;
}

#endif
