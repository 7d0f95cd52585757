/* A compiled scene: the document as C structs. scene.c has each field's unit, default, range and meaning. */
#ifndef MOTE_SCENE_H
#define MOTE_SCENE_H

#include "engine/schema/fields.h"

/* These also bound what a chain of parents multiplies up to. */
#define MOTE_MIN_SCALE 1e-4
#define MOTE_MAX_SCALE 1e4
#define MOTE_MAX_INTENSITY 1e4
#define MOTE_MAX_PREWARM 600
#define MOTE_MAX_PARENTS 64
/* The most entries in a collection below the scene's own. */
#define MOTE_MAX_ENTRIES 256
/* Seconds for which an endless effect emits when it is played once. */
#define MOTE_ONE_SHOT_DURATION 5
#define MOTE_MAX_PLAYERS 10000

/* What a shape can be used for. */
enum {
    MOTE_SHAPE_EMITS = 1 << 0,
    MOTE_SHAPE_COLLIDES = 1 << 1,
    MOTE_SHAPE_CONTAINS = 1 << 2,
    MOTE_SHAPE_HOLDS_PLAYERS = 1 << 3,
};

enum { MOTE_SPACE_WORLD, MOTE_SPACE_LOCAL };
enum { MOTE_DIRECTION_VECTOR, MOTE_DIRECTION_OUTWARD, MOTE_DIRECTION_INWARD };
enum { MOTE_DO_SPAWN, MOTE_DO_MOVE, MOTE_DO_KILL, MOTE_DO_NOTIFY, MOTE_DO_SPLIT };

typedef struct {
    uint32_t count;
    float at, every;
} mote_burst;

typedef struct {
    float on, off, offset;
} mote_cycle;

typedef struct {
    mote_variant shape;
    mote_direction direction;
    float tilt, spread;
    mote_random ejection;
    mote_vec3 flat;
    mote_random rate;
    mote_keys rate_curve;
    bool rate_loop;
    mote_cycle cycle;
    float per_meter;
    mote_map bursts; /* mote_burst */
    mote_random speed;
    float inherit_velocity;
    mote_random life, size, aspect;
    mote_color color, color_var;
    mote_random hue, angle, spin, mass, wind_response, heat;
} mote_emitter;

/* Whether it has a `rate` or a `per_meter`, or a formula that may give it one. */
bool mote_emitter_flows(const mote_emitter *emitter);

typedef struct {
    float velocity, color, size;
} mote_inherit;

typedef struct {
    mote_variant when;
    uint32_t action;
    char *into;
    uint32_t count;
    float chance;
    mote_inherit inherit;
} mote_rule;

typedef struct {
    mote_map emitters;   /* mote_emitter */
    mote_map operators;  /* mote_operators */
    mote_map rules;      /* mote_rule */
    mote_map attributes; /* mote_attribute_type */
    mote_variant interaction, look;
    uint32_t space, capacity;
} mote_system;

typedef struct {
    mote_keys keys;
    bool loop, smooth, face_forward;
} mote_path;

typedef struct {
    float radius, strength;
    mote_vec3 velocity;
} mote_stir;

typedef struct {
    mote_map systems; /* mote_system */
    mote_map params;  /* mote_params */
    mote_vec3 position, rotation;
    float scale, intensity;
    mote_color tint;
    bool playing, is_public;
    float duration, linger, prewarm;
    char *parent;
    mote_path path;
    mote_map influences; /* mote_operators */
    mote_stir stir;
    /* In no table: the document's notes on its formulas, which a world's copy lacks. */
    bool is_linked;     /* they have been compiled */
    float formula_work; /* of a tick, but for what they do for each particle */
} mote_effect;

static inline bool mote_lingers(const mote_effect *effect) {
    return mote_is_set(effect->linger) && mote_is_set(effect->duration);
}

static inline bool mote_reaches_others(const mote_effect *effect) {
    return effect->influences.count || mote_is_set(effect->stir.radius);
}

/* Takes away its influences and its stir. */
void mote_keep_from_others(mote_effect *effect);

typedef struct {
    mote_vec3 size;
    uint32_t cells;
    mote_vec3 center, rotation;
    float calm, curl;
} mote_air;

/* A request that the scene makes of itself. The compiler turns its method, path and body into `edit`. */
typedef struct {
    float at, every;
    mote_buffer edit;
} mote_cue;

/* Post-processing. */
typedef struct {
    float seconds, blur, turn, gain, cycle;
    mote_vec3 drift;
    mote_keys palette;
} mote_feedback;

typedef struct {
    float exposure, bloom, vignette;
    uint32_t tone;
    mote_feedback feedback;
} mote_post;

typedef struct {
    char *preset; /* NULL when the scene takes no players */
    char *shared; /* the name of an effect, or NULL */
    uint32_t max;
    mote_variant region;
    mote_map presets; /* bool */
    /* In no table: the document's note of what one player costs, which a world's copy lacks. */
    struct {
        double particles, work, bytes, influence, exposure;
    } each;
} mote_play_settings;

typedef struct {
    uint32_t version, seed;
    char *title;
    float precision, delay, ttl;
    mote_map params;    /* mote_params */
    mote_map effects;   /* mote_effect */
    mote_map operators; /* mote_operators */
    mote_map cues;      /* mote_cue */
    mote_air air;
    float loop;
    mote_play_settings play;
    mote_map props, lights, cameras;
    mote_variant background;
    mote_post post;
} mote_scene;

extern const mote_type mote_scene_type, mote_effect_type, mote_system_type, mote_emitter_type, mote_rule_type,
    mote_burst_type, mote_cue_type, mote_camera_type, mote_feedback_type, mote_post_type, mote_play_type, mote_air_type,
    mote_stir_type;
/* Each family is defined in the folder that implements it. The schema only points at them. */
extern const mote_family mote_shapes, mote_operators, mote_triggers, mote_solvers, mote_looks, mote_props, mote_lights,
    mote_backgrounds, mote_params;

#endif
