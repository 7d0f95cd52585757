/* Finds a scene's pace: the share of its speed that it can keep up, given how long its ticks take. A scene that falls
 * far behind twice is slowed to a little under what it managed, and sped up again when it has time to spare. The caller
 * supplies the time, in seconds. */
#ifndef MOTE_LIVE_PACER_H
#define MOTE_LIVE_PACER_H

#include <stdbool.h>
#include <stdint.h>

/* Begin with a share of 1 and the rest zeroed. */
typedef struct {
    float share; /* of the speed that was asked for */
    double busy; /* the caller adds the time that it works */
    double since, recent_stall_until;
    uint64_t ticks;
} mote_pacer;

/* Call whenever the clock is set. */
void mote_pacer_begin(mote_pacer *pacer, double now);
/* For a tick that ended `late` after it was due. True when the clock must be set to the present, at `share`. */
bool mote_pacer_note_tick(mote_pacer *pacer, float speed, double now, double late);

#endif
