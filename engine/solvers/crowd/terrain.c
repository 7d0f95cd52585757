/* How members meet colliders: feeling ahead for them, sliding along them and walking over them. */
#include "engine/solvers/crowd/crowd.h"

/* The steepest slope that a walker takes for ground, as its tangent and its cosine. */
#define STEEPEST_RISE 1.5f
#define STEEPEST_COSINE 0.555f
/* In m/s². It brings down a walker who is born in the air or steps off an edge. */
#define FALL 9.81f
/* In footing gaps: a walker this near above the ground stands on it. */
#define FOOTHOLD 10.0f

enum { STREAM_WHISKER = 16 };

typedef floatw axes[3][MOTE_VECTORS];

MOTE_INLINE vec3w axes_get(axes of, uint32_t i) {
    return (vec3w){of[0][i], of[1][i], of[2][i]};
}

MOTE_INLINE void axes_set(axes of, uint32_t i, vec3w value) {
    value = vec3w_clamp(value, MOTE_STATE_LIMIT);
    of[0][i] = value.x;
    of[1][i] = value.y;
    of[2][i] = value.z;
}

/* A ray is cast against the colliders as they stand at one end of the tick. */
enum { AT_END, AT_START };

typedef struct {
    mote_crossing crossing;
    vec3w drift;
} ray_hit;

/* Where each member's ray first meets a collider. */
static void cast(const mote_members *members, axes from, axes to, float ticks_left, ray_hit *hits) {
    mote_chunk_step step;
    step_open_sweep(&step, members->chunk.count);
    step.chunk = members->chunk;
    vec3w tick_start[MOTE_VECTORS];
    step.tick_start = tick_start;
    for (int axis = 0; axis < 3; axis++)
        step.chunk.channel[MOTE_X + axis] = (mote_word *)to[axis];
    for (uint32_t i = 0; i < step.vectors; i++) {
        step.from[i] = axes_get(from, i);
        tick_start[i] = chunk_vector(&members->chunk, MOTE_X, i);
    }
    mote_nearby nearby;
    MOTE_WIDE(mote_find_nearby)(members->plan, &step, &nearby);
    for (uint32_t i = 0; i < step.vectors; i++) {
        mote_segment ray = {step.from[i], axes_get(to, i), floatw_splat(ticks_left), floatw_splat(ticks_left)};
        mote_contact at;
        bool meets =
            nearby.count && MOTE_WIDE(mote_find_contact)(&nearby, &step, i, &ray, chunk_alive(&step.chunk, i), &at);
        hits[i] = meets ? (ray_hit){at.crossing, at.drift} : (ray_hit){.crossing.share = floatw_splat(MOTE_NEVER)};
    }
}

/* Adds to `warning` the normal of what one whisker feels, the more the nearer it is. `side` is -1, 0 or 1. */
static void feel(const mote_members *members, float side, vec3w *warning) {
    const mote_binding *binding = members->binding;
    uint32_t key = mote_mix(binding->key, (uint32_t)binding->tick);
    axes from, to;
    for (uint32_t i = 0; i < members->vectors; i++) {
        vec3w position = chunk_vector(&members->chunk, MOTE_X, i),
              out = vec3w_cross(members->heading[i], crowd_up(binding));
        if (!members->crowd->ground)
            out = crowd_sideways(members, i,
                                 frame_direction(&binding->frame, vec3w_random_direction(chunk_id(&members->chunk, i),
                                                                                         key, STREAM_WHISKER)));
        floatw reach =
            vec3w_length(chunk_vector(&members->chunk, MOTE_VX, i)) * members->crowd->look_ahead + members->spacing;
        vec3w tip = vec3w_along(position, members->heading[i], side == 0 ? reach : 0.4f * reach);
        axes_set(from, i, position);
        axes_set(to, i, vec3w_along(tip, out, floatw_splat(side * members->spacing)));
    }
    ray_hit felt[MOTE_VECTORS];
    cast(members, from, to, AT_START, felt);
    for (uint32_t i = 0; i < members->vectors; i++) {
        intw blocked = felt[i].crossing.share <= 1;
        if (members->crowd->ground)
            blocked &= vec3w_dot(felt[i].crossing.normal, crowd_up(binding)) < STEEPEST_COSINE;
        warning[i] = vec3w_select(blocked, vec3w_along(warning[i], felt[i].crossing.normal, 1 - felt[i].crossing.share),
                                  warning[i]);
    }
}

/* One whisker points ahead, and a shorter one to either side. A flier's pair turns at random from tick to tick. */
void MOTE_WIDE(mote_crowd_avoid)(mote_members *members) {
    const mote_crowd *crowd = members->crowd;
    if (!members->plan->collider_count || crowd->avoidance == 0)
        return;
    vec3w warning[MOTE_VECTORS];
    mote_zero(warning, members->vectors * sizeof *warning);
    for (int side = -1; side <= 1; side++)
        feel(members, (float)side, warning);
    for (uint32_t i = 0; i < members->vectors; i++) {
        floatw alarm = crowd->avoidance * vec3w_length(warning[i]);
        vec3w aside = crowd_sideways(members, i, crowd_flatten(crowd, members->binding, warning[i]));
        /* Other wishes may not steer it back toward the obstacle. */
        floatw against = floatw_at_least(-vec3w_dot(members->steering[i], aside), 0);
        members->steering[i] =
            vec3w_along(members->steering[i], aside, alarm + against * floatw_min(alarm, floatw_splat(1)));
    }
}

/* Moves each member from `at` by its velocity and its drift, along whatever it meets, which takes the rest of that
 * velocity away. */
static void slide(const mote_members *members, axes at, const vec3w *drifts, int32_t *touched) {
    const mote_chunk *chunk = &members->chunk;
    axes from;
    for (uint32_t i = 0; i < members->vectors; i++) {
        axes_set(from, i, axes_get(at, i));
        vec3w carried = vec3w_add(axes_get(at, i), drifts[i]);
        axes_set(at, i, vec3w_along(carried, chunk_vector(chunk, MOTE_VX, i), floatw_splat(MOTE_TICK_SECONDS)));
    }
    mote_moves moves = {.count = chunk->count,
                        .from_left = 1,
                        .from = {(float *)from[0], (float *)from[1], (float *)from[2]},
                        .to = {(float *)at[0], (float *)at[1], (float *)at[2]},
                        .id = (const uint32_t *)chunk->channel[MOTE_ID],
                        .touched = touched};
    for (int axis = 0; axis < 3; axis++)
        moves.tick_start[axis] = &chunk->channel[MOTE_X + axis]->number;
    MOTE_WIDE(mote_confine)(members->plan, &moves);
    for (uint32_t i = 0; i < members->vectors; i++) {
        vec3w made = vec3w_scale(vec3w_sub(axes_get(at, i), vec3w_add(axes_get(from, i), drifts[i])),
                                 floatw_splat(MOTE_TICK_RATE));
        chunk_set_vector(chunk, MOTE_VX, i, vec3w_select(((intw *)touched)[i], made, chunk_vector(chunk, MOTE_VX, i)));
    }
}

MOTE_INLINE floatw height_of(const mote_members *members, vec3w point) {
    return vec3w_dot(vec3w_sub(point, vec3w_splat(members->binding->frame.origin)), crowd_up(members->binding));
}

/* Wider than rounding at this place, so a walker stays above what it stands on. */
MOTE_INLINE floatw footing_gap(const mote_members *members, vec3w point) {
    return crowd_length(members->binding, 1e-4f) + 1e-6f * vec3w_length(point);
}

/* Moves each member straight up by `rise`, or down if that is negative, and leaves there how far it got. */
static void lift(const mote_members *members, axes at, floatw *rise, float ticks_left) {
    vec3w up = crowd_up(members->binding);
    axes to;
    for (uint32_t i = 0; i < members->vectors; i++)
        axes_set(to, i, vec3w_along(axes_get(at, i), up, rise[i]));
    ray_hit met[MOTE_VECTORS];
    cast(members, at, to, ticks_left, met);
    for (uint32_t i = 0; i < members->vectors; i++) {
        floatw free =
            floatw_at_least(floatw_abs(rise[i]) * met[i].crossing.share - footing_gap(members, axes_get(at, i)), 0);
        rise[i] = floatw_select(met[i].crossing.share <= 1, floatw_flip(free, rise[i]), rise[i]);
        axes_set(at, i, vec3w_along(axes_get(at, i), up, rise[i]));
    }
}

/* How far the ground under each walker's feet carries it in this tick. */
static void find_drifts(const mote_members *members, axes at, vec3w *drifts) {
    mote_zero(drifts, members->vectors * sizeof *drifts);
    if (!members->plan->has_moving_colliders)
        return;
    axes below;
    for (uint32_t i = 0; i < members->vectors; i++)
        axes_set(below, i,
                 vec3w_along(axes_get(at, i), crowd_up(members->binding),
                             -FOOTHOLD * footing_gap(members, axes_get(at, i))));
    ray_hit ground[MOTE_VECTORS];
    cast(members, at, below, AT_START, ground);
    for (uint32_t i = 0; i < members->vectors; i++)
        drifts[i] = ground[i].drift;
}

/* A step is up, along and down again, so slopes and low ledges are walked over and walls are slid along. */
static void walk(const mote_members *members, axes at, int32_t *touched) {
    const mote_chunk *chunk = &members->chunk;
    vec3w up = crowd_up(members->binding);
    floatw stride[MOTE_VECTORS], falling[MOTE_VECTORS], start[MOTE_VECTORS], rise[MOTE_VECTORS], drop[MOTE_VECTORS];
    for (uint32_t i = 0; i < members->vectors; i++) {
        vec3w position = axes_get(at, i), velocity = chunk_vector(chunk, MOTE_VX, i);
        floatw height = height_of(members, position), climbing = vec3w_dot(velocity, up);
        start[i] = floatw_max(height, footing_gap(members, position));
        axes_set(at, i, vec3w_along(position, up, start[i] - height));
        velocity = vec3w_along(velocity, up, -climbing);
        chunk_set_vector(chunk, MOTE_VX, i, velocity);
        rise[i] = stride[i] = vec3w_length(velocity) * (STEEPEST_RISE * MOTE_TICK_SECONDS);
        falling[i] = floatw_at_least(-climbing, 0) + crowd_length(members->binding, FALL * MOTE_TICK_SECONDS);
    }
    vec3w drifts[MOTE_VECTORS];
    find_drifts(members, at, drifts);
    lift(members, at, rise, AT_START);
    slide(members, at, drifts, touched);
    for (uint32_t i = 0; i < members->vectors; i++) {
        drop[i] = -(rise[i] + floatw_max(stride[i], falling[i] * MOTE_TICK_SECONDS));
        vec3w position = axes_get(at, i);
        rise[i] = floatw_max(drop[i], footing_gap(members, position) - height_of(members, position));
    }
    lift(members, at, rise, AT_END);
    for (uint32_t i = 0; i < members->vectors; i++) {
        /* On its feet, its velocity follows the slope, so that a model tilts with it. */
        floatw climb = height_of(members, axes_get(at, i)) - start[i] - vec3w_dot(drifts[i], up);
        climb = floatw_max(floatw_min(climb, stride[i]), -stride[i]);
        floatw climbing = floatw_select(rise[i] > drop[i], climb * MOTE_TICK_RATE, -falling[i]);
        vec3w level = crowd_flatten(members->crowd, members->binding, chunk_vector(chunk, MOTE_VX, i));
        chunk_set_vector(chunk, MOTE_VX, i, vec3w_along(level, up, climbing));
    }
}

void MOTE_WIDE(mote_crowd_move)(const mote_members *members, int32_t *touched) {
    axes at;
    for (uint32_t i = 0; i < members->vectors; i++)
        axes_set(at, i, chunk_vector(&members->chunk, MOTE_X, i));
    static const vec3w no_drifts[MOTE_VECTORS];
    if (members->crowd->ground)
        walk(members, at, touched);
    else
        slide(members, at, no_drifts, touched);
    for (uint32_t i = 0; i < members->vectors; i++)
        chunk_set_vector(&members->chunk, MOTE_X, i, axes_get(at, i));
}
