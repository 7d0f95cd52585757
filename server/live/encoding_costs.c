/* What an instance's snapshots cost, and from that how often each tier may take one and which tiers `tier=auto` may
 * choose. tier_encoder.h has the two budgets. */
#include "server/live/instance_state.h"

#include <math.h>

#define SMOOTHING 0.125
/* Of the time that a scene's ticks leave. One that leaves none still gives the least, or its viewers would see nothing.
 */
#define SHARE_OF_SPARE_TIME 0.5
#define LEAST_SCENE_SHARE 0.04
/* A change of stretch moves viewers' clocks, so it is not undone sooner than this. */
#define LEAST_STRETCH_SECONDS 3.0
/* The first snapshot is all births into fresh memory, and costs about this many later ones. */
#define FIRST_SNAPSHOT_COST 4
/* An encoding that waits this long for a core is taking one from the scenes, so it is spaced out to run for only a
 * part of the time. */
#define CONTENDED_SECONDS 0.25
#define CONTENDED_SHARE 0.33
/* Waits count up to this many times the work, since spacing out a cheap encoder would free nothing. */
#define MOST_WAIT_FACTOR 15
/* A tier that is not being encoded is offered only if it is estimated to take this much of what is allowed. */
#define MOST_ESTIMATED_LOAD 0.7
#define KEY_BYTES_A_PARTICLE 26
/* A capture, a predictor with residuals and the encoder's working arrays, with the room that each keeps to grow. */
#define ENCODER_BYTES_A_PARTICLE 200

static void smooth(double *mean, double sample, double weight) {
    /* One sample far above the mean is most likely a thread that was held up. */
    *mean += ((*mean > 0 ? fmin(sample, 4 * *mean) : sample) - *mean) * (*mean > 0 ? weight : 1);
}

size_t mote_encoder_estimated_bytes(uint32_t particles) {
    return sizeof(mote_tier_encoder) + (size_t)particles * ENCODER_BYTES_A_PARTICLE;
}

void mote_encoders_note_task(mote_instance *instance) {
    smooth(&instance->encoders.tick_seconds, instance->runner->tick_cost, SMOOTHING);
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++) {
        mote_tier_encoder *encoder = instance->encoders.tiers[tier];
        if (!encoder || !encoder->schedule.observed_ticks)
            continue;
        mote_tier_schedule *schedule = &encoder->schedule;
        /* Few particles cost little however it is divided, and must not make many look dear. */
        smooth(&encoder->costs.observing_seconds,
               schedule->observing_seconds / schedule->observed_ticks / fmax(instance->particles, 10000), SMOOTHING);
        schedule->observing_seconds = schedule->observed_ticks = 0;
    }
}

void mote_encoder_note_costs(mote_tier_encoder *encoder) {
    const mote_encoding *encoding = &encoder->encoding;
    mote_tier_costs *costs = &encoder->costs;
    if (costs->samples++ == 1)
        *costs = (mote_tier_costs){.observing_seconds = costs->observing_seconds, .samples = 2};
    double scale = costs->samples == 1 ? 1.0 / FIRST_SNAPSHOT_COST : 1;
    /* Rare snapshots count for more each, or the means would follow slowly. */
    double weight = fmin(SMOOTHING * encoder->stretch, 0.5);
    smooth(&costs->capture_seconds, encoding->capture_seconds * scale, weight);
    smooth(&costs->encoding_seconds, encoding->seconds * scale, weight);
    bool is_contended = encoding->wall_seconds - encoding->seconds > CONTENDED_SECONDS;
    double wall_seconds = is_contended         ? encoding->wall_seconds / CONTENDED_SHARE
                          : costs->samples > 2 ? encoding->wall_seconds
                                               : encoding->seconds;
    smooth(&costs->wall_seconds, fmin(wall_seconds, MOST_WAIT_FACTOR * encoding->seconds) * scale, weight);
    costs->bytes += ((double)encoding->output.messages.bytes - costs->bytes) * (costs->samples > 2 ? weight : 1);
}

static double snapshots_a_second(uint32_t tier) {
    return (double)MOTE_TICK_RATE / mote_tier_numbered(tier).ticks;
}

static double ticks_a_second(const mote_instance *instance) {
    return (double)MOTE_TICK_RATE * instance->speed;
}

/* How many times what is allowed it would take at the tier's full rate. */
static double load_of(const mote_tier_costs *costs, uint32_t tier, double scene_share, double encoder_share) {
    return snapshots_a_second(tier) *
           fmax(fmax(costs->capture_seconds / scene_share, costs->encoding_seconds / encoder_share),
                costs->wall_seconds);
}

/* The cheapest tier goes first, and each may take an equal part of what those before it left. Returns what is left.
 * Observing only refines the picture between snapshots, so it is given up before the rate is. */
static double divide_scene_share(mote_instance *instance, double left, uint32_t sharers, double now) {
    const mote_encoder_budget *budget = &instance->scheduler->encoder_budget;
    for (uint32_t tier = MOTE_TIERS; tier-- > 0;) {
        mote_tier_encoder *encoder = instance->encoders.tiers[tier];
        if (!encoder)
            continue;
        const mote_tier_costs *costs = &encoder->costs;
        /* The last tier is all that some viewers can have, so it may take most of the least share. */
        double share = fmax(left / sharers--, tier == MOTE_TIERS - 1 ? 0.75 * LEAST_SCENE_SHARE : 0);
        uint32_t stretch = mote_encoder_stretch(encoder->stretch, load_of(costs, tier, share, budget->share));
        if (stretch > encoder->stretch ||
            (stretch < encoder->stretch && now >= encoder->stretched_at + LEAST_STRETCH_SECONDS)) {
            encoder->stretch = stretch;
            encoder->stretched_at = now;
        }
        double capturing = fmin(costs->capture_seconds * snapshots_a_second(tier) / encoder->stretch, share);
        double observing = costs->observing_seconds * instance->particles * ticks_a_second(instance);
        encoder->may_observe = capturing + observing < share;
        left -= capturing + (encoder->may_observe ? observing : 0);
    }
    return left;
}

static void forecast_tier(mote_instance *instance, const mote_tier_encoder *measured, uint32_t tier,
                          double scene_share) {
    const mote_tier_encoder *own = instance->encoders.tiers[tier];
    const uint32_t *particles = measured->encoding.particles;
    bool is_measured = own && own->costs.samples > 1;
    mote_tier_costs costs = (is_measured ? own : measured)->costs;
    double scale = is_measured ? 1 : (particles[tier] + 1.0) / (particles[measured->tier] + 1.0);
    /* Snapshots that are closer together have fewer births and smaller errors each. */
    double closer = is_measured ? 1 : sqrt(snapshots_a_second(tier) / snapshots_a_second(measured->tier));
    /* A capture reads every particle, however few it keeps. */
    costs.capture_seconds *= sqrt(scale);
    costs.encoding_seconds *= scale;
    costs.wall_seconds = costs.encoding_seconds;
    size_t needed = mote_encoder_estimated_bytes(particles[tier]) + (size_t)particles[tier] * 2 * KEY_BYTES_A_PARTICLE;
    double load = load_of(&costs, tier, scene_share, instance->scheduler->encoder_budget.newcomer_share);

    mote_tier_forecast *forecast = &instance->audience.forecast;
    forecast->tiers[tier].key_bytes = (float)particles[tier] * KEY_BYTES_A_PARTICLE;
    forecast->tiers[tier].bytes_a_second = (float)(costs.bytes * scale / closer * snapshots_a_second(tier));
    forecast->tiers[tier].is_affordable =
        is_measured ? own->stretch == 1
        : own       ? load <= 1
                    : load <= MOST_ESTIMATED_LOAD && needed <= mote_memory_room(MOTE_MEMORY_ENCODERS);
}

void mote_encoders_review(mote_instance *instance, mote_tier_encoder *measured, double now) {
    /* A paused scene takes a snapshot only when it is changed, so it asks for nothing steadily. */
    bool is_steady = instance->speed > 0 && measured->costs.samples > 1;
    measured->demand.cores = is_steady ? measured->costs.encoding_seconds * snapshots_a_second(measured->tier) : 0;
    mote_encoder_budget_divide(&instance->scheduler->encoder_budget, now);

    uint32_t count = 0;
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++)
        count += instance->encoders.tiers[tier] != NULL;
    double spare = 1 - instance->encoders.tick_seconds * ticks_a_second(instance);
    double scene_share = fmax(spare * SHARE_OF_SPARE_TIME, LEAST_SCENE_SHARE);
    double left = divide_scene_share(instance, scene_share, count, now);
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++)
        forecast_tier(instance, measured, tier, fmax(left, scene_share / (count + 1)));
    instance->audience.forecast.is_known = true;
}
