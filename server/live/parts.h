/* What the files of this folder share. Loop thread only. */
#ifndef MOTE_LIVE_PARTS_H
#define MOTE_LIVE_PARTS_H

#include "server/live/alarms.h"
#include "server/live/events.h"
#include "server/live/runner.h"
#include "server/live/viewer.h"

struct mote_theater {
    mote_theater_options options;
    mote_theater_counters counters;
    mote_pool *pool;
    mote_alarms alarms;
    uint32_t scenes, last_epoch;
    uint64_t last_viewer, last_start, last_sequence;
    mote_relay *relay;
    void *relay_context;
};

typedef struct mote_stream mote_stream;

/* The messages that bring a viewer to one place in the ring. Joiners share it. */
typedef struct {
    uint32_t holders;
    mote_stream *stream; /* while it is on offer */
    mote_message *cursor;
    size_t size;
    double expires;
    bool packed; /* until then a pool thread owns what follows */
    mote_task packing;
    mote_buffer greeting, state;
    mote_message_list messages;
} mote_fresh_start;

/* One stream's viewers, and the ring of messages from the slowest one's cursor to the newest. */
struct mote_stream {
    mote_live *live;
    mote_viewer **viewers;
    uint32_t viewer_count, viewer_capacity;
    mote_message *oldest, *newest;
    mote_fresh_start *start;
    bool start_wanted;
    uint32_t shift, served; /* the next shift, and the seats that those before it have served */
};

struct mote_viewer {
    mote_stream *stream;
    uint32_t seat; /* its index among the stream's viewers */
    mote_viewer_terms terms;
    uint64_t number;
    mote_message *cursor; /* the last message of the ring that it has; NULL while it waits for a fresh start */
    mote_fresh_start *start;
    mote_message *last_piece; /* of `start` */
    size_t allowance;         /* how much further it may lag, until it has caught up after a fresh start */
    double next_start;        /* it gets none sooner */
    double blocked_since;     /* 0 while its socket takes writes */
    uint32_t dropped;         /* notifications that it was too slow for, and has yet to be told the number of */
    bool time_owed;
    double time_asked;
    char *presence; /* JSON; NULL until it says something of itself */
    bool presence_changed;
};

/* Another node that has viewers of a scene simulated here. */
typedef struct mote_follower {
    uint64_t node, sequence;
    double heard_at;
    uint32_t viewers, events;
    bool crowded;
    /* For each stream, the number of a fresh start: the last that it asked for (0 when it wants none of the stream),
     * the one that this turn makes, and the last that it was sent. */
    uint64_t wants[MOTE_STREAMS], making[MOTE_STREAMS], made[MOTE_STREAMS];
    struct mote_follower *next;
} mote_follower;

/* The node that simulates a scene relayed here. */
typedef struct {
    uint64_t node, sequence; /* 0 for a scene that is not relayed */
    double clock_ahead;
    uint64_t start[MOTE_STREAMS], got[MOTE_STREAMS]; /* the fresh starts asked for and received */
} mote_upstream;

/* A scene's viewers at other nodes. */
typedef struct {
    uint32_t viewers, events;
    bool crowded;
} mote_elsewhere;

struct mote_live {
    mote_theater *theater;
    mote_live_hooks hooks;
    uint32_t holders; /* its owner, a turn, and a callback under way */
    bool destroyed, awake, is_new;
    float speed, pace;
    bool said_slow;
    double said_at;
    double touched_at, chores_at;
    mote_alarm alarm;

    mote_runner *runner; /* NULL while asleep, and between an epoch that failed and the next */
    mote_task turn;
    bool in_turn, turn_wanted, lost_command, starts_over;
    double next_turn, epoch_began, work;
    mote_stride stride;
    mote_commands commands;
    mote_inspection *inspections, *last_inspection;
    uint64_t tick;
    uint32_t particles;

    /* While it sleeps: its packed world, if any, and when that world's tick was due. */
    mote_buffer dormant;
    double dormant_since;
    uint32_t take; /* with `recorded`, its place in a recording: see mote_runner */
    mote_reader recorded;

    mote_follower *followers;
    mote_upstream upstream;
    mote_elsewhere elsewhere;

    mote_stream streams[MOTE_STREAMS];
    uint32_t viewer_count, listeners[3];
    mote_presence presence;
    bool presence_changed; /* some viewer's has */
    bool newcomer_listens; /* and has yet to be told of them all */
    bool newcomer_elsewhere;
    bool owes_drop_counts;
};

/* live.c */
/* After a yes the scene may be gone. Until a turn has `packed` its world, it only starts such a turn. */
bool mote_live_sleep_if_idle(mote_live *live, double now, bool packed);
/* Takes `packed` in place of what the scene kept. */
void mote_live_keep(mote_live *live, mote_buffer packed);
mote_progress mote_live_progress(const mote_live *live);
void mote_live_answer_inspections(mote_live *live, uint32_t count, bool looked);
void mote_live_release(mote_live *live);

/* turns.c */
void mote_live_begin_epoch(mote_live *live);
void mote_live_end_epoch(mote_live *live);
void mote_live_start_packing(mote_live *live, double now);
/* Ends the epoch, and forgets it. */
void mote_live_start_over(mote_live *live);
/* Starts a turn or sets the alarm, whichever is due. Call after anything that may bring either forward. */
void mote_live_schedule(mote_live *live);

/* stream.c */
/* Takes the turn's messages, and its fresh start if it made one. */
void mote_stream_deliver(mote_stream *stream, mote_turn_results *made, uint32_t index);
/* Empties the ring; every viewer waits for a fresh start. */
void mote_stream_reset(mote_stream *stream);
void mote_stream_do_chores(mote_stream *stream, double now);
/* How many ticks apart a seed viewer is sent confirmations; 1 when all get each as it is made. */
uint32_t mote_stream_shifts(const mote_stream *stream);
bool mote_live_is_crowded(const mote_live *live);
bool mote_live_confirms_every_tick(const mote_live *live);
/* How many times further apart than usual a busy server puts the scene's confirmations. */
uint32_t mote_live_slowdown(const mote_live *live);
void mote_fresh_start_release(mote_fresh_start *start);

/* viewer.c */
void mote_viewer_lose_place(mote_viewer *viewer);
void mote_viewer_close(mote_viewer *viewer, uint16_t code, const char *reason);

/* audience.c */
void mote_live_count_viewer(mote_live *live, const mote_viewer *viewer, bool joined);
uint32_t mote_live_own_events(const mote_live *live);
uint32_t mote_live_wanted_events(const mote_live *live);
void mote_live_send_event(mote_live *live, mote_message *event);
void mote_live_send_event_here(mote_live *live, mote_message *event);
void mote_live_report_dropped(mote_live *live);
void mote_live_send_presence(mote_live *live);

/* relay.c */
void mote_relay_add_wishes(mote_live *live, mote_turn_wishes *wanted);
void mote_relay_pass_on(mote_live *live, const mote_turn_results *made);
void mote_relay_drop_followers(mote_live *live, double heard_before);
void mote_relay_send_wishes(mote_live *live);
/* `from` is the node that it came from, or 0. */
void mote_relay_event(mote_live *live, const mote_message *event, uint64_t from);
void mote_relay_do_chores(mote_live *live, double now);

/* Backward, so that the viewer in hand may leave. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `viewer` is declared */
#define MOTE_EACH_VIEWER(viewer, stream)                                                                               \
    for (mote_viewer * viewer,                                                                                         \
         **place = (stream)->viewer_count ? (stream)->viewers + (stream)->viewer_count : (stream)->viewers;            \
         place != (stream)->viewers && ((viewer) = *--place, true);)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
