/* A system's look as this renderer needs it. engine/looks has each field's meaning. */
#ifndef MOTE_RENDER_LOOKS_H
#define MOTE_RENDER_LOOKS_H

#include "native/render/datum.h"
#include "native/render/gpu.h"

typedef enum {
    MOTE_LOOK_SPRITE,
    MOTE_LOOK_SOLID,
    MOTE_LOOK_RIBBON,
    MOTE_LOOK_LIQUID,
    MOTE_LOOK_STRANDS,
    MOTE_LOOK_SURFACE,
    MOTE_LOOK_MODEL,
    MOTE_LOOK_FRAGMENTS,
    MOTE_LOOK_UNKNOWN
} mote_look_kind;
/* The parts of a frame, in order. Only the first writes depth. */
typedef enum { MOTE_PASS_OPAQUE, MOTE_PASS_LIQUID, MOTE_PASS_TRANSLUCENT } mote_pass;
typedef enum { MOTE_BLEND_ADDITIVE, MOTE_BLEND_ALPHA, MOTE_BLEND_PREMULTIPLIED, MOTE_BLEND_MULTIPLY } mote_look_blend;
typedef enum { MOTE_SOLID_CUBE, MOTE_SOLID_TETRAHEDRON, MOTE_SOLID_SPHERE } mote_solid;

typedef struct {
    const char *name, *vertex, *fragment;
    mote_pass pass;
} mote_look_type;

extern const mote_look_type mote_look_types[MOTE_LOOK_UNKNOWN];

/* How one batch is drawn: a system's particles, or their trails. */
typedef struct {
    mote_look_kind kind;
    mote_look_blend blend;
    char flags[MOTE_FLAGS_SIZE];
    char image[MOTE_NAME_SIZE]; /* an asset's hash, or empty */
    float brightness, coverage;
    bool sorted;
} mote_material;

typedef struct {
    uint32_t serial, seed;
    mote_material own, trail;
    mote_solid solid;
    mote_vec3 axis, turn[3];
    float stretch, softness, lit, gap, clarity, foam, gloss, translucency;
    mote_vec4 accent, flipbook;
    mote_vec2 flipping, anchor, length; /* as their uniforms */
    float light_intensity, light_range, light_flicker;
    float trail_seconds; /* how far back its oldest remembered point can lie */
    mote_datum feedback; /* absent unless it has an afterimage of its own */
    mote_datum described;
} mote_drawn_look;

/* `system` is one of a description's, which must outlive the result. */
mote_drawn_look mote_look_read(mote_datum system);
void mote_look_set_uniforms(const mote_drawn_look *look, const mote_material *material, mote_uniforms *uniforms);

#endif
