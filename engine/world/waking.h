/* What the files that wake a world share; wake.c explains the method. Work is counted in steps of a plain particle,
 * which take about a nanosecond. */
#ifndef MOTE_WAKING_H
#define MOTE_WAKING_H

#include "engine/world/state.h"

/* The most that an effect comes to at any point of the show. */
typedef struct {
    uint64_t lifetime; /* ticks from a birth to the death of the last descendant */
    double work;       /* of a tick */
} mote_peak_cost;

typedef struct {
    uint64_t span; /* ticks from a cue's firing to the end of the one-shot that it plays; 0 when it plays none */
    mote_peak_cost shot;
    double firings, work; /* in a tick, on average; and the work of one */
} mote_cue_cost;

struct mote_waking {
    uint64_t end;        /* the tick to wake at */
    mote_map peaks;      /* mote_peak_cost, for the document's effects and the one-shots that were playing */
    mote_cue_cost *cues; /* in the order of the scene's */
    double tick_work;    /* of the control state alone */
    double cue_work;     /* in a tick, on average */
    bool varies;         /* at some point emission has no closed form */

    uint64_t window;     /* no replay is longer, in ticks */
    uint64_t slept;      /* ticks */
    uint64_t thin_until; /* before this place in the round, a repeating cue goes from its next firing to its last */
    double spare_work;   /* for ticks whose emission varies */
};

/* show_analysis.c. Fills the members from `peaks` to `varies`. */
bool mote_analyse_show(mote_world *world, mote_waking *waking);
void mote_free_show_analysis(mote_waking *waking);
mote_peak_cost mote_peak_cost_of(const mote_world *world, const char *name);
/* A copy of the control state that simulates no particles, or NULL. */
mote_world *mote_copy_control(const mote_world *world);

/* skip.c. No effect may be simulated before `tick`. */
bool mote_skip_to(mote_world *world, uint64_t tick);
/* Drops the one-shots whose last particle must have died. */
bool mote_expire_one_shots(mote_world *world);

/* unreplayed.c. Every effect is simulated again afterwards. */
bool mote_finish_waking(mote_world *world);

/* wake.c */
uint64_t mote_first_replayed_tick(const mote_world *world, const char *name);

#endif
