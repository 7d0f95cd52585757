#include "engine/base/math.h"

mote_vec3 mote_normalize(mote_vec3 a) {
    float largest = mote_max(mote_max(__builtin_fabsf(a.x), __builtin_fabsf(a.y)), __builtin_fabsf(a.z));
    if (largest < 1e-30f)
        return (mote_vec3){0, 1, 0};
    a = (mote_vec3){a.x / largest, a.y / largest, a.z / largest};
    return mote_scale(a, 1 / mote_length(a));
}

double mote_sin_turns(double turns) {
    double folded = turns - mote_floor(turns + 0.5);
    if (folded > 0.25)
        folded = 0.5 - folded;
    else if (folded < -0.25)
        folded = -0.5 - folded;
    double x = folded * 6.28318530717958647692, series = 1;
    /* Unrolled, so that no division is left, and each term waits for only one product. */
#pragma GCC unroll 8
    for (int n = 16; n > 0; n -= 2)
        series = 1 - series * (x * x * (1.0 / (n * (n + 1))));
    return x * series;
}

double mote_cos_turns(double turns) {
    return mote_sin_turns(turns + 0.25);
}

double mote_atan2_turns(double y, double x) {
    double across = __builtin_fabs(x), up = __builtin_fabs(y);
    double tangent = up > across ? across / up : across > 0 ? up / across : 0, series = 0;
    /* Halving the angle twice leaves a tangent under 0.2, for which the series is short. */
    for (int halving = 0; halving < 2; halving++)
        tangent /= 1 + __builtin_sqrt(1 + tangent * tangent);
    for (int n = 15; n > 0; n -= 2)
        series = 1.0 / n - series * tangent * tangent;
    double turns = 4 * tangent * series / 6.28318530717958647692;
    turns = up > across ? 0.25 - turns : turns;
    turns = x < 0 ? 0.5 - turns : turns;
    return y < 0 ? -turns : turns;
}

double mote_decay(double x) {
    if (x > 700)
        return 0;
    int halvings = 0;
    for (; x > 0.0625; halvings++)
        x *= 0.5;
    double result = 1;
    for (int n = 8; n > 0; n--)
        result = 1 - result * x * (1.0 / n);
    for (; halvings > 0; halvings--)
        result *= result;
    return result;
}

mote_frame mote_frame_turned(mote_vec3 position, mote_vec3 degrees, float scale) {
    mote_frame frame = {.origin = position, .scale = scale};
    double sx = mote_sin_turns(degrees.x / 360.0), cx = mote_cos_turns(degrees.x / 360.0);
    double sy = mote_sin_turns(degrees.y / 360.0), cy = mote_cos_turns(degrees.y / 360.0);
    double sz = mote_sin_turns(degrees.z / 360.0), cz = mote_cos_turns(degrees.z / 360.0);
    frame.axis[0] = (mote_vec3){(float)(cy * cz), (float)(cx * sz + sx * sy * cz), (float)(sx * sz - cx * sy * cz)};
    frame.axis[1] = (mote_vec3){(float)(-cy * sz), (float)(cx * cz - sx * sy * sz), (float)(sx * cz + cx * sy * sz)};
    frame.axis[2] = (mote_vec3){(float)sy, (float)(-sx * cy), (float)(cx * cy)};
    return frame;
}

mote_vec3 mote_frame_degrees(const mote_frame *frame) {
    const mote_vec3 *axis = frame->axis;
    double cy = __builtin_sqrt((double)axis[2].y * axis[2].y + (double)axis[2].z * axis[2].z);
    double x = mote_atan2_turns(-axis[2].y, axis[2].z), sx = mote_sin_turns(x), cx = mote_cos_turns(x);
    /* Z is found from what is left after X, which stays right where a quarter turn about Y leaves X arbitrary. */
    double z = mote_atan2_turns(cx * axis[0].y + sx * axis[0].z, cx * axis[1].y + sx * axis[1].z);
    return (mote_vec3){(float)(360 * x), (float)(360 * mote_atan2_turns(axis[2].x, cy)), (float)(360 * z)};
}

mote_frame mote_frame_compose(const mote_frame *outer, const mote_frame *inner) {
    mote_frame frame = {.origin = mote_frame_point(outer, inner->origin), .scale = outer->scale * inner->scale};
    for (int i = 0; i < 3; i++)
        frame.axis[i] = mote_frame_direction(outer, inner->axis[i]);
    return frame;
}

mote_frame mote_frame_inverse(const mote_frame *frame) {
    const mote_vec3 *axis = frame->axis;
    mote_frame inverse = {
        .axis = {{axis[0].x, axis[1].x, axis[2].x},
                 {axis[0].y, axis[1].y, axis[2].y},
                 {axis[0].z, axis[1].z, axis[2].z}},
        .scale = 1 / frame->scale,
    };
    inverse.origin = mote_scale(mote_frame_vector(&inverse, frame->origin), -1);
    return inverse;
}

/* The frame's rotation as a unit quaternion (w, x, y, z), found from whichever part of it is largest. */
static void quaternion_of(const mote_frame *frame, float q[4]) {
    mote_vec3 x = frame->axis[0], y = frame->axis[1], z = frame->axis[2];
    const float rows[4][4] = {{1 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                              {y.z - z.y, 1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                              {z.x - x.z, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
                              {x.y - y.x, z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z}};
    int best = 0;
    for (int i = 1; i < 4; i++)
        best = rows[i][i] > rows[best][best] ? i : best;
    /* A half turn has no shorter way, and rounding must not pick it. */
    float factor = (rows[best][0] < -1e-4f ? -0.5f : 0.5f) / __builtin_sqrtf(rows[best][best]);
    for (int i = 0; i < 4; i++)
        q[i] = rows[best][i] * factor;
}

mote_frame mote_frame_half(const mote_frame *frame) {
    float q[4];
    quaternion_of(frame, q);
    mote_vec3 tangent = mote_scale((mote_vec3){q[1], q[2], q[3]}, 1 / (1 + q[0])), sums[3];
    mote_frame half = mote_frame_identity();
    half.scale = __builtin_sqrtf(frame->scale);
    for (int i = 0; i < 3; i++) {
        mote_vec3 axis = half.axis[i], across = mote_cross(tangent, axis);
        across = mote_add(across, mote_cross(tangent, across));
        half.axis[i] = mote_add(axis, mote_scale(across, 2 / (1 + mote_dot(tangent, tangent))));
        sums[i] = mote_add(axis, mote_scale(half.axis[i], half.scale));
    }
    /* Its origin and the image of that add up to the whole move, which Cramer's rule solves. */
    mote_vec3 move = frame->origin, first = mote_cross(sums[1], sums[2]);
    half.origin = mote_scale((mote_vec3){mote_dot(move, first), mote_dot(move, mote_cross(sums[2], sums[0])),
                                         mote_dot(move, mote_cross(sums[0], sums[1]))},
                             1 / mote_dot(sums[0], first));
    return half;
}

/* The multipliers and shifts are those of Chris Wellons's lowbias32 hash. */
static uint32_t scramble(uint32_t x) {
    x = (x ^ (x >> 16)) * 0x7feb352dU;
    x = (x ^ (x >> 15)) * 0x846ca68bU;
    return x ^ (x >> 16);
}

uint32_t mote_mix(uint32_t key, uint32_t value) {
    return scramble(scramble(key + 0x9e3779b9U) ^ value);
}

uint32_t mote_mix_text(uint32_t key, const char *text) {
    for (; *text; text++)
        key = (key ^ (uint8_t)*text) * 0x01000193U + (key >> 19);
    return mote_mix(key, 0);
}

float mote_unit_random(uint32_t key, uint32_t value) {
    return (float)(mote_mix(key, value) >> 8) * 0x1p-24f;
}
