/* A scene's next ticks. Those that nobody waits for are put off, and run in one turn with the first that somebody does.
 */
#ifndef MOTE_STRIDE_H
#define MOTE_STRIDE_H

#include <math.h>
#include <stdint.h>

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
    if (!stride->put_off || now <= stride->first)
        return 0;
    return (uint32_t)fmin(ceil((now - stride->first) / stride->period), stride->put_off);
}

#endif
