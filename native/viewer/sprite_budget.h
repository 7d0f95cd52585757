/* How much this machine can draw at a good frame rate, learnt from the time between frames. */
#ifndef MOTE_SPRITE_BUDGET_H
#define MOTE_SPRITE_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double interval; /* seconds between frames, smoothed */
    float sprites;
    uint32_t slow_frames;    /* in a row, with the sprites already at their fewest */
    bool has_paused;         /* before the last frame */
    bool skips_antialiasing; /* antialiasing costs too much */
} mote_sprite_budget;

mote_sprite_budget mote_sprite_budget_start(void);
/* Call once a frame, with the seconds since the last and the number of sprites in it. Frames and the simulation
 * share a thread, so a frame that leaves the simulation behind is too slow however quick. */
void mote_sprite_budget_record(mote_sprite_budget *budget, double seconds, uint32_t sprites, bool is_behind);

#endif
