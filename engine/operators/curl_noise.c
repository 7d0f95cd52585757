/* The curl of a vector field of value noise, taken analytically. A curl has no divergence, so it stirs like a fluid. */
#include "engine/operators/operator.h"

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

/* Corner values are uniform over 1024 steps. The curl has six slopes, each with a mean square of
 * 6/5 (the smoothstep's slope) × 2 × 1024²/12 (a difference of two corners) × (26/35)² (the blend on two axes). */
#define CURL_RMS 833.2878f

/* A layer fades from one lattice of values into the next with weights whose squares sum to 1, keeping its strength. */
typedef struct {
    mote_frame into, out_of;
    uint32_t keys[2];
    float weights[2];
} layer;

static layer layer_now(const mote_binding *binding, uint32_t octave, float strength) {
    const curl_noise *noise = binding->parameters;
    /* Each lattice is tilted and shifted its own way, so that no grid shows. */
    float n = (float)octave + 1, cell = 0.5f * noise->wavelength / (float)(1U << octave);
    mote_frame own = mote_frame_from(mote_scale((mote_vec3){0.37f, 0.61f, 0.23f}, n * cell),
                                     (mote_vec3){31 * n, 47 * n, 19 * n}, cell);
    layer now = {.out_of = mote_frame_compose(&binding->frame, &own)};
    now.into = mote_frame_inverse(&now.out_of);
    now.out_of.scale = binding->frame.scale * strength / CURL_RMS;

    uint32_t key = mote_mix(binding->key, octave);
    double time =
        (double)binding->tick * noise->evolution * (1 + 0.618 * octave) / MOTE_TICK_RATE + mote_unit_random(key, 0);
    double whole = mote_floor(time), quarter = (time - whole) / 4;
    for (uint32_t k = 0; k < 2; k++)
        now.keys[k] = mote_mix(key, (uint32_t)(int64_t)whole + k);
    now.weights[0] = (float)mote_cos_turns(quarter);
    now.weights[1] = (float)mote_sin_turns(quarter);
    return now;
}

MOTE_INLINE vec3w unpack(uintw bits) {
    return (vec3w){floatw_from_int((intw)(bits & 1023)), floatw_from_int((intw)(bits >> 11 & 1023)),
                   floatw_from_int((intw)(bits >> 22))};
}

MOTE_INLINE vec3w corner(const layer *now, uintw place) {
    vec3w first = vec3w_scale(unpack(uintw_scramble(place + now->keys[0])), floatw_splat(now->weights[0]));
    return vec3w_along(first, unpack(uintw_scramble(place + now->keys[1])), floatw_splat(now->weights[1]));
}

typedef struct {
    uintw hash;
    floatw blend, slope;
} coordinate;

MOTE_INLINE coordinate locate(floatw place, uint32_t stride) {
    floatw whole = floatw_floor(place), part = place - whole;
    return (coordinate){(uintw)floatw_to_int(whole) * stride, part * part * (3 - 2 * part), 6 * part * (1 - part)};
}

MOTE_INLINE vec3w curl_at(const layer *now, vec3w place) {
    static const uint32_t strides[] = {0x8da6b343U, 0xd8163841U, 0xcb1ab31fU};
    coordinate x = locate(place.x, strides[0]), y = locate(place.y, strides[1]), z = locate(place.z, strides[2]);
    vec3w face[2], face_by_x[2], face_by_y[2];
#pragma GCC unroll 2
    for (uint32_t k = 0; k < 2; k++) {
        vec3w edge[2], edge_by_x[2];
#pragma GCC unroll 2
        for (uint32_t j = 0; j < 2; j++) {
            uintw hash = x.hash + y.hash + z.hash + (j * strides[1] + k * strides[2]);
            vec3w low = corner(now, hash);
            edge_by_x[j] = vec3w_sub(corner(now, hash + strides[0]), low);
            edge[j] = vec3w_along(low, edge_by_x[j], x.blend);
        }
        face_by_x[k] = vec3w_lerp(edge_by_x[0], edge_by_x[1], y.blend);
        face_by_y[k] = vec3w_sub(edge[1], edge[0]);
        face[k] = vec3w_along(edge[0], face_by_y[k], y.blend);
    }
    vec3w by_x = vec3w_scale(vec3w_lerp(face_by_x[0], face_by_x[1], z.blend), x.slope);
    vec3w by_y = vec3w_scale(vec3w_lerp(face_by_y[0], face_by_y[1], z.blend), y.slope);
    vec3w by_z = vec3w_scale(vec3w_sub(face[1], face[0]), z.slope);
    return (vec3w){by_y.z - by_z.y, by_z.x - by_x.z, by_x.y - by_y.x};
}

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    const curl_noise *noise = binding->parameters;
    float power = 0;
    for (uint32_t octave = 0; octave < noise->octaves; octave++)
        power = 1 + power * noise->roughness * noise->roughness;
    float strength = noise->strength / __builtin_sqrtf(power);
    for (uint32_t octave = 0; octave < noise->octaves; octave++) {
        layer now = layer_now(binding, octave, strength);
        for (uint32_t i = 0; i < step->vectors; i++) {
            vec3w place = vec3w_clamp(frame_point(&now.into, step_position(step, i)), 1e9f);
            step_accelerate(step, i, frame_vector(&now.out_of, curl_at(&now, place)));
        }
        strength *= noise->roughness;
    }
}

MOTE_OPERATOR(curl_noise) = {
    MOTE_TYPE("curl_noise", curl_noise, fields, "Swirls within swirls, as in smoke or ink. Richer than turbulence."),
    MOTE_PHASE_FORCE, .cost = 40, .apply = apply};
