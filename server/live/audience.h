/* An instance's viewers at this node, taken together: their streams, the JSON events that they listen to, and their
 * presence. Loop thread only. */
#ifndef MOTE_LIVE_AUDIENCE_H
#define MOTE_LIVE_AUDIENCE_H

#include "server/live/events.h"
#include "server/live/stream.h"

/* The scene's viewers at other nodes, as relay.c last heard of them. */
typedef struct {
    uint32_t viewers, events;
    bool is_large; /* at one of those nodes: see confirmations.c */
} mote_remote_audience;

typedef struct mote_audience {
    mote_wakeup *wakeup;
    mote_stream streams[MOTE_STREAMS + 1]; /* the last, for mode=none, never has a message */
    uint32_t viewer_count;
    uint32_t listeners[4]; /* for each bit of MOTE_EVENTS_ */
    double last_left_at;
    mote_remote_audience remote;
    bool is_relayed; /* so `remote` may not have been heard yet */
    mote_presence presence;
    mote_buffer inputs; /* see mote_audience_queue_input */
    mote_tier_forecast forecast;
    /* What housekeeping has to send. */
    enum {
        MOTE_PENDING_PRESENCE = 1 << 0,        /* some viewer's has changed */
        MOTE_PENDING_LISTENER = 1 << 1,        /* a new listener here must be told everyone's presence */
        MOTE_PENDING_REMOTE_LISTENER = 1 << 2, /* so must one at another node */
        MOTE_PENDING_DROP_COUNTS = 1 << 3,
    } pending;
} mote_audience;

/* Of a zeroed one. */
void mote_audience_init(mote_audience *audience, mote_wakeup *wakeup);
/* NULL when out of memory. mote_viewer_leave removes it. */
mote_viewer *mote_audience_add(mote_audience *audience, const mote_viewer_settings *settings);
/* Closes its socket, and then it leaves. */
void mote_viewer_close(mote_viewer *viewer, uint16_t code, const char *reason);
/* Queues the viewer's number, the time, and a block with the payload of an INPUT, or an empty one when it has left. */
void mote_audience_queue_input(mote_audience *audience, const mote_viewer *viewer, mote_reader payload, double now);
/* Viewers here that are sent a stream. */
uint32_t mote_audience_streamed(const mote_audience *audience);
/* Viewers at all nodes. */
uint32_t mote_audience_size(const mote_audience *audience);
/* The kinds of event that viewers here listen to. */
uint32_t mote_audience_local_events(const mote_audience *audience);
/* The same, at all nodes. */
uint32_t mote_audience_events(const mote_audience *audience);
/* To the listeners here. One that has no room for it is closed, unless it is a notification, which is only counted. */
void mote_audience_send_event(mote_audience *audience, mote_message *event);
/* Tells listeners how many notifications they missed. */
void mote_audience_send_drop_counts(mote_audience *audience, uint64_t tick);
/* Closes stalled viewers, reviews the tiers of `tier=auto`, and has each stream do its housekeeping. */
void mote_audience_housekeep(mote_audience *audience, double now);
/* As mote_instance_set_presence. */
bool mote_audience_set_presence(mote_audience *audience, uint64_t number, const char *json);
/* The event that tells what changed since the last call, or NULL. */
mote_message *mote_audience_take_presence(mote_audience *audience);

/* tier_changes.c. The first two fail when out of memory. */
mote_auto_tier *mote_auto_tier_create(uint64_t messages_sent);
/* For an ASK_TIER. */
bool mote_viewer_ask_tier(mote_viewer *viewer, uint32_t tier);
/* For a viewer with `tier=auto`. */
void mote_viewer_review_tier(mote_viewer *viewer, double now);
void mote_audience_deliver_snapshots(mote_audience *audience, uint32_t tier, mote_stream_output *output,
                                     mote_snapshot_delivery kind);

/* NOLINTBEGIN(bugprone-macro-parentheses): `stream` is declared */
#define MOTE_EACH_STREAM(stream, audience)                                                                             \
    for (mote_stream *stream = (audience)->streams; stream < (audience)->streams + MOTE_STREAMS + 1; stream++)
#define MOTE_EACH_AUDIENCE_VIEWER(viewer, audience)                                                                    \
    MOTE_EACH_STREAM (stream, audience)                                                                                \
        MOTE_EACH_VIEWER (viewer, stream)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
