/* The four fixed qualities of the snapshot stream, best first. A scene never has more encodings than these. */
#ifndef MOTE_TIERS_H
#define MOTE_TIERS_H

#include "engine/base/assert.h"

#include <stdint.h>

#define MOTE_TIERS 4
/* In place of a tier: the server chooses, and goes on choosing. */
#define MOTE_TIER_AUTO 255

typedef struct {
    uint32_t ticks;    /* between snapshots */
    float coarseness;  /* multiplies the scene's precision */
    uint32_t halvings; /* of a large system's particles */
} mote_tier;

static inline mote_tier mote_tier_numbered(uint32_t number) {
    static const mote_tier tiers[MOTE_TIERS] = {{3, 1, 0}, {6, 4, 0}, {6, 8, 2}, {12, 16, 4}};
    MOTE_ASSERT(number < MOTE_TIERS);
    return tiers[number];
}

#endif
