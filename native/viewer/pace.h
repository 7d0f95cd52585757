/* How much this machine can draw at a good frame rate, learnt from the time between frames. */
#ifndef MOTE_PACE_H
#define MOTE_PACE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double interval; /* seconds between frames, smoothed */
    float sprites;
    uint32_t slow_frames; /* in a row, that sprites were not to blame for */
    bool rough;           /* antialiasing costs too much */
} mote_pace;

mote_pace mote_pace_start(void);
/* Call once a frame, with the seconds since the last and the number of sprites in it. */
void mote_pace_frame(mote_pace *pace, double seconds, uint32_t sprites);

#endif
