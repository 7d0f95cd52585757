/* Viscosity and conduction beyond what one pass between neighbours can carry.
 *
 * A stable pass E has eigenvalues between -1 and 1. The Legendre polynomials of it follow from a recurrence, with one
 * pass each, and stay within those bounds, yet number j diffuses smooth fields as far as j (j + 1) / 2 passes would.
 * The result is the mean of numbers 0 to n. That is never negative (Fejér's inequality), so nothing rings, and like E
 * it keeps momentum and heat. It diffuses as far as n (n + 2) / 6 passes. */
#ifndef MOTE_LIQUID_MIXING_H
#define MOTE_LIQUID_MIXING_H

#include "engine/solvers/liquid/flow.h"

#define MOTE_MOST_PASSES 16

typedef struct {
    uint32_t passes; /* 0 when one plain pass will do */
    float share;     /* of a neighbour's weight, in each pass */
} mote_mixing;

/* Scratch memory. Zeroed, it is ready. */
typedef struct {
    floatw *memory;
    uint32_t capacity;
} mote_mixer;

static inline float mote_mixing_gain(uint32_t passes) {
    return passes ? (float)(passes * (passes + 2)) / 6 : 1;
}

/* The fewest passes that carry `share` when each may carry `most`. */
static inline mote_mixing mote_mixing_for(float share, float most) {
    uint32_t passes = 0;
    while (passes < MOTE_MOST_PASSES && share > most * mote_mixing_gain(passes))
        passes++;
    return (mote_mixing){passes, mote_min(share / mote_mixing_gain(passes), most)};
}

static inline void mote_mixer_free(mote_mixer *mixer) {
    mote_release(mixer->memory);
}

/* Both are false when out of memory. */
bool MOTE_WIDE(mote_mix_velocities)(mote_mixer *mixer, mote_flow *flow, mote_mixing mixing);
bool MOTE_WIDE(mote_mix_heat)(mote_mixer *mixer, mote_flow *flow, mote_mixing mixing);

#endif
