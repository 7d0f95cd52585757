#include "native/viewer/sprite_budget.h"

#include <math.h>

#define MOST_SPRITES 4e6
/* Below this, the sprites are not what makes a frame slow. */
#define LEAST_SPRITES 6e4
#define SLOW 0.045
#define QUICK 0.024
/* Frames this far apart are too few to come down by small steps. */
#define CRAWLING 0.25
/* One longer gap is a shader being compiled, or a window that was out of sight. */
#define PAUSE 2
#define MOST_SLOW_FRAMES 20

mote_sprite_budget mote_sprite_budget_start(void) {
    return (mote_sprite_budget){.interval = QUICK, .sprites = MOST_SPRITES};
}

void mote_sprite_budget_record(mote_sprite_budget *budget, double seconds, uint32_t sprites, bool is_behind) {
    bool is_pause = seconds > PAUSE && !budget->has_paused;
    budget->has_paused = seconds > PAUSE;
    if (is_pause)
        return;
    if (is_behind && sprites > LEAST_SPRITES)
        seconds = fmax(seconds, SLOW * 1.1);
    budget->interval += (fmin(seconds, SLOW * 3) - budget->interval) * 0.1;
    bool is_slow = budget->interval > SLOW && seconds > SLOW;
    budget->slow_frames = is_slow && sprites <= LEAST_SPRITES * 1.1 ? budget->slow_frames + 1 : 0;
    budget->skips_antialiasing |= budget->slow_frames > MOST_SLOW_FRAMES;
    if (is_slow && sprites > LEAST_SPRITES)
        budget->sprites =
            fmax(LEAST_SPRITES, fmin(budget->sprites, sprites) * fmax(SLOW / seconds, seconds > CRAWLING ? 0.25 : 0.7));
    else if (budget->interval < QUICK)
        budget->sprites = fmin(MOST_SPRITES, budget->sprites * 1.01);
}
