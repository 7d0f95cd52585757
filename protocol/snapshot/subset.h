/* A view of a share of a system's particles, chosen by id so that each is seen for its whole life or not at all. */
#ifndef MOTE_SNAPSHOT_SUBSET_H
#define MOTE_SNAPSHOT_SUBSET_H

#include "engine/particles/view.h"

typedef struct {
    mote_view whole;
    uint32_t halvings;
    _Alignas(MOTE_ALIGNMENT) mote_word age[MOTE_CHUNK_SIZE];
} mote_subset;

/* How often to halve `live` particles, at `most`, where they were halved `before` times. Small systems stay whole. */
uint32_t mote_subset_halvings(uint32_t live, uint32_t before, uint32_t most);
static inline bool mote_subset_has(uint32_t id, uint32_t halvings) {
    return !halvings || (mote_mix(0, id) & ((1U << halvings) - 1)) == 0;
}

/* Valid while `subset` is, and until its next use. */
mote_view mote_subset_view(mote_subset *subset, const mote_view *whole, uint32_t halvings);

#endif
