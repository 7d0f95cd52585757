#include "server/live/auto_tier.h"

#include "protocol/wire/frames.h"

#include <math.h>

#define LAST_TIER (MOTE_TIERS - 1)
/* Under half a second at 1 Mbit/s. */
#define FIRST_KEY_BYTES 48e3
/* A rise is expected to catch up within the first of these times, and has failed if it has not by the second. */
#define CATCH_UP_SECONDS 2.5
#define LONGEST_CATCH_UP 4.0
#define MOST_LINK_SHARE 0.7
#define LONGEST_DELAY 1.0
#define LONGEST_UNAFFORDABLE 2.0
#define SETTLING_SECONDS 1.0
#define SETTLING_SECONDS_WITH_NO_RECEIPTS 5.0
/* A probe would take the first of these times on a link that is just good enough, and delays the stream by about the
 * second at most. */
#define PROBE_SECONDS 0.08
#define LONGEST_PROBE 0.15
#define FIRST_PROBE_WAIT 2.0
#define LONGEST_PROBE_WAIT 16.0
#define FIRST_BACKOFF 8.0
#define SLOW_DEVICE_BACKOFF 60.0
#define LONGEST_BACKOFF 300.0
/* A tier that was kept this long was a good choice, and its backoff starts again. */
#define PROVEN_SECONDS 60.0

static bool may_try(const mote_auto_tier *chooser, uint32_t tier, const mote_tier_forecast *forecast, double now) {
    return forecast->is_known && forecast->tiers[tier].is_affordable && now >= chooser->retry_at[tier];
}

uint32_t mote_auto_tier_first(const mote_auto_tier *chooser, const mote_tier_forecast *forecast, double now) {
    uint32_t tier = chooser->best;
    while (tier < LAST_TIER &&
           !(may_try(chooser, tier, forecast, now) && forecast->tiers[tier].key_bytes <= FIRST_KEY_BYTES))
        tier++;
    return tier;
}

void mote_auto_tier_note_move(mote_auto_tier *chooser) {
    chooser->began_at = chooser->behind_since = chooser->unaffordable_since = 0;
    chooser->probe_bytes = chooser->probes = 0;
}

static void back_off(mote_auto_tier *chooser, uint32_t tier, double seconds, double now) {
    chooser->backoff[tier] = seconds;
    for (uint32_t better = 0; better <= tier; better++)
        chooser->retry_at[better] = fmax(chooser->retry_at[better], now + seconds);
}

uint32_t mote_auto_tier_fall(mote_auto_tier *chooser, uint32_t tier, double now) {
    bool was_proven = chooser->began_at && now - chooser->began_at > PROVEN_SECONDS;
    double doubled = was_proven ? 0 : 2 * chooser->backoff[tier];
    back_off(chooser, tier, fmin(fmax(doubled, FIRST_BACKOFF), LONGEST_BACKOFF), now);
    return tier < LAST_TIER ? tier + 1 : tier;
}

void mote_auto_tier_note_slow_device(mote_auto_tier *chooser, double now) {
    for (uint32_t tier = 0; !mote_tier_numbered(tier).halvings; tier++)
        back_off(chooser, tier, SLOW_DEVICE_BACKOFF, now);
}

/* The stream goes on while the key frame arrives, so only the rest of the link gains on it. */
static double seconds_to_catch_up(const mote_flow_control *flow, uint32_t tier, const mote_tier_forecast *forecast) {
    double spare = mote_flow_control_rate(flow) - forecast->tiers[tier].bytes_a_second;
    return spare > 0 ? forecast->tiers[tier].key_bytes / spare : INFINITY;
}

static bool link_carries(const mote_flow_control *flow, uint32_t tier, const mote_tier_forecast *forecast) {
    return forecast->tiers[tier].bytes_a_second <= MOST_LINK_SHARE * mote_flow_control_rate(flow) &&
           seconds_to_catch_up(flow, tier, forecast) <= CATCH_UP_SECONDS;
}

static double delay_of(const mote_auto_tier *chooser, double now) {
    return fmax(chooser->behind_since ? now - chooser->behind_since : 0, mote_flow_control_delay(&chooser->flow, now));
}

static bool is_too_much(mote_auto_tier *chooser, uint32_t tier, const mote_tier_forecast *forecast, double now) {
    if (!forecast->is_known || forecast->tiers[tier].is_affordable)
        chooser->unaffordable_since = 0;
    else if (!chooser->unaffordable_since)
        chooser->unaffordable_since = now;
    else if (now - chooser->unaffordable_since > LONGEST_UNAFFORDABLE)
        return true;
    if (delay_of(chooser, now) <= LONGEST_DELAY)
        return false;
    /* By now the key frame itself has measured the link, so a rise that cannot succeed is given up early. */
    return now - chooser->began_at > LONGEST_CATCH_UP ||
           (chooser->flow.has_receipts && forecast->is_known &&
            seconds_to_catch_up(&chooser->flow, tier, forecast) > LONGEST_CATCH_UP);
}

static void probe_if_due(mote_auto_tier *chooser, uint32_t better, const mote_tier_forecast *forecast, double now) {
    double wait = fmin(FIRST_PROBE_WAIT * exp2(chooser->probes), LONGEST_PROBE_WAIT);
    if (now < fmax(chooser->probed_at, chooser->began_at) + wait)
        return;
    double needed =
        forecast->tiers[better].key_bytes / CATCH_UP_SECONDS + forecast->tiers[better].bytes_a_second / MOST_LINK_SHARE;
    double bytes = fmin(needed * PROBE_SECONDS, mote_flow_control_rate(&chooser->flow) * LONGEST_PROBE);
    /* Less a frame's header. */
    chooser->probe_bytes = (uint32_t)fmin(fmax(bytes, MOTE_PROMPT_RECEIPT_BYTES), MOTE_MAX_MESSAGE - 8);
    chooser->probed_at = now;
    chooser->probes++;
}

uint32_t mote_auto_tier_review(mote_auto_tier *chooser, uint32_t tier, const mote_tier_forecast *forecast, double now) {
    if (!chooser->began_at)
        return tier;
    if (tier < LAST_TIER && is_too_much(chooser, tier, forecast, now))
        return mote_auto_tier_fall(chooser, tier, now);
    bool is_measured = chooser->flow.has_receipts;
    if (delay_of(chooser, now) > 0 ||
        now - chooser->began_at < (is_measured ? SETTLING_SECONDS : SETTLING_SECONDS_WITH_NO_RECEIPTS))
        return tier;
    /* A link that cannot be measured is tried, one tier at a time. */
    for (uint32_t better = chooser->best; better < tier; better++)
        if (may_try(chooser, better, forecast, now) &&
            (is_measured ? link_carries(&chooser->flow, better, forecast) : better + 1 == tier))
            return better;
    if (is_measured && tier > chooser->best && may_try(chooser, tier - 1, forecast, now))
        probe_if_due(chooser, tier - 1, forecast, now);
    return tier;
}
