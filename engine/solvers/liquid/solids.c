/* Frozen particles that touch make one rigid body. Bodies are found afresh each tick, so they melt, break apart and
 * freeze together with no state of their own. */
#include "engine/solvers/liquid/flow.h"

/* In reaches. */
#define BOND 0.85f
/* Each particle's own moment of inertia, which keeps a row of them from having none. */
#define OWN_INERTIA 0.05f
/* In radians a substep. */
#define MOST_SPIN 0.5f
#define CONTACT_ROUNDS 2
/* The share of its spin that a body on a wall loses in a substep. It would rock on its knobbly base for ever. */
#define ROLLING_LOSS 0.08f

struct mote_frozen_body {
    float mass;
    bool on_wall;
    mote_vec3 anchor;         /* one of its particles; sums are taken from here to keep their digits */
    mote_vec3 center;         /* from the anchor */
    mote_vec3 velocity, spin; /* while summing, momentum and angular momentum */
    mote_vec3 inertia[3];     /* and then its inverse */
};

static mote_vec3 lane_of(const vec3w *array, uint32_t slot) {
    const float *x = (const float *)(array + slot / MOTE_LANES) + slot % MOTE_LANES;
    return (mote_vec3){x[0], x[MOTE_LANES], x[(size_t)2 * MOTE_LANES]};
}

static void set_lane(vec3w *array, uint32_t slot, mote_vec3 value) {
    float *x = (float *)(array + slot / MOTE_LANES) + slot % MOTE_LANES;
    x[0] = value.x;
    x[MOTE_LANES] = value.y;
    x[(size_t)2 * MOTE_LANES] = value.z;
}

static bool is_frozen(const mote_flow *flow, uint32_t slot) {
    return slot < flow->count && ((const int32_t *)flow->frozen)[slot];
}

static uint32_t root_of(uint32_t *parent, uint32_t slot) {
    while (parent[slot] != slot)
        slot = parent[slot] = parent[parent[slot]];
    return slot;
}

/* A slot's parent always comes before it. */
static void join_neighbours(mote_flow *flow, uint32_t slot) {
    uint32_t *parent = flow->solid_of, i = slot / MOTE_LANES, root = slot;
    mote_vec3 here = lane_of(flow->position, slot);
    parent[slot] = slot;
    for (const uint32_t *row = flow_rows(flow, i), *end = flow_rows(flow, i + 1); row < end; row += MOTE_LANES) {
        uint32_t other = row[slot % MOTE_LANES] / sizeof(mote_record4);
        if (other > slot || !is_frozen(flow, other) || parent[other] == root)
            continue;
        mote_vec3 apart = mote_sub(lane_of(flow->position, other), here);
        if (mote_dot(apart, apart) > BOND * BOND)
            continue;
        other = root_of(parent, other);
        uint32_t first = other < root ? other : root;
        root = parent[root] = parent[other] = first;
    }
}

bool MOTE_WIDE(mote_flow_find_solids)(mote_flow *flow) {
    for (uint32_t slot = 0; slot < flow->count; slot++)
        if (is_frozen(flow, slot))
            join_neighbours(flow, slot);
    uint32_t *solid_of = flow->solid_of;
    for (uint32_t slot = 0; slot < flow->count; slot++)
        if (is_frozen(flow, slot))
            solid_of[slot] = solid_of[slot] == slot ? flow->solid_count++ : solid_of[solid_of[slot]];
    return mote_reserve(&flow->solids, &flow->solid_capacity, flow->solid_count, sizeof(mote_frozen_body));
}

/* Adds `mass` at `arm` to the inertia. */
static void add_inertia(mote_frozen_body *solid, mote_vec3 arm, float mass) {
    mote_vec3 moment = mote_scale(arm, mass);
    float whole = mote_dot(arm, moment);
    solid->inertia[0] = mote_add(solid->inertia[0], mote_sub((mote_vec3){whole, 0, 0}, mote_scale(moment, arm.x)));
    solid->inertia[1] = mote_add(solid->inertia[1], mote_sub((mote_vec3){0, whole, 0}, mote_scale(moment, arm.y)));
    solid->inertia[2] = mote_add(solid->inertia[2], mote_sub((mote_vec3){0, 0, whole}, mote_scale(moment, arm.z)));
}

static void add_particle(mote_frozen_body *solid, mote_vec3 position, mote_vec3 velocity) {
    if (solid->mass == 0)
        solid->anchor = position;
    mote_vec3 arm = mote_sub(position, solid->anchor);
    solid->mass += 1;
    solid->center = mote_add(solid->center, arm);
    solid->velocity = mote_add(solid->velocity, velocity);
    solid->spin = mote_add(solid->spin, mote_cross(arm, velocity));
    add_inertia(solid, arm, 1);
}

static mote_vec3 spin_from(const mote_frozen_body *solid, mote_vec3 torque) {
    return (mote_vec3){mote_dot(solid->inertia[0], torque), mote_dot(solid->inertia[1], torque),
                       mote_dot(solid->inertia[2], torque)};
}

static void invert_inertia(mote_frozen_body *solid) {
    mote_vec3 *rows = solid->inertia;
    float trace = rows[0].x + rows[1].y + rows[2].z, scale = 1 / mote_max(trace, OWN_INERTIA);
    /* However long and thin the body, the matrix stays one that floats can invert. */
    float least = mote_max(OWN_INERTIA * scale, 1e-3f);
    mote_vec3 a = mote_add(mote_scale(rows[0], scale), (mote_vec3){least, 0, 0});
    mote_vec3 b = mote_add(mote_scale(rows[1], scale), (mote_vec3){0, least, 0});
    mote_vec3 c = mote_add(mote_scale(rows[2], scale), (mote_vec3){0, 0, least});
    float determinant = mote_dot(a, mote_cross(b, c)), factor = determinant > 1e-6f ? scale / determinant : 0;
    rows[0] = mote_scale(mote_cross(b, c), factor);
    rows[1] = mote_scale(mote_cross(c, a), factor);
    rows[2] = mote_scale(mote_cross(a, b), factor);
}

static void finish_sums(mote_frozen_body *solid) {
    solid->center = mote_scale(solid->center, 1 / solid->mass);
    mote_vec3 momentum = mote_sub(solid->spin, mote_cross(solid->center, solid->velocity));
    solid->velocity = mote_scale(solid->velocity, 1 / solid->mass);
    add_inertia(solid, solid->center, -solid->mass);
    invert_inertia(solid);
    solid->spin = spin_from(solid, momentum);
}

static mote_vec3 arm_of(const mote_frozen_body *solid, mote_vec3 position) {
    return mote_sub(mote_sub(position, solid->anchor), solid->center);
}

/* Pushes at `arm` along `way` until the speed there has risen by `change`, or by an impulse of `most`, and returns it.
 */
static float strike(mote_frozen_body *solid, mote_vec3 arm, mote_vec3 way, float change, float most) {
    mote_vec3 torque = mote_cross(arm, way), spin = spin_from(solid, torque);
    float impulse = mote_min(change / (1 / solid->mass + mote_max(mote_dot(torque, spin), 0)), most);
    solid->velocity = mote_add(solid->velocity, mote_scale(way, impulse / solid->mass));
    solid->spin = mote_add(solid->spin, mote_scale(spin, impulse));
    return impulse;
}

static void meet_walls(mote_flow *flow, uint32_t slot) {
    uint32_t i = slot / MOTE_LANES, lane = slot % MOTE_LANES;
    mote_frozen_body *solid = &flow->solids[flow->solid_of[slot]];
    mote_vec3 position = lane_of(flow->position, slot), arm = arm_of(solid, position);
    for (const mote_wall *wall = flow_walls(flow, i), *end = flow_walls(flow, i + 1); wall < end; wall++) {
        if (wall->share[lane] == 0)
            continue;
        mote_vec3 normal = lane_of(&wall->normal, lane);
        mote_vec3 velocity =
            mote_sub(mote_add(solid->velocity, mote_cross(solid->spin, arm)), lane_of(&wall->velocity, lane));
        float room = mote_dot(normal, position) - wall->offset[lane] - MOTE_FLOW_CLEARANCE * flow->packing->spacing;
        float leaving = mote_dot(velocity, normal), excess = -leaving - mote_max(room, 0);
        if (excess <= 0)
            continue;
        solid->on_wall = true;
        float impulse = strike(solid, arm, normal, excess, MOTE_STATE_LIMIT);
        mote_vec3 back = mote_sub(mote_scale(normal, leaving), velocity);
        float sliding = mote_length(back);
        if (sliding > 1e-9f)
            strike(solid, arm, mote_scale(back, 1 / sliding), sliding, impulse * wall->friction[lane]);
    }
}

/* Cayley's form is an exact rotation, so a spinning body keeps its shape. */
static mote_vec3 move_of(const mote_frozen_body *solid, mote_vec3 arm) {
    mote_vec3 half = mote_scale(solid->spin, 0.5f), across = mote_cross(half, arm);
    mote_vec3 turn = mote_scale(mote_add(across, mote_cross(half, across)), 2 / (1 + mote_dot(half, half)));
    return mote_add(solid->velocity, turn);
}

void MOTE_WIDE(mote_flow_stiffen_solids)(mote_flow *flow) {
    mote_zero(flow->solids, flow->solid_count * sizeof(mote_frozen_body));
    for (uint32_t slot = 0; slot < flow->count; slot++)
        if (is_frozen(flow, slot))
            add_particle(&flow->solids[flow->solid_of[slot]], lane_of(flow->position, slot),
                         lane_of(flow->velocity, slot));
    for (uint32_t i = 0; i < flow->solid_count; i++)
        finish_sums(&flow->solids[i]);
    for (int round = 0; round < CONTACT_ROUNDS; round++)
        for (uint32_t slot = 0; slot < flow->count; slot++)
            if (is_frozen(flow, slot))
                meet_walls(flow, slot);
    for (mote_frozen_body *solid = flow->solids; solid < flow->solids + flow->solid_count; solid++)
        solid->spin = mote_scale(solid->spin, (solid->on_wall ? 1 - ROLLING_LOSS : 1) * MOST_SPIN /
                                                  mote_max(mote_length(solid->spin), MOST_SPIN));
    for (uint32_t slot = 0; slot < flow->count; slot++) {
        if (!is_frozen(flow, slot))
            continue;
        const mote_frozen_body *solid = &flow->solids[flow->solid_of[slot]];
        set_lane(flow->velocity, slot, move_of(solid, arm_of(solid, lane_of(flow->position, slot))));
    }
}
