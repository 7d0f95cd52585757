/* The curl of a vector field of value noise, taken analytically. A curl has no divergence, so it stirs like a fluid. */
#include "engine/operators/operator.h"
#include "engine/simd/pairs.h"

typedef struct {
    mote_placement placement;
    float strength, wavelength, evolution, roughness;
    uint32_t octaves;
} curl_noise;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, curl_noise, strength, "m/s²", "The root mean square of the acceleration.", .initial = {1},
               .max = 1e6),
    MOTE_FIELD(NUMBER, curl_noise, wavelength, "m", "The width of the largest swirls.", .initial = {2}, .min = 1e-3,
               .max = 1e6),
    MOTE_FIELD(NUMBER, curl_noise, evolution, "Hz", "How often the largest swirls are all new; 0 freezes them.",
               .initial = {0.25f}, .max = 30, .flags = MOTE_JUMPS),
    MOTE_FIELD(COUNT, curl_noise, octaves, "", "Layers of swirls, each half as wide as the last. Each costs as much.",
               .initial = {2}, .min = 1, .max = 4),
    MOTE_FIELD(NUMBER, curl_noise, roughness, "", "Each layer's strength, as a share of the last one's.",
               .initial = {0.5f}, .max = 2),
    MOTE_OPERATOR_FIELDS,
};

/* Corner values are uniform over 65,536 steps. The curl has six slopes, each with a mean square of
 * 1/30 (of 1/4 - u², across a cell) × 2 × 65,536²/12 (a difference of two corners) × (26/35)² (the blend on two axes).
 */
#define CURL_RMS 8888.421f
/* A lattice's weight while it stands alone. */
#define FULL_WEIGHT 32767
/* In cells. Beyond this a float holds too little of a place inside one. It lies on a face, where the slope is 0. */
#define FURTHEST 4000000.5f

/* Each lattice is tilted its own way, so that no grid shows. These are the axes for Euler angles of 31°, 47° and 19°,
 * times 1, 2, 3 and 4. */
static const mote_vec3 tilts[4][3] = {
    {{0.6448421f, 0.6352196f, -0.4250585f},
     {-0.2220369f, 0.6878342f, 0.6910743f},
     {0.7313537f, -0.3512551f, 0.5845867f}},
    {{-0.0549689f, 0.9831129f, 0.1745494f},
     {0.0429464f, -0.1723240f, 0.9841037f},
     {0.9975641f, 0.0615913f, -0.0327487f}},
    {{-0.4232640f, 0.2983901f, 0.8554595f},
     {0.6517694f, -0.5555734f, 0.5162701f},
     {0.6293204f, 0.7760809f, 0.0406727f}},
    {{-0.2395675f, -0.5704954f, 0.7855841f},
     {0.9608529f, -0.0233285f, 0.2760752f},
     {-0.1391731f, 0.8209694f, 0.5537509f}},
};

/* A layer fades from one lattice of values into the next with weights whose squares sum to 1, keeping its strength.
 * A corner has one hash, and each of its values is that hash times a random odd multiplier, wrapped to 16 bits. So
 * the two lattices fit side by side in a lane, and one instruction blends them. */
typedef struct {
    vec3w into[3], shift, out_of[3];
    uintw key;
    pairw multipliers[3], weights;
} layer;

MOTE_INLINE void find_layer(const mote_binding *binding, uint32_t octave, float strength, layer *now) {
    const curl_noise *noise = binding->parameters;
    const mote_frame *frame = &binding->frame;
    float n = (float)octave + 1, cell = 0.5f * noise->wavelength / (float)(1U << octave);
    float per_meter = 1 / (cell * frame->scale), size = frame->scale * strength / (CURL_RMS * FULL_WEIGHT);
    mote_vec3 origin = mote_frame_point(frame, mote_scale((mote_vec3){0.37f, 0.61f, 0.23f}, n * cell));
    floatw shift[3];
    for (int k = 0; k < 3; k++) {
        mote_vec3 axis = mote_frame_direction(frame, tilts[octave][k]);
        now->into[k] = vec3w_splat(mote_scale(axis, per_meter));
        now->out_of[k] = vec3w_splat(mote_scale(axis, size));
        shift[k] = floatw_splat(-mote_dot(origin, axis) * per_meter - 0.5f);
    }
    now->shift = (vec3w){shift[0], shift[1], shift[2]};

    uint32_t key = mote_mix(binding->key, octave);
    double time =
        (double)binding->tick * noise->evolution * (1 + 0.618 * octave) / MOTE_TICK_RATE + mote_unit_random(key, 0);
    double whole = mote_floor(time);
    uint32_t lattice = (uint32_t)(int64_t)whole;
    now->key = uintw_splat(key);
    for (uint32_t k = 0; k < 3; k++)
        now->multipliers[k] = pairw_splat(mote_mix(key + k, lattice) | 1, mote_mix(key + k, lattice + 1) | 1);
    floatw turns = floatw_splat((float)(time - whole) / 4);
    now->weights = pairw_splat((uint32_t)floatw_to_int(floatw_cos_turns(turns) * FULL_WEIGHT + 0.5f)[0],
                               (uint32_t)floatw_to_int(floatw_sin_turns(turns) * FULL_WEIGHT + 0.5f)[0]);
}

static const uint32_t strides[] = {0x8da6b343U, 0xd8163841U, 0xcb1ab31fU};

/* Where a vector of particles is in the lattice. Corners are numbered x + 2y + 4z. */
typedef struct {
    pairw corners[8];
    vec3w blend, slope;
} cell;

/* `place` is whole in the middle of a cell. Returns that axis's part of the first corner's number. */
MOTE_INLINE uintw locate(floatw place, uint32_t stride, floatw *blend, floatw *slope) {
    place = floatw_clamp(place, -FURTHEST, FURTHEST);
    /* The sum is rounded to a whole number, which its low bits then count. */
    floatw counted = place + 0x1.8p23f, u = place - (counted - 0x1.8p23f), square = u * u;
    *blend = 0.5f + u * (1.5f - (square + square));
    *slope = 0.25f - square;
    return (uintw)counted * stride;
}

MOTE_INLINE void find_cell(const layer *now, vec3w position, cell *in) {
    uintw first = now->key +
                  locate(vec3w_dot(position, now->into[0]) + now->shift.x, strides[0], &in->blend.x, &in->slope.x) +
                  locate(vec3w_dot(position, now->into[1]) + now->shift.y, strides[1], &in->blend.y, &in->slope.y) +
                  locate(vec3w_dot(position, now->into[2]) + now->shift.z, strides[2], &in->blend.z, &in->slope.z);
#pragma GCC unroll 8
    for (uint32_t c = 0; c < 8; c++) {
        uintw number = first + ((c & 1) * strides[0] + (c >> 1 & 1) * strides[1] + (c >> 2) * strides[2]);
        in->corners[c] = pairw_from_upper((number ^ number >> 15) * 0x846ca68bU);
    }
}

/* The curl takes each component's slopes along the other two axes only. So the component is blended along its own
 * axis first, which leaves a square. This gives the slopes along the next axis and the one after. */
MOTE_INLINE void find_slopes(const layer *now, const cell *in, int axis, floatw slopes[2]) {
    const floatw *blend = &in->blend.x, *slope = &in->slope.x;
    int next = (axis + 1) % 3, last = (axis + 2) % 3;
    floatw square[4];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        int c = (k & 1) << next | (k >> 1) << last;
        floatw low = floatw_from_int(pairw_dot(in->corners[c] * now->multipliers[axis], now->weights));
        floatw high = floatw_from_int(pairw_dot(in->corners[c | 1 << axis] * now->multipliers[axis], now->weights));
        square[k] = floatw_lerp(low, high, blend[axis]);
    }
    floatw along = square[1] - square[0], twist = square[3] - square[2] - along;
    slopes[0] = (along + twist * blend[last]) * slope[next];
    slopes[1] = (square[2] - square[0] + twist * blend[next]) * slope[last];
}

static void add_layer(const layer *now, mote_chunk_step *step) {
    const mote_chunk chunk = step->chunk;
    /* In one loop the sums would wait on a chain too long for the processor to look past. */
    enum { RUN = 8 };
    cell cells[RUN];
    for (uint32_t first = 0, vectors = step->vectors; first < vectors; first += RUN) {
        uint32_t count = vectors - first < RUN ? vectors - first : RUN;
        for (uint32_t i = 0; i < count; i++)
            find_cell(now, chunk_vector(&chunk, MOTE_X, first + i), &cells[i]);
        for (uint32_t i = 0; i < count; i++) {
            prefetch_following(chunk.following, (size_t)(first + i) * MOTE_LIFE, MOTE_LIFE);
            floatw x[2], y[2], z[2];
            find_slopes(now, &cells[i], 0, x);
            find_slopes(now, &cells[i], 1, y);
            find_slopes(now, &cells[i], 2, z);
            vec3w sum = vec3w_along(step->acceleration[first + i], now->out_of[2], y[1] - x[0]);
            sum = vec3w_along(sum, now->out_of[0], z[1] - y[0]);
            step->acceleration[first + i] = vec3w_along(sum, now->out_of[1], x[1] - z[0]);
        }
    }
    /* It has been asked for, so the move need not. */
    step->chunk.following = NULL;
}

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    const curl_noise *noise = binding->parameters;
    float power = 0;
    for (uint32_t octave = 0; octave < noise->octaves; octave++)
        power = 1 + power * noise->roughness * noise->roughness;
    float strength = noise->strength / __builtin_sqrtf(power);
    for (uint32_t octave = 0; octave < noise->octaves; octave++) {
        layer now;
        find_layer(binding, octave, strength, &now);
        add_layer(&now, step);
        strength *= noise->roughness;
    }
}

MOTE_OPERATOR(curl_noise) = {
    MOTE_TYPE("curl_noise", curl_noise, fields, "Swirls within swirls, as in smoke or ink. Richer than turbulence."),
    MOTE_PHASE_FORCE, .cost = 40, .apply = apply};
