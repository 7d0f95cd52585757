#include "engine/solvers/liquid/mixing.h"

/* What a pass does to one vector of particles, besides their neighbours' part. */
typedef struct {
    vec3w now, before, sum; /* the last two polynomials, and all of them added */
    vec3w from_walls;
    floatw share, kept; /* of the neighbours' weighted values, and of its own */
} mixed;

/* Room for a `mixed` for each vector, and then for a weight for each row of neighbours. */
static mixed *make_room(mote_mixer *mixer, const mote_flow *flow) {
    size_t needed = flow->vectors * (sizeof(mixed) / sizeof(floatw)) + flow->first_row[flow->vectors] + 1;
    return mote_reserve(&mixer->memory, &mixer->capacity, needed, sizeof(floatw)) ? (mixed *)mixer->memory : NULL;
}

static floatw *weights_of(const mote_flow *flow, mixed *all, uint32_t i) {
    return (floatw *)(all + flow->vectors) + flow->first_row[i];
}

/* Notes each neighbour's weight, and returns their sum. */
static floatw weigh_neighbours(const mote_flow *flow, uint32_t i, floatw *weight) {
    vec3w here = own_records(flow->places, i).vector;
    floatw contact = {0};
    for (const uint32_t *row = flow_rows(flow, i), *end = flow_rows(flow, i + 1); row < end; row += MOTE_LANES) {
        floatw t = floatw_at_least(1 - vec3w_length(vec3w_sub(here, gather_records(flow->places, row).vector)), 0);
        contact += *weight++ = t * t;
    }
    return contact;
}

/* Crowded particles take a smaller share, so that no pass overshoots. */
static mixed begin(vec3w value, floatw contact, vec3w from_walls, float share) {
    floatw own = share / floatw_at_least(share * contact, 1);
    return (mixed){value, value, value, vec3w_scale(from_walls, own), own, 1 - own * contact};
}

static void take_passes(mote_flow *flow, mixed *all, uint32_t passes) {
    for (uint32_t pass = 1; pass <= passes; pass++) {
        floatw back = floatw_splat((float)(pass - 1) / (float)pass);
        for (uint32_t i = 0; i < flow->vectors; i++)
            put_records(flow->motions, i, all[i].now, (floatw){0});
        for (uint32_t i = 0; i < flow->vectors; i++) {
            mixed *own = &all[i];
            const floatw *weight = weights_of(flow, all, i);
            vec3w carried = {0};
            for (const uint32_t *row = flow_rows(flow, i), *end = flow_rows(flow, i + 1); row < end; row += MOTE_LANES)
                carried = vec3w_along(carried, gather_records(flow->motions, row).vector, *weight++);
            vec3w passed = vec3w_along(vec3w_along(own->from_walls, own->now, own->kept), carried, own->share);
            vec3w next = vec3w_along(passed, vec3w_sub(passed, own->before), back);
            own->before = own->now;
            own->now = next;
            own->sum = vec3w_add(own->sum, next);
        }
    }
}

/* It goes by the places that mote_flow_accelerate has just left. */
bool MOTE_WIDE(mote_mix_velocities)(mote_mixer *mixer, mote_flow *flow, mote_mixing mixing) {
    mixed *all = make_room(mixer, flow);
    if (!all)
        return false;
    for (uint32_t i = 0; i < flow->vectors; i++) {
        floatw contact = weigh_neighbours(flow, i, weights_of(flow, all, i));
        vec3w here = own_records(flow->places, i).vector, from_walls = {0};
        for (const mote_wall *wall = flow_walls(flow, i), *end = flow_walls(flow, i + 1); wall < end; wall++) {
            floatw t = 1 - mirror_distance(wall, here);
            floatw grip =
                2 * wall->share * t * t * floatw_min(wall->friction, floatw_splat(1)) * flow->packing->wall_contact;
            contact += grip;
            from_walls = vec3w_along(from_walls, wall->velocity, grip);
        }
        all[i] = begin(flow->velocity[i], contact, from_walls, mixing.share);
    }
    take_passes(flow, all, mixing.passes);
    for (uint32_t i = 0; i < flow->vectors; i++)
        flow->velocity[i] = vec3w_scale(all[i].sum, floatw_splat(1 / (float)(mixing.passes + 1)));
    return true;
}

bool MOTE_WIDE(mote_mix_heat)(mote_mixer *mixer, mote_flow *flow, mote_mixing mixing) {
    mixed *all = make_room(mixer, flow);
    if (!all)
        return false;
    for (uint32_t i = 0; i < flow->vectors; i++)
        put_records(flow->places, i, flow->position[i], (floatw){0});
    for (uint32_t i = 0; i < flow->vectors; i++)
        all[i] = begin((vec3w){.x = flow->heat[i]}, weigh_neighbours(flow, i, weights_of(flow, all, i)), (vec3w){0},
                       mixing.share);
    take_passes(flow, all, mixing.passes);
    for (uint32_t i = 0; i < flow->vectors; i++)
        flow->heat[i] = all[i].sum.x / (float)(mixing.passes + 1);
    return true;
}
