/* Writes to one viewer what it has not had yet: a baseline first, and then the ring from that baseline's place. */
#include "server/live/stream.h"

#include "engine/base/math.h"

/* Bytes written to one viewer before the loop sees to others. */
#define FAIR_SHARE (256 << 10)
#define SECONDS_BETWEEN_BASELINES 1.0

static void finish_baseline(mote_viewer *viewer) {
    mote_baseline_release(viewer->baseline);
    viewer->baseline = NULL;
    viewer->last_piece = NULL;
}

void mote_viewer_drop_cursor(mote_viewer *viewer) {
    finish_baseline(viewer);
    viewer->cursor = NULL;
}

/* After a false it is tried again when a baseline becomes ready, and at each housekeeping. */
static bool begin_baseline(mote_viewer *viewer) {
    mote_stream *stream = viewer->stream;
    mote_baseline *baseline = stream->baseline;
    double now = mote_server_time();
    if (now < viewer->next_baseline_at || stream->is_refused)
        return false;
    if (!baseline && (!stream->baseline_wanted || stream->is_unread)) {
        stream->is_unread = false;
        stream->baseline_wanted = true;
        mote_request_task(stream->wakeup);
    }
    if (!baseline || !baseline->is_ready || baseline->messages.failed)
        return false;
    baseline->references++;
    viewer->baseline = baseline;
    viewer->cursor = baseline->cursor;
    /* The viewer may lag by the baseline's size more, since the stream goes on while it downloads. */
    viewer->allowance = baseline->size;
    viewer->next_baseline_at = now + SECONDS_BETWEEN_BASELINES;
    viewer->baseline_began_at = now;
    viewer->baseline_bytes_sent = 0;
    mote_auto_tier *chooser = viewer->chooser;
    if (chooser) {
        chooser->has_started = true;
        chooser->began_at = chooser->began_at ? chooser->began_at : now;
    }
    stream->wakeup->scheduler->counters.baselines_sent++;
    return true;
}

static mote_message *next_message(mote_viewer *viewer) {
    if (!viewer->cursor && !begin_baseline(viewer))
        return NULL;
    if (viewer->baseline) {
        viewer->last_piece = viewer->last_piece ? viewer->last_piece->next : viewer->baseline->messages.first;
        if (viewer->last_piece) {
            viewer->baseline_bytes_sent += viewer->last_piece->size;
            return viewer->last_piece;
        }
        finish_baseline(viewer);
    }
    mote_message *message = viewer->cursor->next;
    if (!message) {
        viewer->allowance = 0;
        if (viewer->chooser)
            viewer->chooser->behind_since = 0;
        return NULL;
    }
    while (message->supersedable && message->next)
        message = message->next;
    return viewer->cursor = message;
}

static void write_message(mote_viewer *viewer, mote_message *message) {
    mote_scheduler_counters *counters = &viewer->stream->wakeup->scheduler->counters;
    counters->messages_sent++;
    counters->bytes_sent += message->size;
    viewer->messages_sent++;
    if (viewer->chooser)
        mote_flow_control_note_sent(&viewer->chooser->flow, message->size, mote_server_time());
    viewer->settings.socket_ops->write(viewer->settings.socket, message);
}

/* Frees `frame`. */
static void write_frame(mote_viewer *viewer, mote_buffer *frame) {
    mote_message *message = frame->failed ? NULL : mote_message_create(frame->data, frame->size);
    if (message)
        write_message(viewer, message);
    mote_message_release(message);
    mote_buffer_free(frame);
}

/* It is then never between the pieces of a frame. */
static bool is_caught_up(const mote_viewer *viewer) {
    return viewer->cursor && !viewer->baseline && !viewer->cursor->next;
}

/* Random, in case something on the way compresses it. */
static void put_padding(mote_buffer *out, uint32_t size) {
    uint32_t frame = mote_frame_begin(out, MOTE_FRAME_PADDING);
    for (uint32_t word = 0; word < size / sizeof word; word++)
        mote_put_u32(out, mote_mix(size, word));
    mote_frame_end(out, frame);
}

/* The frames that are for this viewer alone. False when there is none. */
static bool write_own_frame(mote_viewer *viewer) {
    mote_buffer frame = {0};
    if (viewer->wants_time) {
        mote_put_time(&frame, viewer->time_asked, mote_server_time() + viewer->stream->clock_ahead);
        viewer->wants_time = false;
    } else if (viewer->chooser && viewer->chooser->has_started && !viewer->chooser->has_asked) {
        mote_frame_end(&frame, mote_frame_begin(&frame, MOTE_FRAME_ASK_RECEIPTS));
        viewer->chooser->has_asked = true;
    } else if (viewer->chooser && viewer->chooser->probe_bytes && is_caught_up(viewer)) {
        put_padding(&frame, viewer->chooser->probe_bytes);
        viewer->chooser->probe_bytes = 0;
    } else {
        return false;
    }
    write_frame(viewer, &frame);
    return true;
}

static bool has_room(const mote_viewer *viewer) {
    return viewer->settings.socket_ops->ready(viewer->settings.socket) &&
           (!viewer->chooser || mote_flow_control_has_room(&viewer->chooser->flow));
}

void mote_viewer_resume(mote_viewer *viewer) {
    if (viewer->settings.mode == MOTE_MODE_NONE)
        return;
    for (size_t written = 0; has_room(viewer);) {
        viewer->blocked_since = 0;
        if (write_own_frame(viewer))
            continue;
        if (written >= FAIR_SHARE) {
            viewer->settings.socket_ops->yield(viewer->settings.socket);
            return;
        }
        mote_message *message = next_message(viewer);
        if (!message)
            return;
        written += message->size;
        write_message(viewer, message);
    }
    if (!viewer->blocked_since)
        viewer->blocked_since = mote_server_time();
    if (viewer->chooser && viewer->cursor && !viewer->chooser->behind_since)
        viewer->chooser->behind_since = mote_server_time();
}
