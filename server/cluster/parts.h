/* What the files of this folder share on the loop thread. */
#ifndef MOTE_CLUSTER_PARTS_H
#define MOTE_CLUSTER_PARTS_H

#include "server/cluster/cluster.h"
#include "server/cluster/mail.h"
#include "server/cluster/record.h"
#include "server/cluster/shard.h"
#include "server/live/alarms.h"

#define MOTE_MOST_NODES 1024
/* An owner begins a forwarded request within this many seconds or never, so that none applies long after its 503. */
#define MOTE_ERRAND_SECONDS 2.0

typedef enum {
    MOTE_LETTER_HELLO,   /* to all: time, load, whether leaving, and each shard's position */
    MOTE_LETTER_NEWS,    /* to all: shard, position */
    MOTE_LETTER_REQUEST, /* shard, id, deadline, request */
    MOTE_LETTER_REPLY,   /* shard, id, reply */
    MOTE_LETTER_DECLINE, /* shard, id: it was not begun */
    MOTE_LETTER_ASK,     /* shard, id: is it still under way? */
    MOTE_LETTER_UNKNOWN, /* shard, id: no, so it or its reply was lost */
    MOTE_LETTER_RELAY,   /* scene, then a note of server/live/relay.c */
} mote_letter;

typedef struct {
    uint64_t node;
    double heard_at, load;
    double clock_ahead; /* of this node's, less the time that a letter takes */
    bool leaving;
    uint64_t positions[MOTE_SHARDS];
} mote_peer;

typedef struct mote_forwarded mote_forwarded;
typedef struct mote_errand mote_errand;

/* A shard as the loop thread sees it. */
typedef struct {
    mote_cluster *cluster;
    uint32_t index;
    mote_shard *shard;
    mote_pipeline *pipeline;
    mote_shard_state state; /* that the catalog is up to date with */
    uint64_t simulator;     /* the last node known to hold it */
    uint64_t awaited;       /* a position that its owner wants to hear has been reached here */
    double load;
    /* While it is being given away, the term that ends and who comes next. */
    uint64_t ending_term, successor;
    bool handed_over;
    double left_at;

    TAILQ_HEAD(, mote_forwarded) unsent, sent;      /* of this node's clients */
    TAILQ_HEAD(, mote_errand) waiting, begun, held; /* for any node's clients */
    uint64_t last_begun;                            /* the latest of this node's requests that may have applied */
    uint64_t announced;
    double announced_at;
} mote_seat;

struct mote_cluster {
    mote_api *api;
    uint64_t node, last_request;
    mote_bus bus;
    mote_mail *mail;
    uv_async_t wake;
    uv_timer_t timer;
    mote_seat seats[MOTE_SHARDS];
    mote_peer peers[MOTE_MOST_NODES];
    uint32_t peer_count, closed_handles;
    double load, greeted_at, weighed_at, moved_busy_at, leaving_since;
    const char *fault; /* the last that was logged */
    uint64_t takeovers, handovers;
};

/* peers.c */
/* NULL unless it has been heard lately. */
const mote_peer *mote_find_peer(const mote_cluster *cluster, uint64_t node);
void mote_forget_silent_peers(mote_cluster *cluster);
void mote_greet_peers(mote_cluster *cluster);
void mote_hear_greeting(mote_cluster *cluster, uint64_t from, mote_reader *letter);
/* Asks every node to read the shard's log up to `position` now. */
void mote_announce(mote_seat *seat, uint64_t position);
/* Whether they all have, or have had their time. */
bool mote_is_news_spread(const mote_seat *seat);

/* seats.c */
/* Brings the catalog up to date with the shard's log, and then moves its requests along. */
void mote_seat_refresh(mote_seat *seat);
bool mote_seat_is_serving(const mote_seat *seat);
void mote_seat_give_away(mote_seat *seat, uint64_t successor);

/* balance.c */
void mote_cluster_balance(mote_cluster *cluster);
void mote_cluster_give_all_away(mote_cluster *cluster);

/* forward.c */
/* The request's texts, in their order in a letter; NULL past the last. */
const char **mote_forwarded_text(mote_request *request, size_t index);
mote_buffer mote_begin_letter(mote_letter kind, const mote_seat *seat, uint64_t number);
/* Sends a letter that holds only its shard and `number`. */
void mote_tell_node(mote_seat *seat, mote_letter kind, uint64_t node, uint64_t number);
void mote_forward_pump(mote_seat *seat);
void mote_forward_hear(mote_seat *seat, mote_letter kind, uint64_t from, uint64_t id, mote_reader *letter);

/* errands.c */
void mote_errands_pump(mote_seat *seat);
void mote_errands_take(mote_seat *seat, uint64_t from, uint64_t id, mote_reader *letter);
void mote_errands_account(mote_seat *seat, uint64_t from, uint64_t id);
void mote_errands_drop(mote_seat *seat);

#endif
