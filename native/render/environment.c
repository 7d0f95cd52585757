#include "native/render/environment.h"

#include "native/render/noise.h"

#include <math.h>

#define PHASE_TICKS (64 * MOTE_TICK_RATE)
/* When lamps are left out, this many of the last fade toward the first that is, so that none goes out at once. */
#define FADING_LAMPS 4

static const mote_vec3 none = {0, 0, 0};

static float peak(mote_vec3 color) {
    return mote_max(color.x, mote_max(color.y, color.z));
}

void mote_lamps_add(mote_lamps *lamps, mote_lamp lamp) {
    if (mote_reserve(&lamps->items, &lamps->capacity, (size_t)lamps->count + 1, sizeof lamp))
        lamps->items[lamps->count++] = lamp;
}

/* The lamps with the greatest weights so far, in that order. The last place is for the first that is left out. */
typedef struct {
    mote_lamp lamps[MOTE_MAX_LAMPS + 1];
    float weights[MOTE_MAX_LAMPS + 1];
    uint32_t count;
} ranking;

static void rank(ranking *best, mote_lamp lamp, float weight) {
    uint32_t at = best->count, room = MOTE_COUNT_OF(best->lamps);
    best->count += at < room;
    for (; at > 0 && best->weights[at - 1] < weight; at--)
        if (at < room) {
            best->lamps[at] = best->lamps[at - 1];
            best->weights[at] = best->weights[at - 1];
        }
    if (at < room) {
        best->lamps[at] = lamp;
        best->weights[at] = weight;
    }
}

static void add_sun(ranking *suns, mote_lamp sun) {
    rank(suns, sun, peak(sun.color));
}

static mote_vec3 shine(float r, float g, float b, float intensity) {
    return mote_scale((mote_vec3){mote_to_linear(r), mote_to_linear(g), mote_to_linear(b)}, intensity);
}

static void add_daylight(mote_uniforms *uniforms, ranking *suns) {
    uniforms->uAmbientAbove = shine(0.78f, 0.84f, 1, 0.45f);
    uniforms->uAmbientBelow = shine(0.5f, 0.46f, 0.45f, 0.45f);
    add_sun(suns, (mote_lamp){.position = {-0.55f, 0.7f, 0.45f}, .color = shine(1, 0.96f, 0.9f, 0.9f)});
}

static void set_sky(mote_uniforms *uniforms, mote_datum stage) {
    mote_datum background = mote_datum_member(stage, "background"), props = mote_datum_member(stage, "props");
    mote_vec3 flat = mote_datum_light(background, "color", none);
    uniforms->uZenith = mote_datum_light(background, "zenith", flat);
    uniforms->uHorizon = mote_datum_light(background, "horizon", flat);
    uniforms->uGlow = mote_datum_light(background, "glow", none);
    uniforms->uSun = mote_normalize(mote_datum_vector(background, "sun", (mote_vec3){0, 0, -1}));
    uniforms->uFog = mote_datum_number(background, "fog", 0);
    uniforms->uStars = mote_datum_number(background, "stars", 0);
    uniforms->uClouds = mote_datum_number(background, "clouds", 0);
    uniforms->uFloor = mote_datum_number(background, "floor", 0) > 0 && mote_datum_open(&props) == 0;
}

void mote_environment_set_stage(mote_uniforms *uniforms, mote_datum stage, mote_lamps *lamps) {
    set_sky(uniforms, stage);
    ranking suns = {0};
    lamps->count = 0;
    uniforms->uAmbientAbove = uniforms->uAmbientBelow = none;
    mote_datum lights = mote_datum_member(stage, "lights");
    uint32_t left = mote_datum_open(&lights);
    if (!left)
        add_daylight(uniforms, &suns);
    for (char name[MOTE_NAME_SIZE]; left; left--) {
        mote_datum light = mote_datum_next(&lights, name);
        float intensity = mote_datum_number(light, "intensity", 1);
        mote_vec3 hue = mote_datum_light(light, "color", none), color = mote_scale(hue, intensity);
        if (mote_datum_is(light, "type", "ambient")) {
            uniforms->uAmbientAbove = mote_add(uniforms->uAmbientAbove, color);
            uniforms->uAmbientBelow =
                mote_add(uniforms->uAmbientBelow, mote_scale(mote_datum_light(light, "ground", hue), intensity));
        } else if (mote_datum_is(light, "type", "directional")) {
            add_sun(&suns, (mote_lamp){.position = mote_scale(mote_datum_vector(light, "direction", none), -1),
                                       .color = color});
        } else if (mote_datum_is(light, "type", "point")) {
            mote_lamps_add(lamps, (mote_lamp){mote_datum_vector(light, "position", none), color, 0.1f,
                                              mote_datum_number(light, "range", 1),
                                              mote_datum_number(light, "flicker", 0), mote_seed_of(name)});
        }
    }
    uniforms->uSunCount = suns.count < MOTE_MAX_SUNS ? (GLint)suns.count : MOTE_MAX_SUNS;
    for (GLint i = 0; i < uniforms->uSunCount; i++) {
        uniforms->uSunToward[i] = mote_normalize(suns.lamps[i].position);
        uniforms->uSunColor[i] = suns.lamps[i].color;
    }
}

/* Smooth noise from -1 to 1, with `rate` changes a second. */
static double waver(double tick, double rate, uint32_t seed) {
    double at = tick * rate / MOTE_TICK_RATE, part = at - floor(at), share = part * part * (3 - 2 * part);
    uint32_t key = seed + (uint32_t)(int64_t)floor(at);
    return 2 * (mote_unit_hash(key) * (1 - share) + mote_unit_hash(key + 1) * share) - 1;
}

/* Its light at the eye, which falls to nothing as its range leaves the view. */
static float weight_of(const mote_lamp *lamp, const mote_frustum *frustum) {
    mote_vec3 away = mote_sub(lamp->position, frustum->frame.origin);
    float within = 1 - mote_frustum_outside(frustum, lamp->position) / lamp->range;
    return peak(lamp->color) * within / (mote_dot(away, away) + lamp->radius * lamp->radius);
}

void mote_environment_set_moment(mote_uniforms *uniforms, const mote_lamps *lamps, const mote_frustum *frustum,
                                 double tick) {
    ranking best = {0};
    for (uint32_t i = 0; i < lamps->count; i++) {
        float weight = weight_of(&lamps->items[i], frustum);
        if (weight > 0)
            rank(&best, lamps->items[i], weight);
    }
    float cut = best.weights[MOTE_MAX_LAMPS], whole = best.weights[MOTE_MAX_LAMPS - 1 - FADING_LAMPS];
    uniforms->uPhase = fmod(tick, PHASE_TICKS) / PHASE_TICKS;
    uniforms->uLampCount = best.count < MOTE_MAX_LAMPS ? (GLint)best.count : MOTE_MAX_LAMPS;
    for (GLint i = 0; i < uniforms->uLampCount; i++) {
        const mote_lamp *lamp = &best.lamps[i];
        float level = 1 + lamp->flicker * (0.6 * waver(tick, 5, lamp->seed) + 0.4 * waver(tick, 13, ~lamp->seed));
        if (cut > 0 && best.weights[i] < whole)
            level *= (best.weights[i] - cut) / (whole - cut);
        mote_vec3 at = mote_sub(lamp->position, uniforms->uOrigin), color = mote_scale(lamp->color, level);
        uniforms->uLampPlace[i] = (mote_vec4){at.x, at.y, at.z, lamp->radius * lamp->radius};
        uniforms->uLampColor[i] = (mote_vec4){color.x, color.y, color.z, 1 / (lamp->range * lamp->range)};
    }
}
