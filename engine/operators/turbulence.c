/* A swirling field made of six travelling shear waves. Each pushes at right angles to its own direction, so the sum has
 * no divergence and particles never bunch. It costs a fraction of lattice noise, which needs a hash for each corner. */
#include "engine/operators/operator.h"

typedef struct {
    mote_placement placement;
    float strength, wavelength, evolution;
} turbulence;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, turbulence, strength, "m/s²", "The root mean square of the acceleration.", .initial = {1},
               .max = 1e6),
    MOTE_FIELD(NUMBER, turbulence, wavelength, "m", "The distance over which the swirls repeat, roughly.",
               .initial = {2}, .min = 1e-3, .max = 1e6),
    MOTE_FIELD(NUMBER, turbulence, evolution, "Hz", "How fast the swirls change; 0 freezes them.", .initial = {0.25f},
               .max = 30, .flags = MOTE_JUMPS),
    MOTE_OPERATOR_FIELDS,
};

enum { WAVES = 6 };

/* Directions are an icosahedron's six axes, with unrelated lengths so that the pattern never repeats. */
static const struct {
    mote_vec3 direction, push;
    float number, pace;
} waves[WAVES] = {
    {{0, 0.525731f, 0.850651f}, {0.8f, 0.510391f, -0.315439f}, 0.71f, 0.83f},
    {{0, -0.525731f, 0.850651f}, {-0.6f, 0.680521f, 0.420585f}, 1.27f, -1.19f},
    {{0.525731f, 0.850651f, 0}, {0.510391f, -0.315439f, 0.8f}, 0.89f, -0.71f},
    {{-0.525731f, 0.850651f, 0}, {0.680521f, 0.420585f, -0.6f}, 1.43f, 1.31f},
    {{0.850651f, 0, 0.525731f}, {-0.315439f, 0.8f, 0.510391f}, 0.79f, 1.07f},
    {{0.850651f, 0, -0.525731f}, {0.420585f, -0.6f, 0.680521f}, 1.13f, -0.97f},
};

/* The wave is t(1/2 - |t|) for t in ±1/2, whose mean square is 1/480. Six of them have this root mean square. */
#define SUM_RMS 0.1118034f

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    const turbulence *field = binding->parameters;
    mote_vec3 numbers[WAVES], pushes[WAVES];
    float phases[WAVES];
    for (uint32_t w = 0; w < WAVES; w++) {
        double turns = (double)binding->tick * field->evolution * waves[w].pace / MOTE_TICK_RATE +
                       mote_unit_random(binding->key, w);
        phases[w] = (float)(turns - mote_floor(turns));
        numbers[w] = mote_scale(mote_frame_direction(&binding->frame, waves[w].direction), waves[w].number);
        pushes[w] = mote_scale(mote_frame_vector(&binding->frame, waves[w].push), field->strength / SUM_RMS);
    }
    vec3w origin = vec3w_splat(binding->frame.origin);
    floatw per_meter = floatw_splat(1 / (binding->frame.scale * field->wavelength));
    /* In one loop the sums would wait on a chain too long for the processor to look past. */
    uint32_t vectors = step->vectors;
    vec3w places[MOTE_VECTORS];
    floatw offsets[MOTE_VECTORS][WAVES];
    for (uint32_t i = 0; i < vectors; i++)
        places[i] = vec3w_clamp(vec3w_scale(vec3w_sub(step_position(step, i), origin), per_meter), 1e6f);
    for (uint32_t i = 0; i < vectors; i++) {
#pragma GCC unroll 6
        for (uint32_t w = 0; w < WAVES; w++)
            offsets[i][w] = floatw_past_whole(vec3w_dot(places[i], vec3w_splat(numbers[w])) + phases[w]);
    }
    for (uint32_t i = 0; i < vectors; i++) {
        prefetch_following(step->chunk.following, (size_t)i * MOTE_LIFE, MOTE_LIFE);
        vec3w sum = step->acceleration[i];
#pragma GCC unroll 6
        for (uint32_t w = 0; w < WAVES; w++)
            sum = vec3w_along(sum, vec3w_splat(pushes[w]), offsets[i][w] * (0.5f - floatw_abs(offsets[i][w])));
        step->acceleration[i] = sum;
    }
    /* It has been asked for, so the move need not. */
    step->chunk.following = NULL;
}

MOTE_OPERATOR(turbulence) = {
    MOTE_TYPE("turbulence", turbulence, fields, "Smooth, swirling pushes that never bunch particles."),
    MOTE_PHASE_FORCE, .cost = 3, .apply = apply};
