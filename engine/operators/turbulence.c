/* A swirling field made of six travelling shear waves. Each pushes at right angles to its own direction, so the sum has
 * no divergence and particles never bunch. It costs a fraction of lattice noise, which needs a hash for each corner. */
#include "engine/operators/operator.h"
#include "engine/step/move.h"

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

/* The tables below have a lane for each wave, and are padded to the widest vector. */
enum { WAVES = 6 };

/* Directions are an icosahedron's six axes, with unrelated lengths so that the pattern never repeats. They come in
 * pairs, each in a plane of two axes, so a wave's phase takes only those two coordinates. */
#define SHORT 0.525731f
#define LONG 0.850651f
static const _Alignas(MOTE_ALIGNMENT) float wave_numbers[3][MOTE_WIDEST_VECTOR] = {
    {0, 0, 0.89f * SHORT, -1.43f * SHORT, 0.79f * LONG, 1.13f * LONG},
    {0.71f * SHORT, -1.27f * SHORT, 0.89f * LONG, 1.43f * LONG, 0, 0},
    {0.71f * LONG, 1.27f * LONG, 0, 0, 0.79f * SHORT, -1.13f * SHORT},
};
static const int planes[WAVES / 2][2] = {{1, 2}, {0, 1}, {2, 0}};
/* The turns that each wave makes in ROUND cycles of `evolution`. */
#define ROUND 100
static const _Alignas(MOTE_ALIGNMENT) int32_t paces[MOTE_WIDEST_VECTOR] = {83, -119, -71, 131, 107, -97};

/* The wave is t(1/2 - |t|) for t in ±1/2, whose mean square is 1/480. Six of them have this root mean square. */
#define SUM_RMS 0.1118034f
/* In wavelengths. Beyond this a float holds too little of a wave's phase. */
#define FURTHEST 1e6f

/* The waves in this tick, for places along the field's own axes but measured from the system's origin. */
typedef struct {
    _Alignas(MOTE_ALIGNMENT) float numbers[3][MOTE_WIDEST_VECTOR];
    float phases[MOTE_WIDEST_VECTOR], furthest;
} wave_phases;

/* How far each wave is from its nearest zero, from -1/2 to 1/2. */
typedef floatw wave_offsets[WAVES];

static bool is_turned(const mote_frame *frame) {
    const mote_vec3 *axis = frame->axis;
    return axis[0].x != 1 || axis[0].y != 0 || axis[0].z != 0 || axis[1].y != 1 || axis[1].z != 0;
}

/* Every block needs this before it can begin, so the waves are worked out side by side. */
MOTE_INLINE void find_phases(const mote_binding *binding, wave_phases *now) {
    const turbulence *field = binding->parameters;
    const mote_frame *frame = &binding->frame;
    float wavelength = frame->scale * field->wavelength, per_meter = 1 / wavelength;
    now->furthest = FURTHEST * wavelength;
    mote_vec3 origin = {mote_dot(frame->origin, frame->axis[0]), mote_dot(frame->origin, frame->axis[1]),
                        mote_dot(frame->origin, frame->axis[2])};
    /* Time is in 2^-32 of a round and phase in 2^-32 of a turn, so whole ones wrap away. */
    double rounds = (double)binding->tick * field->evolution * (1.0 / (ROUND * MOTE_TICK_RATE));
    uint32_t time = (uint32_t)(int64_t)((rounds - (double)(int64_t)rounds) * 0x1p32);
    for (uint32_t i = 0; i < vectors_for(WAVES); i++) {
        /* This is mote_mix of the key and the wave. */
        uintw start =
            uintw_scramble(uintw_scramble(uintw_splat(binding->key + 0x9e3779b9U)) ^ (uintw_lanes() + i * MOTE_LANES));
        floatw numbers[3];
        for (int axis = 0; axis < 3; axis++)
            numbers[axis] = ((floatw *)now->numbers[axis])[i] = ((const floatw *)wave_numbers[axis])[i] * per_meter;
        floatw shift =
            vec3w_dot((vec3w){numbers[0], numbers[1], numbers[2]}, vec3w_clamp(vec3w_splat(origin), now->furthest));
        ((floatw *)now->phases)[i] =
            floatw_from_int((intw)(start + ((const uintw *)paces)[i] * time)) * 0x1p-32f - floatw_past_whole(shift);
    }
}

MOTE_INLINE void find_offsets(const wave_phases *now, vec3w place, wave_offsets offsets) {
    place = vec3w_clamp(place, now->furthest);
    const floatw along[] = {place.x, place.y, place.z};
#pragma GCC unroll 6
    for (int w = 0; w < WAVES; w++) {
        int first = planes[w / 2][0], second = planes[w / 2][1];
        offsets[w] = floatw_past_whole(along[first] * now->numbers[first][w] +
                                       (along[second] * now->numbers[second][w] + now->phases[w]));
    }
}

MOTE_INLINE floatw wave_at(floatw offset) {
    return offset * (0.5f - floatw_abs(offset));
}

/* The pushes of one pair of waves: out of its plane, and along the plane's two axes. They are the unit vectors
 * (0.8, 0.6 LONG, -0.6 SHORT) and (-0.6, 0.8 LONG, 0.8 SHORT), written so as to share their factors. */
MOTE_INLINE vec3w pushes_of_pair(const floatw offsets[2], float strength) {
    floatw first = wave_at(offsets[0]), second = wave_at(offsets[1]), part = 0.75f * first;
    return (vec3w){(first - 0.75f * second) * (0.8f * strength), (second + part) * (0.8f * LONG * strength),
                   (second - part) * (0.8f * SHORT * strength)};
}

/* Along the field's own axes. */
MOTE_INLINE vec3w push_at(const wave_offsets offsets, float strength) {
    vec3w a = pushes_of_pair(offsets, strength), b = pushes_of_pair(offsets + 2, strength);
    vec3w sum = {a.x + b.y, a.y + b.z, a.z + b.x}, c = pushes_of_pair(offsets + 4, strength);
    return (vec3w){sum.x + c.z, sum.y + c.x, sum.z + c.y};
}

/* Along the field's own axes. `x` is as for move_vector. */
MOTE_INLINE vec3w place_of(const floatw *x, bool turned, const mote_frame *inverse) {
    vec3w place = {x[0], x[MOTE_VECTORS], x[(size_t)2 * MOTE_VECTORS]};
    return turned ? frame_direction(inverse, place) : place;
}

/* Adds the field to `sums`; or, if it `moves`, makes the `plan`'s move with it. A vector's offsets are found a turn of
 * the loop ahead, since the processor cannot look past the whole chain from a place to its move. */
MOTE_INLINE void push_all(const mote_binding *binding, const mote_chunk *chunk, bool turned, bool moves, vec3w *sums,
                          const mote_step_plan *plan) {
    wave_phases now;
    find_phases(binding, &now);
    /* No store can change a copy, so what it holds is spread into vectors once. */
    const mote_frame frame = binding->frame, inverse = turned ? mote_frame_inverse(&binding->frame) : frame;
    const vec3w shared = moves ? vec3w_splat(plan->acceleration) : (vec3w){0};
    const move_factors by = moves ? move_factors_of(plan) : (move_factors){0};
    const mote_word *following = chunk->following;
    float strength = ((const turbulence *)binding->parameters)->strength * frame.scale / SUM_RMS;
    floatw *x = chunk_array(chunk, MOTE_X);
    wave_offsets offsets;
    find_offsets(&now, place_of(x, turned, &inverse), offsets);
    for (size_t i = 0, vectors = vectors_for(chunk->count); i < vectors; i++) {
        prefetch_following(following, i * MOTE_LIFE, MOTE_LIFE);
        vec3w push = push_at(offsets, strength);
        vec3w sum = vec3w_add(moves ? shared : sums[i], turned ? frame_direction(&frame, push) : push);
        /* The last of these is not used. It reads no further than the velocities. */
        find_offsets(&now, place_of(x + i + 1, turned, &inverse), offsets);
        if (moves)
            move_vector(x + i, sum, by);
        else
            sums[i] = sum;
    }
}

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    MOTE_ASSERT(step->chunk.channel[MOTE_VX] == step->chunk.channel[MOTE_X] + (size_t)MOTE_VX * MOTE_CHUNK_SIZE);
    if (is_turned(&binding->frame))
        push_all(binding, &step->chunk, true, false, step->acceleration, NULL);
    else
        push_all(binding, &step->chunk, false, false, step->acceleration, NULL);
    /* It has been asked for, so the move need not. */
    step->chunk.following = NULL;
}

static void move(const mote_step_plan *plan, const mote_chunk *chunk) {
    if (is_turned(&plan->operators->frame))
        push_all(plan->operators, chunk, true, true, NULL, plan);
    else
        push_all(plan->operators, chunk, false, true, NULL, plan);
}

MOTE_OPERATOR(turbulence) = {
    MOTE_TYPE("turbulence", turbulence, fields, "Smooth, swirling pushes that never bunch particles."),
    MOTE_PHASE_FORCE, .cost = 3, .apply = apply, .move = move};
