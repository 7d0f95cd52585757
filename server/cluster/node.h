/* The state of this node, and the messages between nodes. Loop thread only. */
#ifndef MOTE_CLUSTER_NODE_H
#define MOTE_CLUSTER_NODE_H

#include "server/base/clock.h"
#include "server/cluster/cluster.h"
#include "server/cluster/item_format.h"
#include "server/cluster/shard_worker.h"
#include "server/cluster/transport.h"

#define MOTE_MOST_NODES 1024
/* A holder begins a forwarded request within this many seconds or never, so that none applies long after its 503. */
#define MOTE_BEGIN_WITHIN_SECONDS 2.0

typedef enum {
    MOTE_NODE_HEARTBEAT,    /* to all: time, load, whether leaving, and each shard's position */
    MOTE_NODE_ANNOUNCEMENT, /* to all: shard, position */
    MOTE_NODE_REQUEST,      /* shard, id, deadline, request */
    MOTE_NODE_REPLY,        /* shard, id, reply */
    MOTE_NODE_DECLINE,      /* shard, id: it was not begun */
    MOTE_NODE_QUERY,        /* shard, id: is it still under way? */
    MOTE_NODE_UNKNOWN,      /* shard, id: no, so it or its reply was lost */
    MOTE_NODE_RELAY,        /* scene, then a packet of server/live/relay.c */
} mote_node_message_kind;

typedef struct {
    uint64_t node;
    double heard_at, load;
    double clock_ahead; /* the peer's clock less this node's, too low by a message's latency */
    bool leaving;
    uint64_t positions[MOTE_SHARDS];
} mote_peer;

typedef struct mote_forwarded mote_forwarded;
typedef struct mote_remote_request mote_remote_request;

/* A shard as the loop thread sees it. */
typedef struct {
    mote_cluster *cluster;
    uint32_t index;
    mote_shard_worker *worker;
    mote_pipeline *pipeline;
    mote_shard_status status; /* the worker's, as of the last apply_log */
    uint64_t simulator;       /* the holder that this node has acted on, which is its instances' source */
    uint64_t awaited;         /* an announced position; reaching it is reported in a heartbeat at once */
    double load;
    /* While it is being handed over, the term that ends and who comes next. */
    uint64_t ending_term, successor;
    bool handed_over;
    double left_at;

    TAILQ_HEAD(, mote_forwarded) unsent, sent;              /* see forward.c */
    TAILQ_HEAD(, mote_remote_request) waiting, begun, held; /* see remote_requests.c */
    uint64_t last_begun; /* the latest of this node's requests that may have applied */
    uint64_t announced;  /* see mote_announce */
    double announced_at;
} mote_shard_state;

struct mote_cluster {
    mote_api *api;
    uint64_t node, last_request;
    mote_bus bus;
    mote_transport *transport;
    uv_async_t wake;
    uv_timer_t timer;
    mote_shard_state shards[MOTE_SHARDS];
    mote_peer peers[MOTE_MOST_NODES];
    uint32_t peer_count, closed_handles;
    double load, heartbeat_at, measured_at, moved_busy_at, leaving_since;
    const char *fault; /* the last that was logged */
    uint64_t takeovers, handovers;
};

/* peers.c */
/* NULL unless it has been heard lately. */
const mote_peer *mote_find_peer(const mote_cluster *cluster, uint64_t node);
void mote_forget_silent_peers(mote_cluster *cluster);
void mote_send_heartbeat(mote_cluster *cluster);
void mote_receive_heartbeat(mote_cluster *cluster, uint64_t from, mote_reader *message);
/* Asks every node to read the shard's log up to `position` now. */
void mote_announce(mote_shard_state *shard, uint64_t position);
/* Whether they all have, or have had their time. */
bool mote_peers_have_caught_up(const mote_shard_state *shard);

/* shard_state.c */
/* Brings the catalog up to date with the shard's log, and then moves its requests along. */
void mote_shard_refresh(mote_shard_state *shard);
bool mote_shard_is_serving(const mote_shard_state *shard);
void mote_shard_hand_over(mote_shard_state *shard, uint64_t successor);

/* balance.c */
void mote_cluster_balance(mote_cluster *cluster);
void mote_cluster_hand_over_all(mote_cluster *cluster);

/* request_format.c */
void mote_put_request(mote_buffer *out, const mote_call *call);
/* The request points into the reader's bytes. Free its `query` whatever the result. */
bool mote_get_request(mote_reader in, mote_request *request);
void mote_put_reply(mote_buffer *out, const mote_reply *reply);
void mote_answer_with_reply(mote_call *call, mote_reader *in);

/* forward.c */
/* As in mote_cluster_hooks. */
bool mote_cluster_should_forward(const mote_cluster *cluster, const mote_call *call);
bool mote_cluster_forward(mote_call *call);
mote_buffer mote_begin_node_message(mote_node_message_kind kind, const mote_shard_state *shard, uint64_t number);
/* Sends a message that holds only its shard and `number`. */
void mote_send_bare_message(mote_shard_state *shard, mote_node_message_kind kind, uint64_t node, uint64_t number);
void mote_forward_advance(mote_shard_state *shard);
void mote_forward_receive(mote_shard_state *shard, mote_node_message_kind kind, uint64_t from, uint64_t id,
                          mote_reader *message);

/* remote_requests.c */
void mote_remote_requests_advance(mote_shard_state *shard);
void mote_remote_requests_receive(mote_shard_state *shard, uint64_t from, uint64_t id, mote_reader *message);
/* Answers a MOTE_NODE_QUERY. */
void mote_remote_requests_confirm(mote_shard_state *shard, uint64_t from, uint64_t id);
void mote_remote_requests_drop(mote_shard_state *shard);

#endif
