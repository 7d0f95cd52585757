/* Moves viewers between the tiers' streams: when they ask, and for `tier=auto` when auto_tier.h says so. */
#include "server/live/audience.h"

#include <stdlib.h>

static bool move(mote_viewer *viewer, uint32_t tier) {
    mote_stream *stream = &viewer->audience->streams[MOTE_FIRST_TIER_STREAM + tier];
    if (!mote_stream_reserve(stream))
        return false;
    mote_stream_remove(viewer);
    viewer->settings.mode = MOTE_MODE_SNAPSHOT;
    viewer->settings.tier = tier;
    mote_stream_add(stream, viewer);
    if (viewer->chooser)
        mote_auto_tier_note_move(viewer->chooser);
    return true;
}

static bool change(mote_viewer *viewer, uint32_t tier) {
    viewer->audience->wakeup->scheduler->counters.tier_changes++;
    return move(viewer, tier);
}

mote_auto_tier *mote_auto_tier_create(uint64_t messages_sent) {
    mote_auto_tier *chooser = malloc(sizeof *chooser);
    if (chooser)
        *chooser = (mote_auto_tier){.flow = mote_flow_control_begin(messages_sent)};
    return chooser;
}

bool mote_viewer_ask_tier(mote_viewer *viewer, uint32_t tier) {
    double now = mote_server_time();
    if (tier != MOTE_TIER_AUTO) {
        free(viewer->chooser);
        viewer->chooser = NULL;
        return change(viewer, tier);
    }
    if (viewer->chooser)
        return change(viewer, mote_auto_tier_fall(viewer->chooser, viewer->settings.tier, now));
    if (!(viewer->chooser = mote_auto_tier_create(viewer->messages_sent)))
        return false;
    if (viewer->settings.mode == MOTE_MODE_SEED) {
        mote_auto_tier_note_slow_device(viewer->chooser, now);
    } else {
        viewer->chooser->best = viewer->settings.tier;
        mote_auto_tier_fall(viewer->chooser, viewer->settings.tier, now);
    }
    return change(viewer, mote_auto_tier_first(viewer->chooser, &viewer->audience->forecast, now));
}

void mote_viewer_review_tier(mote_viewer *viewer, double now) {
    mote_auto_tier *chooser = viewer->chooser;
    uint32_t tier = viewer->settings.tier;
    uint32_t next = viewer->stream->is_refused && !viewer->cursor
                        ? mote_auto_tier_fall(chooser, tier, now)
                        : mote_auto_tier_review(chooser, tier, &viewer->audience->forecast, now);
    if (next != tier ? change(viewer, next) : chooser->probe_bytes > 0)
        mote_viewer_resume(viewer);
}

/* Those who joined before anything was known of the scene wait at the last tier, whose first key frame brings the
 * forecast. */
static void place_joiners(mote_audience *audience, mote_stream *stream) {
    double now = mote_server_time();
    MOTE_EACH_VIEWER (viewer, stream) {
        if (!viewer->chooser || viewer->chooser->has_started)
            continue;
        uint32_t tier = mote_auto_tier_first(viewer->chooser, &audience->forecast, now);
        if (tier != viewer->settings.tier && move(viewer, tier))
            mote_viewer_resume(viewer);
    }
}

void mote_audience_deliver_snapshots(mote_audience *audience, uint32_t tier, mote_stream_output *output,
                                     mote_snapshot_delivery kind) {
    mote_stream *stream = &audience->streams[MOTE_FIRST_TIER_STREAM + tier];
    if (kind != MOTE_SNAPSHOTS_CONTINUE) {
        mote_stream_reset(stream);
        stream->is_refused = kind == MOTE_SNAPSHOTS_REFUSED && stream->viewer_count;
    }
    if (output->hello.size)
        place_joiners(audience, stream);
    mote_stream_deliver(stream, output, 1);
}
