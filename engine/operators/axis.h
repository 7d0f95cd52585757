/* What operators that work about a point or a line have in common. */
#ifndef MOTE_AXIS_H
#define MOTE_AXIS_H

#include "engine/operators/operator.h"

#define MOTE_AXIS_FIELD(owner)                                                                                         \
    MOTE_FIELD(VECTOR, owner, axis, "", "Seen from its tip, a positive turn is anticlockwise.", .initial = {0, 1, 0},  \
               MOTE_ANY_PLACE, .flags = MOTE_NONZERO)

MOTE_INLINE vec3w bound_axis(const mote_binding *binding, mote_vec3 axis) {
    return vec3w_splat(mote_frame_direction(&binding->frame, mote_normalize(axis)));
}

/* Kept near enough that the cube of a distance from it is finite. */
MOTE_INLINE vec3w bound_center(const mote_binding *binding, mote_vec3 center) {
    return vec3w_clamp(vec3w_splat(mote_frame_point(&binding->frame, center)), MOTE_STATE_LIMIT);
}

/* A force taken here makes the move a leapfrog step, so orbits and springs neither gain energy nor lose it. */
MOTE_INLINE vec3w step_midpoint(const mote_chunk_step *step, uint32_t i) {
    vec3w midpoint = vec3w_along(step_position(step, i), step_velocity(step, i), 0.5f * step_seconds(step, i));
    return vec3w_clamp(midpoint, MOTE_STATE_LIMIT);
}

/* 1 - cos comes from the half angle, which keeps its digits when the angle is small, so lengths do not creep. */
typedef struct {
    vec3w axis;
    floatw sine, versine;
} rotationw;

MOTE_INLINE rotationw rotation_about(vec3w axis, floatw turns) {
    floatw half = floatw_sin_turns(0.5f * turns);
    return (rotationw){axis, floatw_sin_turns(turns), 2 * half * half};
}

/* What the rotation adds to `a`. */
MOTE_INLINE vec3w rotation_change(const rotationw *by, vec3w a) {
    vec3w side = vec3w_cross(by->axis, a);
    return vec3w_along(vec3w_scale(side, by->sine), vec3w_cross(by->axis, side), by->versine);
}

#endif
