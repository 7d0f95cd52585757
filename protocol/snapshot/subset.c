#include "protocol/snapshot/subset.h"

/* Enlarging the subset sends it all again, so that waits until it has shrunk to half of what a halving leaves. */
#define FEWEST_LEFT 256

uint32_t mote_subset_halvings(uint32_t live, uint32_t before, uint32_t most) {
    uint32_t halvings = before;
    while (halvings < most && live >> (halvings + 1) >= FEWEST_LEFT)
        halvings++;
    while (halvings > 0 && live >> halvings < FEWEST_LEFT / 2)
        halvings--;
    return halvings;
}

/* Those left out look dead. */
static void read_chunk(const mote_view *view, uint32_t index, mote_chunk *chunk) {
    mote_subset *subset = view->source;
    subset->whole.read_chunk(&subset->whole, index, chunk);
    for (uint32_t i = 0; i < chunk->count; i++) {
        bool chosen = mote_subset_has(chunk->channel[MOTE_ID][i].bits, subset->halvings);
        subset->age[i] = chunk->channel[chosen ? MOTE_AGE : MOTE_LIFE][i];
    }
    chunk->channel[MOTE_AGE] = subset->age;
}

mote_view mote_subset_view(mote_subset *subset, const mote_view *whole, uint32_t halvings) {
    mote_view view = *whole;
    if (!halvings)
        return view;
    subset->whole = *whole;
    subset->halvings = halvings;
    view.read_chunk = read_chunk;
    view.source = subset;
    return view;
}
