#include "engine/shapes/shape.h"

/* A smooth curve is measured in pieces so short that its pace within one hardly varies. */
#define MOST_PIECES 1024
#define PIECES_PER_SPAN 64

typedef struct {
    mote_pose pose;
    mote_keys points;
    bool smooth, closed;
} curve;

typedef struct {
    const curve *path;
    uint32_t pieces, per_span;
    float length_to[MOST_PIECES + 1];
} measured_curve;

_Static_assert(sizeof(measured_curve) <= sizeof(mote_shape_scratch), "a measured curve must fit the scratch");

static const mote_field fields[] = {
    MOTE_FIELD(TRACK, curve, points, "m", "The places that it goes through, in order.", MOTE_ANY_PLACE,
               .flags = MOTE_UNTIMED),
    MOTE_FIELD(BOOL, curve, smooth, "", "Rounds its corners, as a Catmull-Rom spline."),
    MOTE_FIELD(BOOL, curve, closed, "", "Joins the last point to the first."),
    MOTE_SHAPE_FIELDS,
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

static const void *prepare(const void *parameters, mote_shape_scratch *scratch) {
    const curve *path = parameters;
    measured_curve *measured = (measured_curve *)scratch;
    uint32_t spans = path->points.count < 2 ? 1 : path->points.count - !path->closed, fit = MOST_PIECES / spans;
    measured->path = path;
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

static mote_shape_sample sample(const void *parameters, uintw id, uint32_t key) {
    const measured_curve *measured = parameters;
    floatw distance = floatw_random(id, key, 0) * measured->length_to[measured->pieces], t = floatw_random(id, key, 1);
    vec3w terms[4] = {0};
    for (int lane = 0; lane < MOTE_LANES; lane++) {
        uint32_t piece = 0;
        for (uint32_t rest = measured->pieces; rest > 1; rest -= rest / 2)
            piece += measured->length_to[piece + rest / 2] <= distance[lane] ? rest / 2 : 0;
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
    vec3w first, second, circle = vec3w_around(floatw_random(id, key, 2));
    complete_basis(vec3w_normalize(heading, vec3w_splat((mote_vec3){0, 1, 0})), &first, &second);
    return (mote_shape_sample){vec3w_along(terms[0], chord, t),
                               vec3w_along(vec3w_scale(first, circle.x), second, circle.z)};
}

MOTE_SHAPE(curve) = {MOTE_TYPE("curve", curve, fields, "A line through points. Outward is at right angles to it.",
                               .roles = MOTE_SHAPE_EMITS),
                     .prepare = prepare, .sample = sample};
