/* The sections of KEY and SNAPSHOT payloads, which docs/snapshots.md specifies. A section is laid out as a frame is.
 *
 * Each `put` appends the sections that bring `state` nearer to `actual` and applies them to it, mostly by reading
 * back what it wrote. Running out of memory sets `out->failed`. Each `get` applies one section. */
#ifndef MOTE_SNAPSHOT_SECTIONS_H
#define MOTE_SNAPSHOT_SECTIONS_H

#include "protocol/snapshot/lists.h"
#include "protocol/snapshot/observer.h"

#define MOTE_SNAPSHOT_VERSION 1
#define MOTE_MAX_SPAN (1u << 23)
/* In FORMULAS, beside how many numbers a name has. */
#define MOTE_NAMES_AN_ATTRIBUTE 0x80u

typedef enum {
    /* In a payload. */
    MOTE_SECTION_STAGE = 1,
    MOTE_SECTION_SYSTEM = 2,
    MOTE_SECTION_NEW_SYSTEM = 3,
    MOTE_SECTION_MESHES = 4,
    /* In a system, before its particles advance. */
    MOTE_SECTION_LOOK = 8,
    MOTE_SECTION_MODEL = 9,
    MOTE_SECTION_ROTATION = 10,
    MOTE_SECTION_COLLIDES = 11,
    MOTE_SECTION_FORMULAS = 12,
    MOTE_SECTION_PARAMS = 13,
    MOTE_SECTION_FRAME = 14,
    MOTE_SECTION_TIME = 15,
    MOTE_SECTION_HALVINGS = 16,
    /* In a system, after. */
    MOTE_SECTION_DEATHS = 32,
    MOTE_SECTION_CORRECTIONS = 33,
    MOTE_SECTION_RESIDUALS = 34,
    MOTE_SECTION_DEFAULT = 35,
    MOTE_SECTION_BIRTHS = 36,
    MOTE_SECTION_EXACT = 37,
    MOTE_SECTION_LEVELS = 38,
    MOTE_SECTION_STATE = 39,
    MOTE_SECTION_NEW_BONDS = 40,
    MOTE_SECTION_BROKEN_BONDS = 41,
    MOTE_SECTION_ENDINGS = 42,
    MOTE_SECTION_ATTRIBUTES = 43,
    MOTE_FIRST_PARTICLE_SECTION = MOTE_SECTION_DEATHS,
} mote_section;

typedef bool mote_section_reader(mote_reader *in, mote_predictor *state);

/* Returns where the body starts, for mote_close_block or mote_section_apply. */
static inline uint32_t mote_section_begin(mote_buffer *out, mote_section type) {
    mote_put_u8(out, (uint8_t)type);
    return out->size;
}

/* Puts nothing for an empty `body`. */
static inline void mote_put_section(mote_buffer *out, mote_section type, const mote_buffer *body) {
    if (!body->size)
        return;
    mote_put_u8(out, (uint8_t)type);
    mote_put_block(out, body->data, body->size);
}

/* Empties `fresh` into `kept`. True when that changes it. */
static inline bool mote_keep_body(mote_buffer *kept, mote_buffer *fresh) {
    bool changed = fresh->size != kept->size || !mote_same_bytes(fresh->data, kept->data, kept->size);
    if (changed) {
        mote_buffer_clear(kept);
        mote_put_bytes(kept, fresh->data, fresh->size);
    }
    mote_buffer_clear(fresh);
    return changed;
}

/* Ends a section, and changes `state` as it will change every viewer's. */
static inline void mote_section_apply(mote_buffer *out, uint32_t start, mote_section_reader *get,
                                      mote_predictor *state) {
    if (out->failed)
        return;
    mote_reader body = mote_read(out->data + start, out->size - start);
    if (!get(&body, state))
        out->failed = true;
    MOTE_ASSERT(out->failed || !mote_remaining(&body));
    mote_close_block(out, start);
}

static inline uint32_t mote_list_length(uint32_t first, uint32_t end) {
    return end - first < MOTE_MAX_LIST ? end - first : MOTE_MAX_LIST;
}

/* One number of an attribute that a look reads. */
typedef struct {
    uint32_t number, slot;   /* among those that are sent, and among the world's */
    const mote_word *living; /* by the source of each */
    const mote_word *transient;
    bool may_have_changed; /* in those that the predictor had already */
} mote_followed_attribute;

void mote_put_model(mote_buffer *out, const mote_motion_model *model);
void mote_put_deaths(mote_buffer *out, mote_predictor *state, const mote_actual *actual);
/* Returns how many particles needed one. */
uint32_t mote_put_corrections(mote_buffer *out, mote_predictor *state, mote_actual *actual);
void mote_put_residuals(mote_buffer *out, mote_predictor *state, const mote_actual *actual);
/* Returns where the section's body starts, and leaves it open. */
uint32_t mote_begin_default(mote_buffer *out, uint32_t channel, mote_word value);
void mote_put_births(mote_buffer *out, mote_predictor *state, mote_actual *actual);
void mote_put_exact(mote_buffer *out, mote_predictor *state, mote_actual *actual);
void mote_put_levels(mote_buffer *out, mote_predictor *state, mote_actual *actual);
void mote_put_attributes(mote_buffer *out, mote_predictor *state, const mote_actual *actual,
                         const mote_followed_attribute *attribute);
void mote_put_bonds(mote_buffer *out, mote_predictor *state, const mote_actual *actual);
/* Thins a finished observer's transients as the system is thinned, and brings them up to the advanced predictor's
 * moment. */
void mote_prepare_transients(mote_observer *observer, const mote_predictor *state, uint32_t halvings);
/* Removes them, once they are born. */
void mote_put_transient_deaths(mote_buffer *out, mote_predictor *state, const mote_actual *actual);
void mote_put_endings(mote_buffer *out, const mote_predictor *state, const mote_observer *observer, float tolerance);
/* Every living particle, bit for bit. */
void mote_put_state(mote_buffer *out, const mote_predictor *state);

mote_section_reader mote_get_model, mote_get_deaths, mote_get_corrections, mote_get_residuals, mote_get_default,
    mote_get_births, mote_get_exact, mote_get_levels, mote_get_state, mote_get_new_bonds, mote_get_broken_bonds,
    mote_get_endings, mote_get_attributes;

#endif
