/* Sweeps each particle's move against all of a system's colliders, bouncing in the order that it meets them. */
#include "engine/shapes/shape.h"

/* A particle still meeting surfaces after this many bounces in one step waits at the last. */
#define MAX_BOUNCES 4

enum { STREAM_PASS, STREAM_STICK };

typedef struct {
    mote_crossing crossing;
    floatw bounce, friction, energy_loss;
    intw sticks;
} contact;

/* What is left of a particle's step. */
typedef struct {
    vec3w from, to, from_velocity, to_velocity;
    floatw left; /* its share of the step */
} leg;

static bool find_contact(const mote_plan *plan, const mote_step *step, uint32_t i, const leg *path, intw moving,
                         contact *nearest) {
    bool found = false;
    for (uint32_t c = 0; c < plan->collider_count; c++) {
        const mote_collider *collider = &plan->colliders[c];
        vec3w from = shape_local(&collider->shape, path->from), to = shape_local(&collider->shape, path->to);
        mote_crossing crossing;
        shape_of(&collider->shape)->cross(collider->shape.parameters, &from, &to, &crossing);
        intw hit = moving & (crossing.share <= 1);
        if (!mask_any(hit))
            continue;
        if (!found)
            *nearest = (contact){.crossing.share = floatw_splat(MOTE_NEVER)};
        found = true;
        uintw id = chunk_id(&step->chunk, i);
        hit &= crossing.share < nearest->crossing.share;
        if (collider->pass > 0)
            hit &= floatw_random(id, collider->key, STREAM_PASS) >= collider->pass;
        if (collider->region.parameters)
            hit &= shape_contains(&collider->region, vec3w_lerp(path->from, path->to, crossing.share));
        intw sticks =
            floatw_random(id ^ uintw_scramble((uintw)step->from_age[i]), collider->key, STREAM_STICK) < collider->stick;
        nearest->crossing.share = floatw_select(hit, crossing.share, nearest->crossing.share);
        nearest->crossing.normal =
            vec3w_select(hit, frame_direction(&collider->shape.frame, crossing.normal), nearest->crossing.normal);
        nearest->bounce = floatw_select(hit, floatw_splat(collider->bounce), nearest->bounce);
        nearest->friction = floatw_select(hit, floatw_splat(collider->friction), nearest->friction);
        nearest->energy_loss = floatw_select(hit, floatw_splat(collider->energy_loss), nearest->energy_loss);
        nearest->sticks = (hit & sticks) | (~hit & nearest->sticks);
    }
    return found;
}

/* Pushes `velocity` out along `normal` by `impulse`, and lets friction take its share of the sliding speed. */
MOTE_INLINE vec3w push_out(vec3w velocity, vec3w normal, floatw impulse, floatw friction) {
    vec3w sliding = vec3w_along(velocity, normal, -vec3w_dot(velocity, normal));
    floatw lost = floatw_min(friction * impulse / floatw_at_least(vec3w_length(sliding), 1e-12f), floatw_splat(1));
    return vec3w_along(vec3w_along(velocity, normal, impulse), sliding, -lost);
}

/* The rest of the step after `at`. `resting` marks particles that only the step's own forces pressed to the surface. */
static leg rebound(const leg *path, const contact *at, floatw seconds, intw *resting) {
    vec3w normal = at->crossing.normal, gain = vec3w_sub(path->to_velocity, path->from_velocity);
    floatw share = at->crossing.share;
    vec3w velocity = vec3w_along(path->from_velocity, gain, share);
    floatw approach = floatw_at_least(-vec3w_dot(velocity, normal), 0),
           pressed = floatw_at_least(-vec3w_dot(gain, normal), 0);
    *resting = approach * path->left <= 1.5f * pressed;

    leg next = {.left = path->left * (1 - share)};
    next.from_velocity =
        push_out(velocity, normal, approach * floatw_select(*resting, floatw_splat(1), 1 + at->bounce), at->friction);
    next.to_velocity = vec3w_along(next.from_velocity, gain, 1 - share);
    /* A rebound too weak to clear the surface for the rest of the step slides along it. */
    floatw rise = vec3w_dot(vec3w_add(next.from_velocity, next.to_velocity), normal);
    intw slides = rise < 0;
    vec3w held = push_out(next.to_velocity, normal, -vec3w_dot(next.to_velocity, normal), at->friction);
    next.to_velocity = vec3w_select(slides, held, next.to_velocity);
    next.from_velocity = vec3w_select(at->sticks, (vec3w){0}, next.from_velocity);
    next.to_velocity = vec3w_select(at->sticks, (vec3w){0}, next.to_velocity);

    /* The gap is wider than rounding at this place and speed, so the next sweep starts on the same side. */
    vec3w point = vec3w_lerp(path->from, path->to, share);
    floatw reach = vec3w_length(point) + vec3w_length(vec3w_sub(point, path->from));
    next.from = vec3w_along(point, normal, 5e-5f + 1e-6f * reach);
    next.to = vec3w_along(next.from, vec3w_add(next.from_velocity, next.to_velocity), 0.5f * seconds * next.left);
    return next;
}

/* Leaving a surface by its gap could cross another at a sharp corner, so that short way is swept as well. */
static void keep_gap_clear(const mote_plan *plan, const mote_step *step, uint32_t i, const leg *path, intw hit,
                           leg *next) {
    contact crossed;
    if (!find_contact(plan, step, i, &(leg){.from = path->from, .to = next->from}, hit, &crossed))
        return;
    intw blocked = crossed.crossing.share <= 1;
    next->to = vec3w_select(blocked, vec3w_add(next->to, vec3w_sub(path->from, next->from)), next->to);
    next->from = vec3w_select(blocked, path->from, next->from);
}

static void note_contact(mote_step *step, uint32_t i, const contact *at, const leg *next, intw hit, intw resting) {
    const mote_chunk *chunk = &step->chunk;
    intw first = hit & (step->touch[i] > 1);
    intw impact = hit & ~(resting & ((intw)chunk_bits(chunk, MOTE_TOUCHING, i) | ~first));
    intw noted = first | (impact & ~step->impact[i]);
    step->touch[i] = floatw_select(noted, 1 - next->left, step->touch[i]);
    step->touch_position[i] = vec3w_select(noted, next->from, step->touch_position[i]);
    step->touch_velocity[i] = vec3w_select(noted, next->from_velocity, step->touch_velocity[i]);
    step->impact[i] |= impact;
    if (chunk->channel[MOTE_STUCK])
        chunk_array(chunk, MOTE_STUCK)[i] = (floatw)(chunk_bits(chunk, MOTE_STUCK, i) | (uintw)(hit & at->sticks));
    if (chunk->channel[MOTE_ENERGY])
        chunk_array(chunk, MOTE_ENERGY)[i] *= floatw_select(hit & ~resting, 1 - at->energy_loss, floatw_splat(1));
}

static void collide_vector(const mote_plan *plan, mote_step *step, uint32_t i) {
    leg path = {step->from[i], step_position(step, i), step->from_velocity[i], step_velocity(step, i), floatw_splat(1)};
    intw moving = step->from_age[i] < chunk_array(&step->chunk, MOTE_LIFE)[i];
    contact at;
    int bounces = 0;
    for (; bounces < MAX_BOUNCES && find_contact(plan, step, i, &path, moving, &at); bounces++) {
        if (bounces == 0)
            step->touch_position[i] = step->touch_velocity[i] = (vec3w){0};
        intw resting;
        moving = at.crossing.share <= 1;
        leg next = rebound(&path, &at, step_seconds(step, i), &resting);
        keep_gap_clear(plan, step, i, &path, moving, &next);
        note_contact(step, i, &at, &next, moving, resting);
        path.from = vec3w_select(moving, next.from, path.from);
        path.to = vec3w_select(moving, bounces + 1 < MAX_BOUNCES ? next.to : next.from, path.to);
        path.from_velocity = vec3w_select(moving, next.from_velocity, path.from_velocity);
        path.to_velocity = vec3w_select(moving, next.to_velocity, path.to_velocity);
        path.left = floatw_select(moving, next.left, path.left);
    }
    if (bounces) {
        chunk_set_vector(&step->chunk, MOTE_X, i, path.to);
        chunk_set_vector(&step->chunk, MOTE_VX, i, path.to_velocity);
    }
}

void MOTE_WIDE(mote_collide)(const mote_plan *plan, mote_step *step) {
    for (uint32_t i = 0; i < step->vectors; i++) {
        step->touch[i] = floatw_splat(MOTE_NEVER);
        step->impact[i] = (intw){0};
        collide_vector(plan, step, i);
        if (plan->writes & 1U << MOTE_TOUCHING)
            chunk_array(&step->chunk, MOTE_TOUCHING)[i] = (floatw)(step->touch[i] <= 1);
    }
}
