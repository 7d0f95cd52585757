/* The sections of KEY and SNAPSHOT payloads, which docs/snapshots.md specifies.
 *
 * Each `put` appends the sections that bring `track` nearer to `truth` and applies them to it, mostly by reading
 * back what it wrote. Running out of memory sets `out->failed`. Each `get` applies one section. */
#ifndef MOTE_SNAPSHOT_SECTIONS_H
#define MOTE_SNAPSHOT_SECTIONS_H

#include "protocol/wire/snapshot/lists.h"
#include "protocol/wire/snapshot/watch.h"

#define MOTE_SNAPSHOT_VERSION 1
#define MOTE_MAX_SPAN (1u << 23)

typedef enum {
    /* In a payload. */
    MOTE_SECTION_STAGE = 1,
    MOTE_SECTION_SYSTEM = 2,
    MOTE_SECTION_NEW_SYSTEM = 3,
    MOTE_SECTION_MESHES = 4,
    /* In a system, before its particles advance. */
    MOTE_SECTION_LOOK = 8,
    MOTE_SECTION_MODEL = 9,
    MOTE_SECTION_TURN = 10,
    MOTE_SECTION_COLLIDES = 11,
    /* In a system, after. */
    MOTE_SECTION_FATES = 32,
    MOTE_SECTION_KICKS = 33,
    MOTE_SECTION_SWERVES = 34,
    MOTE_SECTION_USUAL = 35,
    MOTE_SECTION_BIRTHS = 36,
    MOTE_SECTION_EXACT = 37,
    MOTE_SECTION_LEVELS = 38,
    MOTE_SECTION_STATE = 39,
    MOTE_SECTION_MAKES = 40,
    MOTE_SECTION_BREAKS = 41,
    MOTE_SECTION_ENDINGS = 42,
    MOTE_FIRST_PARTICLE_SECTION = MOTE_SECTION_FATES,
} mote_section;

typedef bool mote_section_reader(mote_reader *in, mote_track *track);

/* Returns where the body starts, for mote_close_block or mote_section_apply. */
static inline uint32_t mote_section_begin(mote_buffer *out, mote_section type) {
    mote_put_u8(out, (uint8_t)type);
    return out->size;
}

/* Ends a section, and changes `track` as it will change every viewer's. */
static inline void mote_section_apply(mote_buffer *out, uint32_t start, mote_section_reader *get, mote_track *track) {
    if (out->failed)
        return;
    mote_reader body = mote_read(out->data + start, out->size - start);
    if (!get(&body, track))
        out->failed = true;
    mote_close_block(out, start);
}

static inline uint32_t mote_batch_size(uint32_t first, uint32_t end) {
    return end - first < MOTE_BATCH ? end - first : MOTE_BATCH;
}

void mote_put_model(mote_buffer *out, const mote_model *model);
void mote_put_fates(mote_buffer *out, mote_track *track, const mote_truth *truth);
/* Returns how many particles needed one. */
uint32_t mote_put_kicks(mote_buffer *out, mote_track *track, mote_truth *truth);
void mote_put_swerves(mote_buffer *out, mote_track *track, const mote_truth *truth);
/* Returns where the section's body starts, and leaves it open. */
uint32_t mote_begin_usual(mote_buffer *out, uint32_t channel, mote_word value);
void mote_put_births(mote_buffer *out, mote_track *track, mote_truth *truth);
void mote_put_exact(mote_buffer *out, mote_track *track, mote_truth *truth);
void mote_put_levels(mote_buffer *out, mote_track *track, mote_truth *truth);
void mote_put_bonds(mote_buffer *out, mote_track *track, const mote_truth *truth);
/* Thins a finished watch's briefs as the system is thinned, and brings them up to the advanced track's moment. */
void mote_prepare_briefs(mote_watch *watch, const mote_track *track, uint32_t halvings);
/* Removes them, once they are born. */
void mote_put_brief_fates(mote_buffer *out, mote_track *track, const mote_truth *truth);
void mote_put_endings(mote_buffer *out, const mote_track *track, const mote_watch *watch, float tolerance);
/* Every living particle, bit for bit. */
void mote_put_state(mote_buffer *out, const mote_track *track);

mote_section_reader mote_get_model, mote_get_fates, mote_get_kicks, mote_get_swerves, mote_get_usual, mote_get_births,
    mote_get_exact, mote_get_levels, mote_get_state, mote_get_makes, mote_get_breaks, mote_get_endings;

#endif
