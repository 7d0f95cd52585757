/* Writes to one viewer what it has not had yet: a baseline first, and then the ring from that baseline's place. */
#include "server/live/stream.h"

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
    if (now < viewer->next_baseline_at)
        return false;
    if (!baseline && !stream->baseline_wanted) {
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
    stream->wakeup->scheduler->counters.baselines_sent++;
    return true;
}

static mote_message *next_message(mote_viewer *viewer) {
    if (!viewer->cursor && !begin_baseline(viewer))
        return NULL;
    if (viewer->baseline) {
        viewer->last_piece = viewer->last_piece ? viewer->last_piece->next : viewer->baseline->messages.first;
        if (viewer->last_piece)
            return viewer->last_piece;
        finish_baseline(viewer);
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
    mote_scheduler_counters *counters = &viewer->stream->wakeup->scheduler->counters;
    counters->messages_sent++;
    counters->bytes_sent += message->size;
    viewer->settings.socket_ops->write(viewer->settings.socket, message);
}

static void write_time(mote_viewer *viewer) {
    mote_buffer frame = {0};
    mote_put_time(&frame, viewer->time_asked, mote_server_time() + viewer->stream->clock_ahead);
    mote_message *message = frame.failed ? NULL : mote_message_create(frame.data, frame.size);
    if (message)
        write_message(viewer, message);
    mote_message_release(message);
    mote_buffer_free(&frame);
    viewer->wants_time = false;
}

void mote_viewer_resume(mote_viewer *viewer) {
    const mote_socket_ops *socket_ops = viewer->settings.socket_ops;
    for (size_t written = 0; socket_ops->ready(viewer->settings.socket);) {
        viewer->blocked_since = 0;
        if (viewer->wants_time) {
            write_time(viewer);
            continue;
        }
        if (written >= FAIR_SHARE) {
            socket_ops->yield(viewer->settings.socket);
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
}
