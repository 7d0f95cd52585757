/* Finds a way out for particles that have used up their bounces beside a moving collider. Waiting where they are, as
 * they would among still ones, could leave them inside it. */
#include "engine/collision/contact.h"
#include "engine/collision/drift.h"

#define MOST_TRIES 12
/* The squared sine of the narrowest angle between two surfaces that still points to a way out. */
#define NARROWEST 1e-6f
/* In metres: the first try at leaving from between two flat faces, and the room left at the end. */
#define FIRST_DASH 0.25f
#define CLEARANCE 2e-4f

/* The surfaces that have been in the way, the latest first. */
typedef struct {
    vec3w normal, earlier_normal;
    vec3w mover; /* the origin of the latest that moves */
} obstacles;

/* The way that gains most along `normal` and loses nothing along the earlier ones. Its square is what it gains. */
static vec3w way_out(const obstacles *met, vec3w normal) {
    floatw opposed = floatw_min(vec3w_dot(normal, met->normal), floatw_splat(0));
    vec3w way = vec3w_along(normal, met->normal, -opposed), crease = vec3w_cross(met->normal, met->earlier_normal);
    intw cornered = (vec3w_dot(way, met->earlier_normal) < -1e-4f) & (vec3w_dot(crease, crease) > NARROWEST) &
                    (vec3w_dot(normal, met->earlier_normal) < 0.9f);
    crease = vec3w_normalize(crease, (vec3w){0});
    return vec3w_select(cornered, vec3w_scale(crease, vec3w_dot(crease, normal)), way);
}

/* Two flat faces leave no time to get out from between them, so the particle goes before they move any further. */
static void dash(const mote_nearby *nearby, const mote_chunk_step *step, uint32_t i, const obstacles *met, float length,
                 intw lanes, mote_segment *path) {
    vec3w normal = met->normal, outward = vec3w_sub(path->from, met->mover), any = {normal.y, normal.z, normal.x};
    outward = vec3w_normalize(vec3w_along(outward, normal, -vec3w_dot(outward, normal)),
                              vec3w_normalize(vec3w_cross(normal, any), (vec3w){0}));
    outward = vec3w_scale(outward, floatw_splat(length));
    mote_segment way = {path->from, vec3w_add(path->from, outward), path->from_left, path->from_left};
    mote_contact at;
    if (MOTE_WIDE(mote_find_contact)(nearby, step, i, &way, lanes, &at))
        lanes &= at.crossing.share > 1;
    path->from = vec3w_select(lanes, way.to, path->from);
    path->to = vec3w_select(lanes, way.to, path->to);
}

/* A way out clears the tangent plane, which on a round collider is much further than needed. */
static vec3w come_back(const mote_nearby *nearby, const mote_chunk_step *step, uint32_t i, vec3w from, vec3w to,
                       intw lanes) {
    mote_segment back = {to, from, floatw_splat(step->ticks_after), floatw_splat(step->ticks_after)};
    mote_contact at;
    if (!MOTE_WIDE(mote_find_contact)(nearby, step, i, &back, lanes, &at))
        return to;
    floatw approach = floatw_at_least(vec3w_dot(vec3w_sub(to, from), at.crossing.normal), 1e-12f);
    floatw room = CLEARANCE + 1e-6f * (vec3w_length(to) + vec3w_length(at.origin));
    return vec3w_select(at.crossing.share <= 1,
                        vec3w_lerp(to, from, floatw_at_least(at.crossing.share - room / approach, 0)), to);
}

/* With no way out, a particle stays, and so keeps its side of every collider that stands still. If they all move as
 * one, there is always a way, which is to go with them from the start. */
static vec3w give_up(const mote_step_plan *plan, const mote_chunk_step *step, uint32_t i, vec3w from) {
    vec3w shared = {0};
    intw as_one = ~(intw){0};
    for (uint32_t c = 0; c < plan->collider_count; c++) {
        if (!plan->colliders[c].moves)
            return from;
        vec3w drift = drift_of(&plan->colliders[c], step->tick_start[i]);
        shared = c ? shared : drift;
        as_one &= vec3w_length(vec3w_sub(drift, shared)) < CLEARANCE;
    }
    return vec3w_select(as_one, vec3w_along(step->from[i], shared, step->ticks[i]), from);
}

vec3w MOTE_WIDE(mote_squeeze)(const mote_nearby *nearby, const mote_chunk_step *step, uint32_t i, const vec3w *from,
                              floatw ticks, const mote_contact *last, intw lanes, vec3w *velocity) {
    mote_segment path = {*from, vec3w_along(*from, last->drift, ticks), ticks + step->ticks_after,
                         floatw_splat(step->ticks_after)};
    obstacles met = {last->crossing.normal, .mover = last->origin};
    intw blocked = lanes, diverted = {0};
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        mote_contact at;
        bool meets = MOTE_WIDE(mote_find_contact)(nearby, step, i, &path, blocked, &at);
        blocked = meets ? blocked & (at.crossing.share <= 1) : (intw){0};
        if (!meets)
            break;
        vec3w normal = at.crossing.normal, way = way_out(&met, normal);
        floatw lack = vec3w_dot(vec3w_sub(vec3w_along(path.from, at.drift, ticks), path.to), normal);
        floatw gain = vec3w_dot(way, way);
        way = vec3w_scale(way, (1.01f * floatw_at_least(lack, 0) + 1e-5f) / floatw_at_least(gain, NARROWEST));
        path.to =
            vec3w_select(blocked & (gain > NARROWEST), vec3w_clamp(vec3w_add(path.to, way), MOTE_STATE_LIMIT), path.to);
        met.mover = vec3w_select(vec3w_dot(at.drift, at.drift) > 0, at.origin, met.mover);
        met.earlier_normal = vec3w_select(gain > NARROWEST, met.normal, met.earlier_normal);
        met.normal = vec3w_select(gain > NARROWEST, normal, met.normal);
        dash(nearby, step, i, &met, FIRST_DASH * (float)(1 << tries), blocked & (gain <= NARROWEST), &path);
        diverted |= blocked;
    }
    /* The speed of its last bounce leads straight into the other surface. */
    *velocity = vec3w_select(diverted, (vec3w){0}, *velocity);
    vec3w end = come_back(nearby, step, i, *from, path.to, diverted & ~blocked);
    return mask_any(blocked) ? vec3w_select(blocked, give_up(nearby->plan, step, i, *from), end) : end;
}
