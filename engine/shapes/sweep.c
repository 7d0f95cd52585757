/* A convex solid is where a few simple bounds overlap, so a segment is clipped by each in turn. */
#include "engine/shapes/sweep.h"

/* No solid is thinner, since a particle could come to lie on both faces of one with no thickness. */
#define THINNEST 1e-6f
/* Rounding may put the way out of a thin solid just before the way in. */
#define SHARE_SLACK 1.000001f

/* The part of a segment that is inside. `enter` is -1 if it starts inside, and `leave` MOTE_NEVER if it ends so. */
typedef struct {
    floatw enter, leave;
    vec3w enter_normal, leave_normal; /* outward */
    intw missed;
} span;

MOTE_INLINE span whole_span(void) {
    return (span){.enter = floatw_splat(-1), .leave = floatw_splat(MOTE_NEVER)};
}

MOTE_INLINE void enter_at(span *inside, intw enters, floatw share, vec3w normal) {
    enters &= share > inside->enter;
    inside->enter = floatw_select(enters, share, inside->enter);
    inside->enter_normal = vec3w_select(enters, normal, inside->enter_normal);
}

MOTE_INLINE void leave_at(span *inside, intw leaves, floatw share, vec3w normal) {
    leaves &= share < inside->leave;
    inside->leave = floatw_select(leaves, share, inside->leave);
    inside->leave_normal = vec3w_select(leaves, normal, inside->leave_normal);
}

/* `before` and `after` are the heights of the segment's ends above a face. */
MOTE_INLINE void clip_by_face(span *inside, floatw before, floatw after, mote_vec3 normal) {
    intw starts_out = before >= 0, ends_out = after >= 0;
    inside->missed |= starts_out & ends_out;
    if (!mask_any(starts_out ^ ends_out))
        return;
    floatw share = floatw_clamp(before / (before - after), 0, 1);
    enter_at(inside, starts_out & ~ends_out, share, vec3w_splat(normal));
    leave_at(inside, ends_out & ~starts_out, share, vec3w_splat(normal));
}

MOTE_INLINE void clip_by_slab(span *inside, floatw from, floatw to, float thickness, mote_vec3 axis) {
    float half = mote_max(thickness / 2, THINNEST);
    clip_by_face(inside, from - half, to - half, axis);
    clip_by_face(inside, -from - half, -to - half, mote_scale(axis, -1));
}

/* Works from the line's nearest point to the middle: the usual quadratic loses a small ball on a long segment. */
static void clip_by_ball(span *inside, const vec3w *from, const vec3w *to, float radius) {
    float limit = mote_max(radius * radius, THINNEST * THINNEST);
    intw starts_out = vec3w_dot(*from, *from) >= limit, ends_out = vec3w_dot(*to, *to) >= limit;
    if (!mask_any(starts_out | ends_out))
        return;
    vec3w way = vec3w_sub(*to, *from), up = vec3w_splat((mote_vec3){0, 1, 0});
    floatw per_length = 1 / floatw_at_least(vec3w_length(way), 1e-15f);
    way = vec3w_scale(way, per_length);
    floatw ahead = -vec3w_dot(*from, way), middle = ahead * per_length;
    vec3w nearest = vec3w_along(*from, way, ahead);
    floatw depth = limit - vec3w_dot(nearest, nearest), half_chord = floatw_sqrt(floatw_at_least(depth, 0));
    intw missed = starts_out & ends_out & ~((depth > 0) & (middle > 0) & (middle < 1));
    inside->missed |= missed;
    if (mask_any(starts_out & ~missed))
        enter_at(inside, starts_out & ~missed, floatw_clamp((ahead - half_chord) * per_length, 0, 1),
                 vec3w_normalize(vec3w_along(nearest, way, -half_chord), up));
    if (mask_any(ends_out & ~missed))
        leave_at(inside, ends_out & ~missed, floatw_clamp((ahead + half_chord) * per_length, 0, 1),
                 vec3w_normalize(vec3w_along(nearest, way, half_chord), up));
}

MOTE_INLINE vec3w flatten(vec3w a) {
    return (vec3w){a.x, floatw_splat(0), a.z};
}

static void clip_by_pipe(span *inside, const vec3w *from, const vec3w *to, float radius) {
    vec3w flat_from = flatten(*from), flat_to = flatten(*to);
    clip_by_ball(inside, &flat_from, &flat_to, radius);
}

/* An endless cone that opens downward from its tip. Its normal is `out` away from the axis and `up` along it. */
typedef struct {
    float tip, out, up;
} funnel;

MOTE_INLINE intw outside_funnel(funnel cone, vec3w point) {
    return vec3w_length(flatten(point)) * cone.out + (point.y - cone.tip) * cone.up >= 0;
}

MOTE_INLINE vec3w funnel_normal(funnel cone, vec3w point) {
    vec3w normal = vec3w_scale(vec3w_normalize(flatten(point), (vec3w){0}), floatw_splat(cone.out));
    normal.y = floatw_splat(cone.up);
    return vec3w_normalize(normal, vec3w_splat((mote_vec3){0, 1, 0}));
}

static void clip_by_funnel(span *inside, const vec3w *from, const vec3w *to, funnel cone) {
    intw starts_out = outside_funnel(cone, *from), ends_out = outside_funnel(cone, *to);
    if (!mask_any(starts_out | ends_out))
        return;
    vec3w way = vec3w_sub(*to, *from);
    floatw length = floatw_at_least(vec3w_length(way), 1e-15f);
    way = vec3w_scale(way, 1 / length);
    floatw ahead = floatw_min(floatw_at_least(-vec3w_dot(*from, way), 0), length);
    vec3w near = vec3w_along(*from, way, ahead);
    near.y -= cone.tip;

    /* a s² + 2 b s + c = 0, with b² - a c multiplied out so that it keeps its digits for a flat or thin cone. */
    float wide = cone.out * cone.out, tall = cone.up * cone.up;
    floatw a = wide * vec3w_dot(flatten(way), way) - tall * way.y * way.y;
    floatw b = wide * vec3w_dot(flatten(near), way) - tall * near.y * way.y;
    floatw c = wide * vec3w_dot(flatten(near), near) - tall * near.y * near.y;
    vec3w moment = vec3w_cross(near, way);
    floatw discriminant = wide * (tall * vec3w_dot(flatten(moment), moment) - wide * moment.y * moment.y);
    floatw q = -b - floatw_flip(floatw_sqrt(floatw_at_least(discriminant, 0)), b);
    intw falling = (intw)b < 0;
    floatw in = floatw_select(falling, c / q, q / a), out = floatw_select(falling, q / a, c / q), middle = -b / a;
    intw through =
        (discriminant > 0) & (a > 0) & (middle > -ahead) & (middle < length - ahead) & (near.y + way.y * middle < 0);
    intw missed = starts_out & ends_out & ~through;
    inside->missed |= missed;
    in = floatw_min(floatw_max(in, -ahead), length - ahead);
    out = floatw_min(floatw_max(out, -ahead), length - ahead);
    enter_at(inside, starts_out & ~missed, floatw_clamp((ahead + in) / length, 0, 1),
             funnel_normal(cone, vec3w_along(near, way, in)));
    leave_at(inside, ends_out & ~missed, floatw_clamp((ahead + out) / length, 0, 1),
             funnel_normal(cone, vec3w_along(near, way, out)));
}

MOTE_INLINE intw is_met(const span *inside) {
    return ~inside->missed & (inside->enter <= inside->leave * SHARE_SLACK);
}

MOTE_INLINE vec3w reverse(vec3w a) {
    return (vec3w){-a.x, -a.y, -a.z};
}

MOTE_INLINE void first_crossing(const span *inside, mote_crossing *crossing) {
    intw within = inside->enter < 0;
    crossing->share =
        floatw_select(is_met(inside), floatw_select(within, inside->leave, inside->enter), floatw_splat(MOTE_NEVER));
    crossing->normal = vec3w_select(within, reverse(inside->leave_normal), inside->enter_normal);
    crossing->from_behind = within;
}

void MOTE_WIDE(mote_cross_plane)(mote_vec3 normal, MOTE_SWEEP) {
    floatw before = vec3w_dot(*from, vec3w_splat(normal)), after = vec3w_dot(*to, vec3w_splat(normal));
    intw behind = before < 0, crosses = behind ^ (after < 0);
    *crossing = (mote_crossing){.share = floatw_splat(MOTE_NEVER)};
    if (!mask_any(crosses))
        return;
    crossing->share = floatw_select(crosses, floatw_clamp(before / (before - after), 0, 1), crossing->share);
    crossing->normal =
        vec3w_scale(vec3w_splat(mote_normalize(normal)), floatw_select(behind, floatw_splat(-1), floatw_splat(1)));
    crossing->from_behind = behind;
}

void MOTE_WIDE(mote_cross_disc)(float radius, MOTE_SWEEP) {
    MOTE_WIDE(mote_cross_plane)((mote_vec3){0, 1, 0}, from, to, crossing);
    vec3w point = flatten(vec3w_lerp(*from, *to, crossing->share));
    crossing->share =
        floatw_select(vec3w_dot(point, point) <= radius * radius, crossing->share, floatw_splat(MOTE_NEVER));
}

void MOTE_WIDE(mote_cross_box)(mote_vec3 size, MOTE_SWEEP) {
    span inside = whole_span();
    clip_by_slab(&inside, from->y, to->y, size.y, (mote_vec3){0, 1, 0});
    clip_by_slab(&inside, from->x, to->x, size.x, (mote_vec3){1, 0, 0});
    clip_by_slab(&inside, from->z, to->z, size.z, (mote_vec3){0, 0, 1});
    first_crossing(&inside, crossing);
}

void MOTE_WIDE(mote_cross_sphere)(float radius, MOTE_SWEEP) {
    span inside = whole_span();
    clip_by_ball(&inside, from, to, radius);
    first_crossing(&inside, crossing);
}

static span cylinder_span(float radius, float height, const vec3w *from, const vec3w *to) {
    span inside = whole_span();
    clip_by_slab(&inside, from->y, to->y, height, (mote_vec3){0, 1, 0});
    if (mask_any(~inside.missed))
        clip_by_pipe(&inside, from, to, radius);
    return inside;
}

void MOTE_WIDE(mote_cross_cylinder)(float radius, float height, MOTE_SWEEP) {
    span inside = cylinder_span(radius, height, from, to);
    first_crossing(&inside, crossing);
}

void MOTE_WIDE(mote_cross_cone)(float radius, float height, MOTE_SWEEP) {
    float half = mote_max(height / 2, THINNEST);
    mote_vec3 normal = mote_normalize((mote_vec3){2 * half, mote_max(radius, THINNEST), 0});
    span inside = whole_span();
    clip_by_face(&inside, -from->y - half, -to->y - half, (mote_vec3){0, -1, 0});
    if (mask_any(~inside.missed))
        clip_by_funnel(&inside, from, to, (funnel){half, normal.x, normal.y});
    first_crossing(&inside, crossing);
}

static void cross_roof(mote_vec3 size, MOTE_SWEEP) {
    float half = size.y / 2;
    span inside = whole_span();
    for (int side = -1; side <= 1; side += 2) {
        mote_vec3 normal = mote_normalize((mote_vec3){0, size.z / 2, (float)side * size.y});
        clip_by_face(&inside, (from->y - half) * normal.y + from->z * normal.z,
                     (to->y - half) * normal.y + to->z * normal.z, normal);
    }
    clip_by_face(&inside, -from->y - half, -to->y - half, (mote_vec3){0, -1, 0});
    clip_by_slab(&inside, from->x, to->x, size.x, (mote_vec3){1, 0, 0});
    first_crossing(&inside, crossing);
}

/* A cylinder less its bore. */
static void cross_tube(const mote_prop_body *tube, MOTE_SWEEP) {
    span outer = cylinder_span(tube->radius, tube->height, from, to), bore = whole_span();
    first_crossing(&outer, crossing);
    if (tube->thickness >= tube->radius || !mask_any(is_met(&outer)))
        return;
    clip_by_pipe(&bore, from, to, tube->radius - tube->thickness);
    intw meets_bore = is_met(&outer) & ~bore.missed;
    intw from_wall = meets_bore & (outer.enter < 0) & (bore.enter >= 0) & (bore.enter < outer.leave);
    intw from_bore = meets_bore & ((bore.enter < 0) | (bore.enter < outer.enter)) & (outer.enter < bore.leave);
    floatw at_wall = floatw_select(bore.leave <= outer.leave * SHARE_SLACK, bore.leave, floatw_splat(MOTE_NEVER));
    crossing->share = floatw_select(from_bore, at_wall, floatw_select(from_wall, bore.enter, crossing->share));
    crossing->normal = vec3w_select(from_bore, reverse(bore.leave_normal),
                                    vec3w_select(from_wall, bore.enter_normal, crossing->normal));
    crossing->from_behind &= ~from_bore;
}

void MOTE_WIDE(mote_cross_prop)(mote_prop_kind kind, const mote_prop_body *body, MOTE_SWEEP) {
    switch (kind) {
    case MOTE_PROP_BOX:
        MOTE_WIDE(mote_cross_box)(body->size, from, to, crossing);
        break;
    case MOTE_PROP_PLANE:
        MOTE_WIDE(mote_cross_plane)((mote_vec3){0, 1, 0}, from, to, crossing);
        break;
    case MOTE_PROP_SPHERE:
        MOTE_WIDE(mote_cross_sphere)(body->radius, from, to, crossing);
        break;
    case MOTE_PROP_CYLINDER:
        MOTE_WIDE(mote_cross_cylinder)(body->radius, body->height, from, to, crossing);
        break;
    case MOTE_PROP_CONE:
        MOTE_WIDE(mote_cross_cone)(body->radius, body->height, from, to, crossing);
        break;
    case MOTE_PROP_ROOF:
        cross_roof(body->size, from, to, crossing);
        break;
    case MOTE_PROP_TUBE:
        cross_tube(body, from, to, crossing);
        break;
    case MOTE_PROP_MODEL:
        MOTE_WIDE(mote_cross_model)(&body->model.baked, body->length, from, to, crossing);
        break;
    case MOTE_PROP_WATER:
        MOTE_WIDE(mote_cross_disc)(body->radius, from, to, crossing);
        break;
    }
}
