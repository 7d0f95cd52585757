/* The shape that a body is born in. */
#include "engine/bodies/bodies.h"
#include "engine/solvers/solver.h"

const mote_body *mote_body_of(const mote_variant *interaction) {
    return interaction->value && mote_solver_list[interaction->kind]->makes_bodies ? interaction->value : NULL;
}

uint32_t mote_body_corner(const mote_body *body) {
    uint32_t corner = 0;
    for (uint32_t axis = 0; axis < 3; axis++)
        corner |= body->points[axis] ? (body->points[axis] - 1) % MOTE_MAX_LATTICE << 8 * axis : 0;
    return corner;
}

uint32_t mote_points_a_birth(const mote_variant *interaction) {
    const mote_body *body = mote_body_of(interaction);
    uint32_t points = 1;
    for (uint32_t axis = 0; body && axis < 3; axis++)
        points *= mote_site_along(mote_body_corner(body), axis) + 1;
    return points;
}

mote_vec3 mote_body_offset(const mote_body *body, uint32_t site, const mote_frame *span) {
    uint32_t corner = mote_body_corner(body);
    if (corner < MOTE_MAX_LATTICE)
        return mote_scale(span->axis[0], span->scale * (float)site / (float)(corner ? corner : 1));
    float at[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t last = mote_site_along(corner, axis);
        at[axis] = last ? 2 * (float)mote_site_along(site, axis) / (float)last - 1 : 0;
    }
    /* At full rounding this takes the square to the disc, and keeps the lattice smooth. */
    float x = at[0] * __builtin_sqrtf(1 - body->rounding * at[2] * at[2] / 2);
    float z = at[2] * __builtin_sqrtf(1 - body->rounding * at[0] * at[0] / 2);
    float narrowing = 1 - body->taper * (at[1] + 1) / 2;
    mote_vec3 place = {x * narrowing * body->size[0], at[1] * body->size[1], z * narrowing * body->size[2]};
    return mote_frame_direction(span, mote_scale(place, 0.5f));
}
