/* The predictor: one system's particles as a snapshot viewer knows them. Snapshot mode is dead reckoning with
 * corrections.
 *
 * The viewer has a predictor for each system, and the server's encoder keeps an identical one. At each snapshot both
 * advance theirs by the motion model, which is the acceleration and drag that the whole system shares, and let
 * particles expire when their age reaches their life. The encoder then compares its predictor with the world
 * (actual.h), and sends only what was predicted wrongly, as sections (sections.h):
 *
 * - deaths that came early or late, and births;
 * - corrections, for the few particles that are further off than the scene's precision, as after a bounce;
 * - or, when nearly all are off, as under turbulence, a residual for every particle. Such a system `wanders`.
 *
 * The encoder applies each section to its own predictor with the viewer's arithmetic, so the two stay equal bit for
 * bit, and rounding errors never add up: each is measured afresh at the next snapshot. A KEY frame is a copy of the
 * predictors, so a joiner ends up with the same bits as a viewer who was there from the start.
 *
 * Particles stand in slots, in order of birth, and each value is a column with one word for each slot. */
#ifndef MOTE_SNAPSHOT_PREDICTOR_H
#define MOTE_SNAPSHOT_PREDICTOR_H

#include "engine/base/assert.h"
#include "engine/particles/view.h"

#define MOTE_MAX_SLOTS (1u << 26)
#define MOTE_AGE_UNITS 256 /* to a tick */
#define MOTE_LIFE_UNITS 4  /* to a tick */
#define MOTE_LIFE_SHIFT 6  /* from the one to the other */
#define MOTE_RESIDUALS_KEPT 3

/* Columns start with the view's channels, in world space, but with age and life as integers. */
enum {
    /* Bit n: something holds the particle still along axis n. */
    MOTE_HELD = MOTE_FIRST_UNSEEN,
    /* The last three residuals from the model along each axis, newest first, in steps. */
    MOTE_RESIDUAL,
    /* A body's point: its site in the lattice with its bonds, and the site of the body's last point. */
    MOTE_SITE = MOTE_RESIDUAL + 3 * MOTE_RESIDUALS_KEPT,
    MOTE_CORNER,
    /* The numbers of the attributes that the look reads. */
    MOTE_ATTRIBUTE,
    MOTE_STATE_COLUMNS = MOTE_ATTRIBUTE + MOTE_MAX_ATTRIBUTES,
    /* The previous snapshot's position, heat and energy, and such attributes as have changed. Only a viewer has them.
     */
    MOTE_FROM_ATTRIBUTE = MOTE_STATE_COLUMNS,
    MOTE_FROM_X = MOTE_FROM_ATTRIBUTE + MOTE_MAX_ATTRIBUTES,
    MOTE_FROM_HEAT = MOTE_FROM_X + 3,
    MOTE_COLUMNS = MOTE_FROM_HEAT + 2,
};

/* Those that died since the previous snapshot keep their slots until the next, so that they can be drawn dying. */
enum { MOTE_ALIVE, MOTE_EXPIRED, MOTE_REMOVED };

/* What holds for the whole system. Every member is a float on the wire, in this order. */
typedef struct {
    float wanders; /* 0 or 1 */
    float acceleration[3], drag;
    /* Over one snapshot: x += v * reach + acceleration * fall; v = v * keep + acceleration * reach. */
    float keep, reach, fall;
    float gain; /* the velocity that a metre of residual adds */
    float size_scale;
    mote_color tint;
} mote_motion_model;

/* Where a path bent: the particle left the model for the last `share` of the interval, and ended `offset` away. */
typedef struct {
    uint32_t slot;
    float offset[3], share;
} mote_bend;

/* The end of a path that no snapshot shows. A dead particle was last alive, or a newborn first alive, `early` ticks
 * before the snapshot, `offset` away from where it is traced back to. */
typedef struct {
    uint32_t slot;
    float offset[3], early;
} mote_ending;

typedef struct {
    mote_motion_model model;
    uint32_t span;             /* ticks since the previous snapshot */
    uint32_t count, capacity;  /* slots */
    uint32_t first_born, gone; /* the first slot born in this snapshot; how many slots are not alive */
    mote_word *column[MOTE_COLUMNS];
    mote_word *spare[MOTE_COLUMNS];    /* dropped, and kept in case the column comes back */
    mote_word defaults[MOTE_CHANNELS]; /* the value of a channel that has no column, and of newborns that name none */
    uint8_t *status;                   /* MOTE_ALIVE, MOTE_EXPIRED (of old age) or MOTE_REMOVED (early) */
    bool drawn;                        /* keeps what interpolation needs */
    bool has_new_attributes;           /* in this snapshot, so they have no earlier values */
    float residual_step;
    mote_bend *bends;
    uint32_t bend_count, bend_capacity;
    mote_ending *endings;
    uint32_t ending_count, ending_capacity;
    mote_ending *beginnings;
    uint32_t beginning_count, beginning_capacity;
} mote_predictor;

/* Functions that return bool return false when out of memory. */
bool mote_predictor_init(mote_predictor *state, bool drawn);
void mote_predictor_free(mote_predictor *state);

/* Gives the predictor `column`, filled with its default, unless it has it. */
bool mote_predictor_need(mote_predictor *state, uint32_t column);
void mote_predictor_drop(mote_predictor *state, uint32_t column);
/* Makes them all 0. */
void mote_predictor_drop_attributes(mote_predictor *state);
bool mote_predictor_set_model(mote_predictor *state, const mote_motion_model *model);
/* Adds `count` living slots at the end, holding the defaults. */
bool mote_predictor_append(mote_predictor *state, uint32_t count);

/* Starts a snapshot: removes the dead, then ages and moves the rest by the model. */
void mote_predictor_advance(mote_predictor *state, uint32_t span);

static inline uint32_t mote_residual_column(uint32_t axis, uint32_t back) {
    return MOTE_RESIDUAL + axis * MOTE_RESIDUALS_KEPT + back;
}

static inline float mote_predictor_seconds(const mote_predictor *state) {
    return (float)state->span / MOTE_TICK_RATE;
}

/* How far along `axis` a particle has come in the last `seconds`, to second order. */
static inline float mote_model_flight(const mote_motion_model *model, uint32_t axis, float velocity, float seconds) {
    return (velocity - (model->acceleration[axis] - model->drag * velocity) * (seconds * 0.5f)) * seconds;
}

/* Where along `axis` the model has a slot `ticks` before the snapshot. */
float mote_predictor_traced_back(const mote_predictor *state, uint32_t slot, uint32_t axis, float ticks);

static inline bool mote_predictor_holds(const mote_predictor *state, uint32_t slot, uint32_t axis) {
    return state->column[MOTE_HELD] && state->column[MOTE_HELD][slot].bits >> axis & 1;
}

#endif
