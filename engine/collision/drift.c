#include "engine/collision/drift.h"

/* A share of a point's distance from the middle that is well above the rounding of its growth. */
#define DOUBT 4e-6f

/* Moves points across a tube so that its bore, which is `bore` wide where they are given, gets its new radius. */
MOTE_INLINE vec3w resize_bore(const mote_collider *tube, float bore, vec3w point) {
    float outer = tube->pose.extent.x, change = mote_pose_bore(&tube->pose) - bore;
    floatw radius = floatw_at_least(floatw_sqrt(point.x * point.x + point.z * point.z), 1e-12f);
    floatw share = floatw_select(radius < bore, radius / mote_max(bore, 1e-12f),
                                 floatw_clamp((outer - radius) / mote_max(outer - bore, 1e-12f), 0, 1));
    floatw factor = 1 + share * change / radius;
    return (vec3w){point.x * factor, point.y, point.z * factor};
}

/* Inside its old box a point grows with the collider, and outside it moves as the nearest face does. */
MOTE_INLINE vec3w grow_with(const mote_collider *collider, vec3w point) {
    mote_vec3 old = collider->before.extent, growth = mote_sub(collider->pose.extent, old);
    point.x += growth.x * floatw_clamp(point.x / old.x, -1, 1);
    point.y += growth.y * floatw_clamp(point.y / old.y, -1, 1);
    point.z += growth.z * floatw_clamp(point.z / old.z, -1, 1);
    if (collider->pose.thickness > 0)
        point = resize_bore(collider, mote_pose_bore(&collider->before) * collider->pose.extent.x / old.x, point);
    return point;
}

/* Sweeps the collider at the size that `pose` gives it. */
static mote_crossing cross_at_size(const mote_collider *collider, const mote_collider_pose *pose, vec3w a, vec3w b) {
    mote_prop_body body = {.size = mote_scale(pose->extent, 2),
                           .radius = pose->extent.x,
                           .height = 2 * pose->extent.y,
                           .thickness = pose->thickness,
                           .length = pose->length};
    if (collider->model)
        body.model = *collider->model;
    mote_crossing crossing;
    MOTE_WIDE(mote_cross_prop)(collider->solid, &body, &a, &b, &crossing);
    return crossing;
}

static intw is_inside(const mote_collider *collider, const mote_collider_pose *pose, vec3w point) {
    vec3w far = vec3w_scale(vec3w_normalize(point, vec3w_splat((mote_vec3){0, 1, 0})),
                            floatw_splat(2 * mote_length(pose->extent)));
    mote_crossing outward = cross_at_size(collider, pose, point, far);
    return (outward.share <= 1) & outward.from_behind;
}

vec3w MOTE_WIDE(mote_carry_local)(const mote_collider *collider, const vec3w *point) {
    /* These are the very bits that the last tick tested. */
    vec3w old = frame_vector(&collider->before_inverse, vec3w_sub(*point, vec3w_splat(collider->before.frame.origin)));
    if (!collider->carries && mote_collider_is_endless(collider)) {
        vec3w now = shape_local(&collider->shape, *point), normal = vec3w_splat(collider->pose.normal);
        return vec3w_along(vec3w_along(now, normal, -vec3w_dot(now, normal)), normal, vec3w_dot(old, normal));
    }
    if (!collider->grows)
        return old;
    /* Growing rounds, so a point that is all but on the surface asks the old shape which side it was on. */
    const floatw inward = floatw_splat(1 - DOUBT), outward = floatw_splat(1 + DOUBT);
    vec3w grown = grow_with(collider, old), inner = vec3w_scale(grown, inward), outer = vec3w_scale(grown, outward);
    intw is_in_doubt = cross_at_size(collider, &collider->pose, inner, outer).share <= 1;
    if (!mask_any(is_in_doubt))
        return grown;
    intw was_inside = is_inside(collider, &collider->before, old);
    intw has_crossed = is_in_doubt & (was_inside != is_inside(collider, &collider->pose, grown));
    intw inner_is_right = was_inside == is_inside(collider, &collider->pose, inner);
    return vec3w_select(has_crossed, vec3w_select(inner_is_right, inner, outer), grown);
}
