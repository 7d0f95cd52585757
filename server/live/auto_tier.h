/* Which tier a viewer with `tier=auto` should have. It starts at the best whose key frame is small. It falls one tier
 * when its link, its device or the encoders' budget cannot carry the present one, and may not try that one again for a
 * while, which doubles each time. It rises to the best that the budget allows and that its link would catch up with
 * quickly, since the picture stands still while the new key frame arrives. A thin stream hardly measures its link,
 * so while only the link seems to be in the way it is probed now and then with padding. Times are in seconds. */
#ifndef MOTE_LIVE_AUTO_TIER_H
#define MOTE_LIVE_AUTO_TIER_H

#include "protocol/wire/tiers.h"
#include "server/live/flow_control.h"

/* What each tier of a scene takes: measured where it is being encoded, and otherwise estimated from one that is. */
typedef struct {
    bool is_known;
    struct {
        float key_bytes, bytes_a_second;
        bool is_affordable; /* the budgets for time and memory allow it at its full rate */
    } tiers[MOTE_TIERS];
} mote_tier_forecast;

typedef struct {
    mote_flow_control flow;
    uint32_t best;       /* it is never given a better tier */
    bool has_started;    /* it has begun a baseline */
    bool has_asked;      /* for receipts */
    double began_at;     /* its baseline of the present tier; 0 until then */
    double behind_since; /* 0 when all that there is has been written to it */
    double unaffordable_since;
    uint32_t probe_bytes; /* of padding that is waiting to be sent */
    uint32_t probes;      /* at the present tier */
    double probed_at;
    double backoff[MOTE_TIERS], retry_at[MOTE_TIERS];
} mote_auto_tier;

uint32_t mote_auto_tier_first(const mote_auto_tier *chooser, const mote_tier_forecast *forecast, double now);
void mote_auto_tier_note_move(mote_auto_tier *chooser);
/* The tier for a viewer that has `tier` now. Call it a few times a second. */
uint32_t mote_auto_tier_review(mote_auto_tier *chooser, uint32_t tier, const mote_tier_forecast *forecast, double now);
/* Notes that `tier` was too much, and returns the next. The last tier is its own next. */
uint32_t mote_auto_tier_fall(mote_auto_tier *chooser, uint32_t tier, double now);
/* For a device that was too slow to simulate. Decoding every particle costs it about as much. */
void mote_auto_tier_note_slow_device(mote_auto_tier *chooser, double now);

#endif
