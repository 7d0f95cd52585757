/* A scene whose viewers are on other nodes too. Each such node tells the one that simulates what its viewers need, and
 * gets every turn's messages once, which it delivers as though the turn were its own. */
#include "server/live/parts.h"

#include <math.h>
#include <stdlib.h>

#define SILENT_SECONDS 2.0

typedef enum { WISHES, TURN, EVENT } note_kind;

static void send_note(mote_live *live, uint64_t node, mote_buffer *note) {
    mote_theater *theater = live->theater;
    if (theater->relay)
        theater->relay(theater->relay_context, live->hooks.owner, node, note);
    mote_buffer_free(note);
}

static void put_messages(mote_buffer *note, const mote_message *first) {
    uint32_t start = note->size;
    for (const mote_message *message = first; message; message = message->next) {
        mote_put_u8(note, message->supersedable);
        mote_put_block(note, message->payload, message->size);
    }
    mote_close_block(note, start);
}

static void get_messages(mote_reader in, mote_message_list *list) {
    while (mote_remaining(&in) && !in.failed) {
        bool supersedable = mote_get_u8(&in);
        mote_reader payload = mote_get_block(&in);
        mote_message *message = mote_message_create(payload.at, mote_remaining(&payload));
        if (message)
            message->supersedable = supersedable;
        mote_message_list_add(list, message);
    }
    list->failed |= in.failed;
}

/* The simulating node's side. */

static void total_followers(mote_live *live) {
    mote_elsewhere total = {0};
    for (const mote_follower *follower = live->followers; follower; follower = follower->next) {
        total.viewers += follower->viewers;
        total.events |= follower->events;
        total.crowded |= follower->crowded;
    }
    live->turn_wanted |= total.viewers != live->elsewhere.viewers || total.events != live->elsewhere.events;
    live->elsewhere = total;
}

static void send_turn(mote_live *live, mote_follower *follower, const mote_turn_results *made) {
    mote_buffer note = {0};
    mote_put_u8(&note, TURN);
    mote_put_varint(&note, ++follower->sequence);
    mote_put_varint(&note, live->tick);
    mote_put_f32(&note, live->speed);
    mote_put_varint(&note, mote_live_viewer_count(live) - follower->viewers);
    mote_put_varint(&note, mote_live_wanted_events(live));
    mote_put_u8(&note, (uint8_t)(mote_live_confirms_every_tick(live) | (made && made->urgent) << 1));
    uint32_t bare_size = note.size;
    for (uint32_t index = 0; made && index < MOTE_STREAMS; index++) {
        bool starts = follower->making[index] != follower->made[index] && made->greeting[index].size;
        if (!follower->wants[index] || (!starts && !made->stream[index].first))
            continue;
        mote_put_u8(&note, (uint8_t)index);
        put_messages(&note, made->stream[index].first);
        mote_put_varint(&note, starts ? follower->making[index] : 0);
        mote_put_block(&note, made->greeting[index].data, starts ? made->greeting[index].size : 0);
        mote_put_block(&note, made->state[index].data, starts ? made->state[index].size : 0);
        follower->made[index] = starts ? follower->making[index] : follower->made[index];
    }
    if (made && note.size == bare_size && !note.failed) {
        follower->sequence--;
        mote_buffer_free(&note);
    } else {
        send_note(live, follower->node, &note);
    }
}

void mote_relay_add_wishes(mote_live *live, mote_turn_wishes *wanted) {
    for (mote_follower *follower = live->followers; follower; follower = follower->next) {
        for (uint32_t index = 0; index < MOTE_STREAMS; index++) {
            follower->making[index] = follower->wants[index] ? follower->wants[index] : follower->made[index];
            wanted->stream[index] |= follower->wants[index] != 0;
            wanted->fresh_start[index] |= follower->making[index] != follower->made[index];
        }
    }
}

void mote_relay_pass_on(mote_live *live, const mote_turn_results *made) {
    for (mote_follower *follower = live->followers; follower; follower = follower->next)
        send_turn(live, follower, made);
}

void mote_relay_drop_followers(mote_live *live, double heard_before) {
    for (mote_follower **place = &live->followers, *follower; (follower = *place);) {
        if (follower->viewers && follower->heard_at >= heard_before) {
            place = &follower->next;
        } else {
            *place = follower->next;
            free(follower);
        }
    }
    total_followers(live);
}

static void hear_wishes(mote_live *live, uint64_t from, mote_reader *note) {
    mote_follower *follower = live->followers;
    while (follower && follower->node != from)
        follower = follower->next;
    if (!follower) {
        if (!(follower = malloc(sizeof *follower)))
            return;
        /* A number that leads on from nothing that the node has had, so that it starts afresh. */
        live->theater->last_sequence += (uint64_t)1 << 32;
        *follower = (mote_follower){.node = from, .sequence = live->theater->last_sequence, .next = live->followers};
        live->followers = follower;
    }
    follower->heard_at = mote_now();
    follower->viewers = (uint32_t)mote_get_varint(note);
    follower->events = (uint32_t)mote_get_varint(note);
    follower->crowded = mote_get_u8(note);
    for (uint32_t index = 0; index < MOTE_STREAMS; index++) {
        follower->wants[index] = mote_get_varint(note);
        live->turn_wanted |= follower->wants[index] && follower->wants[index] != follower->made[index];
    }
    total_followers(live);
    send_turn(live, follower, NULL);
    mote_relay_drop_followers(live, 0);
    mote_live_touch(live);
    mote_live_schedule(live);
}

/* The relaying node's side. */

void mote_relay_send_wishes(mote_live *live) {
    mote_upstream *upstream = &live->upstream;
    mote_buffer note = {0};
    live->turn_wanted = false;
    upstream->sequence = live->viewer_count ? upstream->sequence : 0;
    mote_put_u8(&note, WISHES);
    mote_put_varint(&note, live->viewer_count);
    mote_put_varint(&note, mote_live_own_events(live));
    mote_put_u8(&note, mote_live_is_crowded(live));
    for (uint32_t index = 0; index < MOTE_STREAMS; index++) {
        mote_stream *stream = &live->streams[index];
        if (!stream->viewer_count) {
            mote_stream_reset(stream);
            upstream->start[index] = upstream->got[index] = 0;
        } else if (!upstream->start[index] ||
                   (stream->start_wanted && upstream->start[index] == upstream->got[index])) {
            upstream->start[index] = ++live->theater->last_start;
        }
        mote_put_varint(&note, upstream->start[index]);
    }
    send_note(live, upstream->node, &note);
}

static void lose_thread(mote_live *live) {
    for (uint32_t index = 0; index < MOTE_STREAMS; index++) {
        mote_stream_reset(&live->streams[index]);
        live->upstream.start[index] = 0;
    }
    live->turn_wanted = true;
}

static bool deliver_stream(mote_live *live, mote_reader *note, bool urgent) {
    mote_turn_results made = {.urgent = urgent};
    uint8_t index = mote_get_u8(note);
    if (index >= MOTE_STREAMS)
        return false;
    get_messages(mote_get_block(note), &made.stream[index]);
    uint64_t start = mote_get_varint(note);
    mote_reader greeting = mote_get_block(note), state = mote_get_block(note);
    /* A start from before the stream was last dropped may not lead on to what comes next. */
    if (start && start == live->upstream.start[index]) {
        live->upstream.got[index] = start;
        mote_put_bytes(&made.greeting[index], greeting.at, mote_remaining(&greeting));
        mote_put_bytes(&made.state[index], state.at, mote_remaining(&state));
    }
    bool whole =
        !note->failed && !made.stream[index].failed && !made.greeting[index].failed && !made.state[index].failed;
    if (whole)
        mote_stream_deliver(&live->streams[index], &made, index);
    mote_turn_results_clear(&made);
    return whole;
}

static void hear_turn(mote_live *live, mote_reader *note) {
    uint64_t sequence = mote_get_varint(note);
    /* A node that has heard nothing yet may have missed its fresh start too, unless this is the first note. */
    bool follows_on = live->upstream.sequence ? sequence == live->upstream.sequence + 1 : (uint32_t)sequence == 1;
    live->upstream.sequence = sequence;
    live->tick = mote_get_varint(note);
    live->speed = mote_get_f32(note);
    live->elsewhere.viewers = (uint32_t)mote_get_varint(note);
    live->elsewhere.events = (uint32_t)mote_get_varint(note);
    uint8_t flags = mote_get_u8(note);
    live->elsewhere.crowded = flags & 1;
    while (follows_on && mote_remaining(note))
        follows_on = deliver_stream(live, note, flags & 2);
    if (!follows_on && live->viewer_count)
        lose_thread(live);
    mote_live_schedule(live);
}

/* Both sides. */

static void send_event(mote_live *live, uint64_t node, const mote_message *event) {
    mote_buffer note = {0};
    mote_put_u8(&note, EVENT);
    mote_put_varint(&note, event->events);
    mote_put_u8(&note, event->greets);
    mote_put_varint(&note, event->notifications);
    mote_put_bytes(&note, event->payload, event->size);
    send_note(live, node, &note);
}

void mote_relay_event(mote_live *live, const mote_message *event, uint64_t from) {
    if (live->upstream.node && !from)
        send_event(live, live->upstream.node, event);
    for (const mote_follower *follower = live->followers; follower; follower = follower->next)
        if ((follower->events & event->events) && follower->node != from)
            send_event(live, follower->node, event);
}

static void hear_event(mote_live *live, uint64_t from, mote_reader *note) {
    uint32_t events = (uint32_t)mote_get_varint(note);
    bool greets = mote_get_u8(note);
    uint32_t notifications = (uint32_t)mote_get_varint(note);
    mote_message *event = mote_message_create(note->at, mote_remaining(note));
    if (!event)
        return;
    event->events = events;
    event->notifications = notifications;
    live->newcomer_elsewhere |= event->greets = greets;
    mote_live_send_event_here(live, event);
    mote_relay_event(live, event, from);
    mote_message_release(event);
}

void mote_relay_do_chores(mote_live *live, double now) {
    if (!live->upstream.node)
        mote_relay_drop_followers(live, now - SILENT_SECONDS);
    else if (live->viewer_count)
        mote_relay_send_wishes(live);
}

void mote_live_hear(mote_live *live, uint64_t from, double clock_ahead, mote_reader note) {
    uint8_t kind = mote_get_u8(&note);
    if (live->upstream.node && live->upstream.node != from)
        return;
    if (kind == EVENT) {
        hear_event(live, from, &note);
    } else if (kind == WISHES && !live->upstream.node) {
        hear_wishes(live, from, &note);
    } else if (kind == TURN && live->upstream.node) {
        live->upstream.clock_ahead = clock_ahead;
        hear_turn(live, &note);
    }
}

void mote_live_take_from(mote_live *live, uint64_t node) {
    mote_relay_drop_followers(live, INFINITY);
    live->upstream = (mote_upstream){.node = node};
    mote_live_start_over(live);
}
