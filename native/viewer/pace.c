#include "native/viewer/pace.h"

#include <math.h>

#define MOST_SPRITES 4e6
/* Below this, the sprites are not what makes a frame slow. */
#define LEAST_SPRITES 6e4
#define SLOW 0.045
#define QUICK 0.024
/* A longer gap is a shader being compiled, or a window that was out of sight. */
#define PAUSE 2
#define PATIENCE 20

mote_pace mote_pace_start(void) {
    return (mote_pace){.interval = QUICK, .sprites = MOST_SPRITES};
}

void mote_pace_frame(mote_pace *pace, double seconds, uint32_t sprites) {
    if (seconds > PAUSE)
        return;
    pace->interval += (fmin(seconds, SLOW * 3) - pace->interval) * 0.1;
    bool is_slow = pace->interval > SLOW && seconds > SLOW;
    pace->slow_frames = is_slow && sprites <= LEAST_SPRITES * 1.1 ? pace->slow_frames + 1 : 0;
    pace->rough |= pace->slow_frames > PATIENCE;
    if (is_slow && sprites > LEAST_SPRITES)
        pace->sprites = fmax(LEAST_SPRITES, fmin(pace->sprites, sprites) * fmax(SLOW / seconds, 0.7));
    else if (pace->interval < QUICK)
        pace->sprites = fmin(MOST_SPRITES, pace->sprites * 1.01);
}
