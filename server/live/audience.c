/* A scene's viewers taken together: counting them, telling them of events, and closing them. */
#include "server/live/parts.h"

#include <stdlib.h>
#include <string.h>

/* For each role, so that an audience can neither crowd the editors out nor swell an event without bound. */
#define MOST_SHOWN 64

void mote_live_count_viewer(mote_live *live, const mote_viewer *viewer, bool joined) {
    int change = joined ? 1 : -1;
    live->viewer_count += change;
    live->theater->counters.viewers += change;
    for (size_t bit = 0; bit < MOTE_COUNT_OF(live->listeners); bit++)
        if (viewer->terms.events >> bit & 1)
            live->listeners[bit] += change;
    /* A relayed scene may not have heard yet who listens elsewhere. */
    if (mote_live_has_listeners(live, MOTE_EVENTS_PRESENCE) || live->upstream.node)
        mote_presence_note(joined ? &live->presence.joined : &live->presence.left, viewer->number, viewer->terms.role,
                           viewer->terms.mode);
    else
        mote_message_release(mote_presence_take_event(&live->presence, 0));
    live->newcomer_listens |= joined && (viewer->terms.events & MOTE_EVENTS_PRESENCE);
    live->turn_wanted = true;
    mote_live_touch(live);
    /* By the alarm, so that a caller who is walking the viewers does not have a turn start under it. */
    if (!live->destroyed)
        mote_alarm_set(&live->theater->alarms, &live->alarm, 0);
}

uint32_t mote_live_own_events(const mote_live *live) {
    uint32_t events = 0;
    for (size_t bit = 0; bit < MOTE_COUNT_OF(live->listeners); bit++)
        events |= live->listeners[bit] ? 1u << bit : 0;
    return events;
}

uint32_t mote_live_wanted_events(const mote_live *live) {
    return mote_live_own_events(live) | live->elsewhere.events;
}

bool mote_live_has_listeners(const mote_live *live, uint32_t kind) {
    return mote_live_wanted_events(live) & kind;
}

uint32_t mote_live_viewer_count(const mote_live *live) {
    return live->viewer_count + live->elsewhere.viewers;
}

void mote_live_send_event(mote_live *live, mote_message *event) {
    mote_relay_event(live, event, 0);
    mote_live_send_event_here(live, event);
}

static bool send_to(mote_viewer *viewer, mote_message *event, size_t limit) {
    mote_theater_counters *counters = &viewer->stream->live->theater->counters;
    if (!viewer->terms.outlet->send_event(viewer->terms.socket, event, limit))
        return false;
    counters->messages_sent++;
    counters->bytes_sent += event->size;
    return true;
}

/* Half, so that a flood of notifications leaves room for the events that cannot be dropped. */
static size_t room_for_notifications(const mote_live *live) {
    return live->theater->options.unsent_limit / 2;
}

void mote_live_report_dropped(mote_live *live) {
    if (!live->owes_drop_counts)
        return;
    live->owes_drop_counts = false;
    for (uint32_t index = 0; index < MOTE_STREAMS; index++) {
        MOTE_EACH_VIEWER (viewer, &live->streams[index]) {
            mote_message *event = viewer->dropped ? mote_dropped_event(viewer->dropped, live->tick) : NULL;
            if (event &&
                send_to(viewer, event, (room_for_notifications(live) + live->theater->options.unsent_limit) / 2))
                viewer->dropped = 0;
            live->owes_drop_counts |= viewer->dropped > 0;
            mote_message_release(event);
        }
    }
}

void mote_live_send_event_here(mote_live *live, mote_message *event) {
    size_t limit = event->notifications ? room_for_notifications(live) : live->theater->options.unsent_limit;
    for (uint32_t index = 0; index < MOTE_STREAMS; index++) {
        MOTE_EACH_VIEWER (viewer, &live->streams[index]) {
            if (!(viewer->terms.events & event->events) || send_to(viewer, event, limit))
                continue;
            if (!event->notifications ||
                __builtin_add_overflow(viewer->dropped, event->notifications, &viewer->dropped))
                mote_viewer_close(viewer, MOTE_CLOSE_TOO_SLOW, "you fell too far behind in reading events");
            live->owes_drop_counts = true;
        }
    }
}

void mote_live_publish(mote_live *live, uint32_t kind, const char *json, size_t size) {
    mote_message *event = mote_live_has_listeners(live, kind) ? mote_message_create(json, size) : NULL;
    if (!event)
        return;
    event->events = kind;
    mote_live_send_event(live, event);
    mote_message_release(event);
}

bool mote_live_set_presence(mote_live *live, uint64_t number, const char *json) {
    mote_viewer *found = NULL;
    for (uint32_t index = 0; index < MOTE_STREAMS; index++)
        MOTE_EACH_VIEWER (viewer, &live->streams[index])
            found = viewer->number == number ? viewer : found;
    uint32_t shown = 0;
    for (uint32_t index = 0; found && !found->presence && index < MOTE_STREAMS; index++)
        MOTE_EACH_VIEWER (viewer, &live->streams[index])
            shown += viewer->presence && strcmp(viewer->terms.role, found->terms.role) == 0;
    char *copy = found && shown < MOST_SHOWN ? strdup(json) : NULL;
    if (!copy)
        return false;
    free(found->presence);
    found->presence = copy;
    found->presence_changed = live->presence_changed = true;
    return true;
}

static void gather_states(mote_live *live) {
    for (uint32_t index = 0; index < MOTE_STREAMS; index++) {
        MOTE_EACH_VIEWER (viewer, &live->streams[index]) {
            if (viewer->presence && (viewer->presence_changed || live->newcomer_listens))
                mote_presence_note_state(&live->presence, viewer->number, viewer->terms.role, viewer->presence);
            viewer->presence_changed = false;
        }
    }
    live->presence_changed = live->newcomer_listens = false;
}

void mote_live_send_presence(mote_live *live) {
    bool greets = live->newcomer_listens;
    live->newcomer_listens |= live->newcomer_elsewhere;
    live->newcomer_elsewhere = false;
    if (live->presence_changed || live->newcomer_listens)
        gather_states(live);
    mote_message *event = mote_presence_take_event(&live->presence, mote_live_viewer_count(live));
    if (!event)
        return;
    event->greets = greets;
    mote_live_send_event(live, event);
    mote_message_release(event);
}

void mote_live_close_viewers(mote_live *live, uint64_t grant, const char *reason) {
    for (uint32_t index = 0; index < MOTE_STREAMS; index++)
        MOTE_EACH_VIEWER (viewer, &live->streams[index])
            if (viewer->terms.grant == grant)
                mote_viewer_close(viewer, MOTE_CLOSE_REVOKED, reason);
}
