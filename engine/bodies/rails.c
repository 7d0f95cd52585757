/* Keeps bonds from passing through a rail: a collider so thin that it would slip between a body's points. Seen along
 * the rail, a bond is a segment that must stay clear of a circle, on the side where it was a substep ago. */
#include "engine/bodies/bodies.h"

/* A bond that runs more nearly along the rail than this sine cannot hang on it. */
#define LEAST_ANGLE 0.2f
/* In bonds. A fold would work its way round a thinner rail, where one bond hands it on to the next. */
#define THINNEST 0.2f

/* In the rail's frame, with its axis turned to Z. */
typedef struct {
    const mote_collider *collider;
    int axis;
    float radius, half_length;
} rail;

static rail rail_of(const mote_collider *collider) {
    const float *extent = &collider->pose.extent.x;
    int axis = extent[0] > extent[1] ? 0 : 1;
    axis = extent[2] > extent[axis] ? 2 : axis;
    return (rail){collider, axis, mote_max(extent[(axis + 1) % 3], extent[(axis + 2) % 3]), extent[axis]};
}

/* `left` is the share of the tick that is still to come. */
static mote_vec3 seen_from(const rail *bar, mote_vec3 point, float left) {
    const mote_collider *collider = bar->collider;
    mote_vec3 local = mote_frame_vector(&collider->shape.inverse, mote_sub(point, collider->shape.frame.origin));
    if (collider->moves) {
        mote_vec3 old = mote_frame_vector(&collider->before_inverse, mote_sub(point, collider->before.frame.origin));
        local = mote_add(local, mote_scale(mote_sub(old, local), left));
    }
    return (mote_vec3){(&local.x)[(bar->axis + 1) % 3], (&local.x)[(bar->axis + 2) % 3], (&local.x)[bar->axis]};
}

static mote_vec3 into_space(const rail *bar, mote_vec3 way) {
    mote_vec3 local;
    for (int i = 0; i < 3; i++)
        (&local.x)[(bar->axis + 1 + i) % 3] = (&way.x)[i];
    return mote_frame_vector(&bar->collider->shape.frame, local);
}

/* Where a bond comes nearest the axis. */
typedef struct {
    float share, side, length; /* `side` is a signed distance, and `length` is as seen along the rail */
    mote_vec3 normal;
} approach;

static approach approach_of(mote_vec3 a, mote_vec3 b) {
    mote_vec3 way = {b.x - a.x, b.y - a.y, 0};
    float length = mote_max(mote_length(way), 1e-12f);
    mote_vec3 normal = {-way.y / length, way.x / length, 0};
    return (approach){-mote_dot(a, way) / length / length, mote_dot(a, normal), length, normal};
}

static mote_vec3 point_at(const mote_substep *step, float (*moved)[4], uint32_t i) {
    return (mote_vec3){step->place[i][0] + moved[i][0], step->place[i][1] + moved[i][1],
                       step->place[i][2] + moved[i][2]};
}

static void hang_bond(const rail *bar, const mote_substep *step, uint32_t i, mote_vec3 a, uint32_t j) {
    mote_vec3 b = seen_from(bar, point_at(step, step->moved, j), step->to_left);
    approach now = approach_of(a, b);
    if (!(now.share > 0 && now.share < 1 && now.length > bar->radius &&
          now.length > LEAST_ANGLE * mote_length(mote_sub(b, a)) &&
          __builtin_fabsf(mote_lerp(a, b, now.share).z) <= bar->half_length))
        return;
    mote_vec3 old_a = seen_from(bar, point_at(step, step->before, i), step->from_left);
    mote_vec3 old_b = seen_from(bar, point_at(step, step->before, j), step->from_left);
    approach old = approach_of(old_a, old_b);
    bool was_beside = old.share > 0 && old.share < 1 && mote_dot(old.normal, now.normal) > 0;
    float sign = (was_beside ? old.side : now.side) < 0 ? -1 : 1, depth = bar->radius - sign * now.side;
    const float shares[] = {(1 - now.share) * step->moved[i][3], now.share * step->moved[j][3]};
    float mobility = shares[0] * (1 - now.share) + shares[1] * now.share;
    if (!(depth > 0 && mobility > 0.1f * (step->moved[i][3] + step->moved[j][3])))
        return;
    mote_vec3 slip = mote_sub(mote_lerp(a, b, now.share), mote_lerp(old_a, old_b, now.share));
    slip = mote_sub(slip, mote_scale(now.normal, mote_dot(slip, now.normal)));
    float grip = mote_min(bar->collider->friction * depth / mote_max(mote_length(slip), 1e-12f), 1);
    mote_vec3 push = into_space(bar, mote_sub(mote_scale(now.normal, sign * depth), mote_scale(slip, grip)));
    for (int axis = 0; axis < 3; axis++) {
        step->moved[i][axis] += (&push.x)[axis] * (shares[0] / mobility);
        step->moved[j][axis] += (&push.x)[axis] * (shares[1] / mobility);
    }
}

void mote_hang_on_rail(const mote_bodies *bodies, const mote_island *island, const mote_collider *collider,
                       float longest_bond, const mote_substep *step) {
    rail bar = rail_of(collider);
    float reach = longest_bond / collider->shape.frame.scale;
    if (bar.radius >= reach || collider->pass > 0 || collider->one_sided || collider->region.parameters)
        return;
    bar.radius = mote_max(bar.radius, THINNEST * reach);
    for (uint32_t i = island->first; i < island->end; i++) {
        mote_vec3 a = seen_from(&bar, point_at(step, step->moved, i), step->to_left);
        for (uint32_t axis = 0; a.x * a.x + a.y * a.y < 4 * reach * reach && axis < 3; axis++) {
            if (bodies->next[i][axis] == MOTE_UNBONDED)
                continue;
            hang_bond(&bar, step, i, a, bodies->next[i][axis]);
            a = seen_from(&bar, point_at(step, step->moved, i), step->to_left);
        }
    }
}
