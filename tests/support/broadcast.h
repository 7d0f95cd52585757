/* A world and its seed stream, with no sockets and in simulated time: tick n happens at n / 60 seconds. */
#ifndef TEST_BROADCAST_H
#define TEST_BROADCAST_H

#include "protocol/replica/replica.h"
#include "protocol/wire/history.h"
#include "tests/support/scenes.h"

#define TEST_MAX_VIEWERS 8

typedef struct {
    test_world scene;
    mote_history *history;
    mote_replica *viewers[TEST_MAX_VIEWERS];
    uint32_t viewer_count;
    uint32_t last_join_size;
    float delay;
} test_broadcast;

/* Takes `document`. `epoch` may be NULL. */
test_broadcast test_broadcast_create(mote_document document, const mote_epoch_start *epoch);
void test_broadcast_destroy(test_broadcast *broadcast);
double test_broadcast_now(const test_broadcast *broadcast);

/* The frames of a baseline. */
mote_buffer test_baseline(const test_broadcast *broadcast);
/* Adds a viewer, brings it up to date and fails unless its hash is the server's. */
mote_replica *test_broadcast_join(test_broadcast *broadcast);
/* Takes `edit`. */
void test_broadcast_edit(test_broadcast *broadcast, mote_buffer edit);
void test_broadcast_request(test_broadcast *broadcast, const char *method, const char *path, const char *body);
/* Steps, and after each tick sends a hash and fails if any viewer has found a mismatch. */
void test_broadcast_run(test_broadcast *broadcast, uint32_t ticks);

#endif
