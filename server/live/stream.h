/* Fan-out. A stream's messages are encoded once and appended to its ring, a list that reaches from the slowest viewer's
 * place to the newest message. A viewer has no queue of its own, only a cursor in the ring, and is written to for as
 * long as its socket takes more. So a slow viewer holds up nobody. One that falls too far behind loses its cursor, and
 * starts again from a baseline as a joiner does (viewer.h). Loop thread only. */
#ifndef MOTE_LIVE_STREAM_H
#define MOTE_LIVE_STREAM_H

#include "server/live/auto_tier.h"
#include "server/live/baseline.h"
#include "server/live/viewer.h"

/* A viewer that takes nothing for this long has stopped reading: any link that could be served takes a message sooner.
 */
#define MOTE_STALLED_SECONDS 4.0

typedef struct {
    mote_wakeup *wakeup;
    mote_viewer **viewers;
    uint32_t viewer_count, viewer_capacity;
    mote_message *oldest, *newest; /* the ring; NULL until the first baseline */
    mote_baseline *baseline;       /* on offer to viewers with no cursor, or NULL */
    bool baseline_wanted;          /* the next task must encode one */
    bool is_refused;               /* there is no memory for that, and housekeeping must see to those who wait */
    bool has_snapshots;
    bool is_unread;            /* all its viewers have stopped reading and lost their cursors, so it needs no encoder */
    mote_memory_charge charge; /* for the ring */
    uint32_t next_group, served; /* see confirmations.c; viewers below index `served` have had their turn */
    double clock_ahead;          /* of the node that simulates the scene, over this node's */
} mote_stream;

struct mote_viewer {
    mote_stream *stream;
    uint32_t index; /* among the stream's viewers */
    mote_viewer_settings settings;
    uint64_t number;
    mote_message *cursor;     /* the last message of the ring that it has; NULL while it waits for a baseline */
    mote_baseline *baseline;  /* that it is being sent, before what follows `cursor` */
    mote_message *last_piece; /* of `baseline`, that it has been sent */
    size_t baseline_bytes_sent;
    double baseline_began_at;
    size_t allowance;        /* how much further it may lag, until it has caught up after a baseline */
    double next_baseline_at; /* it gets none sooner */
    double blocked_since;    /* 0 while its socket takes writes */
    bool wants_time;         /* it has sent an ASK_TIME, with `time_asked` */
    double time_asked;
    uint64_t messages_sent;  /* binary ones */
    mote_auto_tier *chooser; /* with `tier=auto`, and otherwise NULL */
    /* The rest is audience.c's. */
    struct mote_audience *audience;
    uint32_t dropped; /* notifications that it was too slow for, and has yet to be told the number of */
    char *presence;   /* JSON; NULL until it says something of itself */
    bool presence_changed;
    bool may_have_players;            /* it has asked to join */
    double inputs_taken, inputs_sent; /* see viewer.c */
};

/* Makes room for one more viewer, so that adding it cannot fail. */
bool mote_stream_reserve(mote_stream *stream);
void mote_stream_add(mote_stream *stream, mote_viewer *viewer);
void mote_stream_remove(mote_viewer *viewer);
/* Takes the output's messages and writes to the next of `groups` groups of viewers. Then offers its baseline, if any.
 */
void mote_stream_deliver(mote_stream *stream, mote_stream_output *output, uint32_t groups);
/* Empties the ring; every viewer waits for a baseline. */
void mote_stream_reset(mote_stream *stream);
/* Withdraws an old baseline, retries the viewers that wait for one, and frees messages that all have been sent. */
void mote_stream_housekeep(mote_stream *stream, double now);

/* cursor.c */
void mote_viewer_drop_cursor(mote_viewer *viewer);

/* old_baselines.c: those that are no longer on offer, and are kept only by viewers who are still being sent them. */
/* Frees those of stalled viewers, and then all but `bytes` of the rest. The one that is nearest to done always stays.
 */
void mote_stream_limit_old_baselines(mote_stream *stream, size_t bytes, double now);

/* Backward, so that the current viewer may leave. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `viewer` is declared */
#define MOTE_EACH_VIEWER(viewer, stream)                                                                               \
    for (mote_viewer * viewer,                                                                                         \
         **place = (stream)->viewer_count ? (stream)->viewers + (stream)->viewer_count : (stream)->viewers;            \
         place != (stream)->viewers && ((viewer) = *--place, true);)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
