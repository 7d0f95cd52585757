/* A viewer is a cursor: first through a fresh start, then along the ring. */
#include "server/live/parts.h"

#include <stdlib.h>

/* Bytes written to one viewer before the loop sees to others. */
#define FAIR_SHARE (256 << 10)
#define SECONDS_BETWEEN_STARTS 1.0

static bool make_room(mote_stream *stream) {
    return mote_reserve(&stream->viewers, &stream->viewer_capacity, stream->viewer_count + 1, sizeof(mote_viewer *));
}

static void enter_stream(mote_viewer *viewer, mote_stream *stream) {
    viewer->stream = stream;
    viewer->seat = stream->viewer_count++;
    stream->viewers[viewer->seat] = viewer;
}

static void change_seat(mote_stream *stream, uint32_t from, uint32_t to) {
    if (from == to)
        return;
    stream->viewers[to] = stream->viewers[from];
    stream->viewers[to]->seat = to;
}

/* A viewer who still waits for its shift must not land among those who have had theirs. */
static void leave_stream(mote_viewer *viewer) {
    mote_stream *stream = viewer->stream;
    uint32_t empty = viewer->seat;
    mote_viewer_lose_place(viewer);
    if (empty < stream->served) {
        change_seat(stream, --stream->served, empty);
        empty = stream->served;
    }
    change_seat(stream, --stream->viewer_count, empty);
}

mote_viewer *mote_viewer_join(mote_live *live, const mote_viewer_terms *terms) {
    bool is_seed = terms->mode == MOTE_MODE_SEED;
    mote_stream *stream = &live->streams[is_seed ? MOTE_SEED_STREAM : MOTE_FIRST_TIER_STREAM + terms->tier];
    mote_viewer *viewer = make_room(stream) ? malloc(sizeof *viewer) : NULL;
    if (!viewer)
        return NULL;
    *viewer = (mote_viewer){.terms = *terms, .number = ++live->theater->last_viewer};
    enter_stream(viewer, stream);
    stream->start_wanted |= !stream->start;
    mote_live_count_viewer(live, viewer, true);
    return viewer;
}

static void finish_start(mote_viewer *viewer) {
    if (viewer->start)
        mote_fresh_start_release(viewer->start);
    viewer->start = NULL;
    viewer->last_piece = NULL;
}

void mote_viewer_lose_place(mote_viewer *viewer) {
    finish_start(viewer);
    viewer->cursor = NULL;
}

void mote_viewer_leave(mote_viewer *viewer) {
    leave_stream(viewer);
    mote_live_count_viewer(viewer->stream->live, viewer, false);
    free(viewer->presence);
    free(viewer);
}

uint64_t mote_viewer_number(const mote_viewer *viewer) {
    return viewer->number;
}

void mote_viewer_close(mote_viewer *viewer, uint16_t code, const char *reason) {
    viewer->terms.outlet->close(viewer->terms.socket, code, reason);
    mote_viewer_leave(viewer);
}

static bool take_start(mote_viewer *viewer) {
    mote_stream *stream = viewer->stream;
    mote_fresh_start *start = stream->start;
    double now = mote_now();
    if (now < viewer->next_start)
        return false;
    if (!start && !stream->start_wanted) {
        stream->start_wanted = stream->live->turn_wanted = true;
        mote_live_schedule(stream->live);
    }
    if (!start || !start->packed || start->messages.failed)
        return false;
    start->holders++;
    viewer->start = start;
    viewer->cursor = start->cursor;
    /* Over any link that can carry the stream at all, less than this piles up during the download. */
    viewer->allowance = start->size;
    viewer->next_start = now + SECONDS_BETWEEN_STARTS;
    stream->live->theater->counters.fresh_starts++;
    return true;
}

static mote_message *next_message(mote_viewer *viewer) {
    if (!viewer->cursor && !take_start(viewer))
        return NULL;
    if (viewer->start) {
        viewer->last_piece = viewer->last_piece ? viewer->last_piece->next : viewer->start->messages.first;
        if (viewer->last_piece)
            return viewer->last_piece;
        finish_start(viewer);
    }
    mote_message *message = viewer->cursor->next;
    if (!message) {
        viewer->allowance = 0;
        return NULL;
    }
    while (message->supersedable && message->next)
        message = message->next;
    return viewer->cursor = message;
}

static void write_message(mote_viewer *viewer, mote_message *message) {
    mote_theater_counters *counters = &viewer->stream->live->theater->counters;
    counters->messages_sent++;
    counters->bytes_sent += message->size;
    viewer->terms.outlet->write(viewer->terms.socket, message);
}

static void tell_time(mote_viewer *viewer) {
    mote_buffer frame = {0};
    mote_put_time(&frame, viewer->time_asked, mote_now() + viewer->stream->live->upstream.clock_ahead);
    mote_message *message = frame.failed ? NULL : mote_message_create(frame.data, frame.size);
    if (message)
        write_message(viewer, message);
    mote_message_release(message);
    mote_buffer_free(&frame);
    viewer->time_owed = false;
}

void mote_viewer_resume(mote_viewer *viewer) {
    const mote_outlet *outlet = viewer->terms.outlet;
    for (size_t written = 0; outlet->ready(viewer->terms.socket);) {
        viewer->blocked_since = 0;
        if (viewer->time_owed) {
            tell_time(viewer);
            continue;
        }
        if (written >= FAIR_SHARE) {
            outlet->yield(viewer->terms.socket);
            return;
        }
        mote_message *message = next_message(viewer);
        if (!message)
            return;
        written += message->size;
        write_message(viewer, message);
    }
    if (!viewer->blocked_since)
        viewer->blocked_since = mote_now();
}

static void resync(mote_viewer *viewer, uint8_t reason) {
    mote_theater_counters *counters = &viewer->stream->live->theater->counters;
    if (!viewer->cursor)
        return;
    ++*(reason == MOTE_RESYNC_MISMATCH ? &counters->resyncs_mismatch : &counters->resyncs_behind);
    mote_viewer_lose_place(viewer);
}

static bool change_tier(mote_viewer *viewer, uint32_t tier) {
    mote_live *live = viewer->stream->live;
    mote_stream *stream = &live->streams[MOTE_FIRST_TIER_STREAM + tier];
    if (!make_room(stream))
        return false;
    live->theater->counters.tier_changes++;
    leave_stream(viewer);
    viewer->terms.mode = MOTE_MODE_SNAPSHOT;
    viewer->terms.tier = tier;
    enter_stream(viewer, stream);
    return true;
}

const char *mote_viewer_receive(mote_viewer *viewer, const uint8_t *message, size_t size) {
    mote_reader frames = mote_read(message, size), payload;
    for (uint8_t type; mote_frame_next(&frames, &type, &payload);) {
        if (type == MOTE_FRAME_ASK_TIME) {
            viewer->time_asked = mote_get_f64(&payload);
            if (payload.failed)
                return "ASK_TIME needs a finite float64";
            viewer->time_owed = true;
        } else if (type == MOTE_FRAME_ASK_RESYNC) {
            uint8_t reason = mote_get_u8(&payload);
            if (payload.failed)
                return "ASK_RESYNC needs a reason";
            resync(viewer, reason);
        } else if (type == MOTE_FRAME_ASK_TIER) {
            uint8_t tier = mote_get_u8(&payload);
            if (payload.failed || tier >= MOTE_TIERS)
                return "ASK_TIER needs a tier from 0 to 3";
            if (!change_tier(viewer, tier)) {
                mote_viewer_close(viewer, MOTE_CLOSE_SERVER_ERROR, "the server is out of memory");
                return NULL;
            }
        } else if (type < MOTE_FRAME_ASK_TIME) {
            return "a viewer may send only frame types from 64 up";
        }
    }
    if (frames.failed)
        return "a frame runs past the end of its message";
    mote_viewer_resume(viewer);
    return NULL;
}
