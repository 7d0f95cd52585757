#include "protocol/replica/playout.h"

#include "engine/base/assert.h"
#include "engine/base/math.h"

#define QUICK_ASKS 12
#define QUICK_INTERVAL 0.1
#define STEADY_INTERVAL 2.0
/* Only the quickest trips each way tell the time well, and a jittery link has few of those. */
#define JITTERY_INTERVAL 0.25
#define JITTERY 0.02
#define SAMPLE_SECONDS 64.0
/* Corrections run the picture this much fast or slow, which no eye sees. Larger ones than MAX_SLEWED jump. */
#define SLEW_RATE 0.04
#define MAX_SLEWED 0.25
/* Rising twenty times as fast as it falls, the lag levels off where one frame in twenty comes late. */
#define LAG_RISE 0.005
#define LAG_FALL (LAG_RISE / 20)
#define LAG_INTERVAL 0.04
#define MAX_LAG 1.0
/* After this long with no late frame, half of the time that they all had to spare is taken off the lag, but
 * no more than can be slewed before the next review. */
#define LAG_REVIEW_SECONDS 2.0

static const mote_clock *newest_clock(const mote_playout *playout) {
    return &playout->clocks[playout->clock_count - 1];
}

static double offset_at(const mote_playout *playout, double now) {
    double error = playout->estimate - playout->lag - playout->offset;
    double reach = now > playout->offset_time ? (now - playout->offset_time) * SLEW_RATE : 0;
    if (error > MAX_SLEWED || error < -MAX_SLEWED)
        return playout->offset + error;
    return playout->offset + (error > reach ? reach : error < -reach ? -reach : error);
}

/* Call before changing what the offset slews toward. */
static void fix_offset(mote_playout *playout, double now) {
    playout->offset = offset_at(playout, now);
    playout->offset_time = now;
}

bool mote_playout_wants_time(mote_playout *playout, double now) {
    /* With a short delay it is the lag that sets the time on show, and that makes up for a poor estimate. */
    bool needs_exact_time = !playout->clock_count || newest_clock(playout)->delay >= MOTE_SHORT_DELAY;
    double interval = playout->asked_count < QUICK_ASKS               ? QUICK_INTERVAL
                      : playout->jitter > JITTERY && needs_exact_time ? JITTERY_INTERVAL
                                                                      : STEADY_INTERVAL;
    if (playout->asked_count && now >= playout->last_asked && now - playout->last_asked < interval)
        return false;
    playout->asked_count++;
    playout->last_asked = now;
    return true;
}

void mote_playout_note_time(mote_playout *playout, double asked, double server_time, double now) {
    if (asked > now)
        return;
    fix_offset(playout, now);
    double least = server_time - now, most = server_time - asked;
    uint32_t newest = playout->sample_count++;
    playout->samples[newest % MOTE_TIME_SAMPLES].least = least;
    playout->samples[newest % MOTE_TIME_SAMPLES].most = most;
    playout->samples[newest % MOTE_TIME_SAMPLES].at = now;
    /* Older bounds count only while they agree with newer: clocks drift, and machines are suspended. */
    for (uint32_t back = 1; back <= newest && back < MOTE_TIME_SAMPLES; back++) {
        double older_least = playout->samples[(newest - back) % MOTE_TIME_SAMPLES].least;
        double older_most = playout->samples[(newest - back) % MOTE_TIME_SAMPLES].most;
        double age = now - playout->samples[(newest - back) % MOTE_TIME_SAMPLES].at;
        if (age > SAMPLE_SECONDS || older_least > most || older_most < least)
            break;
        least = older_least > least ? older_least : least;
        most = older_most < most ? older_most : most;
    }
    playout->round_trip = now - asked;
    playout->jitter += (playout->round_trip - (most - least) - playout->jitter) / 8;
    playout->estimate = (least + most) / 2;
    if (newest == 0)
        playout->offset = playout->estimate;
}

static double playout_time(const mote_playout *playout, double now) {
    return now + offset_at(playout, now) - newest_clock(playout)->delay;
}

static uint32_t clock_in_force(const mote_playout *playout, double time) {
    uint32_t index = 0;
    while (index + 1 < playout->clock_count && playout->clocks[index + 1].time <= time)
        index++;
    return index;
}

void mote_playout_note_clock(mote_playout *playout, const mote_clock *clock, double now) {
    uint32_t spent = playout->clock_count ? clock_in_force(playout, playout_time(playout, now)) : 0;
    if (spent == 0 && playout->clock_count == MOTE_PENDING_CLOCKS)
        spent = 1;
    playout->clock_count -= spent;
    mote_copy(playout->clocks, playout->clocks + spent, playout->clock_count * sizeof *clock);
    MOTE_ASSERT(playout->clock_count < MOTE_PENDING_CLOCKS);
    playout->clocks[playout->clock_count++] = *clock;
}

static double tick_at(const mote_playout *playout, double time) {
    uint32_t index = clock_in_force(playout, time);
    const mote_clock *clock = &playout->clocks[index];
    double tick = (double)clock->tick + (time - clock->time) * clock->speed * MOTE_TICK_RATE;
    if (index + 1 < playout->clock_count && tick > (double)clock[1].tick)
        tick = (double)clock[1].tick;
    return tick > 0 ? tick : 0;
}

/* `spare` is how long before it was needed a frame has come, in seconds. */
static void adjust_lag(mote_playout *playout, double spare, double now) {
    fix_offset(playout, now);
    playout->lag += spare < 0 ? LAG_RISE : -LAG_FALL;
    playout->least_spare = spare < playout->least_spare ? spare : playout->least_spare;
    if (now - playout->reviewed_at >= LAG_REVIEW_SECONDS) {
        playout->lag -= playout->least_spare > 0 ? playout->least_spare / 2 : 0;
        playout->least_spare = 2 * LAG_REVIEW_SECONDS * SLEW_RATE;
        playout->reviewed_at = now;
    }
    playout->lag = playout->lag < 0 ? 0 : playout->lag > MAX_LAG ? MAX_LAG : playout->lag;
    playout->last_lag_change = now;
}

void mote_playout_note_progress(mote_playout *playout, uint64_t last_tick, uint64_t tick, double now) {
    if (!playout->clock_count)
        return;
    const mote_clock *clock = newest_clock(playout);
    if (!playout->sample_count) {
        /* Until the server has told the time, the stream itself is the clock. */
        double since = clock->speed > 0 ? ((double)tick - (double)clock->tick) / (clock->speed * MOTE_TICK_RATE) : 0;
        playout->offset = playout->estimate = clock->time + since - now;
        return;
    }
    if (tick == last_tick || !last_tick || clock->speed == 0 || now - playout->last_lag_change < LAG_INTERVAL)
        return;
    /* By the offset that it slews toward. By the one in use, the lag would go on rising while that caught up. */
    double wanted = tick_at(playout, now + playout->lead + playout->estimate - playout->lag - clock->delay);
    adjust_lag(playout, ((double)last_tick + 0.5 - wanted) / (clock->speed * MOTE_TICK_RATE), now);
}

double mote_playout_tick(const mote_playout *playout, double now) {
    return playout->clock_count ? tick_at(playout, playout_time(playout, now)) : 0;
}
