/* One substep of weakly compressible SPH, as stiff as the substep can bear, with viscosity. */
#include "engine/solvers/liquid/flow.h"

/* A pool boils at about twice this. */
#define STIFFNESS 0.8f
/* Pressure is found this many substeps ahead, which damps sound and leaves flow alone. */
#define LOOK_AHEAD 0.25f
/* Bounds that only crowding reaches. */
#define MOST_EXCESS 1.0f
#define MOST_PUSH 0.25f

static void find_pressure(mote_flow *flow, uint32_t i) {
    const mote_packing *rest = flow->packing;
    vec3w here = own_records(flow->places, i).vector, wall_slope = {0};
    floatw density = {0}, slope = {0};
    for (const uint32_t *row = flow_rows(flow, i), *end = flow_rows(flow, i + 1); row < end; row += MOTE_LANES) {
        vec3w apart = vec3w_sub(here, gather_records(flow->places, row).vector);
        floatw t = floatw_at_least(1 - vec3w_length(apart), 0), t2 = t * t;
        density += t2 * t;
        slope += t2 * t2;
    }
    /* A few close neighbours are a stiffer spring than many further off, and would ring. */
    floatw closeness =
        floatw_at_least(slope / floatw_at_least(density, rest->density) * (rest->density / rest->slope), 1);
    for (const mote_wall *wall = flow_walls(flow, i), *end = flow_walls(flow, i + 1); wall < end; wall++) {
        floatw t = 1 - mirror_distance(wall, here), weight = wall->share * rest->wall_density * t * t;
        density += weight * t;
        wall_slope = vec3w_along(wall_slope, wall->normal, weight);
    }
    slope = floatw_at_least(slope + vec3w_dot(wall_slope, wall_slope), rest->slope) * closeness * closeness;
    flow->pressure[i] = (STIFFNESS / 3) * floatw_clamp(density - rest->density, 0, MOST_EXCESS) / slope;
}

MOTE_INLINE void apply_forces(mote_flow *flow, uint32_t i, bool mixes, float viscosity) {
    const mote_packing *rest = flow->packing;
    record4w own = own_records(flow->places, i);
    vec3w push = {0}, carried = {0}, velocity = flow->velocity[i];
    floatw contact = {0};
    for (const uint32_t *row = flow_rows(flow, i), *end = flow_rows(flow, i + 1); row < end; row += MOTE_LANES) {
        record4w other = gather_records(flow->places, row);
        vec3w apart = vec3w_sub(own.vector, other.vector);
        floatw r = floatw_sqrt(floatw_clamp(vec3w_dot(apart, apart), 1e-12f, 1)), t2 = (1 - r) * (1 - r);
        push = vec3w_along(push, apart, (own.extra + other.extra) * t2 / r);
        if (mixes) {
            carried = vec3w_along(carried, gather_records(flow->motions, row).vector, t2);
            contact += t2;
        }
    }
    for (const mote_wall *wall = flow_walls(flow, i), *end = flow_walls(flow, i + 1); wall < end; wall++) {
        floatw t = 1 - mirror_distance(wall, own.vector), weight = 2 * wall->share * t * t;
        push = vec3w_along(push, wall->normal, weight * own.extra * rest->wall_density);
        /* An image that moves the other way leaves no slip at the wall. */
        floatw grip = weight * floatw_min(wall->friction, floatw_splat(1)) * rest->wall_contact;
        contact += grip;
        if (mixes && flow->has_moving_walls)
            carried = vec3w_along(carried, wall->velocity, grip);
    }
    if (mixes)
        velocity = vec3w_along(velocity, vec3w_along(carried, velocity, -contact),
                               viscosity / floatw_at_least(viscosity * contact, 1));
    push = vec3w_scale(push, MOST_PUSH / floatw_at_least(vec3w_length(push), MOST_PUSH));
    /* Emitters place particles at random, some on top of others. The young move apart without gaining speed. */
    velocity = vec3w_add(vec3w_along(velocity, push, flow->grown[i]), flow->acceleration[i]);
    flow->velocity[i] = vec3w_scale(velocity, flow->keep[i]);
    flow->position[i] = vec3w_along(flow->position[i], push, 1 - flow->grown[i]);
}

void MOTE_WIDE(mote_flow_accelerate)(mote_flow *flow, float viscosity) {
    for (uint32_t i = 0; i < flow->vectors; i++) {
        put_records(flow->places, i, vec3w_along(flow->position[i], flow->velocity[i], floatw_splat(LOOK_AHEAD)),
                    (floatw){0});
        if (viscosity > 0)
            put_records(flow->motions, i, flow->velocity[i], (floatw){0});
    }
    for (uint32_t i = 0; i < flow->vectors; i++)
        find_pressure(flow, i);
    for (uint32_t i = 0; i < flow->vectors; i++)
        put_records(flow->places, i, own_records(flow->places, i).vector, flow->pressure[i]);
    for (uint32_t i = 0; i < flow->vectors; i++) {
        if (viscosity > 0)
            apply_forces(flow, i, true, viscosity);
        else
            apply_forces(flow, i, false, 0);
    }
}
