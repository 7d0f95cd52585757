/* A scene's next ticks. Those that nobody waits for are put off, and run with the first that is awaited. */
#ifndef MOTE_STRIDE_H
#define MOTE_STRIDE_H

#include <math.h>
#include <stdint.h>

/* An alarm rings up to this many seconds late, so a tick that is no older can still take an edit. */
#define MOTE_STRIDE_GRACE 0.001

typedef struct {
    double first, period; /* the next tick's time by the clock, and the seconds between ticks */
    uint32_t put_off;
} mote_stride;

/* When its turn is due. */
static inline double mote_stride_end(const mote_stride *stride) {
    return stride->first + stride->put_off * stride->period;
}

/* How many of the ticks put off would have run by `now`. */
static inline uint32_t mote_stride_passed(const mote_stride *stride, double now) {
    double since = now - MOTE_STRIDE_GRACE - stride->first;
    if (!stride->put_off || since <= 0)
        return 0;
    return (uint32_t)fmin(ceil(since / stride->period), stride->put_off);
}

#endif
