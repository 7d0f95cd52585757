/* One tier's snapshots of one epoch, encoded beside the scene's ticks.
 *
 * 1. When a snapshot is due and the encoder is free, the scene's task copies the tier's particles (a capture), and goes
 *    on. That copy, and observing the ticks between, are all that the scene pays for. They may take half of the time
 *    that its ticks leave.
 * 2. The loop hands the encoding to the encoders' own threads, which have a low priority and a budget
 *    (encoder_budget.h). They make the snapshot, and a key frame if a viewer waits for one.
 * 3. The loop delivers those, and the encoder is free again.
 *
 * So there is at most one capture for each tier, and nothing queues. An encoder that is over either budget takes
 * snapshots less often; each is as precise and complete as ever. The tier's other frames go through the same steps, to
 * stay in order. The instance owns its encoders (encoding.c), and lends them to each task. */
#ifndef MOTE_LIVE_TIER_ENCODER_H
#define MOTE_LIVE_TIER_ENCODER_H

#include "protocol/snapshot/snapshot.h"
#include "protocol/wire/roster.h"
#include "server/base/memory_budget.h"
#include "server/live/encoder_budget.h"
#include "server/live/instance.h"
#include "server/live/message.h"
#include "server/live/thread_pool.h"

/* The scene's task owns this while it runs, and the loop otherwise. */
typedef struct {
    /* From the loop. */
    bool is_free; /* the task may begin an encoding */
    bool may_observe;
    uint32_t stretch; /* snapshots are this many times further apart than the tier says */
    /* From tasks. */
    bool has_begun, has_encoding;
    bool is_observing, is_stale; /* the second: the world has changed since the last capture */
    uint32_t announced_stretch;  /* that viewers' clocks allow for */
    uint64_t tick;               /* of the last capture */
    double captured_at;
    double observing_seconds; /* of processor time, since the loop last looked */
    uint32_t observed_ticks;
    mote_roster roster; /* as of the last capture */
} mote_tier_schedule;

/* A task fills this in while the encoder is free, and then an encoder thread owns it until it is delivered. */
typedef struct {
    bool has_capture;
    bool is_first; /* no viewer has a key frame yet, so the snapshot goes to nobody */
    mote_buffer frames;
    mote_stream_output output; /* with a `hello` if a key frame is wanted */
    double capture_seconds, seconds, wall_seconds;
    size_t encoder_bytes;
    uint32_t particles[MOTE_TIERS];
} mote_encoding;

/* Running means, for one snapshot. */
typedef struct {
    double capture_seconds, encoding_seconds, wall_seconds, bytes;
    double observing_seconds; /* for one particle in one tick */
    uint32_t samples;
} mote_tier_costs;

typedef struct mote_tier_encoder {
    mote_snapshot_encoder *codec;
    uint32_t tier;
    mote_tier_schedule schedule;
    mote_encoding encoding;
    /* The rest is the loop's. */
    mote_instance *instance; /* NULL once it has been dropped */
    mote_thread_pool *pool;
    mote_task task;
    bool is_busy, has_failed, may_observe;
    uint32_t stretch;
    double stretched_at, first_capture_seconds;
    mote_tier_costs costs;
    mote_encoder_demand demand;
    mote_memory_charge charge;
} mote_tier_encoder;

/* An instance's. */
typedef struct {
    mote_tier_encoder *tiers[MOTE_TIERS]; /* those with viewers */
    double may_start_at[MOTE_TIERS];
    double tick_seconds; /* a running mean of what the scene needs for a tick */
} mote_tier_encoders;

/* What one will hold for that many particles (encoding_costs.c). Any thread. */
size_t mote_encoder_estimated_bytes(uint32_t particles);

#endif
