/* Moving air. Gusts are waves of unrelated lengths that run downwind, so they never repeat and need no state. */
#include "engine/operators/wind.h"

typedef struct {
    mote_placement placement;
    mote_vec3 velocity;
    float rate, gust, veer, gust_frequency, gust_length;
} wind;

static const mote_field fields[] = {
    MOTE_FIELD(VECTOR, wind, velocity, "m/s", "The air's mean velocity.", .initial = {1, 0, 0}, MOTE_ANY_PLACE),
    MOTE_WIND_RATE_FIELD(wind, 1),
    MOTE_FIELD(NUMBER, wind, gust, "", "The most that its speed rises and falls, as a share of the mean.", .max = 10),
    MOTE_FIELD(NUMBER, wind, veer, "", "The most that it blows to either side, as a share of the mean speed.",
               .max = 10),
    MOTE_FIELD(NUMBER, wind, gust_frequency, "Hz", "How often gusts pass one place, roughly.", .initial = {0.2f},
               .max = 30, .flags = MOTE_JUMPS),
    MOTE_FIELD(NUMBER, wind, gust_length, "m", "The distance between gusts as they travel downwind, roughly.",
               .initial = {20}, .min = 1e-3, .max = 1e6),
    MOTE_OPERATOR_FIELDS,
};

enum { WAVES = 3, WAVE_SETS = 2 };

/* The first set is the gusts and the second the veering. `slant` bends a front, so that it is not a straight line. */
static const struct {
    float number, slant, weight;
} waves[WAVE_SETS * WAVES] = {
    {1, 0.13f, 0.5f},        {0.4142f, -0.21f, 0.3f}, {2.2361f, -0.67f, 0.2f},
    {0.7321f, -0.31f, 0.5f}, {0.3166f, 0.17f, 0.3f},  {1.6458f, 0.83f, 0.2f},
};

typedef struct {
    mote_vec3 numbers[WAVE_SETS * WAVES], swings[WAVE_SETS];
    float phases[WAVE_SETS * WAVES];
} weather;

static weather weather_now(const mote_binding *binding) {
    const wind *air = binding->parameters;
    mote_vec3 ahead = mote_normalize(air->velocity), side = {ahead.z, 0, -ahead.x};
    side = mote_length(side) > 1e-6f ? mote_normalize(side) : (mote_vec3){1, 0, 0};
    weather now;
    now.swings[0] = mote_frame_vector(&binding->frame, mote_scale(air->velocity, air->gust));
    now.swings[1] = mote_frame_vector(&binding->frame, mote_scale(side, mote_length(air->velocity) * air->veer));
    for (uint32_t w = 0; w < WAVE_SETS * WAVES; w++) {
        double turns = ((double)binding->tick + 0.5) * air->gust_frequency * waves[w].number / MOTE_TICK_RATE +
                       mote_unit_random(binding->key, w);
        now.phases[w] = (float)(turns - mote_floor(turns));
        mote_vec3 number = mote_add(mote_scale(ahead, waves[w].number), mote_scale(side, waves[w].slant));
        now.numbers[w] = mote_frame_direction(&binding->frame, number);
    }
    return now;
}

MOTE_INLINE vec3w add_waves(vec3w flow, const weather *now, uint32_t set, vec3w place) {
    floatw sum = {0};
    for (uint32_t w = set * WAVES; w < (set + 1) * WAVES; w++)
        sum += waves[w].weight * floatw_sin_turns(now->phases[w] - vec3w_dot(place, vec3w_splat(now->numbers[w])));
    return vec3w_along(flow, vec3w_splat(now->swings[set]), sum);
}

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    const wind *air = binding->parameters;
    weather now = weather_now(binding);
    vec3w mean = vec3w_splat(mote_frame_vector(&binding->frame, air->velocity));
    vec3w origin = vec3w_splat(binding->frame.origin);
    floatw per_meter = floatw_splat(1 / (binding->frame.scale * air->gust_length));
    for (uint32_t i = 0; i < step->vectors; i++) {
        vec3w flow = mean;
        if (air->gust > 0 || air->veer > 0) {
            vec3w place = vec3w_clamp(vec3w_scale(vec3w_sub(step_position(step, i), origin), per_meter), 5e5f);
            flow = air->gust > 0 ? add_waves(flow, &now, 0, place) : flow;
            flow = air->veer > 0 ? add_waves(flow, &now, 1, place) : flow;
        }
        blow(binding, step, i, flow, air->rate);
    }
    step->has_wind = true;
}

MOTE_OPERATOR(wind) = {MOTE_TYPE("wind", wind, fields, "Moving air, with gusts, that carries particles along."),
                       MOTE_PHASE_FORCE, .cost = 4, .apply = apply};
