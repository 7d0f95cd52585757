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

enum { WAVES = 6 };

/* Directions are an icosahedron's six axes, with unrelated lengths so that the pattern never repeats. They come in
 * pairs, each in a plane of two axes, so a wave's phase takes only those two coordinates. */
#define SHORT 0.525731f
#define LONG 0.850651f
static const struct {
    int axes[2];
    float direction[2], number, pace;
} waves[WAVES] = {
    {{1, 2}, {SHORT, LONG}, 0.71f, 0.83f},  {{1, 2}, {-SHORT, LONG}, 1.27f, -1.19f},
    {{0, 1}, {SHORT, LONG}, 0.89f, -0.71f}, {{0, 1}, {-SHORT, LONG}, 1.43f, 1.31f},
    {{2, 0}, {SHORT, LONG}, 0.79f, 1.07f},  {{2, 0}, {-SHORT, LONG}, 1.13f, -0.97f},
};

/* The wave is t(1/2 - |t|) for t in ±1/2, whose mean square is 1/480. Six of them have this root mean square. */
#define SUM_RMS 0.1118034f
/* In wavelengths. Beyond this a float holds too little of a wave's phase. */
#define FURTHEST 1e6f

/* The waves in this tick, for places along the field's own axes but measured from the system's origin. */
typedef struct {
    float numbers[WAVES][2], phases[WAVES], furthest;
} wave_phases;

/* How far each wave is from its nearest zero, from -1/2 to 1/2. */
typedef floatw wave_offsets[WAVES];

static bool is_turned(const mote_frame *frame) {
    const mote_vec3 *axis = frame->axis;
    return axis[0].x != 1 || axis[0].y != 0 || axis[0].z != 0 || axis[1].y != 1 || axis[1].z != 0;
}

MOTE_INLINE wave_phases find_phases(const mote_binding *binding) {
    const turbulence *field = binding->parameters;
    const mote_frame *frame = &binding->frame;
    double cycles = (double)binding->tick * field->evolution / MOTE_TICK_RATE;
    float wavelength = frame->scale * field->wavelength, per_meter = 1 / wavelength;
    const float origin[] = {mote_dot(frame->origin, frame->axis[0]), mote_dot(frame->origin, frame->axis[1]),
                            mote_dot(frame->origin, frame->axis[2])};
    wave_phases now;
    now.furthest = FURTHEST * wavelength;
#pragma GCC unroll 6
    for (uint32_t w = 0; w < WAVES; w++) {
        double turns = cycles * waves[w].pace + mote_unit_random(binding->key, w);
        for (int k = 0; k < 2; k++) {
            now.numbers[w][k] = waves[w].direction[k] * waves[w].number * per_meter;
            turns -= (double)origin[waves[w].axes[k]] * now.numbers[w][k];
        }
        /* Less the nearest whole number. Adding 0 turns -0 into 0. */
        now.phases[w] = (float)(turns - ((turns + 0x1.8p52) - 0x1.8p52)) + 0.0f;
    }
    return now;
}

MOTE_INLINE void find_offsets(const wave_phases *now, vec3w place, wave_offsets offsets) {
    place = vec3w_clamp(place, now->furthest);
    const floatw along[] = {place.x, place.y, place.z};
#pragma GCC unroll 6
    for (uint32_t w = 0; w < WAVES; w++)
        offsets[w] = floatw_past_whole(along[waves[w].axes[0]] * now->numbers[w][0] +
                                       (along[waves[w].axes[1]] * now->numbers[w][1] + now->phases[w]));
}

/* A pass of its own. In one loop the sums would wait on a chain too long for the processor to look past. */
static void find_all_offsets(const mote_binding *binding, const mote_chunk *chunk, wave_offsets *offsets) {
    const wave_phases now = find_phases(binding);
    const floatw *x = chunk_array(chunk, MOTE_X), *y = chunk_array(chunk, MOTE_Y), *z = chunk_array(chunk, MOTE_Z);
    uint32_t vectors = vectors_for(chunk->count);
    if (is_turned(&binding->frame)) {
        const mote_frame inverse = mote_frame_inverse(&binding->frame);
        for (uint32_t i = 0; i < vectors; i++)
            find_offsets(&now, frame_direction(&inverse, (vec3w){x[i], y[i], z[i]}), offsets[i]);
    } else {
        for (uint32_t i = 0; i < vectors; i++)
            find_offsets(&now, (vec3w){x[i], y[i], z[i]}, offsets[i]);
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

static float strength_of(const mote_binding *binding) {
    return ((const turbulence *)binding->parameters)->strength * binding->frame.scale / SUM_RMS;
}

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    wave_offsets offsets[MOTE_VECTORS];
    find_all_offsets(binding, &step->chunk, offsets);
    const mote_word *following = step->chunk.following;
    const mote_frame frame = binding->frame;
    bool turned = is_turned(&frame);
    float strength = strength_of(binding);
    for (uint32_t i = 0, vectors = step->vectors; i < vectors; i++) {
        prefetch_following(following, (size_t)i * MOTE_LIFE, MOTE_LIFE);
        vec3w push = push_at(offsets[i], strength);
        step_accelerate(step, i, turned ? frame_direction(&frame, push) : push);
    }
    /* It has been asked for, so the move need not. */
    step->chunk.following = NULL;
}

MOTE_INLINE void push_and_move(const mote_step_plan *plan, const mote_chunk *chunk, const wave_offsets *offsets,
                               bool turned) {
    /* No store can change a copy, so what it holds stays in registers. */
    const mote_frame frame = plan->operators->frame;
    const vec3w shared = vec3w_splat(plan->acceleration);
    const move_factors by = move_factors_of(plan);
    const mote_word *following = chunk->following;
    floatw *x = chunk_array(chunk, MOTE_X);
    float strength = strength_of(plan->operators);
    for (size_t i = 0, vectors = vectors_for(chunk->count); i < vectors; i++) {
        prefetch_following(following, i * MOTE_LIFE, MOTE_LIFE);
        vec3w push = push_at(offsets[i], strength);
        move_vector(x + i, vec3w_add(shared, turned ? frame_direction(&frame, push) : push), by);
    }
}

static void move(const mote_step_plan *plan, const mote_chunk *chunk) {
    wave_offsets offsets[MOTE_VECTORS];
    find_all_offsets(plan->operators, chunk, offsets);
    if (is_turned(&plan->operators->frame))
        push_and_move(plan, chunk, offsets, true);
    else
        push_and_move(plan, chunk, offsets, false);
}

MOTE_OPERATOR(turbulence) = {
    MOTE_TYPE("turbulence", turbulence, fields, "Smooth, swirling pushes that never bunch particles."),
    MOTE_PHASE_FORCE, .cost = 3, .apply = apply, .move = move};
