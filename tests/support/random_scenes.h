/* Seeded random scenes and requests, made from the field tables, so that every new field is covered by itself. */
#ifndef TEST_RANDOM_SCENES_H
#define TEST_RANDOM_SCENES_H

#include "tests/support/scenes.h"

typedef struct {
    uint32_t seed, draws;
    float extremes; /* the share of numbers that are at an end of their range */
} test_dice;

/* From 0 up to, but not including, `limit`. */
uint32_t test_roll(test_dice *dice, uint32_t limit);

/* A valid scene of a few thousand particles at most. */
mote_document test_random_document(test_dice *dice);
/* Makes a valid request of any kind, updates `document`, and returns the edit, which the caller frees. */
mote_buffer test_random_edit(test_dice *dice, mote_document *document);

#endif
