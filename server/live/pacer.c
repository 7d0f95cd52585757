#include "server/live/pacer.h"

#include "engine/schema/scene.h"

#include <math.h>

/* A scene further behind than this gives up the lost time. */
#define MAX_LATENESS_SECONDS 0.25
/* One stall, as of a suspended machine, says nothing of the scene. A second within this time does. */
#define REPEAT_STALL_SECONDS 5
#define REVIEW_SECONDS 1
/* A slowed scene aims to work for this share of the time, and speeds up once it is well under that. */
#define TARGET_LOAD 0.9
#define SPARE_LOAD 0.8
#define MOST_CHANGE 8
#define LEAST_SHARE 0.01

void mote_pacer_begin(mote_pacer *pacer, double now) {
    pacer->since = now;
    pacer->busy = 0;
    pacer->ticks = 0;
}

bool mote_pacer_note_tick(mote_pacer *pacer, float speed, double now, double late) {
    double elapsed = now - pacer->since, share = pacer->share;
    pacer->ticks++;
    /* A slowed tick has that much longer to finish in. */
    if (late > MAX_LATENESS_SECONDS + (1 / share - 1) / MOTE_TICK_RATE / speed) {
        double managed = (double)pacer->ticks / MOTE_TICK_RATE / speed / elapsed;
        if (now < pacer->recent_stall_until || share < 1)
            pacer->share = (float)fmax(fmax(fmin(managed, share) * TARGET_LOAD, share / MOST_CHANGE), LEAST_SHARE);
        pacer->recent_stall_until = now + REPEAT_STALL_SECONDS;
        return true;
    }
    if (share == 1 || elapsed < REVIEW_SECONDS)
        return false;
    double load = pacer->busy / (double)pacer->ticks * MOTE_TICK_RATE * speed * share;
    if (load > SPARE_LOAD) {
        mote_pacer_begin(pacer, now);
        return false;
    }
    pacer->share = (float)fmin(share * TARGET_LOAD / fmax(load, TARGET_LOAD / MOST_CHANGE), 1);
    return true;
}
