/* Colliders can only be asked what a segment meets, so each particle feels for them both ways along each axis, once a
 * tick. The squares of a normal's components sum to 1, so a wall that several feelers meet still counts once. */
#include "engine/solvers/liquid/flow.h"

#define FAR_BELOW (-1e15f)
/* The share of its way out that a particle too near a wall goes in a substep. */
#define EASING 0.5f
/* In reaches. A wall that comes faster than this in a tick is left to the sweep of the whole move. */
#define MOST_APPROACH 4.0f

typedef struct {
    const mote_step_plan *plan;
    mote_vec3 flat;
    uint32_t feelers;
    float substeps;
    float approach; /* in reaches: at most how far a wall comes in the tick */
    mote_chunk_step step;
    mote_nearby nearby;
} wall_probe;

/* Finds the colliders within reach of a run of vectors. */
static void narrow(const mote_flow *flow, wall_probe *search, uint32_t first, uint32_t vectors) {
    floatw corner[3][MOTE_VECTORS];
    mote_chunk_step *step = &search->step;
    step_open_sweep(step, vectors * MOTE_LANES);
    step->tick_start = flow->origin + first;
    for (int axis = 0; axis < 3; axis++)
        step->chunk.channel[MOTE_X + axis] = (mote_word *)corner[axis];
    for (uint32_t i = 0; i < vectors; i++) {
        floatw most = (1 + search->approach + vec3w_length(flow->velocity[first + i]) * search->substeps) * flow->reach;
        step->from[i] = vec3w_sub(flow->origin[first + i], (vec3w){most, most, most});
        chunk_set_vector(&step->chunk, MOTE_X, i, vec3w_add(flow->origin[first + i], (vec3w){most, most, most}));
    }
    MOTE_WIDE(mote_find_nearby)(search->plan, step, &search->nearby);
    step->chunk = (mote_chunk){.uniform = mote_channel_defaults, .channel[MOTE_ID] = (mote_word *)(flow->id + first)};
}

static bool feel(const mote_flow *flow, const wall_probe *search, uint32_t i, vec3w way, mote_wall *wall) {
    floatw length = 1 + search->approach + floatw_at_least(vec3w_dot(flow->velocity[i], way), 0) * search->substeps;
    mote_segment feeler = {flow->origin[i], vec3w_along(flow->origin[i], way, length * flow->reach), floatw_splat(1),
                           floatw_splat(1)};
    mote_contact at;
    if (!MOTE_WIDE(mote_find_contact)(&search->nearby, &search->step, i % MOTE_VECTORS, &feeler, ~(intw){0}, &at))
        return false;
    intw met = at.crossing.share <= 1;
    vec3w normal = vec3w_normalize(vec3w_flatten(at.crossing.normal, vec3w_splat(search->flat)), (vec3w){0});
    floatw facing = vec3w_dot(normal, way);
    floatw offset = vec3w_dot(normal, flow->position[i]) + facing * length * at.crossing.share;
    *wall = (mote_wall){vec3w_select(met, normal, (vec3w){0}), floatw_select(met, offset, floatw_splat(FAR_BELOW)),
                        floatw_select(met, facing * facing, (floatw){0}), floatw_select(met, at.friction, (floatw){0}),
                        vec3w_scale(vec3w_flatten(at.drift, vec3w_splat(search->flat)),
                                    floatw_splat(1 / (flow->reach * search->substeps)))};
    return true;
}

bool MOTE_WIDE(mote_flow_find_walls)(mote_flow *flow, const mote_step_plan *plan, mote_vec3 flat, float substeps) {
    wall_probe search;
    search.plan = plan;
    search.flat = flat;
    search.feelers = mote_dot(flat, flat) > 0 ? 4 : MOTE_FLOW_FEELERS;
    search.substeps = substeps;
    search.approach = 0;
    flow->has_moving_walls = plan->has_moving_colliders;
    for (uint32_t c = 0; flow->has_moving_walls && c < plan->collider_count; c++)
        if (plan->colliders[c].moves)
            search.approach =
                mote_clamp(mote_collider_travel(&plan->colliders[c]) / flow->reach, search.approach, MOST_APPROACH);
    uint32_t used = 0;
    for (uint32_t i = 0; i < flow->vectors; i++) {
        if (!mote_reserve(&flow->walls, &flow->wall_capacity, (size_t)used + MOTE_FLOW_FEELERS, sizeof(mote_wall)))
            return false;
        if (i % MOTE_VECTORS == 0)
            narrow(flow, &search, i, flow->vectors - i < MOTE_VECTORS ? flow->vectors - i : MOTE_VECTORS);
        flow->first_wall[i] = used;
        for (uint32_t feeler = 0; search.nearby.count && feeler < search.feelers; feeler++) {
            mote_vec3 way = mote_scale(plan->solver.frame.axis[feeler / 2], feeler % 2 ? 1 : -1);
            used += feel(flow, &search, i, vec3w_splat(way), &flow->walls[used]);
        }
    }
    flow->first_wall[flow->vectors] = used;
    return true;
}

void MOTE_WIDE(mote_flow_meet_walls)(mote_flow *flow, uint32_t i) {
    vec3w position = flow->position[i], velocity = flow->velocity[i];
    for (const mote_wall *wall = flow_walls(flow, i), *end = flow_walls(flow, i + 1); wall < end; wall++) {
        floatw room = wall_distance(wall, position) - MOTE_FLOW_CLEARANCE * flow->packing->spacing;
        vec3w relative = vec3w_sub(velocity, wall->velocity);
        floatw leaving = vec3w_dot(relative, wall->normal);
        floatw impulse = floatw_at_least(-leaving - floatw_at_least(room, 0), 0);
        vec3w sliding = vec3w_along(relative, wall->normal, -leaving);
        floatw lost =
            floatw_min(wall->friction * impulse / floatw_at_least(vec3w_length(sliding), 1e-12f), floatw_splat(1));
        velocity = vec3w_along(vec3w_along(velocity, wall->normal, impulse), sliding, -lost);
        position = vec3w_along(position, wall->normal, EASING * wall->share * floatw_clamp(-room, 0, 1));
    }
    flow->position[i] = vec3w_select(flow->frozen[i], flow->position[i], position);
    flow->velocity[i] = vec3w_select(flow->frozen[i], flow->velocity[i], velocity);
}

void MOTE_WIDE(mote_flow_move_walls)(mote_flow *flow) {
    for (mote_wall *wall = flow->walls; wall < flow_walls(flow, flow->vectors); wall++)
        wall->offset += vec3w_dot(wall->normal, wall->velocity);
}
