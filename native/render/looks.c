#include "native/render/looks.h"

#include "picture/textures.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const mote_look_type mote_look_types[] = {
    [MOTE_LOOK_SPRITE] = {"sprite", "sprite.vert", "sprite.frag", MOTE_PASS_TRANSLUCENT},
    [MOTE_LOOK_SOLID] = {"solid", "solid.vert", "solid.frag", MOTE_PASS_OPAQUE},
    [MOTE_LOOK_RIBBON] = {"ribbon", "ribbon.vert", "ribbon.frag", MOTE_PASS_TRANSLUCENT},
    [MOTE_LOOK_LIQUID] = {"liquid", "liquid.vert", "liquid.frag", MOTE_PASS_LIQUID},
    [MOTE_LOOK_STRANDS] = {"strands", "strands.vert", "strands.frag", MOTE_PASS_OPAQUE},
    [MOTE_LOOK_SURFACE] = {"surface", "surface.vert", "surface.frag", MOTE_PASS_OPAQUE},
    [MOTE_LOOK_MODEL] = {"model", "model.vert", "model.frag", MOTE_PASS_OPAQUE},
    [MOTE_LOOK_FRAGMENTS] = {"fragments", "model.vert", "model.frag", MOTE_PASS_OPAQUE},
};

static const char *const blends[] = {"additive", "alpha", "premultiplied", "multiply", NULL};
static const char *const solids[] = {"cube", "tetrahedron", "sphere", NULL};

static uint32_t word_of(mote_datum look, const char *name, const char *const *words, uint32_t fallback) {
    char word[MOTE_NAME_SIZE];
    mote_datum_text(look, name, "", word);
    for (uint32_t i = 0; words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return fallback;
}

static mote_look_kind kind_of(mote_datum look) {
    mote_look_kind kind = 0;
    while (kind < MOTE_LOOK_UNKNOWN && !mote_datum_is(look, "type", mote_look_types[kind].name))
        kind++;
    return kind;
}

static mote_material own_material(mote_datum look) {
    mote_material material = {.kind = kind_of(look),
                              .blend = word_of(look, "blend", blends, MOTE_BLEND_ALPHA),
                              .brightness = mote_datum_number(look, "brightness", 1),
                              .coverage = 1};
    material.sorted = mote_datum_number(look, "sort", 0) > 0 &&
                      (material.blend == MOTE_BLEND_ALPHA || material.blend == MOTE_BLEND_PREMULTIPLIED);
    char name[MOTE_NAME_SIZE];
    mote_datum_text(look, "texture", "glow", name);
    float coverage = mote_texture_coverage(name);
    const char *texture = coverage > 0 ? name : "image";
    if (coverage > 0)
        material.coverage = coverage;
    else
        memcpy(material.image, name, sizeof name);
    char facing[MOTE_NAME_SIZE];
    mote_datum_text(look, "facing", "camera", facing);
    if (material.kind == MOTE_LOOK_MODEL || material.kind == MOTE_LOOK_FRAGMENTS)
        snprintf(material.flags, sizeof material.flags, "%sfacing_%s",
                 material.kind == MOTE_LOOK_MODEL ? "" : "fragments ", facing);
    else if (material.kind != MOTE_LOOK_SOLID && material.kind != MOTE_LOOK_LIQUID)
        snprintf(material.flags, sizeof material.flags, "blend_%s texture_%.16s facing_%s%s", blends[material.blend],
                 texture, facing, mote_datum_number(look, "lit", 0) > 0 ? " lit" : "");
    return material;
}

/* A trail fades by its alpha, which `premultiplied` would not dim. */
static mote_material trail_material(mote_datum look, const mote_material *own) {
    mote_material material = {.kind = MOTE_LOOK_RIBBON,
                              .blend = own->blend == MOTE_BLEND_PREMULTIPLIED ? MOTE_BLEND_ALPHA : own->blend,
                              .brightness = own->brightness *
                                            mote_datum_number(mote_datum_member(look, "trail"), "brightness", 1)};
    snprintf(material.flags, sizeof material.flags, "trail blend_%s", blends[material.blend]);
    return material;
}

static void read_flipbook(mote_drawn_look *look, mote_datum flipbook) {
    float columns = mote_datum_number(flipbook, "columns", 1), rows = mote_datum_number(flipbook, "rows", 1);
    look->flipbook =
        (mote_vec4){columns, rows, mote_min(mote_datum_number(flipbook, "frames", columns * rows), columns * rows),
                    mote_datum_number(flipbook, "rate", -1)};
    look->flipping =
        (mote_vec2){mote_datum_number(flipbook, "blend", 0), mote_datum_number(flipbook, "random_start", 0)};
}

static mote_vec2 anchor_of(mote_datum look) {
    char word[MOTE_NAME_SIZE];
    mote_datum_text(look, "anchor", "center", word);
    return (mote_vec2){strstr(word, "left")    ? -1
                       : strstr(word, "right") ? 1
                                               : 0,
                       strstr(word, "bottom") ? -1
                       : strstr(word, "top")  ? 1
                                              : 0};
}

mote_drawn_look mote_look_read(mote_datum system) {
    char effect[MOTE_NAME_SIZE];
    mote_datum_text(system, "effect", "", effect);
    mote_datum look = mote_datum_member(system, "look"), light = mote_datum_member(look, "light");
    mote_datum feedback = mote_datum_member(look, "feedback");
    mote_drawn_look drawn = {
        .serial = mote_datum_count(system, "serial"),
        .seed = mote_seed_of(effect),
        .own = own_material(look),
        .described = look,
        .solid = word_of(look, "shape", solids, MOTE_SOLID_CUBE),
        .axis = mote_datum_vector(look, "axis", (mote_vec3){0, 1, 0}),
        .turn = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
        .stretch = mote_datum_is(look, "facing", "velocity") ? mote_datum_number(look, "stretch", 0) : 0,
        .anchor = anchor_of(look),
        .softness = mote_datum_number(look, "softness", 0),
        .lit = mote_datum_number(look, "lit", 0),
        .gap = mote_datum_number(look, "gap", 1e30f),
        .gloss = mote_datum_number(look, "gloss", 0),
        .translucency = mote_datum_number(look, "translucency", 0),
        .clarity = mote_datum_number(look, "clarity", 1),
        .foam = 1 / mote_datum_number(look, "foam", INFINITY),
        .light_intensity = mote_datum_number(light, "intensity", 0),
        .light_range = mote_datum_number(light, "range", 1),
        .light_flicker = mote_datum_number(light, "flicker", 0),
        .feedback = mote_datum_number(feedback, "seconds", 0) > 0 ? feedback : (mote_datum){0},
    };
    mote_datum_floats(mote_datum_member(look, "accent"), &drawn.accent.x, 4);
    if (mote_datum_is(look, "facing", "stretched"))
        drawn.length =
            (mote_vec2){mote_datum_number(look, "length", 0), mote_datum_number(look, "length_per_speed", 0)};
    mote_datum turn = mote_datum_member(system, "turn"), trail = mote_datum_member(look, "trail");
    float axes[9] = {0};
    mote_datum_floats(turn, axes, 9);
    if (turn.at)
        memcpy(drawn.turn, axes, sizeof axes);
    drawn.trail_seconds =
        mote_datum_number(trail, "seconds", 0) * (1 + 1 / (mote_datum_number(trail, "points", 3) - 2));
    drawn.trail = trail_material(look, &drawn.own);
    read_flipbook(&drawn, mote_datum_member(look, "flipbook"));
    return drawn;
}

void mote_look_set_uniforms(const mote_drawn_look *look, const mote_material *material, mote_uniforms *uniforms) {
    uniforms->uBrightness = material->brightness;
    uniforms->uCoverage = material->coverage;
    uniforms->uAxis = look->axis;
    memcpy(uniforms->uTurn, look->turn, sizeof look->turn);
    uniforms->uStretch = look->stretch;
    uniforms->uAnchor = look->anchor;
    uniforms->uLength = look->length;
    uniforms->uSoftness = look->softness;
    uniforms->uLit = look->lit;
    uniforms->uGap = look->gap;
    uniforms->uClarity = look->clarity;
    uniforms->uFoam = look->foam;
    uniforms->uGloss = look->gloss;
    uniforms->uTranslucency = look->translucency;
    uniforms->uAccent = look->accent;
    uniforms->uFlipbook = look->flipbook;
    uniforms->uFlipping = look->flipping;
}
