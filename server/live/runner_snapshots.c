/* The part of taking snapshots that a scene's own task does: see tier_encoder.h. */
#include "server/live/runner.h"

#include "platform/platform.h"

#include <math.h>

/* An encoder follows one world, so after a cut it is of no more use. */
static mote_tier_encoder *encoder_of(const mote_runner *runner, uint32_t tier) {
    return runner->output.cut ? NULL : runner->input.encoders[tier];
}

void mote_runner_observe(mote_runner *runner) {
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++) {
        mote_tier_encoder *encoder = encoder_of(runner, tier);
        if (!encoder || !encoder->schedule.is_observing)
            continue;
        double used = mote_os_thread_seconds();
        mote_snapshot_observe(encoder->codec, runner->world);
        encoder->schedule.observing_seconds += mote_os_thread_seconds() - used;
        encoder->schedule.observed_ticks++;
    }
}

void mote_runner_mark_snapshots_stale(mote_runner *runner) {
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++)
        if (encoder_of(runner, tier))
            encoder_of(runner, tier)->schedule.is_stale = true;
}

static uint32_t ticks_apart(const mote_tier_encoder *encoder) {
    return mote_tier_numbered(encoder->tier).ticks * encoder->schedule.stretch;
}

/* Viewers must wait long enough to have a snapshot on each side. A stretched one takes about half its time to make. */
float mote_runner_added_delay(const mote_runner *runner, uint32_t tier) {
    const mote_tier_encoder *encoder = encoder_of(runner, tier);
    if (!encoder)
        return 0;
    float ticks = (float)ticks_apart(encoder) * (encoder->schedule.stretch > 1 ? 1.5f : 1);
    return (ticks - MOTE_SNAPSHOT_TICKS) * MOTE_TICK_SECONDS;
}

/* By the speed asked for: the slowed one would give an overloaded scene more snapshots for each tick. */
static uint64_t next_capture_tick(const mote_runner *runner, const mote_tier_encoder *encoder) {
    return encoder->schedule.tick + (uint64_t)fmaxf(1, roundf((float)ticks_apart(encoder) * runner->speed));
}

uint64_t mote_runner_next_snapshot_tick(const mote_runner *runner) {
    uint64_t next = UINT64_MAX;
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++) {
        const mote_tier_encoder *encoder = encoder_of(runner, tier);
        if (encoder && next_capture_tick(runner, encoder) < next)
            next = next_capture_tick(runner, encoder);
    }
    return next;
}

/* A paused scene has a snapshot after each change, unless those are dear, and then as often as the budget allows. */
static bool is_capture_due(mote_runner *runner, const mote_tier_encoder *encoder, double now) {
    const mote_tier_schedule *schedule = &encoder->schedule;
    if (!schedule->has_begun)
        return true;
    if (runner->speed > 0)
        return mote_world_tick(runner->world) >= next_capture_tick(runner, encoder);
    double due = schedule->captured_at + (schedule->stretch > 1 ? ticks_apart(encoder) * MOTE_TICK_SECONDS : 0);
    if (schedule->is_stale && now < due)
        runner->output.next_task_at = fmin(runner->output.next_task_at, due);
    return schedule->is_stale && now >= due;
}

/* An encoder is charged for the particles that there were when it began, and a waking or a burst may bring far more. */
static bool has_room_to_capture(mote_runner *runner, mote_tier_encoder *encoder) {
    uint32_t particles = mote_world_read_stats(runner->world).particles >> mote_tier_numbered(encoder->tier).halvings;
    size_t bytes = mote_encoder_estimated_bytes(particles);
    return bytes <= (encoder->schedule.has_begun ? 2 : 1) * encoder->charge.bytes ||
           mote_memory_reserve(&encoder->charge, bytes);
}

static void capture(mote_runner *runner, mote_tier_encoder *encoder, double now) {
    mote_tier_schedule *schedule = &encoder->schedule;
    double used = mote_os_thread_seconds();
    mote_snapshot_capture(encoder->codec, runner->world);
    encoder->encoding.capture_seconds = mote_os_thread_seconds() - used;
    schedule->tick = mote_world_tick(runner->world);
    schedule->captured_at = now;
    schedule->has_begun = true;
    schedule->is_stale = false;
    schedule->is_observing = schedule->may_observe;
}

void mote_runner_begin_encoding(mote_runner *runner, uint32_t tier, double now) {
    uint32_t index = MOTE_FIRST_TIER_STREAM + tier;
    mote_tier_encoder *encoder = encoder_of(runner, tier);
    mote_buffer *frames = &runner->frames[index];
    if (!encoder)
        mote_buffer_free(frames);
    if (!encoder || !encoder->schedule.is_free)
        return;
    mote_tier_schedule *schedule = &encoder->schedule;
    mote_encoding *encoding = &encoder->encoding;
    encoding->is_first = !schedule->has_begun;
    encoding->has_capture = is_capture_due(runner, encoder, now);
    if (encoding->has_capture && !has_room_to_capture(runner, encoder)) {
        /* An encoding that has failed refuses the tier's viewers. */
        encoding->has_capture = false;
        encoding->output.state.failed = schedule->has_encoding = true;
        return;
    }
    if (encoding->has_capture) {
        capture(runner, encoder, now);
        mote_roster_follow(&schedule->roster, runner->world, frames);
    }
    if (schedule->announced_stretch != schedule->stretch)
        mote_runner_put_clock(runner, index, frames);
    schedule->announced_stretch = schedule->stretch;
    if (encoding->is_first || runner->input.baseline[index]) {
        mote_runner_put_hello(runner, index, &encoding->output.hello);
        mote_roster_put_whole(&schedule->roster, schedule->tick, &encoding->output.state);
    }
    schedule->has_encoding = encoding->has_capture || frames->size || encoding->output.hello.size;
    mote_put_bytes(&encoding->frames, frames->data, frames->size);
    encoding->frames.failed |= frames->failed;
    mote_buffer_clear(frames);
}
