/* Read-only views of particles. A world and a snapshot decoder both offer them, so drawing exists once. */
#ifndef MOTE_VIEW_H
#define MOTE_VIEW_H

#include "engine/schema/attributes.h"
#include "engine/schema/scene.h"

#define MOTE_CHUNK_SIZE 512

typedef enum {
    MOTE_X,
    MOTE_Y,
    MOTE_Z,
    MOTE_VX,
    MOTE_VY,
    MOTE_VZ,
    MOTE_AGE,  /* ticks; a slot is dead when age >= life */
    MOTE_LIFE, /* ticks */
    MOTE_ID,   /* bits */
    /* A channel from here on takes memory only once two particles differ in it. */
    MOTE_SIZE,
    MOTE_COLOR,  /* bits: r | g << 8 | b << 16 | a << 24 */
    MOTE_ANGLE,  /* turns, at birth */
    MOTE_SPIN,   /* turns a tick */
    MOTE_ASPECT, /* width over height */
    MOTE_HEAT,   /* changes during life */
    MOTE_ENERGY, /* changes during life; 1 at birth, and multiplies alpha */
    /* Looks never read a channel from here on. */
    MOTE_INVERSE_MASS,
    MOTE_WIND_RESPONSE,
    MOTE_STUCK,     /* bits: the id of the collider that holds the particle, or 0 */
    MOTE_TOUCHING,  /* bits: all set when it touched a collider in its last step */
    MOTE_TRAVELLED, /* metres */
    MOTE_STILL,     /* ticks at rest; each `rest` rule has its own */
    MOTE_LAST_STILL = MOTE_STILL + 3,
    MOTE_LATCHES,  /* bits: the rules whose states held at the end of its last step */
    MOTE_ANCESTRY, /* ticks from the birth of its first ancestor to its own */
    /* For a coordinate far from the system's origin, the part that its float cannot hold, and never +0. */
    MOTE_RESIDUAL_X,
    MOTE_RESIDUAL_Y,
    MOTE_RESIDUAL_Z,
    MOTE_ORDER, /* bits: its place among those born with it (step/order.h) */
    MOTE_CHANNELS,
    MOTE_FIRST_LAZY = MOTE_SIZE,
    MOTE_FIRST_UNSEEN = MOTE_INVERSE_MASS,
} mote_channel;

typedef union {
    float number;
    uint32_t bits;
} mote_word;

/* Up to MOTE_CHUNK_SIZE slots in birth order, dead ones among them. Arrays are aligned to MOTE_ALIGNMENT and readable
 * up to the next multiple of 8 slots. Where a lazy channel's array is NULL, every slot has its `uniform` value. */
typedef struct {
    uint32_t count;
    mote_word *channel[MOTE_CHANNELS];
    const mote_word *uniform;
    const mote_word *following; /* only to prefetch: the next chunk's first nine arrays, end to end; or NULL */
    mote_word *attributes;      /* an array for each slot of the system's layout, MOTE_CHUNK_SIZE apart */
    uint32_t attribute_count;
} mote_chunk;

static inline mote_word *mote_attribute_array(const mote_chunk *chunk, uint32_t slot) {
    return chunk->attributes + (size_t)slot * MOTE_CHUNK_SIZE;
}

/* Each channel's value in a particle that nothing has given one. */
extern const mote_word mote_channel_defaults[MOTE_CHANNELS];

/* A column for each of `count` slots; any later slot belongs to no body, as does one whose words are 0.
 * A body's particles are adjacent and in order of site, and a bond's far end is always among them. */
typedef struct {
    const uint32_t *site;   /* x | y << 8 | z << 16, and the bonds */
    const uint32_t *corner; /* the site of the body's last point */
    uint32_t count;
} mote_topology;

/* What the formulas of a look read, besides each particle's channels. Zeroed for a look with none that vary. */
typedef struct mote_look_scope mote_look_scope;
struct mote_look_scope {
    double time;
    mote_frame frame; /* in the world, of the positions, velocities and targets that they read */
    const mote_attribute_layout *attributes;
    bool sets_attributes; /* after birth */
    /* Writes a param's numbers over zeros. The last two members are its own. */
    void (*read_param)(const mote_look_scope *scope, const char *name, double value[4]);
    const void *source, *effect;
};

typedef struct mote_view mote_view;
struct mote_view {
    const char *effect, *system;
    uint32_t serial; /* names this system for as long as it exists, and is not used again */
    const mote_variant *look;
    mote_look_scope scope;
    mote_color tint; /* unset for none */
    bool local;      /* positions, velocities and sizes are in `frame`, not in the world */
    mote_frame frame;
    mote_vec3 origin; /* when not `local`, positions are measured from this point of the world */
    uint32_t jumps;   /* changes when its particles have been moved without passing through the places between */
    /* The part of the motion that all the particles share, in world space. `wanders` when other forces act too. */
    mote_vec3 acceleration;
    float drag;
    bool wanders;
    bool interacts;   /* its particles make one body, so a share of them is no likeness */
    uint8_t halvings; /* a snapshot's tier has left one particle in 2 to this power */
    uint32_t live, chunk_count;
    /* The chunk is valid until the next call. Survivors keep their order from tick to tick, and births follow them. */
    void (*read_chunk)(const mote_view *view, uint32_t index, mote_chunk *chunk);
    void *source;
    void *filter; /* set when `read_chunk` leaves out some of the source's particles, which `live` still counts */
    mote_topology topology; /* of bodies. Every chunk but the last is then full, so slots count straight through. */
};

/* One particle as it is drawn, in world space, with its look and tint applied. */
typedef struct {
    float x, y, z;
    float size; /* height, in metres */
    float vx, vy, vz;
    uint32_t color; /* as MOTE_COLOR: sRGB, straight alpha */
    float age;      /* seconds */
    float angle;    /* radians */
    uint32_t id;
    uint16_t progress; /* age / life, 0 to 65535 */
    uint16_t aspect;   /* width over height, in 256ths */
} mote_sprite;

/* The kernels for one instruction set. All give the same bits. */
typedef struct mote_kernels mote_kernels;

/* The fastest that this processor runs; or those with `lanes` lanes, NULL when it cannot run them. */
const mote_kernels *mote_kernels_best(void);
const mote_kernels *mote_kernels_with_lanes(uint32_t lanes);
uint32_t mote_kernels_lanes(const mote_kernels *kernels);

/* Writes a sprite for each living particle of `chunk`, in order, and returns how many. */
uint32_t mote_draw_chunk(const mote_kernels *kernels, const mote_view *view, const mote_chunk *chunk,
                         mote_sprite *sprites);

#endif
