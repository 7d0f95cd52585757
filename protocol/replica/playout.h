/* Which tick to show now: the server's clock as the viewer estimates it, less the scene's delay. */
#ifndef MOTE_REPLICA_PLAYOUT_H
#define MOTE_REPLICA_PLAYOUT_H

#include "protocol/wire/frames.h"

#define MOTE_TIME_SAMPLES 256
#define MOTE_PENDING_CLOCKS 16

/* Zeroed, it is ready. Offsets are the server's time less the viewer's. */
typedef struct {
    /* An answer was written between the asking and its arrival, which bounds the offset from both sides. */
    struct {
        double least, most, at;
    } samples[MOTE_TIME_SAMPLES];
    uint32_t sample_count, asked_count;
    double last_asked, round_trip;
    double jitter; /* how much longer than the best a round trip has lately been */
    double estimate;
    double lag, last_lag_change; /* added to the delay on a link too slow for it */
    double offset, offset_time;  /* in use: it slews toward estimate - lag */
    /* The first governs the moment on show; the rest take over as that reaches them. */
    mote_clock clocks[MOTE_PENDING_CLOCKS];
    uint32_t clock_count;
} mote_playout;

/* Whether to send an ASK_TIME now. */
bool mote_playout_wants_time(mote_playout *playout, double now);
void mote_playout_note_time(mote_playout *playout, double asked, double server_time, double now);
void mote_playout_note_clock(mote_playout *playout, const mote_clock *clock, double now);
/* Call when the stream moves on from `last_tick` to `tick`. */
void mote_playout_note_progress(mote_playout *playout, uint64_t last_tick, uint64_t tick, double now);

double mote_playout_tick(const mote_playout *playout, double now);

#endif
