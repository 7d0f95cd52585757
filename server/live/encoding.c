/* An instance's tier encoders: when they start and end, and the steps that tier_encoder.h lists. */
#include "server/live/instance_state.h"

#include "platform/platform.h"

#include <math.h>
#include <stdlib.h>

#define SHORT_ENCODING_SECONDS 0.002
#define SHORT_FIRST_ENCODING_PARTICLES 20000
/* Starting is dear, so after an encoder ends its tier waits this many times what its first capture took. Viewers that
 * come and go then cannot get round the budget. */
#define RESTART_FACTOR 30
#define LONGEST_RESTART_WAIT 2.0

static void free_encoder(void *data) {
    mote_tier_encoder *encoder = data;
    mote_snapshot_encoder_destroy(encoder->codec);
    mote_roster_free(&encoder->schedule.roster);
    mote_buffer_free(&encoder->encoding.frames);
    mote_stream_output_clear(&encoder->encoding.output);
    mote_memory_release(&encoder->charge);
}

static void discard(mote_tier_encoder *encoder) {
    encoder->task = (mote_task){.work = free_encoder, .done = free, .data = encoder};
    mote_thread_pool_submit(encoder->pool, &encoder->task);
}

static void drop(mote_instance *instance, uint32_t tier) {
    mote_tier_encoder *encoder = instance->encoders.tiers[tier];
    if (!encoder)
        return;
    instance->encoders.tiers[tier] = NULL;
    LIST_REMOVE(&encoder->demand, link);
    encoder->instance = NULL;
    if (!encoder->is_busy)
        discard(encoder);
}

void mote_encoders_drop(mote_instance *instance) {
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++)
        drop(instance, tier);
    instance->audience.forecast.is_known = false;
}

static void refuse(mote_instance *instance, uint32_t tier, double now) {
    instance->encoders.may_start_at[tier] = now + 2 * MOTE_PRESENCE_INTERVAL;
    mote_relay_send_snapshots(instance, tier, &(mote_stream_output){0}, MOTE_SNAPSHOTS_REFUSED);
    mote_audience_deliver_snapshots(&instance->audience, tier, &(mote_stream_output){0}, MOTE_SNAPSHOTS_REFUSED);
}

static void start(mote_instance *instance, uint32_t tier, double now) {
    mote_scheduler *scheduler = instance->scheduler;
    mote_memory_charge charge = {.use = MOTE_MEMORY_ENCODERS};
    size_t estimate = mote_encoder_estimated_bytes(instance->particles >> mote_tier_numbered(tier).halvings);
    mote_tier_encoder *encoder = mote_memory_reserve(&charge, estimate) ? malloc(sizeof *encoder) : NULL;
    mote_snapshot_encoder *codec = encoder ? mote_snapshot_encoder_create() : NULL;
    if (!codec) {
        free(encoder);
        mote_memory_release(&charge);
        refuse(instance, tier, now);
        return;
    }
    mote_snapshot_encoder_set_tier(codec, tier);
    *encoder = (mote_tier_encoder){.codec = codec,
                                   .tier = tier,
                                   .instance = instance,
                                   .pool = scheduler->encoder_pool,
                                   .may_observe = true,
                                   .stretch = 1,
                                   .charge = charge};
    LIST_INSERT_HEAD(&scheduler->encoder_budget.demands, &encoder->demand, link);
    instance->encoders.tiers[tier] = encoder;
}

static bool is_read(const mote_instance *instance, uint32_t index) {
    for (const mote_downstream *downstream = instance->downstream; downstream; downstream = downstream->next)
        if (downstream->requested[index])
            return true;
    return !instance->audience.streams[index].is_unread;
}

void mote_encoders_add_input(mote_instance *instance, mote_task_input *input, double now) {
    mote_tier_encoders *encoders = &instance->encoders;
    bool has_any = false;
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++) {
        uint32_t index = MOTE_FIRST_TIER_STREAM + tier;
        bool is_wanted = input->stream[index] &= is_read(instance, index);
        mote_tier_encoder *encoder = encoders->tiers[tier];
        if (encoder && (!is_wanted || encoder->has_failed)) {
            double wait = fmin(encoder->first_capture_seconds * RESTART_FACTOR, LONGEST_RESTART_WAIT);
            encoders->may_start_at[tier] = fmax(encoders->may_start_at[tier], now + wait);
            drop(instance, tier);
        } else if (!encoder && is_wanted && now >= encoders->may_start_at[tier]) {
            start(instance, tier, now);
        }
        if (!(encoder = input->encoders[tier] = encoders->tiers[tier]))
            continue;
        has_any = true;
        encoder->schedule.is_free = !encoder->is_busy;
        encoder->schedule.may_observe = encoder->may_observe;
        encoder->schedule.stretch = encoder->stretch;
        encoder->demand.cores = instance->speed > 0 ? encoder->demand.cores : 0;
    }
    instance->audience.forecast.is_known &= has_any;
}

static void encode(void *data) {
    mote_tier_encoder *encoder = data;
    mote_encoding *encoding = &encoder->encoding;
    static _Thread_local bool has_low_priority;
    if (!has_low_priority)
        mote_os_lower_thread_priority();
    has_low_priority = true;

    double began_at = mote_server_time(), used = mote_os_thread_seconds();
    if (encoding->has_capture)
        mote_snapshot_encode_capture(encoder->codec, &encoding->frames);
    encoding->output.messages.failed = encoding->frames.failed;
    if (encoding->is_first)
        mote_buffer_free(&encoding->frames);
    mote_pack_frames(&encoding->output.messages, &encoding->frames);
    mote_buffer_clear(&encoding->frames);
    encoding->seconds = mote_os_thread_seconds() - used;
    encoding->wall_seconds = mote_server_time() - began_at;

    if (encoding->output.hello.size && !encoding->output.messages.failed)
        mote_snapshot_put_key(encoder->codec, &encoding->output.state);
    encoding->encoder_bytes = sizeof *encoder + mote_snapshot_encoder_bytes(encoder->codec) + encoding->frames.capacity;
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++)
        encoding->particles[tier] = mote_snapshot_particles_at_tier(encoder->codec, tier);
}

static void deliver(mote_instance *instance, mote_tier_encoder *encoder) {
    mote_encoding *encoding = &encoder->encoding;
    mote_stream_output *output = &encoding->output;
    double now = mote_server_time();
    instance->scheduler->counters.encoding_seconds += encoding->seconds;
    if (output->messages.failed || output->hello.failed || output->state.failed ||
        !mote_memory_reserve(&encoder->charge, encoding->encoder_bytes)) {
        /* A task may have it on loan, so it is dropped before the next. */
        encoder->has_failed = true;
        refuse(instance, encoder->tier, now);
        mote_request_task(&instance->wakeup);
        return;
    }
    if (encoding->has_capture)
        mote_encoder_note_costs(encoder);
    mote_encoders_review(instance, encoder, now);
    mote_snapshot_delivery kind = encoding->is_first ? MOTE_SNAPSHOTS_BEGIN : MOTE_SNAPSHOTS_CONTINUE;
    mote_relay_send_snapshots(instance, encoder->tier, output, kind);
    mote_audience_deliver_snapshots(&instance->audience, encoder->tier, output, kind);
    /* Whatever came up meanwhile must not wait for a tick that is far off. */
    if (instance->speed < 1)
        mote_request_task(&instance->wakeup);
}

static void finish_encoding(void *data) {
    mote_tier_encoder *encoder = data;
    encoder->is_busy = false;
    if (!encoder->instance) {
        discard(encoder);
        return;
    }
    if (encoder->instance->state != MOTE_INSTANCE_DESTROYED)
        deliver(encoder->instance, encoder);
    mote_stream_output_clear(&encoder->encoding.output);
}

static void submit(mote_instance *instance, mote_tier_encoder *encoder) {
    const mote_encoding *encoding = &encoder->encoding;
    bool is_short = encoding->is_first ? instance->particles < SHORT_FIRST_ENCODING_PARTICLES
                                       : encoder->costs.encoding_seconds < SHORT_ENCODING_SECONDS;
    if (encoding->is_first)
        encoder->first_capture_seconds = encoding->capture_seconds;
    encoder->schedule.has_encoding = false;
    encoder->is_busy = true;
    encoder->task = (mote_task){.work = encode, .done = finish_encoding, .data = encoder, .is_short = is_short};
    mote_thread_pool_submit(encoder->pool, &encoder->task);
}

void mote_encoders_take_output(mote_instance *instance, const mote_task_output *output) {
    if (output->cut) {
        mote_encoders_drop(instance);
        mote_request_task(&instance->wakeup);
        return;
    }
    mote_encoders_note_task(instance);
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++) {
        mote_tier_encoder *encoder = instance->encoders.tiers[tier];
        if (encoder && encoder->schedule.has_encoding)
            submit(instance, encoder);
        else if (!encoder && instance->runner->input.stream[MOTE_FIRST_TIER_STREAM + tier] && instance->speed == 0)
            instance->next_task_at = fmin(instance->next_task_at, instance->encoders.may_start_at[tier]);
    }
}
