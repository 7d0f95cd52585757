/* The world's actual particles, laid out in the slots of the predictor that follows them, so that the encoder can
 * compare the two slot by slot. */
#ifndef MOTE_SNAPSHOT_ACTUAL_H
#define MOTE_SNAPSHOT_ACTUAL_H

#include "protocol/snapshot/float4.h"
#include "protocol/snapshot/predictor.h"

#define MOTE_NOWHERE UINT32_MAX
#define MOTE_FIRST_TRANSIENT (1u << 31)

/* In world space, and in ticks since the last snapshot. */
typedef struct {
    float position[3];
    uint32_t tick;
} mote_observation;

/* A particle born since the last snapshot. It is transient if it is dead by the next. */
typedef struct {
    mote_word channel[MOTE_FIRST_UNSEEN]; /* position and velocity are in world space */
    uint32_t first_tick;
    uint32_t first_attribute, attribute_count; /* in its observer's list */
    mote_observation last;
} mote_recent_birth;

/* Zeroed, it is ready. One serves each system in turn. */
typedef struct {
    const mote_view *view;
    float tolerance;                     /* the error allowed along an axis */
    uint32_t count;                      /* the predictor's slots, then the newborn */
    float *position[3];                  /* in world space; for the dead, where the predictor has them */
    uint32_t *source;                    /* chunk * MOTE_CHUNK_SIZE + slot in the view, or MOTE_NOWHERE for the dead */
    const mote_recent_birth *transients; /* the source of each is MOTE_FIRST_TRANSIENT + its index */
    uint32_t transient_count;
    bool varies[MOTE_FIRST_UNSEEN];
    mote_word uniform[MOTE_FIRST_UNSEEN]; /* of a channel that does not vary */
    uint32_t capacity, open_chunk;
    mote_chunk chunk;
} mote_actual;

void mote_actual_free(mote_actual *actual);
/* Finds each of an advanced predictor's particles in `view`, which holds only the living (subset.h). False when out of
 * memory. */
bool mote_actual_match(mote_actual *actual, const mote_predictor *state, const mote_view *view);
/* Puts the transients, which were set before matching, among the newborn by their ages. */
void mote_actual_add_transients(mote_actual *actual, const mote_predictor *state);

/* An id can repeat, and a particle that leaves and comes back starts its age again, so the age must agree too. */
static inline int4 mote_same_age(float4 age, uint4 predicted) {
    return float4_abs(age - float4_from((int4)(predicted >> 1)) * (2.0f / MOTE_AGE_UNITS)) <= age * 1e-6f + 0.125f;
}

/* These two take a living or transient slot, and are quickest when slots come in order. */
static inline mote_word mote_actual_read(mote_actual *actual, uint32_t slot, uint32_t channel) {
    uint32_t source = actual->source[slot];
    if (source / MOTE_CHUNK_SIZE != actual->open_chunk) {
        if (source >= MOTE_FIRST_TRANSIENT)
            return actual->transients[source - MOTE_FIRST_TRANSIENT].channel[channel];
        actual->open_chunk = source / MOTE_CHUNK_SIZE;
        actual->view->read_chunk(actual->view, actual->open_chunk, &actual->chunk);
    }
    const mote_word *words = actual->chunk.channel[channel];
    return words ? words[source % MOTE_CHUNK_SIZE] : actual->chunk.uniform[channel];
}

void mote_actual_velocity(mote_actual *actual, uint32_t slot, float velocity[3]);

/* Lists up to MOTE_MAX_LIST slots, from `*next` on, where the predictor is beyond the tolerance. Advances `*next`. */
uint32_t mote_actual_find_outliers(const mote_actual *actual, const mote_predictor *state, uint32_t *next,
                                   uint32_t *slots);

/* A step for velocities whose rounding stays within the tolerance for `ticks` more of coasting. */
float mote_actual_velocity_step(const mote_actual *actual, const mote_motion_model *model, float ticks);

#endif
