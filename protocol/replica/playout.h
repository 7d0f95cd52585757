/* The playout clock: which tick to show now. Every viewer shows the scene as it was `delay` seconds ago on the
 * server's clock. So all screens agree, and frames have that long to arrive.
 *
 * The server's clock is estimated as in NTP. The viewer sends its own time in ASK_TIME, and the answer carries the
 * server's. That was read between the asking and the arrival, so each answer bounds the offset between the clocks
 * from both sides. The estimate is the middle of what the recent answers allow. The offset in use slews toward it,
 * so that the picture does not jump.
 *
 * A CLOCK frame maps the server's time to ticks. A new one (a pause, a change of speed) is kept until the delayed
 * time reaches it, so it takes effect on the same tick everywhere. If frames keep arriving after they were due, the
 * viewer adds a `lag` of its own to the delay. */
#ifndef MOTE_REPLICA_PLAYOUT_H
#define MOTE_REPLICA_PLAYOUT_H

#include "protocol/wire/frames.h"

#define MOTE_TIME_SAMPLES 256
#define MOTE_PENDING_CLOCKS 16

/* Zeroed, it is ready. Offsets are the server's time less the viewer's. */
typedef struct {
    /* A ring of the bounds that answers gave, and when each arrived. */
    struct {
        double least, most, at;
    } samples[MOTE_TIME_SAMPLES];
    uint32_t sample_count, asked_count;
    double last_asked, round_trip;
    double jitter; /* how much longer than the best a round trip has lately been */
    double estimate;
    double lag, last_lag_change;     /* added to the delay on a link too slow for it */
    double least_spare, reviewed_at; /* the least time that a frame has had to spare, since the lag was reviewed */
    double offset, offset_time;      /* in use: it slews toward estimate - lag */
    double lead;                     /* set by the owner: it needs each tick this long before the tick is shown */
    /* In order of time. The first is in force, and the rest are yet to be reached. */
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
