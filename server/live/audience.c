#include "server/live/audience.h"

#include <stdlib.h>
#include <string.h>

/* Presences for each role, so that an audience can neither push the editors out nor swell an event without bound. */
#define MOST_SHOWN 64

void mote_audience_init(mote_audience *audience, mote_wakeup *wakeup) {
    audience->wakeup = wakeup;
    MOTE_EACH_STREAM (stream, audience) {
        stream->wakeup = wakeup;
        stream->has_snapshots =
            stream != &audience->streams[MOTE_SEED_STREAM] && stream != &audience->streams[MOTE_STREAMS];
        stream->charge.use = MOTE_MEMORY_BASELINES;
    }
}

void mote_audience_queue_input(mote_audience *audience, const mote_viewer *viewer, mote_reader payload, double now) {
    /* A scene that is simulated here takes them when it needs them. */
    if (audience->is_relayed && !audience->inputs.size)
        mote_request_alarm(audience->wakeup);
    mote_put_varint(&audience->inputs, viewer->number);
    mote_put_f64(&audience->inputs, now);
    mote_put_block(&audience->inputs, payload.at, mote_remaining(&payload));
}

uint32_t mote_audience_streamed(const mote_audience *audience) {
    return audience->viewer_count - audience->streams[MOTE_STREAMS].viewer_count;
}

uint32_t mote_audience_size(const mote_audience *audience) {
    return audience->viewer_count + audience->remote.viewers;
}

uint32_t mote_audience_local_events(const mote_audience *audience) {
    uint32_t events = 0;
    for (size_t bit = 0; bit < MOTE_COUNT_OF(audience->listeners); bit++)
        events |= audience->listeners[bit] ? 1u << bit : 0;
    return events;
}

uint32_t mote_audience_events(const mote_audience *audience) {
    return mote_audience_local_events(audience) | audience->remote.events;
}

static void count_viewer(mote_audience *audience, const mote_viewer *viewer, int change) {
    const mote_viewer_settings *settings = &viewer->settings;
    mote_presence *presence = &audience->presence;
    audience->viewer_count += change;
    audience->wakeup->scheduler->counters.viewers += change;
    if (settings->mode == MOTE_MODE_NONE)
        audience->wakeup->scheduler->counters.streamless_viewers += change;
    for (size_t bit = 0; bit < MOTE_COUNT_OF(audience->listeners); bit++)
        if (settings->events >> bit & 1)
            audience->listeners[bit] += change;
    if (mote_audience_events(audience) & MOTE_EVENTS_PRESENCE || audience->is_relayed)
        mote_presence_note(change > 0 ? &presence->joined : &presence->left, viewer->number, settings->role,
                           settings->mode);
    else
        mote_message_release(mote_presence_take_event(presence, 0));
    mote_request_task(audience->wakeup);
}

mote_viewer *mote_audience_add(mote_audience *audience, const mote_viewer_settings *settings) {
    bool is_auto = settings->mode == MOTE_MODE_SNAPSHOT && settings->tier == MOTE_TIER_AUTO;
    mote_auto_tier *chooser = is_auto ? mote_auto_tier_create(0) : NULL;
    if (is_auto && !chooser)
        return NULL;
    uint32_t tier = is_auto ? mote_auto_tier_first(chooser, &audience->forecast, mote_server_time()) : settings->tier;
    mote_stream *stream = &audience->streams[settings->mode == MOTE_MODE_SEED   ? MOTE_SEED_STREAM
                                             : settings->mode == MOTE_MODE_NONE ? MOTE_STREAMS
                                                                                : MOTE_FIRST_TIER_STREAM + tier];
    mote_viewer *viewer = mote_stream_reserve(stream) ? malloc(sizeof *viewer) : NULL;
    if (!viewer) {
        free(chooser);
        return NULL;
    }
    *viewer = (mote_viewer){.settings = *settings, .chooser = chooser, .audience = audience};
    viewer->settings.tier = tier;
    viewer->number = ++audience->wakeup->scheduler->last_viewer;
    mote_stream_add(stream, viewer);
    stream->baseline_wanted |= !stream->baseline;
    audience->pending |= settings->events & MOTE_EVENTS_PRESENCE ? MOTE_PENDING_LISTENER : 0;
    count_viewer(audience, viewer, 1);
    return viewer;
}

void mote_viewer_leave(mote_viewer *viewer) {
    if (viewer->may_have_players)
        mote_audience_queue_input(viewer->audience, viewer, (mote_reader){0}, mote_server_time());
    mote_stream_remove(viewer);
    count_viewer(viewer->audience, viewer, -1);
    viewer->audience->last_left_at = mote_server_time();
    free(viewer->presence);
    free(viewer->chooser);
    free(viewer);
}

void mote_viewer_close(mote_viewer *viewer, uint16_t code, const char *reason) {
    viewer->settings.socket_ops->close(viewer->settings.socket, code, reason);
    mote_viewer_leave(viewer);
}

static void housekeep_viewer(mote_viewer *viewer, double now) {
    bool can_fall = viewer->chooser && viewer->settings.tier < MOTE_TIERS - 1;
    if (viewer->blocked_since && now > viewer->blocked_since + viewer->audience->wakeup->scheduler->options.stall_after)
        mote_viewer_close(viewer, MOTE_CLOSE_TOO_SLOW, "you stopped reading the stream for too long");
    else if (viewer->stream->is_refused && !viewer->cursor && !can_fall)
        mote_viewer_close(viewer, MOTE_CLOSE_SERVER_ERROR,
                          "the server's memory budget has no room for this stream; see --max-memory");
    else if (viewer->chooser)
        mote_viewer_review_tier(viewer, now);
}

void mote_audience_housekeep(mote_audience *audience, double now) {
    MOTE_EACH_STREAM (stream, audience) {
        MOTE_EACH_VIEWER (viewer, stream)
            housekeep_viewer(viewer, now);
        stream->is_refused = false;
        mote_stream_housekeep(stream, now);
    }
}

/* Refused when more than that many quarters of the unsent limit are waiting. Notifications get two and their drop
 * counts three, so that a flood of them leaves room for the events that cannot be dropped. */
static bool send_to(mote_viewer *viewer, mote_message *event, size_t quarters) {
    mote_scheduler *scheduler = viewer->audience->wakeup->scheduler;
    size_t limit = scheduler->options.unsent_limit * quarters / 4;
    if (!viewer->settings.socket_ops->send_event(viewer->settings.socket, event, limit))
        return false;
    scheduler->counters.messages_sent++;
    scheduler->counters.bytes_sent += event->size;
    return true;
}

void mote_audience_send_drop_counts(mote_audience *audience, uint64_t tick) {
    if (!(audience->pending & MOTE_PENDING_DROP_COUNTS))
        return;
    audience->pending &= ~MOTE_PENDING_DROP_COUNTS;
    MOTE_EACH_AUDIENCE_VIEWER (viewer, audience) {
        mote_message *event = viewer->dropped ? mote_dropped_event(viewer->dropped, tick) : NULL;
        if (event && send_to(viewer, event, 3))
            viewer->dropped = 0;
        audience->pending |= viewer->dropped ? MOTE_PENDING_DROP_COUNTS : 0;
        mote_message_release(event);
    }
}

void mote_audience_send_event(mote_audience *audience, mote_message *event) {
    MOTE_EACH_AUDIENCE_VIEWER (viewer, audience) {
        if (!(viewer->settings.events & event->events) || send_to(viewer, event, event->notifications ? 2 : 4))
            continue;
        if (!event->notifications || __builtin_add_overflow(viewer->dropped, event->notifications, &viewer->dropped))
            mote_viewer_close(viewer, MOTE_CLOSE_TOO_SLOW, "you fell too far behind in reading events");
        audience->pending |= MOTE_PENDING_DROP_COUNTS;
    }
}

bool mote_audience_set_presence(mote_audience *audience, uint64_t number, const char *json) {
    mote_viewer *found = NULL;
    MOTE_EACH_AUDIENCE_VIEWER (viewer, audience)
        found = viewer->number == number ? viewer : found;
    uint32_t shown = 0;
    if (found && !found->presence)
        MOTE_EACH_AUDIENCE_VIEWER (viewer, audience)
            shown += viewer->presence && strcmp(viewer->settings.role, found->settings.role) == 0;
    char *copy = found && shown < MOST_SHOWN ? strdup(json) : NULL;
    if (!copy)
        return false;
    free(found->presence);
    found->presence = copy;
    found->presence_changed = true;
    audience->pending |= MOTE_PENDING_PRESENCE;
    return true;
}

mote_message *mote_audience_take_presence(mote_audience *audience) {
    uint32_t pending = audience->pending & ~MOTE_PENDING_DROP_COUNTS;
    bool tells_all = pending & (MOTE_PENDING_LISTENER | MOTE_PENDING_REMOTE_LISTENER);
    audience->pending &= ~pending;
    for (uint32_t index = 0; pending && index < MOTE_COUNT_OF(audience->streams); index++) {
        MOTE_EACH_VIEWER (viewer, &audience->streams[index]) {
            if (viewer->presence && (viewer->presence_changed || tells_all))
                mote_presence_note_state(&audience->presence, viewer->number, viewer->settings.role, viewer->presence);
            viewer->presence_changed = false;
        }
    }
    mote_message *event = mote_presence_take_event(&audience->presence, mote_audience_size(audience));
    if (event)
        event->has_new_listener = pending & MOTE_PENDING_LISTENER;
    return event;
}
