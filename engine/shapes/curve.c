#include "engine/shapes/course.h"

/* A smooth curve is measured in pieces so short that its pace within one hardly varies. */
#define MOST_PIECES 1024
#define PIECES_PER_SPAN 64

typedef struct {
    mote_course course;
    mote_keys points;
    bool smooth, closed;
} curve;

typedef struct {
    const curve *path;
    uint32_t pieces, per_span;
    bool is_moved;
    mote_frame to_ends; /* its axes need not be units */
    float length_to[MOST_PIECES + 1];
} measured_curve;

_Static_assert(sizeof(measured_curve) <= sizeof(mote_shape_scratch), "a measured curve must fit the scratch");

static const mote_field fields[] = {
    MOTE_FIELD(TRACK, curve, points, "m", "The places that it goes through, in order.", MOTE_ANY_PLACE,
               .flags = MOTE_UNTIMED),
    MOTE_FIELD(BOOL, curve, smooth, "", "Rounds its corners, as a Catmull-Rom spline."),
    MOTE_FIELD(BOOL, curve, closed, "", "Joins the last point to the first."),
    MOTE_COURSE_FIELDS,
};

/* Beyond its ends, an open curve goes straight on. */
static mote_vec3 point_at(const curve *path, int32_t index) {
    int32_t count = (int32_t)path->points.count;
    if (count > 1 && !path->closed && (index < 0 || index >= count)) {
        int32_t end = index < 0 ? 0 : count - 1;
        return mote_sub(mote_scale(point_at(path, end), 2), point_at(path, 2 * end - index));
    }
    if (count == 0)
        return (mote_vec3){0};
    const float *row = path->points.rows + 4 * (size_t)((index + count) % count);
    return (mote_vec3){row[1], row[2], row[3]};
}

/* The coefficients of 1, t, t² and t³. */
static void span_terms(const curve *path, int32_t span, mote_vec3 terms[4]) {
    mote_vec3 start = point_at(path, span), end = point_at(path, span + 1), way = mote_sub(end, start);
    terms[0] = start;
    terms[1] = way;
    terms[2] = terms[3] = (mote_vec3){0};
    if (!path->smooth)
        return;
    terms[1] = mote_scale(mote_sub(end, point_at(path, span - 1)), 0.5f);
    terms[3] =
        mote_sub(mote_add(terms[1], mote_scale(mote_sub(point_at(path, span + 2), start), 0.5f)), mote_scale(way, 2));
    terms[2] = mote_sub(mote_sub(way, terms[1]), terms[3]);
}

static mote_vec3 heading_at(const mote_vec3 terms[4], float t) {
    return mote_add(terms[1], mote_scale(mote_add(mote_scale(terms[2], 2), mote_scale(terms[3], 3 * t)), t));
}

/* Axes along `chord`, level across it, and upward from it. */
static void axes_along(mote_vec3 chord, mote_vec3 axes[3]) {
    axes[0] = mote_normalize(chord);
    mote_vec3 level = {-axes[0].z, 0, axes[0].x};
    axes[1] = mote_length(level) > 1e-6f ? mote_normalize(level) : (mote_vec3){0, 0, 1};
    axes[2] = mote_cross(axes[1], axes[0]);
}

/* Turns the curve, with its top kept up, and stretches it along its chord, until its ends are `from` and `to`. One
 * whose own ends are together is only shifted. */
static mote_frame frame_to_ends(const curve *path) {
    mote_vec3 start = point_at(path, 0), end = point_at(path, path->closed ? 0 : (int32_t)path->points.count - 1);
    mote_vec3 from = mote_is_set(path->course.from.x) ? path->course.from : start, old[3], new[3];
    mote_vec3 chord = mote_sub(mote_is_set(path->course.to.x) ? path->course.to : end, from);
    float length = mote_length(mote_sub(end, start));
    mote_frame frame = mote_frame_identity();
    axes_along(mote_sub(end, start), old);
    axes_along(chord, new);
    new[0] = mote_scale(chord, 1 / mote_max(length, 1e-3f));
    for (int axis = 0; length >= 1e-3f && axis < 3; axis++) {
        frame.axis[axis] = (mote_vec3){0};
        for (int i = 0; i < 3; i++)
            frame.axis[axis] = mote_add(frame.axis[axis], mote_scale(new[i], mote_on_axis(old[i], axis)));
    }
    frame.origin = mote_sub(from, mote_frame_direction(&frame, start));
    return frame;
}

static const void *prepare(const void *parameters, mote_shape_scratch *scratch) {
    const curve *path = parameters;
    measured_curve *measured = (measured_curve *)scratch;
    uint32_t spans = path->points.count < 2 ? 1 : path->points.count - !path->closed, fit = MOST_PIECES / spans;
    measured->path = path;
    measured->is_moved = mote_is_set(path->course.from.x) || mote_is_set(path->course.to.x);
    if (measured->is_moved)
        measured->to_ends = frame_to_ends(path);
    measured->per_span = !path->smooth ? 1 : fit < PIECES_PER_SPAN ? fit : PIECES_PER_SPAN;
    measured->pieces = spans * measured->per_span;
    float *length = measured->length_to, step = 1 / (float)measured->per_span;
    *length = 0;
    for (uint32_t span = 0; span < spans; span++) {
        mote_vec3 terms[4];
        span_terms(path, (int32_t)span, terms);
        for (uint32_t piece = 0; piece < measured->per_span; piece++, length++)
            length[1] = length[0] + step * mote_length(heading_at(terms, ((float)piece + 0.5f) * step));
    }
    return measured;
}

static mote_shape_sample sample_in_order(const void *parameters, uintw id, uint32_t key, uintw order) {
    const measured_curve *measured = parameters;
    const mote_course *course = &measured->path->course;
    mote_course_place place = MOTE_WIDE(mote_place_on_course)(course, id, key, order);
    floatw distance = place.share * measured->length_to[measured->pieces], t = floatw_random(id, key, 1);
    vec3w terms[4] = {0};
    for (int lane = 0; lane < MOTE_LANES; lane++) {
        uint32_t piece = 0;
        for (uint32_t rest = measured->pieces; rest > 1; rest -= rest / 2)
            piece += measured->length_to[piece + rest / 2] <= distance[lane] ? rest / 2 : 0;
        const float *ends = measured->length_to + piece;
        if (order[lane])
            t[lane] = mote_clamp((distance[lane] - ends[0]) / mote_max(ends[1] - ends[0], 1e-20f), 0, 1);
        t[lane] += (float)(piece % measured->per_span);
        mote_vec3 own[4];
        span_terms(measured->path, (int32_t)(piece / measured->per_span), own);
        for (int i = 0; i < 4; i++) {
            terms[i].x[lane] = own[i].x;
            terms[i].y[lane] = own[i].y;
            terms[i].z[lane] = own[i].z;
        }
    }
    t /= (float)measured->per_span;
    vec3w bend = vec3w_along(terms[2], terms[3], t), chord = vec3w_along(terms[1], bend, t);
    vec3w heading = vec3w_along(chord, vec3w_along(bend, terms[3], t), t);
    vec3w position = vec3w_along(terms[0], chord, t);
    if (measured->is_moved) {
        position = vec3w_clamp(frame_point(&measured->to_ends, position), MOTE_STATE_LIMIT);
        heading = frame_direction(&measured->to_ends, heading);
    }
    heading = vec3w_normalize(heading, vec3w_splat((mote_vec3){0, 1, 0}));
    floatw turns = floatw_random(id, key, 2);
    return MOTE_WIDE(mote_stray_from_course)(course, &place, key, &position, &heading, &turns);
}

static mote_shape_sample sample(const void *parameters, uintw id, uint32_t key) {
    return sample_in_order(parameters, id, key, (uintw){0});
}

MOTE_SHAPE(curve) = {MOTE_TYPE("curve", curve, fields, "A line through points. Outward is at right angles to it.",
                               .roles = MOTE_SHAPE_EMITS),
                     .prepare = prepare, .sample = sample, .sample_in_order = sample_in_order,
                     .cost = MOTE_WIDE(mote_course_cost)};
