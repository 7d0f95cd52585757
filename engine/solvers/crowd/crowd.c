/* The crowd solver: Reynolds's steering behaviours, or boids.
 *
 * Each tick, every member gets a steering vector: the sum of separation, alignment and cohesion with its neighbours
 * (flock.c), some wandering, its goals (goals.c) and the avoidance of colliders ahead (terrain.c). It turns toward
 * that vector as fast as its agility allows. Turning and speed are kept apart, so a member swings round instead of
 * backing up. */
#include "engine/solvers/crowd/crowd.h"

#define WEIGHT(member, usual, help) MOTE_FIELD(NUMBER, mote_crowd, member, "", help, .initial = {usual}, .max = 100)

static const mote_field fields[] = {
    MOTE_FIELD(RANDOM, mote_crowd, speed, "m/s", "Each member's own cruising speed.", .initial = {1}, .max = 1e4),
    MOTE_FIELD(NUMBER, mote_crowd, agility, "m/s²", "How hard it can turn, speed up and brake.", .initial = {4},
               .max = 1e6),
    MOTE_FIELD(NUMBER, mote_crowd, sight, "m", "Others within this distance are its neighbours.", .initial = {0.6f},
               .min = 1e-3, .max = 1e4),
    MOTE_FIELD(NUMBER, mote_crowd, view, "°", "Half the angle in which it sees neighbours to follow.", .initial = {140},
               .max = 180),
    MOTE_FIELD(NUMBER, mote_crowd, spacing, "m", "The room that it wants from neighbours and obstacles.",
               .initial = {0.25f}, .min = 1e-3, .max = 1e4),
    WEIGHT(separation, 2, "How strongly it steers away from neighbours within `spacing`."),
    WEIGHT(alignment, 1, "How strongly it steers the way its neighbours head."),
    WEIGHT(cohesion, 0.5f, "How strongly it steers toward the middle of its neighbours."),
    WEIGHT(wander, 0.1f, "How strongly it meanders by itself."),
    WEIGHT(level, 0, "How strongly it pulls out of a climb or a dive."),
    WEIGHT(avoidance, 4, "How strongly it steers round the system's colliders."),
    MOTE_FIELD(NUMBER, mote_crowd, look_ahead, "s", "How long before it would hit a collider it sees that.",
               .initial = {1}, .max = 60),
    MOTE_FIELD(BOOL, mote_crowd, ground, "", "Walks on the effect's XZ plane and over colliders, instead of flying."),
    MOTE_FIELD(MAP, mote_crowd, goals, "", "Where its members want to go.", .family = &MOTE_WIDE(mote_crowd_goals)),
};

/* How fast a member regains the speed that it wants, in 1/s. */
#define EAGERNESS 4.0f
/* The tangent of the sharpest turn in one tick. A slow member would otherwise turn past its steering vector. */
#define SHARPEST_TURN 0.3f

enum { STREAM_SPEED = 8, STREAM_PACES, STREAM_PHASES = STREAM_PACES + 3 };

MOTE_INLINE vec3w vector_at(float *const axes[3], size_t i) {
    return (vec3w){((const floatw *)axes[0])[i], ((const floatw *)axes[1])[i], ((const floatw *)axes[2])[i]};
}

/* A slow wave of the member's own on each axis. */
static vec3w wander_direction(const mote_members *members, uint32_t i) {
    uintw id = chunk_id(&members->chunk, i);
    floatw seconds = floatw_clamp(chunk_array(&members->chunk, MOTE_AGE)[i] * MOTE_TICK_SECONDS, 0, 1e6f), waves[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        floatw hertz = 0.2f + 0.8f * floatw_random(id, members->binding->key, STREAM_PACES + axis);
        waves[axis] =
            floatw_sin_turns(seconds * hertz + floatw_random(id, members->binding->key, STREAM_PHASES + axis));
    }
    return frame_direction(&members->binding->frame, (vec3w){waves[0], waves[1], waves[2]});
}

static void begin(mote_members *members, const mote_flock *flock, size_t first) {
    const mote_crowd *crowd = members->crowd;
    vec3w up = crowd_up(members->binding);
    uint32_t offsets[MOTE_LANES];
    for (uint32_t lane = 0; lane < MOTE_LANES; lane++)
        offsets[lane] = lane * sizeof *flock->stances;
    for (uint32_t i = 0; i < members->vectors; i++) {
        const struct mote_stance *stances = flock->stances + (first + i) * MOTE_LANES;
        vec3w heading = gather_records(&stances->heading, offsets).vector;
        vec3w flocking = members->flocking[i] = gather_records(&stances->flocking, offsets).vector;
        floatw speed = floatw_draw(crowd->speed, chunk_id(&members->chunk, i), members->binding->key, STREAM_SPEED);
        members->heading[i] = heading;
        members->cruise[i] = floatw_clamp(speed * members->binding->frame.scale, 0, MOTE_STATE_LIMIT);
        members->haste[i] = floatw_splat(1);
        members->limit[i] = floatw_splat(MOTE_STATE_LIMIT);
        members->steering[i] = vec3w_along(flocking, up, -crowd->level * vec3w_dot(heading, up));
        if (crowd->wander > 0)
            members->steering[i] =
                vec3w_along(members->steering[i], wander_direction(members, i), floatw_splat(crowd->wander));
    }
}

static vec3w steered_velocity(const mote_members *members, uint32_t i, floatw speed) {
    vec3w heading = members->heading[i],
          steering = crowd_flatten(members->crowd, members->binding, members->steering[i]);
    floatw ahead = vec3w_dot(steering, heading), most = floatw_splat(members->agility * MOTE_TICK_SECONDS);
    floatw effort = vec3w_length(vec3w_along(steering, heading, -ahead)) + floatw_at_least(-ahead, 0);
    floatw turn = floatw_min(effort, floatw_splat(1)) *
                  floatw_min(most / floatw_at_least(speed, 1e-9f), floatw_splat(SHARPEST_TURN));
    heading = vec3w_normalize(vec3w_along(heading, crowd_sideways(members, i, steering), turn), heading);

    /* Even one that has arrived moves on when it is frightened, or when others press on it. */
    floatw pressed = floatw_clamp(vec3w_dot(members->flocking[i], heading), -1, 1), cruise = members->cruise[i];
    floatw limit = floatw_max(members->limit[i], cruise * floatw_max(pressed, 2 * (members->haste[i] - 1)));
    floatw wanted = floatw_min(cruise * members->haste[i] * (1 + 0.5f * pressed), limit);
    floatw gain = floatw_max(floatw_min((wanted - speed) * (EAGERNESS * MOTE_TICK_SECONDS), most), -most);
    return vec3w_scale(heading, speed + gain);
}

static void accelerate(const mote_members *members, const mote_solver_buffers *buffers, size_t first) {
    for (uint32_t i = 0; i < members->vectors; i++) {
        vec3w before = chunk_vector(&members->chunk, MOTE_VX, i);
        vec3w own = crowd_flatten(members->crowd, members->binding, before);
        vec3w velocity = steered_velocity(members, i, vec3w_length(own));
        velocity = vec3w_along(velocity, vector_at(buffers->acceleration, first + i), floatw_splat(MOTE_TICK_SECONDS));
        velocity = vec3w_scale(velocity, 1 / (1 + ((const floatw *)buffers->drag)[first + i] * MOTE_TICK_SECONDS));
        velocity = vec3w_add(crowd_flatten(members->crowd, members->binding, velocity), vec3w_sub(before, own));
        chunk_set_vector(&members->chunk, MOTE_VX, i, vec3w_clamp(velocity, MOTE_STATE_LIMIT));
    }
}

static bool solve(const mote_binding *binding, const mote_step_plan *plan, mote_solver_buffers *buffers) {
    mote_flock *flock = buffers->state;
    if (!MOTE_WIDE(mote_flock_look)(flock, binding, buffers))
        return false;
    const mote_crowd *crowd = binding->parameters;
    mote_members members = {crowd, plan, binding, .agility = mote_min(crowd->agility * binding->frame.scale, 1e9f),
                            .spacing = crowd_length(binding, crowd->spacing)};
    for (size_t index = 0; index * MOTE_CHUNK_SIZE < buffers->particles.count; index++) {
        mote_solver_yield(buffers);
        members.chunk = mote_solver_chunk(buffers, (uint32_t)index);
        members.vectors = vectors_for(members.chunk.count);
        begin(&members, flock, index * MOTE_VECTORS);
        MOTE_WIDE(mote_crowd_pursue)(&members);
        MOTE_WIDE(mote_crowd_avoid)(&members);
        accelerate(&members, buffers, index * MOTE_VECTORS);
        MOTE_WIDE(mote_crowd_move)(&members, buffers->touched + index * MOTE_CHUNK_SIZE);
    }
    return true;
}

static double cost(const void *parameters) {
    return 600 + MOTE_WIDE(mote_crowd_goals_cost)(&((const mote_crowd *)parameters)->goals);
}

static void free_state(void *state) {
    mote_flock *flock = state;
    mote_grid_free(&flock->grid);
    mote_release(flock->by_slot);
    mote_release(flock->stances);
}

MOTE_SOLVER(crowd) = {MOTE_TYPE("crowd", mote_crowd, fields, "Members that steer by their neighbours and their goals."),
                      cost, .state_size = sizeof(mote_flock), .solve = solve, .free_state = free_state};
