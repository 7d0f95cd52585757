/* Surface tension as a stress that lies in the surface.
 * Plain attraction between particles would do it too, but it squeezes them so hard that they jam like wet sand. */
#include "engine/solvers/liquid/flow.h"

/* Disorder gives particles in the depths an outward vector this long. */
#define CHANCE_LEAN 0.12f
/* The share of the stress that is taken away across the surface. What is left holds spray together. */
#define ACROSS 0.65f
/* The force lasts the whole tick, so it is found for beyond the tick's middle, which keeps ripples from growing. */
#define LOOK_AHEAD 0.75f
/* The pull of a wall that is wholly wetted, beside that of the surface. */
#define ADHESION 2.0f
#define MOST_LEAN 1.5f

MOTE_INLINE floatw weight_at(vec3w apart) {
    return floatw_at_least(1 - vec3w_dot(apart, apart), 0);
}

/* Leaves each particle's outward unit vector, and how much of the surface it stands for, in `motions`. */
static void find_surface(mote_flow *flow, uint32_t i, float wetting) {
    vec3w here = own_records(flow->places, i).vector, outward = {0};
    for (const uint32_t *row = flow_rows(flow, i), *end = flow_rows(flow, i + 1); row < end; row += MOTE_LANES) {
        vec3w apart = vec3w_sub(here, gather_records(flow->places, row).vector);
        outward = vec3w_along(outward, apart, weight_at(apart));
    }
    for (const mote_wall *wall = flow_walls(flow, i), *end = flow_walls(flow, i + 1); wall < end; wall++) {
        floatw r = mirror_distance(wall, here);
        outward =
            vec3w_along(outward, wall->normal, wall->share * (flow->packing->wall_lean * wetting) * r * (1 - r * r));
    }
    floatw lean = vec3w_length(outward);
    put_records(flow->motions, i, vec3w_scale(outward, 1 / floatw_at_least(lean, 1e-6f)),
                floatw_clamp(lean - CHANCE_LEAN, 0, MOST_LEAN));
}

MOTE_INLINE vec3w stress_on(record4w surface, vec3w way) {
    return vec3w_scale(vec3w_along(way, surface.vector, -ACROSS * vec3w_dot(way, surface.vector)), surface.extra);
}

static void pull_surface(mote_flow *flow, uint32_t i, float tension, float wetting) {
    vec3w here = own_records(flow->places, i).vector, toward = {0}, pull = {0};
    for (const uint32_t *row = flow_rows(flow, i), *end = flow_rows(flow, i + 1); row < end; row += MOTE_LANES) {
        vec3w way = vec3w_sub(gather_records(flow->places, row).vector, here);
        way = vec3w_scale(way, weight_at(way));
        toward = vec3w_add(toward, way);
        pull = vec3w_add(pull, stress_on(gather_records(flow->motions, row), way));
    }
    pull = vec3w_add(pull, stress_on(own_records(flow->motions, i), toward));
    for (const mote_wall *wall = flow_walls(flow, i), *end = flow_walls(flow, i + 1); wall < end; wall++) {
        floatw r = mirror_distance(wall, here);
        pull = vec3w_along(pull, wall->normal, wall->share * (-ADHESION * wetting) * r * (1 - r * r));
    }
    flow->acceleration[i] = vec3w_along(flow->acceleration[i], pull, flow->grown[i] * tension);
}

void MOTE_WIDE(mote_flow_add_tension)(mote_flow *flow, float tension, float wetting, float substeps) {
    for (uint32_t i = 0; i < flow->vectors; i++)
        put_records(flow->places, i,
                    vec3w_along(flow->position[i], flow->velocity[i], floatw_splat(LOOK_AHEAD * substeps)),
                    (floatw){0});
    for (uint32_t i = 0; i < flow->vectors; i++)
        find_surface(flow, i, wetting);
    for (uint32_t i = 0; i < flow->vectors; i++)
        pull_surface(flow, i, tension, wetting);
}
