/* What all running scenes share: one timer, one pool of threads, and the counters. Loop thread only.
 * tasks.c explains how a scene is scheduled. */
#ifndef MOTE_LIVE_SCHEDULER_H
#define MOTE_LIVE_SCHEDULER_H

#include "engine/base/bytes.h"
#include "server/live/alarms.h"
#include "server/live/encoder_budget.h"
#include "server/live/thread_pool.h"

typedef struct {
    uint32_t threads;
    uint32_t budget;     /* living particles in one scene */
    double sleep_after;  /* seconds */
    size_t unsent_limit; /* bytes for one viewer, beyond a baseline that it is downloading */
    double stall_after;  /* seconds for which a viewer may take nothing before it is closed; 0 for 90 */
} mote_scheduler_options;

/* Each bucket counts the ticks that finished within that many seconds of their deadline. */
#define MOTE_LATENESS_BUCKETS 5
static const double mote_lateness_bounds[MOTE_LATENESS_BUCKETS] = {0.001, 0.002, 0.004, 0.008, 0.016};

typedef struct {
    uint64_t within[MOTE_LATENESS_BUCKETS], count;
    double seconds;
} mote_lateness;

typedef struct {
    uint64_t ticks, late_ticks, resyncs_mismatch, resyncs_behind, baselines_sent, tier_changes;
    uint64_t awake_scenes, slowed_scenes, viewers, particles, bytes_sent, messages_sent;
    uint64_t streamless_viewers; /* those of `viewers` with mode=none */
    uint64_t sleeping_bytes;     /* that sleeping scenes keep */
    double tick_seconds, encoding_seconds;
    mote_lateness lateness;
} mote_scheduler_counters;

/* Carries a packet of relay.c, in order, to the instance of `owner`'s scene at another node. */
typedef void mote_packet_sender(void *context, void *owner, uint64_t node, const mote_buffer *packet);

typedef struct {
    mote_scheduler_options options;
    mote_scheduler_counters counters;
    mote_thread_pool *pool;
    mote_thread_pool *encoder_pool; /* see tier_encoder.h */
    mote_encoder_budget encoder_budget;
    mote_alarms alarms; /* one for each instance */
    uint32_t instance_count;
    bool is_stopping; /* the server waits only for its requests to be answered: see early_answers.c */
    /* The last number of each kind that was given out. */
    uint32_t last_epoch;
    uint64_t last_viewer, last_baseline_request, last_sequence;
    mote_packet_sender *send_packet; /* NULL outside a cluster */
    void *packet_context;
} mote_scheduler;

mote_scheduler *mote_scheduler_create(uv_loop_t *loop, const mote_scheduler_options *options);
/* Destroy its instances first. Finishes closing as the loop runs dry. */
void mote_scheduler_destroy(mote_scheduler *scheduler);
void mote_scheduler_join_cluster(mote_scheduler *scheduler, uint64_t this_node, mote_packet_sender *send,
                                 void *context);

/* An instance's place in the scheduler. It is all that the instance's streams and viewers know of it. */
typedef struct {
    mote_scheduler *scheduler;
    mote_alarm alarm;
    bool input_changed; /* since its last task began, so it needs another even if no tick is due */
} mote_wakeup;

/* Has the instance scheduled as soon as the caller has returned to the loop. */
void mote_request_task(mote_wakeup *wakeup);
/* The same for its alarm, when it needs no task. */
void mote_request_alarm(mote_wakeup *wakeup);

#endif
