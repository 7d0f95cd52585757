#include "engine/collision/collider.h"

/* No solid is thinner, so that its growth is a finite factor. */
#define THINNEST 1e-6f
/* In metres. Particles that begin a tick this near a collider, which is most that can hit it, feel it turn and grow. */
#define REACH_BEYOND 0.5f

static mote_vec3 magnitudes(mote_vec3 a) {
    return (mote_vec3){__builtin_fabsf(a.x), __builtin_fabsf(a.y), __builtin_fabsf(a.z)};
}

static mote_vec3 least(mote_vec3 a, mote_vec3 b) {
    return (mote_vec3){mote_min(a.x, b.x), mote_min(a.y, b.y), mote_min(a.z, b.z)};
}

static mote_vec3 most(mote_vec3 a, mote_vec3 b) {
    return (mote_vec3){mote_max(a.x, b.x), mote_max(a.y, b.y), mote_max(a.z, b.z)};
}

static void widen_bounds(mote_collider *collider, mote_vec3 center, mote_vec3 half) {
    half = mote_add(half, mote_scale(mote_add(half, magnitudes(center)), 1e-5f));
    collider->low = least(collider->low, mote_sub(center, half));
    collider->high = most(collider->high, mote_add(center, half));
}

static mote_vec3 half_box(const mote_collider_pose *pose) {
    mote_frame spread = pose->frame;
    for (int axis = 0; axis < 3; axis++)
        spread.axis[axis] = magnitudes(spread.axis[axis]);
    return mote_frame_vector(&spread, mote_add(pose->extent, (mote_vec3){1e-5f, 1e-5f, 1e-5f}));
}

static float radius_of(const mote_collider *collider) {
    return mote_max(mote_length(collider->pose.extent) * collider->pose.frame.scale,
                    mote_length(collider->before.extent) * collider->before.frame.scale);
}

void mote_collider_hold(mote_collider *collider) {
    collider->moves = collider->grows = false;
    collider->low = collider->high = collider->pose.frame.origin;
    widen_bounds(collider, collider->pose.frame.origin, half_box(&collider->pose));
}

/* Turns a plane's old frame the shortest way that lets its new normal face as the old one did. A normal that has only
 * been reversed names the same surface. */
static void absorb_normal(mote_collider_pose *before, mote_vec3 normal) {
    mote_vec3 old = before->normal, axis = mote_cross(normal, old);
    float cosine = mote_dot(normal, old);
    if (cosine < -0.9999f) {
        axis = mote_scale(axis, -1);
        cosine = -cosine;
    }
    mote_frame turn = mote_frame_identity();
    for (int i = 0; i < 3; i++) {
        mote_vec3 across = mote_cross(axis, turn.axis[i]);
        turn.axis[i] = mote_add(mote_add(turn.axis[i], across), mote_scale(mote_cross(axis, across), 1 / (1 + cosine)));
    }
    before->frame = mote_frame_compose(&before->frame, &turn);
}

static float turn_between(const mote_frame *a, const mote_frame *b) {
    float squares = 0;
    for (int axis = 0; axis < 3; axis++) {
        mote_vec3 change = mote_sub(a->axis[axis], b->axis[axis]);
        squares += mote_dot(change, change);
    }
    return __builtin_sqrtf(squares / 2);
}

static float relative_change(float before, float now) {
    return __builtin_fabsf(now - before) / mote_max(before, now);
}

void mote_collider_move_from(mote_collider *collider, const mote_collider_pose *from) {
    const mote_collider_pose *now = &collider->pose;
    mote_collider_pose *before = &collider->before;
    *before = *from;
    if (!mote_same_bytes(&before->normal, &now->normal, sizeof now->normal))
        absorb_normal(before, now->normal);
    collider->moves = true;
    collider->grows =
        !mote_collider_is_endless(collider) &&
        (!mote_same_bytes(&before->extent, &now->extent, sizeof now->extent) || before->thickness != now->thickness);
    collider->before_inverse = mote_frame_inverse(&before->frame);
    collider->turn = turn_between(&before->frame, &now->frame);
    collider->shear = collider->turn + relative_change(before->frame.scale, now->frame.scale);
    if (collider->grows) {
        const mote_vec3 thinnest = {THINNEST, THINNEST, THINNEST};
        mote_vec3 old = before->extent = most(before->extent, thinnest), extent = most(now->extent, thinnest);
        collider->shear += mote_max(relative_change(old.x, extent.x),
                                    mote_max(relative_change(old.y, extent.y), relative_change(old.z, extent.z)));
    }
    float reach = collider->reach = 1.25f * radius_of(collider) + REACH_BEYOND;
    bool only_slides =
        collider->turn == 0 && (collider->shear == 0 || mote_collider_is_endless(collider)) && !collider->grows;
    mote_vec3 half = only_slides ? half_box(now) : (mote_vec3){reach, reach, reach};
    widen_bounds(collider, before->frame.origin, half);
    widen_bounds(collider, now->frame.origin, half);
}

float mote_collider_travel(const mote_collider *collider) {
    const mote_collider_pose *now = &collider->pose, *before = &collider->before;
    return mote_length(mote_sub(now->frame.origin, before->frame.origin)) + collider->shear * radius_of(collider) +
           __builtin_fabsf(mote_pose_bore(now) - mote_pose_bore(before)) * now->frame.scale;
}

void mote_collider_place(mote_collider *collider, const mote_frame *frame) {
    collider->shape.frame = collider->pose.frame = *frame;
    collider->shape.inverse = mote_frame_inverse(frame);
    mote_collider_hold(collider);
}

void mote_step_plan_add_collider(mote_step_plan *plan, const mote_collider *collider) {
    plan->failed |=
        !mote_reserve(&plan->colliders, &plan->collider_capacity, (size_t)plan->collider_count + 1, sizeof *collider);
    if (!plan->failed)
        plan->colliders[plan->collider_count++] = *collider;
    plan->writes |= (collider->stick > 0 ? 1U << MOTE_STUCK : 0) | (collider->energy_loss > 0 ? 1U << MOTE_ENERGY : 0);
    if (collider->stick > 0 && collider->stick < 1)
        plan->writes |= 1U << MOTE_TOUCHING;
}
