/* Deferred ticks. Viewers are sent something only every third tick or so, and nobody can tell when the ticks between
 * ran. So they are deferred, and run in one task with the next tick that has output. That saves tasks and keeps a small
 * world in the cache, which is over a third of the CPU for 1,000 small scenes.
 *
 * The runner plans how many to defer at the end of a task. If input comes meanwhile, tasks.c cuts that down to the
 * ticks whose time has passed. Those run before the input is applied, so it falls on the same tick as with no deferral.
 */
#ifndef MOTE_LIVE_DEFERRAL_H
#define MOTE_LIVE_DEFERRAL_H

#include <math.h>
#include <stdint.h>

/* An alarm fires up to this many seconds late, so a tick that is no older can still take an edit. */
#define MOTE_DEFERRAL_GRACE 0.001

typedef struct {
    double first, period; /* the next tick's time by the clock, and the seconds between ticks */
    uint32_t deferred_ticks;
} mote_deferral;

/* The deadline of the first tick that is not deferred. */
static inline double mote_deferral_end(const mote_deferral *deferral) {
    return deferral->first + deferral->deferred_ticks * deferral->period;
}

/* How many of the deferred ticks would have run by `now`. */
static inline uint32_t mote_deferral_passed(const mote_deferral *deferral, double now) {
    double since = now - MOTE_DEFERRAL_GRACE - deferral->first;
    if (!deferral->deferred_ticks || since <= 0)
        return 0;
    return (uint32_t)fmin(ceil(since / deferral->period), deferral->deferred_ticks);
}

#endif
