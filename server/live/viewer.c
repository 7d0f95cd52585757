/* The frames that a viewer sends. */
#include "server/live/audience.h"

#include "protocol/wire/input.h"

#include <math.h>

/* A second, for each socket. Those beyond are dropped, and a socket that sends FLOOD_FACTOR times as many is closed. */
#define INPUT_RATE 120.0
#define GAME_SERVER_INPUT_RATE 60000.0
#define FLOOD_FACTOR 10
#define BURST_SECONDS 2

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

/* The generic cell rate algorithm. `*due` is when the inputs so far would have come, at exactly that rate. */
static bool is_within_rate(double *due, double rate, double now) {
    double next = fmax(*due, now) + 1 / rate;
    *due = next <= now + BURST_SECONDS ? next : *due;
    return next <= now + BURST_SECONDS;
}

/* False when it has closed the viewer. */
static bool take_input(mote_viewer *viewer, mote_reader payload) {
    double now = mote_server_time(),
           rate = viewer->settings.may_have_many_players ? GAME_SERVER_INPUT_RATE : INPUT_RATE;
    if (!is_within_rate(&viewer->inputs_sent, FLOOD_FACTOR * rate, now)) {
        mote_viewer_close(viewer, MOTE_CLOSE_FLOODING, "you sent far too many inputs; 60 a second are enough");
        return false;
    }
    if (viewer->may_have_players && is_within_rate(&viewer->inputs_taken, rate, now))
        mote_audience_queue_input(viewer->audience, viewer, payload, now);
    return true;
}

const char *mote_viewer_receive(mote_viewer *viewer, const uint8_t *message, size_t size) {
    mote_reader frames = mote_read(message, size), payload;
    for (uint8_t type; mote_frame_next(&frames, &type, &payload);) {
        if (type == MOTE_FRAME_ASK_TIME) {
            viewer->time_asked = mote_get_f64(&payload);
            if (payload.failed)
                return "ASK_TIME needs a finite float64";
            viewer->wants_time = true;
        } else if (type == MOTE_FRAME_INPUT) {
            if (!mote_read_input(payload, &(mote_input){0}))
                return "INPUT needs a player's name, a time, flags, and the finite numbers that those announce";
            if (!take_input(viewer, payload))
                return NULL;
        } else if (type == MOTE_FRAME_ASK_RESYNC) {
            uint8_t reason = mote_get_u8(&payload);
            if (payload.failed)
                return "ASK_RESYNC needs a reason";
            resync(viewer, reason);
        } else if (type == MOTE_FRAME_ASK_TIER) {
            uint8_t tier = mote_get_u8(&payload);
            if (payload.failed || (tier >= MOTE_TIERS && tier != MOTE_TIER_AUTO))
                return "ASK_TIER needs a tier from 0 to 3, or 255";
            if (viewer->settings.mode != MOTE_MODE_NONE && !mote_viewer_ask_tier(viewer, tier)) {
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
