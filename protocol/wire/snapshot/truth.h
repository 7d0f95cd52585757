/* The world's particles, laid out in the slots of the track that follows them. */
#ifndef MOTE_SNAPSHOT_TRUTH_H
#define MOTE_SNAPSHOT_TRUTH_H

#include "protocol/wire/snapshot/quad.h"
#include "protocol/wire/snapshot/track.h"

#define MOTE_NOWHERE UINT32_MAX
#define MOTE_FIRST_BRIEF (1u << 31)

/* In world space, and in ticks since the last snapshot. */
typedef struct {
    float position[3];
    uint32_t tick;
} mote_sighting;

/* A particle born since the last snapshot. It is brief if it is dead by the next. */
typedef struct {
    mote_word channel[MOTE_FIRST_UNSEEN]; /* position and velocity are in world space */
    uint32_t first_tick;
    mote_sighting last;
} mote_young;

/* Zeroed, it is ready. One serves each system in turn. */
typedef struct {
    const mote_view *view;
    float tolerance;          /* the error allowed along an axis */
    uint32_t count;           /* the track's slots, then the newborn */
    float *position[3];       /* in world space; for the dead, where the track has them */
    uint32_t *source;         /* chunk * MOTE_CHUNK_SIZE + slot in the view, or MOTE_NOWHERE for the dead */
    const mote_young *briefs; /* the source of each is MOTE_FIRST_BRIEF + its index */
    uint32_t brief_count;
    bool varies[MOTE_FIRST_UNSEEN];
    mote_word uniform[MOTE_FIRST_UNSEEN]; /* of a channel that does not vary */
    uint32_t capacity, open_chunk;
    mote_chunk chunk;
} mote_truth;

void mote_truth_free(mote_truth *truth);
/* Finds each of an advanced track's particles in `view`. False when out of memory. */
bool mote_truth_match(mote_truth *truth, const mote_track *track, const mote_view *view);
/* Puts the briefs, which were set before matching, among the newborn by their ages. */
void mote_truth_add_briefs(mote_truth *truth, const mote_track *track);

/* An id can repeat, and a particle that leaves and comes back starts its age again, so the age must agree too. */
static inline int4 mote_same_age(float4 age, uint4 tracked) {
    return float4_abs(age - float4_from((int4)(tracked >> 1)) * (2.0f / MOTE_AGE_UNITS)) <= age * 1e-6f + 0.125f;
}

/* These two take a living or brief slot, and are quickest when slots come in order. */
static inline mote_word mote_truth_read(mote_truth *truth, uint32_t slot, uint32_t channel) {
    uint32_t source = truth->source[slot];
    if (source / MOTE_CHUNK_SIZE != truth->open_chunk) {
        if (source >= MOTE_FIRST_BRIEF)
            return truth->briefs[source - MOTE_FIRST_BRIEF].channel[channel];
        truth->open_chunk = source / MOTE_CHUNK_SIZE;
        truth->view->read_chunk(truth->view, truth->open_chunk, &truth->chunk);
    }
    const mote_word *words = truth->chunk.channel[channel];
    return words ? words[source % MOTE_CHUNK_SIZE] : truth->chunk.uniform[channel];
}

void mote_truth_velocity(mote_truth *truth, uint32_t slot, float velocity[3]);

/* Lists up to MOTE_BATCH slots, from `*next` on, where the track is beyond the tolerance. Advances `*next`. */
uint32_t mote_truth_find_strays(const mote_truth *truth, const mote_track *track, uint32_t *next, uint32_t *slots);

/* A step for velocities whose rounding stays within the tolerance for `ticks` more of coasting. */
float mote_truth_velocity_step(const mote_truth *truth, const mote_model *model, float ticks);

#endif
