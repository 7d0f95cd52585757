/* Bounces each particle off a system's colliders, in the order that its move meets them. */
#include "engine/collision/contact.h"
#include "engine/collision/pack.h"

/* A particle still meeting surfaces after this many bounces in one step waits at the last. */
#define MAX_BOUNCES 4
/* In m/s. Friction leaves no more than this of a speed that it has cancelled. */
#define STILL 1e-5f
/* The same on a moving surface, whose own speed is known only as well as its two poses. */
#define STILL_ABOARD 2e-3f

/* What is left of a particle's step. */
typedef struct {
    vec3w from, to, from_velocity, to_velocity;
    floatw left;  /* its share of the step */
    vec3w normal; /* of the surface that it starts from, or 0 */
} leg;

/* Pushes `velocity` out along `normal` by `impulse`, and lets friction take its share of the sliding speed. */
MOTE_INLINE vec3w push_out(vec3w velocity, vec3w normal, floatw impulse, floatw friction) {
    vec3w pushed = vec3w_along(velocity, normal, impulse);
    vec3w sliding = vec3w_along(velocity, normal, -vec3w_dot(velocity, normal));
    floatw lost = floatw_min(friction * impulse / floatw_at_least(vec3w_length(sliding), 1e-12f), floatw_splat(1));
    return vec3w_along(pushed, sliding, -lost);
}

/* Whether only the step's own forces pressed the particle to the surface. */
MOTE_INLINE intw is_resting(const leg *path, const mote_contact *at) {
    vec3w normal = at->crossing.normal;
    floatw before = -vec3w_dot(path->from_velocity, normal), gain = -vec3w_dot(path->to_velocity, normal) - before;
    return (before + gain * at->crossing.share) * path->left <= 1.5f * floatw_at_least(gain, 0);
}

MOTE_INLINE void turn_back(const leg *path, const mote_contact *at, intw resting, leg *next) {
    vec3w normal = at->crossing.normal, gain = vec3w_sub(path->to_velocity, path->from_velocity);
    floatw share = at->crossing.share;
    vec3w velocity = vec3w_along(path->from_velocity, gain, share);
    floatw approach = floatw_at_least(-vec3w_dot(velocity, normal), 0);
    vec3w start =
        push_out(velocity, normal, approach * floatw_select(resting, floatw_splat(1), 1 + at->bounce), at->friction);
    vec3w end = vec3w_along(start, gain, 1 - share);
    /* A rebound too weak to clear the surface for the rest of the step slides along it. */
    intw slides = vec3w_dot(vec3w_add(start, end), normal) < 0;
    if (mask_any(slides))
        end = vec3w_select(slides, push_out(end, normal, -vec3w_dot(end, normal), at->friction), end);
    next->from_velocity = vec3w_select(at->sticks != 0, (vec3w){0}, start);
    next->to_velocity = vec3w_select(at->sticks != 0, (vec3w){0}, end);
}

MOTE_INLINE vec3w magnitudes(vec3w a) {
    return (vec3w){floatw_abs(a.x), floatw_abs(a.y), floatw_abs(a.z)};
}

/* Wider than rounding along the normal at this place and speed, so the next sweep starts on the same side. */
MOTE_INLINE floatw gap_at(const mote_contact *at, vec3w point, vec3w came) {
    vec3w reach = vec3w_add(vec3w_add(magnitudes(point), magnitudes(at->origin)),
                            vec3w_add(magnitudes(came), magnitudes(at->drift)));
    return 5e-5f + 5e-7f * vec3w_dot(reach, magnitudes(at->crossing.normal));
}

/* Sliding round a bowl, each straight leg would soon meet the wall again. Two contacts tell how the wall curves, and
 * this is how far to lift the end of `travel` to clear it. */
MOTE_INLINE floatw lift_for_curve(const leg *path, vec3w normal, vec3w came, vec3w travel) {
    intw smooth = vec3w_dot(path->normal, normal) > 0.95f;
    if (!mask_any(smooth))
        return floatw_splat(0);
    floatw curvature =
        vec3w_dot(vec3w_sub(path->normal, normal), came) / floatw_at_least(vec3w_dot(came, came), 1e-12f);
    floatw length = vec3w_length(travel), slope = floatw_clamp(0.55f * curvature * length, 0, 0.5f);
    return floatw_select(smooth, floatw_at_least(slope * length - floatw_abs(vec3w_dot(travel, normal)), 0),
                         floatw_splat(0));
}

/* The rest of the step after meeting a surface that stands still. */
MOTE_INLINE leg rebound(const leg *path, const mote_contact *at, floatw seconds, intw resting, floatw still) {
    vec3w normal = at->crossing.normal, point = vec3w_lerp(path->from, path->to, at->crossing.share);
    leg next = {.left = path->left * (1 - at->crossing.share), .normal = normal};
    turn_back(path, at, resting, &next);
    vec3w came = vec3w_sub(point, path->from);
    vec3w travel = vec3w_scale(vec3w_add(next.from_velocity, next.to_velocity), 0.5f * seconds * next.left);
    floatw gap = gap_at(at, point, came);
    next.from = vec3w_along(point, normal, gap);
    next.to = vec3w_add(next.from, vec3w_along(travel, normal, lift_for_curve(path, normal, came, travel)));

    /* Falling through the gap and stepping out along the normal would creep down a slope that friction should hold. */
    floatw motion = vec3w_dot(path->from_velocity, path->from_velocity) + vec3w_dot(next.to_velocity, next.to_velocity);
    intw held = (motion < still * still) & (vec3w_dot(came, normal) > -2 * gap);
    next.from = vec3w_select(held, path->from, next.from);
    next.to = vec3w_select(held, path->from, next.to);
    next.to_velocity = vec3w_select(held, (vec3w){0}, next.to_velocity);
    return next;
}

/* The same leg as seen from a surface with that `drift`, which stands where it will end the step. */
MOTE_INLINE leg seen_from(leg path, vec3w drift, floatw ticks) {
    path.from = vec3w_along(path.from, drift, path.left * ticks);
    path.from_velocity = vec3w_along(path.from_velocity, drift, floatw_splat(-MOTE_TICK_RATE));
    path.to_velocity = vec3w_along(path.to_velocity, drift, floatw_splat(-MOTE_TICK_RATE));
    return path;
}

/* The two times are shares of the step that are left. Only moving colliders read them. */
MOTE_INLINE mote_segment segment_of(const mote_chunk_step *step, uint32_t i, vec3w from, vec3w to, floatw from_left,
                                    floatw to_left, bool has_motion) {
    if (!has_motion)
        return (mote_segment){from, .to = to};
    return (mote_segment){from, to, from_left * step->ticks[i] + step->ticks_after,
                          to_left * step->ticks[i] + step->ticks_after};
}

/* Leaving a surface by its gap could cross another at a sharp corner, so that short way is swept as well. */
MOTE_INLINE void keep_gap_clear(const mote_nearby *nearby, const mote_chunk_step *step, uint32_t i, const leg *path,
                                intw hit, bool has_motion, leg *next) {
    mote_segment way = segment_of(step, i, path->from, next->from, path->left, next->left, has_motion);
    mote_contact crossed;
    if (!MOTE_WIDE(mote_find_contact)(nearby, step, i, &way, hit, &crossed))
        return;
    intw blocked = crossed.crossing.share <= 1;
    next->to = vec3w_select(blocked, vec3w_add(vec3w_sub(next->to, next->from), path->from), next->to);
    next->from = vec3w_select(blocked, path->from, next->from);
    /* That place is known to be clear only at the moment when the particle was there. */
    if (has_motion)
        next->left = floatw_select(blocked, path->left, next->left);
}

/* A child born at a touch takes the drift of that place, not its parent's. This keeps it outside all the same. */
MOTE_INLINE vec3w birthplace(const mote_chunk_step *step, uint32_t i, const mote_contact *at, const leg *next) {
    floatw apart = vec3w_length(vec3w_sub(next->from, step->tick_start[i]));
    return vec3w_along(next->from, at->crossing.normal, 2 * at->shear * apart * next->left);
}

MOTE_INLINE void note_contact(mote_chunk_step *step, uint32_t i, const mote_contact *at, const leg *next, vec3w place,
                              intw hit, intw impact, intw resting) {
    const mote_chunk *chunk = &step->chunk;
    intw noted = (hit & (step->touch[i] > 1)) | (impact & ~step->impact[i]);
    step->touch[i] = floatw_select(noted, 1 - next->left, step->touch[i]);
    step->touch_position[i] = vec3w_select(noted, place, step->touch_position[i]);
    step->touch_velocity[i] = vec3w_select(noted, next->from_velocity, step->touch_velocity[i]);
    step->impact[i] |= impact;
    if (step->tells_hits) {
        step->touch_normal[i] = vec3w_select(noted, at->crossing.normal, step->touch_normal[i]);
        step->touch_collider[i] = (uintw)floatw_select(noted, (floatw)at->collider, (floatw)step->touch_collider[i]);
    }
    if (chunk->channel[MOTE_STUCK])
        chunk_array(chunk, MOTE_STUCK)[i] =
            floatw_select(at->sticks != 0, (floatw)at->sticks, chunk_array(chunk, MOTE_STUCK)[i]);
    if (chunk->channel[MOTE_ENERGY])
        chunk_array(chunk, MOTE_ENERGY)[i] *= floatw_select(hit & ~resting, 1 - at->energy_loss, floatw_splat(1));
}

/* A particle that has used up its bounces without getting anywhere, at no more speed than a step or two gives it. */
MOTE_INLINE intw is_wedged(const mote_chunk_step *step, uint32_t i, const leg *path) {
    floatw gain = vec3w_length(vec3w_sub(step_velocity(step, i), step->from_velocity[i]));
    return (path->left > 0.5f) & (vec3w_length(path->to_velocity) < 3 * gain) &
           (vec3w_length(vec3w_sub(path->to, step->from[i])) < 0.25f * gain * step_seconds(step, i));
}

/* `at` is the vector's first contact. */
MOTE_INLINE void bounce(const mote_nearby *nearby, mote_chunk_step *step, uint32_t i, mote_contact *at,
                        bool has_motion) {
    leg path = {step->from[i], step_position(step, i), step->from_velocity[i], step_velocity(step, i),
                .left = floatw_splat(1)};
    step->touch_position[i] = step->touch_velocity[i] = (vec3w){0};
    for (int bounces = 1;; bounces++) {
        leg seen = path;
        floatw still = floatw_splat(STILL);
        if (has_motion) {
            seen = seen_from(path, at->drift, step->ticks[i]);
            still = floatw_select(vec3w_dot(at->drift, at->drift) > 0, floatw_splat(STILL_ABOARD), still);
        }
        if (step->only_slides)
            at->bounce = floatw_splat(0);
        intw hit = at->crossing.share <= 1, resting = is_resting(&seen, at);
        intw touching = (intw)chunk_bits(&step->chunk, MOTE_TOUCHING, i) | (step->touch[i] <= 1);
        intw impact = hit & ~(resting & touching);
        /* Lying on a surface is not one more chance to stick to it. */
        at->sticks &= (uintw)impact;
        leg next = rebound(&seen, at, step_seconds(step, i), resting, still);
        if (has_motion)
            next = seen_from(next, vec3w_scale(at->drift, floatw_splat(-1)), step->ticks[i]);
        keep_gap_clear(nearby, step, i, &path, hit, has_motion, &next);
        note_contact(step, i, at, &next, has_motion ? birthplace(step, i, at, &next) : next.from, hit, impact, resting);
        if (bounces == MAX_BOUNCES)
            next.to = has_motion ? MOTE_WIDE(mote_squeeze)(nearby, step, i, &next.from, next.left * step->ticks[i], at,
                                                           hit, &next.to_velocity)
                                 : next.from;
        path.from = vec3w_select(hit, next.from, path.from);
        path.to = vec3w_select(hit, next.to, path.to);
        path.from_velocity = vec3w_select(hit, next.from_velocity, path.from_velocity);
        path.to_velocity = vec3w_select(hit, next.to_velocity, path.to_velocity);
        path.left = floatw_select(hit, next.left, path.left);
        path.normal = next.normal;
        if (bounces == MAX_BOUNCES) {
            path.to_velocity = vec3w_select(hit & is_wedged(step, i, &path), (vec3w){0}, path.to_velocity);
            break;
        }
        mote_segment rest = segment_of(step, i, path.from, path.to, path.left, floatw_splat(0), has_motion);
        if (!MOTE_WIDE(mote_find_contact)(nearby, step, i, &rest, hit, at))
            break;
    }
    chunk_set_vector(&step->chunk, MOTE_X, i, path.to);
    chunk_set_vector(&step->chunk, MOTE_VX, i, path.to_velocity);
}

/* Compiled twice, so that colliders which stand still pay nothing for those that move. */
static void bounce_vector(const mote_nearby *nearby, mote_chunk_step *step, uint32_t i, mote_contact *at) {
    if (nearby->plan->has_moving_colliders)
        bounce(nearby, step, i, at, true);
    else
        bounce(nearby, step, i, at, false);
}

MOTE_INLINE bool find_first_contact(const mote_nearby *nearby, const mote_chunk_step *step, uint32_t i,
                                    mote_contact *at) {
    mote_segment path = segment_of(step, i, step->from[i], step_position(step, i), floatw_splat(1), floatw_splat(0),
                                   nearby->plan->has_moving_colliders);
    intw alive = step->from_age[i] < chunk_array(&step->chunk, MOTE_LIFE)[i];
    return MOTE_WIDE(mote_find_contact)(nearby, step, i, &path, alive, at);
}

static void clear_touches(mote_chunk_step *step) {
    for (uint32_t i = 0, vectors = step->vectors; i < vectors; i++) {
        step->touch[i] = floatw_splat(MOTE_NEVER);
        step->impact[i] = (intw){0};
    }
    if (step->tells_hits) {
        mote_zero(step->touch_normal, step->vectors * sizeof(vec3w));
        mote_zero(step->touch_collider, step->vectors * sizeof(uintw));
    }
}

MOTE_INLINE bool are_few(uint32_t lanes) {
    return __builtin_popcount(lanes) <= MOTE_MOST_PACKED_LANES;
}

static void bounce_all(const mote_nearby *nearby, mote_chunk_step *step) {
    uint8_t near[MOTE_VECTORS];
    MOTE_WIDE(mote_find_near_lanes)(nearby, step, near);
    mote_packed packed;
    packed.count = 0;
    mote_contact at;
    for (uint32_t i = 0; i < step->vectors; i++) {
        uint32_t lanes = near[i];
        if (!are_few(lanes))
            lanes = find_first_contact(nearby, step, i, &at) ? mask_bits(at.crossing.share <= 1) : 0;
        if (!lanes)
            continue;
        if (are_few(lanes)) {
            step->touch_position[i] = step->touch_velocity[i] = (vec3w){0};
            packed_add(&packed, i, lanes);
        } else {
            bounce_vector(nearby, step, i, &at);
        }
    }
    if (!packed.count)
        return;
    MOTE_WIDE(mote_pack_lanes)(step, nearby->plan->has_moving_colliders, &packed);
    clear_touches(&packed.step);
    for (uint32_t i = 0; i < packed.step.vectors; i++)
        if (find_first_contact(nearby, &packed.step, i, &at))
            bounce_vector(nearby, &packed.step, i, &at);
    MOTE_WIDE(mote_unpack_lanes)(&packed, step);
}

void MOTE_WIDE(mote_collide)(const mote_step_plan *plan, mote_chunk_step *step) {
    mote_nearby nearby;
    MOTE_WIDE(mote_find_nearby)(plan, step, &nearby);
    clear_touches(step);
    if (nearby.count)
        bounce_all(&nearby, step);
    for (uint32_t i = 0; plan->writes & 1U << MOTE_TOUCHING && i < step->vectors; i++)
        chunk_array(&step->chunk, MOTE_TOUCHING)[i] = (floatw)(step->touch[i] <= 1);
}
