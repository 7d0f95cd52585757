/* Every string here is a name, static text or JSON already, so none needs escaping. */
#include "server/live/events.h"

#include "protocol/document/notice.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const mote_mode_names[] = {"seed", "snapshot", "none", NULL};

__attribute__((format(printf, 2, 3))) static void print(mote_buffer *out, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (size < 0 || size >= (int)sizeof text)
        out->failed = true;
    else
        mote_put_bytes(out, text, (size_t)size);
}

static mote_message *finish_event(mote_buffer *text, uint32_t kinds) {
    mote_message *event = text->failed ? NULL : mote_message_create(text->data, text->size);
    if (event)
        event->events = kinds;
    mote_buffer_free(text);
    return event;
}

void mote_add_notice_events(mote_message_list *events, const mote_world *world, uint32_t wanted) {
    uint32_t count;
    const mote_notification *notices = mote_world_notifications(world, &count);
    for (uint32_t i = 0; i < count; i++) {
        const mote_notification *notice = &notices[i];
        bool finished = notice->kind == MOTE_EFFECT_FINISHED;
        uint32_t kinds = MOTE_EVENTS_NOTIFICATIONS | (finished ? MOTE_EVENTS_EDITS : 0);
        if (!(wanted & kinds))
            continue;
        mote_buffer text = {0};
        char json[MOTE_NOTICE_SIZE];
        mote_put_bytes(&text, json, mote_print_notice(notice, mote_world_tick(world), json));
        mote_message *event = finish_event(&text, kinds);
        if (event && !finished)
            event->notifications = notice->kind == MOTE_RULE_NOTIFIED ? 1 : notice->count;
        mote_message_list_add(events, event);
    }
}

mote_message *mote_dropped_event(uint32_t count, uint64_t tick) {
    char json[MOTE_NOTICE_SIZE];
    mote_notification notice = {.kind = MOTE_NOTIFICATIONS_DROPPED, .count = count};
    return mote_message_create(json, mote_print_notice(&notice, tick, json));
}

void mote_presence_note(mote_buffer *joined_or_left, uint64_t viewer, const char *role, mote_mode mode) {
    print(joined_or_left, "%s{\"viewer\":%" PRIu64 ",\"role\":\"%s\",\"mode\":\"%s\"}", joined_or_left->size ? "," : "",
          viewer, role, mote_mode_names[mode]);
}

void mote_presence_note_state(mote_presence *presence, uint64_t viewer, const char *role, const char *json) {
    mote_buffer *list = &presence->states;
    print(list, "%s{\"viewer\":%" PRIu64 ",\"role\":\"%s\",\"state\":", list->size ? "," : "", viewer, role);
    mote_put_bytes(list, json, strlen(json));
    print(list, "}");
}

static void move_list(mote_buffer *text, const char *name, mote_buffer *list) {
    print(text, ",\"%s\":[", name);
    if (list->size)
        mote_put_bytes(text, list->data, list->size);
    print(text, "]");
    text->failed |= list->failed;
    mote_buffer_free(list);
    *list = (mote_buffer){0};
}

mote_message *mote_presence_take_event(mote_presence *presence, uint32_t viewers) {
    if (!presence->joined.size && !presence->left.size && !presence->states.size)
        return NULL;
    mote_buffer text = {0};
    print(&text, "{\"event\":\"presence\",\"viewers\":%" PRIu32, viewers);
    move_list(&text, "joined", &presence->joined);
    move_list(&text, "left", &presence->left);
    move_list(&text, "states", &presence->states);
    print(&text, "}");
    return finish_event(&text, MOTE_EVENTS_PRESENCE);
}
