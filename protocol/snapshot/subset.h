/* A copy of a share of a system's living particles, chosen by id so that each is seen for its whole life or not at all.
 */
#ifndef MOTE_SNAPSHOT_SUBSET_H
#define MOTE_SNAPSHOT_SUBSET_H

#include "engine/particles/view.h"

/* The channels that a look can read, then a body's topology, and the attributes that this look does read. */
enum {
    MOTE_SUBSET_SITE = MOTE_FIRST_UNSEEN,
    MOTE_SUBSET_CORNER,
    MOTE_SUBSET_ATTRIBUTE,
    MOTE_SUBSET_COLUMNS = MOTE_SUBSET_ATTRIBUTE + MOTE_MAX_ATTRIBUTES
};

/* Zeroed, it is empty. */
typedef struct {
    uint32_t halvings;
    uint32_t count, chunk_count, body_count; /* the last: of the first particles, which have a topology */
    mote_word *column[MOTE_SUBSET_COLUMNS];
    uint32_t capacity[MOTE_SUBSET_COLUMNS];
    bool varies[MOTE_FIRST_UNSEEN];
    mote_word uniform[MOTE_FIRST_UNSEEN]; /* of a channel that does not */
} mote_subset;

/* How often to halve `live` particles, at `most`, where they were halved `before` times. Small systems stay whole. */
uint32_t mote_subset_halvings(uint32_t live, uint32_t before, uint32_t most);
/* A hash of its own, since this runs for every particle on the scene's thread and must be inlined. */
static inline bool mote_subset_has(uint32_t id, uint32_t halvings) {
    uint32_t hash = (id ^ id >> 16) * 0x9e3779b1U;
    return ((hash ^ hash >> 15) * 0x85ebca6bU & ~(UINT32_MAX >> halvings)) == 0;
}

/* Copies the share that `subset->halvings` leaves, with the attributes in `slots`. False when out of memory. */
bool mote_subset_copy(mote_subset *subset, const mote_view *whole, const uint8_t *slots, uint32_t slot_count);
/* `view` with the subset as its particles. Valid until the next copy. */
mote_view mote_subset_view(mote_subset *subset, mote_view view);
size_t mote_subset_bytes(const mote_subset *subset);
void mote_subset_free(mote_subset *subset);

#endif
