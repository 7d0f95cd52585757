#include "server/live/pace.h"

#include "engine/schema/scene.h"

#include <math.h>

/* A scene further behind than this gives up the lost time. */
#define CATCH_UP_SECONDS 0.25
/* One stall, as of a suspended machine, says nothing of the scene. A second within this time does. */
#define WARY_SECONDS 5
#define REVIEW_SECONDS 1
/* A slowed scene aims to work for this share of the time, and speeds up once it is well under that. */
#define TARGET_LOAD 0.9
#define SPARE_LOAD 0.8
#define MOST_CHANGE 8
#define LEAST_SHARE 0.01

void mote_pace_begin(mote_pace *pace, double now) {
    pace->since = now;
    pace->busy = 0;
    pace->ticks = 0;
}

bool mote_pace_note_tick(mote_pace *pace, float speed, double now, double late) {
    double elapsed = now - pace->since, share = pace->share;
    pace->ticks++;
    /* A slowed tick has that much longer to finish in. */
    if (late > CATCH_UP_SECONDS + (1 / share - 1) / MOTE_TICK_RATE / speed) {
        double managed = (double)pace->ticks / MOTE_TICK_RATE / speed / elapsed;
        if (now < pace->wary_until || share < 1)
            pace->share = (float)fmax(fmax(fmin(managed, share) * TARGET_LOAD, share / MOST_CHANGE), LEAST_SHARE);
        pace->wary_until = now + WARY_SECONDS;
        return true;
    }
    if (share == 1 || elapsed < REVIEW_SECONDS)
        return false;
    double load = pace->busy / (double)pace->ticks * MOTE_TICK_RATE * speed * share;
    if (load > SPARE_LOAD) {
        mote_pace_begin(pace, now);
        return false;
    }
    pace->share = (float)fmin(share * TARGET_LOAD / fmax(load, TARGET_LOAD / MOST_CHANGE), 1);
    return true;
}
