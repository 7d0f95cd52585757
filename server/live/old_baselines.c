/* A viewer keeps its baseline alive until it has been sent the last piece, so slow joiners could each hold a key frame.
 * One that loses its baseline starts again from the stream's newest, when its socket drains. */
#include "server/live/stream.h"

#include <math.h>

/* A smaller one may be worth the wait on a very slow link, and costs little to keep. */
#define LARGE_BASELINE (2 << 20)

static bool holds_old_baseline(const mote_viewer *viewer) {
    return viewer->baseline && viewer->baseline != viewer->stream->baseline;
}

/* What the socket's buffers swallowed at the start says nothing of a viewer that has stopped, so the time for which it
 * has been blocked weighs more. */
static double seconds_to_finish(const mote_viewer *viewer, double now) {
    double sent = (double)viewer->baseline_bytes_sent + 1, left = (double)viewer->baseline->messages.bytes + 1 - sent;
    double blocked = viewer->blocked_since ? now - viewer->blocked_since : 0;
    return left / sent * (now - viewer->baseline_began_at) + left / MOTE_MAX_MESSAGE * blocked;
}

static void evict(mote_viewer *viewer) {
    viewer->stream->wakeup->scheduler->counters.resyncs_behind++;
    mote_viewer_drop_cursor(viewer);
}

void mote_stream_limit_old_baselines(mote_stream *stream, size_t bytes, double now) {
    mote_baseline *nearest = NULL;
    double soonest = INFINITY;
    MOTE_EACH_VIEWER (viewer, stream) {
        if (!holds_old_baseline(viewer))
            continue;
        viewer->baseline->is_kept = false;
        if (viewer->baseline->size > LARGE_BASELINE && viewer->blocked_since &&
            now > viewer->blocked_since + MOTE_STALLED_SECONDS) {
            evict(viewer);
        } else if (seconds_to_finish(viewer, now) < soonest) {
            soonest = seconds_to_finish(viewer, now);
            nearest = viewer->baseline;
        }
    }
    if (!nearest)
        return;
    nearest->is_kept = true;
    size_t kept = nearest->messages.bytes;
    MOTE_EACH_VIEWER (viewer, stream) {
        if (!holds_old_baseline(viewer) || viewer->baseline->is_kept)
            continue;
        viewer->baseline->is_kept = kept + viewer->baseline->messages.bytes <= bytes;
        if (viewer->baseline->is_kept)
            kept += viewer->baseline->messages.bytes;
        else
            evict(viewer);
    }
}
