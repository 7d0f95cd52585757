#include "native/render/environment.h"

#include "picture/textures.h"

static const mote_vec3 none = {0, 0, 0};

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

void mote_environment_set_stage(mote_uniforms *uniforms, mote_datum stage, mote_lighting *lighting) {
    set_sky(uniforms, stage);
    mote_datum lights = mote_datum_member(stage, "lights");
    uint32_t left = mote_datum_open(&lights);
    mote_lighting_begin_stage(lighting, left > 0);
    for (char name[MOTE_NAME_SIZE]; left; left--) {
        mote_datum light = mote_datum_next(&lights, name);
        float intensity = mote_datum_number(light, "intensity", 1);
        mote_color color = mote_datum_color(light, "color", (mote_color){0}),
                   ground = mote_datum_color(light, "ground", color);
        mote_vec3 direction = mote_datum_vector(light, "direction", none),
                  position = mote_datum_vector(light, "position", none);
        if (mote_datum_is(light, "type", "ambient"))
            mote_lighting_add_ambient(lighting, color, intensity, ground);
        else if (mote_datum_is(light, "type", "directional"))
            mote_lighting_add_directional(lighting, color, intensity, direction);
        else
            mote_lighting_add_point(lighting, color, intensity, position, mote_datum_number(light, "range", 1),
                                    mote_datum_number(light, "flicker", 0), mote_seed_of(name));
    }
}
