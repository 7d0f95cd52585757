/* The frames that a viewer sends. */
#include "server/live/audience.h"

uint64_t mote_viewer_number(const mote_viewer *viewer) {
    return viewer->number;
}

static void resync(mote_viewer *viewer, uint8_t reason) {
    mote_scheduler_counters *counters = &viewer->audience->wakeup->scheduler->counters;
    if (!viewer->cursor)
        return;
    ++*(reason == MOTE_RESYNC_MISMATCH ? &counters->resyncs_mismatch : &counters->resyncs_behind);
    mote_viewer_drop_cursor(viewer);
}

const char *mote_viewer_receive(mote_viewer *viewer, const uint8_t *message, size_t size) {
    mote_reader frames = mote_read(message, size), payload;
    for (uint8_t type; mote_frame_next(&frames, &type, &payload);) {
        if (type == MOTE_FRAME_ASK_TIME) {
            viewer->time_asked = mote_get_f64(&payload);
            if (payload.failed)
                return "ASK_TIME needs a finite float64";
            viewer->wants_time = true;
        } else if (type == MOTE_FRAME_ASK_RESYNC) {
            uint8_t reason = mote_get_u8(&payload);
            if (payload.failed)
                return "ASK_RESYNC needs a reason";
            resync(viewer, reason);
        } else if (type == MOTE_FRAME_ASK_TIER) {
            uint8_t tier = mote_get_u8(&payload);
            if (payload.failed || (tier >= MOTE_TIERS && tier != MOTE_TIER_AUTO))
                return "ASK_TIER needs a tier from 0 to 3, or 255";
            if (!mote_viewer_ask_tier(viewer, tier)) {
                mote_viewer_close(viewer, MOTE_CLOSE_SERVER_ERROR, "the server is out of memory");
                return NULL;
            }
        } else if (type == MOTE_FRAME_RECEIPT) {
            uint64_t received = mote_get_varint(&payload);
            if (payload.failed || received > viewer->messages_sent)
                return "RECEIPT needs a count of the messages that have arrived";
            if (viewer->chooser)
                mote_flow_control_note_receipt(&viewer->chooser->flow, received, mote_server_time());
        } else if (type < MOTE_FRAME_ASK_TIME) {
            return "a viewer may send only frame types from 64 up";
        }
    }
    if (frames.failed)
        return "a frame runs past the end of its message";
    mote_viewer_resume(viewer);
    return NULL;
}
