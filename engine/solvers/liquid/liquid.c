/* The liquid solver: weakly compressible smoothed-particle hydrodynamics (WCSPH) in small substeps.
 *
 * Once a tick it sorts the particles into a grid, lists their neighbours (neighbours.c), finds the nearby colliders
 * as planes (walls.c), joins frozen particles into rigid bodies (solids.c) and adds surface tension (tension.c).
 * Each substep sums the neighbours into a density, turns any excess over the rest density into pressure, and
 * accelerates by pressure and viscosity (pressure.c, mixing.c). Heat is then conducted (heat.c), and each particle's
 * whole move is swept against the real colliders. */
#include "engine/solvers/liquid/limits.h"
#include "engine/solvers/liquid/mixing.h"

/* In reaches. Only tension gives weight to neighbours further off. */
#define SHORT_SEARCH 0.93f
/* In reaches. A fixed offset of each particle's own gives two at one point a way to part. */
#define JITTER 0.002f
/* A particle starts to take speed from pressure at the first age, and takes all of it by the second. In ticks. */
#define YOUNG 2.0f
#define GROWN 8.0f
/* The most that one step can carry and stay stable. */
#define MOST_MIXING 0.8f
#define MOST_TENSION 0.04f
/* A liquid that mixes less than this in a tick takes all its viscosity in one substep, which is quicker. */
#define THIN 0.1f
#define FAR_AWAY 1e15f

typedef struct {
    uint32_t dimensions, substeps;
    float spacing, viscosity, tension, wetting;
    float conduction, exposure, ambient, melting_point;
} liquid;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, liquid, spacing, "m", "At rest each particle fills a cube, or in 2D a square, of this edge.",
               .initial = {0.1f}, .min = 1e-3, .max = 1e3),
    MOTE_FIELD(COUNT, liquid, dimensions, "", "2 keeps it in the effect's XY plane.", .initial = {3}, .min = 2,
               .max = 3),
    MOTE_FIELD(COUNT, liquid, substeps, "", "Steps in a tick. Twice as many make it a quarter as compressible.",
               .initial = {4}, .min = 1, .max = 32),
    MOTE_FIELD(NUMBER, liquid, viscosity, "m²/s", "Kinematic viscosity.", .initial = {0.003f}, .max = 1e4),
    MOTE_FIELD(NUMBER, liquid, tension, "m³/s²", "Surface tension over density.", .max = 1e4),
    MOTE_FIELD(NUMBER, liquid, wetting, "", "With `tension`: 0 beads on colliders; 1 spreads over them and clings.",
               .initial = {0.5f}, .max = 1),
    MOTE_FIELD(NUMBER, liquid, conduction, "m²/s", "Thermal diffusivity: how fast heat passes between neighbours.",
               .max = 1e4),
    MOTE_FIELD(NUMBER, liquid, exposure, "1/s", "How fast the surface takes on the `ambient` heat.", .max = 1000),
    MOTE_FIELD(NUMBER, liquid, ambient, "", "The heat of the surroundings.", .max = 1),
    MOTE_FIELD(NUMBER, liquid, melting_point, "", "Particles with less heat than this are solid.", .max = 1),
};

/* In two dimensions and in three. Particles at rest lie in no lattice, so these are measured from pools. */
static const mote_packing packings[] = {
    {1 / 2.2f, 0.83f, 0.42f, 4.0f, 1.73f, 0.121f, 1.45f, 2.2f, 1.7f, 2.5f},
    {1 / 1.8f, 0.644f, 0.26f, 4.7f, 1.76f, 0.12f, 1.6f, 2.3f, 2.0f, 2.3f},
};

/* One tick's scales and plane. */
typedef struct {
    float substeps, seconds; /* of a substep */
    mote_vec3 flat, middle;  /* the normal of a 2D liquid's plane, or 0, and a point in it */
} step_scales;

typedef struct {
    mote_flow flow;
    mote_mixer mixer;
} liquid_state;

/* The share of a neighbour's weight that passes in `seconds`. Parameters are in the effect's units, which scale. */
static float share_for(const liquid *own, float diffusivity, float seconds) {
    const mote_packing *rest = &packings[own->dimensions - 2];
    float reach = own->spacing / rest->spacing;
    return diffusivity * seconds / (reach * reach * rest->spread);
}

static float most_share(const liquid *own) {
    return MOST_MIXING / packings[own->dimensions - 2].contact;
}

static mote_mixing mixing_for(const liquid *own, float diffusivity, float seconds) {
    return mote_mixing_for(share_for(own, diffusivity, seconds), most_share(own));
}

/* In reaches and ticks. */
static float stress_for(const liquid *own, float tension) {
    const mote_packing *rest = &packings[own->dimensions - 2];
    float reach = own->spacing / rest->spacing;
    return tension * MOTE_TICK_SECONDS * MOTE_TICK_SECONDS / (reach * reach * reach) * rest->stress;
}

mote_liquid_limits MOTE_WIDE(mote_liquid_limits_of)(const void *parameters) {
    const liquid *own = parameters;
    float conduction = mote_mixing_gain(MOTE_MOST_PASSES) * most_share(own) / share_for(own, 1, MOTE_TICK_SECONDS);
    return (mote_liquid_limits){conduction * (float)own->substeps, MOST_TENSION / stress_for(own, 1), conduction};
}

static double mixing_cost(mote_mixing mixing) {
    return mixing.passes ? 60 + 25.0 * mixing.passes : 0;
}

static double cost(const void *parameters) {
    const liquid *own = parameters;
    mote_mixing viscous = mixing_for(own, own->viscosity, MOTE_TICK_SECONDS / (float)own->substeps);
    return 500 + (200 + mixing_cost(viscous)) * own->substeps +
           mixing_cost(mixing_for(own, own->conduction, MOTE_TICK_SECONDS));
}

static void *take(floatw **next, size_t vectors) {
    *next += vectors;
    return *next - vectors;
}

static bool lay_out(mote_flow *flow, uint32_t count) {
    flow->count = count;
    flow->vectors = (count + MOTE_WIDEST_VECTOR - 1) / MOTE_WIDEST_VECTOR * (MOTE_WIDEST_VECTOR / MOTE_LANES);
    flow->solid_count = 0;
    /* The arrays below take 32 words for each slot. */
    size_t length = flow->vectors + MOTE_WIDEST_VECTOR / MOTE_LANES;
    if (!mote_reserve(&flow->memory, &flow->capacity, 32 * length, sizeof(floatw)))
        return false;
    floatw *next = flow->memory;
    vec3w **vectors[] = {&flow->origin, &flow->start, &flow->position, &flow->velocity, &flow->acceleration};
    for (size_t i = 0; i < MOTE_COUNT_OF(vectors); i++)
        *vectors[i] = take(&next, 3 * length);
    flow->places = take(&next, 4 * length);
    flow->motions = take(&next, 4 * length);
    flow->keep = take(&next, length);
    flow->grown = take(&next, length);
    flow->pressure = take(&next, length);
    flow->heat = take(&next, length);
    flow->frozen = take(&next, length);
    flow->id = take(&next, length);
    flow->first_row = take(&next, length);
    flow->first_wall = take(&next, length);
    flow->solid_of = take(&next, length);
    flow->places[flow_far_slot(flow)] = (mote_record4){FAR_AWAY, FAR_AWAY, FAR_AWAY, 0};
    flow->motions[flow_far_slot(flow)] = (mote_record4){0};
    return true;
}

MOTE_INLINE vec3w in_plane(const step_scales *scales, vec3w point) {
    vec3w normal = vec3w_splat(scales->flat);
    return vec3w_along(point, normal, vec3w_dot(vec3w_sub(vec3w_splat(scales->middle), point), normal));
}

/* Three arrays that nothing else needs before loading or after the substeps. */
static float *spare_array(const mote_flow *flow, int axis) {
    return (float *)((floatw *)flow->acceleration + (size_t)axis * flow->vectors);
}

MOTE_INLINE void put_spare(const mote_flow *flow, uint32_t i, vec3w value) {
    ((floatw *)spare_array(flow, 0))[i] = value.x;
    ((floatw *)spare_array(flow, 1))[i] = value.y;
    ((floatw *)spare_array(flow, 2))[i] = value.z;
}

/* Neighbours are listed for the middle of the tick. Those that this misses are at the edge, and weigh almost nothing.
 */
static bool sort(mote_flow *flow, const mote_chunk *particles, const step_scales *scales, float radius) {
    for (uint32_t i = 0; i < flow->vectors; i++) {
        vec3w halfway = vec3w_along(chunk_vector(particles, MOTE_X, i), chunk_vector(particles, MOTE_VX, i),
                                    floatw_splat(MOTE_TICK_SECONDS / 2));
        put_spare(flow, i, in_plane(scales, halfway));
    }
    const float *const halfway[3] = {spare_array(flow, 0), spare_array(flow, 1), spare_array(flow, 2)};
    return MOTE_WIDE(mote_grid_build)(&flow->grid, halfway, flow->count, radius * flow->reach);
}

MOTE_INLINE vec3w gather_vector(float *const arrays[3], const uint32_t *index) {
    return (vec3w){gather_floats(arrays[0], index), gather_floats(arrays[1], index), gather_floats(arrays[2], index)};
}

static void load(mote_flow *flow, const mote_solver_buffers *buffers, const step_scales *scales, float melting_point) {
    float *const *channel = (float *const *)buffers->particles.channel;
    vec3w flat = vec3w_splat(scales->flat);
    floatw per_metre = floatw_splat(1 / flow->reach), per_speed = per_metre * scales->seconds;
    for (uint32_t i = 0; i < flow->vectors; i++) {
        const uint32_t *index = flow->grid.particle + (size_t)i * MOTE_LANES;
        uintw id = {0};
        for (uint32_t lane = 0; lane < MOTE_LANES; lane++)
            id[lane] = buffers->particles.channel[MOTE_ID][index[lane]].bits;
        vec3w jitter = {floatw_random(id, 0, 0) - 0.5f, floatw_random(id, 0, 1) - 0.5f, floatw_random(id, 0, 2) - 0.5f};
        flow->id[i] = id;
        flow->origin[i] = gather_vector(channel + MOTE_X, index);
        flow->start[i] = flow->position[i] = vec3w_along(vec3w_scale(in_plane(scales, flow->origin[i]), per_metre),
                                                         vec3w_flatten(jitter, flat), floatw_splat(JITTER));
        flow->velocity[i] = vec3w_scale(vec3w_flatten(gather_vector(channel + MOTE_VX, index), flat), per_speed);
        flow->acceleration[i] =
            vec3w_scale(vec3w_flatten(gather_vector(buffers->acceleration, index), flat), per_speed * scales->seconds);
        flow->keep[i] = 1 / (1 + gather_floats(buffers->drag, index) * scales->seconds);
        floatw growth = floatw_clamp((gather_floats(channel[MOTE_AGE], index) - YOUNG) * (1 / (GROWN - YOUNG)), 0, 1);
        flow->grown[i] = growth * growth;
        flow->heat[i] = gather_floats(channel[MOTE_HEAT], index);
        flow->frozen[i] = flow->heat[i] < melting_point;
    }
}

static void finish_substep(mote_flow *flow) {
    if (flow->solid_count)
        MOTE_WIDE(mote_flow_stiffen_solids)(flow);
    for (uint32_t i = 0; i < flow->vectors; i++) {
        if (flow_walls(flow, i) != flow_walls(flow, i + 1))
            MOTE_WIDE(mote_flow_meet_walls)(flow, i);
        flow->position[i] = vec3w_add(flow->position[i], flow->velocity[i]);
    }
    if (flow->has_moving_walls)
        MOTE_WIDE(mote_flow_move_walls)(flow);
}

/* Liquid lies about half a spacing from a wall, and that is its touch. */
MOTE_INLINE intw lies_on_wall(const mote_flow *flow, uint32_t i) {
    intw lies = {0};
    for (const mote_wall *wall = flow_walls(flow, i), *end = flow_walls(flow, i + 1); wall < end; wall++)
        lies |= wall_distance(wall, flow->position[i]) < 0.7f * flow->packing->spacing;
    return lies;
}

/* Walls are only the planes that feelers found, so the whole move is swept too. That is why nothing leaks. */
static void store(mote_flow *flow, const mote_step_plan *plan, mote_solver_buffers *buffers,
                  const step_scales *scales) {
    float *const *channel = (float *const *)buffers->particles.channel;
    floatw *from = (floatw *)flow->places;
    int32_t *stopped = (int32_t *)flow->solid_of;
    mote_moves moves = {flow->count, .from_left = 1, .id = (const uint32_t *)flow->id, .touched = stopped};
    for (int axis = 0; axis < 3; axis++) {
        moves.from[axis] = (float *)(from + (size_t)axis * flow->vectors);
        moves.to[axis] = spare_array(flow, axis);
    }
    for (uint32_t i = 0; i < flow->vectors; i++) {
        vec3w origin = flow->origin[i], moved = vec3w_sub(flow->position[i], flow->start[i]);
        from[i] = origin.x;
        from[i + flow->vectors] = origin.y;
        from[i + 2 * flow->vectors] = origin.z;
        put_spare(
            flow, i,
            vec3w_clamp(in_plane(scales, vec3w_along(origin, moved, floatw_splat(flow->reach))), MOTE_STATE_LIMIT));
        flow->frozen[i] = lies_on_wall(flow, i);
        ((intw *)stopped)[i] = (intw){0};
    }
    MOTE_WIDE(mote_confine)(plan, &moves);
    float speed = flow->reach / scales->seconds;
    for (uint32_t slot = 0; slot < flow->count; slot++) {
        uint32_t particle = flow->grid.particle[slot];
        const float *velocity = (const float *)(flow->velocity + slot / MOTE_LANES) + slot % MOTE_LANES;
        for (size_t axis = 0; axis < 3; axis++) {
            float to = moves.to[axis][slot], swept = (to - moves.from[axis][slot]) * MOTE_TICK_RATE;
            /* Adding 0 turns -0 into 0, since padding may or may not have done so. */
            channel[MOTE_X + axis][particle] = to + 0.0f;
            channel[MOTE_VX + axis][particle] = (stopped[slot] ? swept : velocity[axis * MOTE_LANES] * speed) + 0.0f;
        }
        channel[MOTE_HEAT][particle] = ((const float *)flow->heat)[slot];
        buffers->touched[particle] = stopped[slot] | ((const int32_t *)flow->frozen)[slot];
    }
}

static bool take_substeps(liquid_state *state, const liquid *own, const step_scales *scales,
                          const mote_solver_buffers *buffers) {
    mote_mixing each = mixing_for(own, own->viscosity, scales->seconds);
    float whole = mote_min(share_for(own, own->viscosity, MOTE_TICK_SECONDS), most_share(own));
    for (uint32_t i = 0; i < own->substeps; i++) {
        mote_solver_yield(buffers);
        MOTE_WIDE(mote_flow_accelerate)(&state->flow, each.passes ? 0 : whole > THIN ? each.share : i == 0 ? whole : 0);
        if (each.passes && !MOTE_WIDE(mote_mix_velocities)(&state->mixer, &state->flow, each))
            return false;
        finish_substep(&state->flow);
    }
    return true;
}

static bool pass_heat(liquid_state *state, const liquid *own) {
    mote_mixing conduction = mixing_for(own, own->conduction, MOTE_TICK_SECONDS);
    if (conduction.passes && !MOTE_WIDE(mote_mix_heat)(&state->mixer, &state->flow, conduction))
        return false;
    MOTE_WIDE(mote_flow_conduct)
    (&state->flow, conduction.passes ? 0 : conduction.share, own->exposure * MOTE_TICK_SECONDS, own->ambient);
    return true;
}

static bool solve(const mote_binding *binding, const mote_step_plan *plan, mote_solver_buffers *buffers) {
    const liquid *own = binding->parameters;
    const mote_packing *rest = &packings[own->dimensions - 2];
    step_scales scales = {(float)own->substeps, MOTE_TICK_SECONDS / (float)own->substeps,
                          own->dimensions == 2 ? binding->frame.axis[2] : (mote_vec3){0}, binding->frame.origin};
    float reach = own->spacing / rest->spacing;
    liquid_state *state = buffers->state;
    mote_flow *flow = &state->flow;
    flow->packing = rest;
    flow->reach = mote_clamp(reach * binding->frame.scale, 1e-6f, 1e6f);
    if (!lay_out(flow, buffers->particles.count) ||
        !sort(flow, &buffers->particles, &scales, own->tension > 0 ? 1 : SHORT_SEARCH))
        return false;
    load(flow, buffers, &scales, own->melting_point);
    mote_solver_yield(buffers);
    if (!MOTE_WIDE(mote_flow_find_neighbours)(flow))
        return false;
    mote_solver_yield(buffers);
    if (!MOTE_WIDE(mote_flow_find_walls)(flow, plan, scales.flat, scales.substeps) ||
        (own->melting_point > 0 && !MOTE_WIDE(mote_flow_find_solids)(flow)))
        return false;
    if (own->tension > 0) {
        float tension = mote_min(stress_for(own, own->tension), MOST_TENSION) / (scales.substeps * scales.substeps);
        MOTE_WIDE(mote_flow_add_tension)(flow, tension, own->wetting, scales.substeps);
    }
    if (!take_substeps(state, own, &scales, buffers) ||
        ((own->conduction > 0 || own->exposure > 0) && !pass_heat(state, own)))
        return false;
    mote_solver_yield(buffers);
    store(flow, plan, buffers, &scales);
    return true;
}

static void free_state(void *state) {
    mote_flow *flow = &((liquid_state *)state)->flow;
    mote_mixer_free(&((liquid_state *)state)->mixer);
    mote_grid_free(&flow->grid);
    mote_release(flow->memory);
    mote_release(flow->rows);
    mote_release(flow->walls);
    mote_release(flow->solids);
}

MOTE_SOLVER(liquid) = {
    MOTE_TYPE("liquid", liquid, fields, "Pressure, viscosity, surface tension and heat between neighbours.",
              .roles = 0),
    cost,
    .writes = 1U << MOTE_HEAT,
    .feelers = MOTE_FLOW_FEELERS,
    .state_size = sizeof(liquid_state),
    .solve = solve,
    .free_state = free_state,
};
