/* One shard at one node: a thread that follows its log, takes its lease when that is free, and keeps it.
 * These functions are for the loop thread, and never wait for NATS. */
#ifndef MOTE_SHARD_H
#define MOTE_SHARD_H

#include "server/cluster/copy.h"

#include <uv.h>

typedef struct mote_shard mote_shard;

typedef struct {
    uint64_t holder, position, retired;
    uint64_t term;     /* not 0 while this node holds the lease; it changes whenever the lease is taken */
    const char *fault; /* NULL while the log can be reached */
    bool loaded;       /* all of the log has been read once */
} mote_shard_state;

typedef struct {
    mote_bus *bus;
    uint32_t index;
    uint64_t node, log_span;
    mote_store *assets;
    uv_async_t *wake; /* sent when there is something to collect */
} mote_shard_options;

mote_shard *mote_shard_start(const mote_shard_options *options);
/* Destroying waits for a call to NATS that is under way, so tell every shard to stop first. */
void mote_shard_stop(mote_shard *shard);
void mote_shard_destroy(mote_shard *shard);

/* The items that others changed, oldest first, which the caller frees; and the state after them. */
mote_log_item *mote_shard_collect(mote_shard *shard, mote_shard_state *state);
/* Lets the journal commit during `term`. Call it once everything collected is applied, with no write waiting. */
void mote_shard_open(mote_shard *shard, uint64_t term);
/* Open, and so lately renewed that no other node can have taken it. */
bool mote_shard_is_serving(const mote_shard *shard);
mote_journal mote_shard_journal(mote_shard *shard);
/* The position of the last commit that other nodes must know of at once. */
uint64_t mote_shard_news(const mote_shard *shard);

void mote_shard_read_now(mote_shard *shard);
/* Seconds to leave a free lease to others. INFINITY never takes one. */
void mote_shard_set_reluctance(mote_shard *shard, double seconds);
/* Passes the lease to `node`, or to whoever comes with 0. */
void mote_shard_hand_over(mote_shard *shard, uint64_t node);

#endif
