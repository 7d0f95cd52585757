/* How fast a scene's clock may run, given how long its ticks take. The caller supplies the time, in seconds. */
#ifndef MOTE_PACE_H
#define MOTE_PACE_H

#include <stdbool.h>
#include <stdint.h>

/* Begin with a share of 1 and the rest zeroed. */
typedef struct {
    float share; /* of the speed that was asked for */
    double busy; /* the caller adds the time that it works */
    double since, wary_until;
    uint64_t ticks;
} mote_pace;

/* Call whenever the clock is set. */
void mote_pace_begin(mote_pace *pace, double now);
/* For a tick that ended `late` after it was due. True when the clock must be set to the present, at `share`. */
bool mote_pace_note_tick(mote_pace *pace, float speed, double now, double late);

#endif
