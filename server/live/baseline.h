/* A baseline is the state from which a viewer can follow a stream: HELLO, CLOCK and VIEWERS, then a SEEK and its
 * HASH, or any TIER and a KEY.
 * One is made for all who join at about the same time. Loop thread only. */
#ifndef MOTE_LIVE_BASELINE_H
#define MOTE_LIVE_BASELINE_H

#include "server/base/memory_budget.h"
#include "server/live/message.h"
#include "server/live/thread_pool.h"

typedef struct mote_baseline {
    uint32_t references;
    mote_message *cursor; /* after the baseline, a viewer goes on at `cursor->next` */
    size_t size;          /* before compression */
    bool is_ready;        /* until then a pool thread owns `hello`, `state` and `messages` */
    mote_buffer hello, state;
    mote_message_list messages;
    mote_memory_charge charge;
    bool is_kept; /* see old_baselines.c */
    mote_task compression;
    void (*became_ready)(void *context); /* may be set to NULL */
    void *context;
    double expires; /* once it is ready: when its stream should stop offering it */
} mote_baseline;

/* Takes the output's `hello` and `state`, and compresses them in a task of their own, so that a join does not hold up
 * the scene's ticks. NULL when out of memory, or when the memory budget has no room. */
mote_baseline *mote_baseline_create(mote_thread_pool *pool, mote_stream_output *output, mote_message *cursor,
                                    void (*became_ready)(void *context), void *context);
/* Takes NULL too. */
void mote_baseline_release(mote_baseline *baseline);

#endif
