/* What a runner sends: the frames of both streams, baselines, and the world's notices. */
#include "server/live/events.h"
#include "server/live/runner.h"

#include <math.h>

enum { SEED = MOTE_SEED_STREAM };

static void mark_snapshots_stale(mote_runner *runner) {
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++)
        runner->tiers[tier].is_stale = true;
}

void mote_runner_encode_edit(mote_runner *runner, const uint8_t *edit, size_t size) {
    if (runner->input.stream[SEED])
        mote_put_edit(&runner->frames[SEED], mote_world_tick(runner->world), edit, size);
    runner->awaited_tick = mote_world_tick(runner->world) + 1;
    mark_snapshots_stale(runner);
    runner->output.urgent = true;
}

void mote_runner_encode_step(mote_runner *runner) {
    uint64_t tick = mote_world_tick(runner->world);
    if (runner->input.stream[SEED] && tick % MOTE_TICK_RATE == 0)
        mote_put_hash(&runner->frames[SEED], tick, mote_world_hash(runner->world));
    mark_snapshots_stale(runner);
    mote_add_notice_events(&runner->output.events, runner->world, runner->input.events);
}

/* Where snapshots are further apart, viewers must wait that much longer to have one on each side. */
static void put_clock(const mote_runner *runner, uint32_t index, mote_buffer *out) {
    mote_clock clock = runner->clock;
    if (index != SEED)
        clock.delay +=
            (float)(mote_tier_numbered(index - MOTE_FIRST_TIER_STREAM).ticks - MOTE_SNAPSHOT_TICKS) * MOTE_TICK_SECONDS;
    mote_put_clock(out, &clock);
}

static void put_clock_and_viewers(mote_runner *runner, double now) {
    float delay = mote_world_scene(runner->world)->delay;
    runner->clock_changed |= delay != runner->clock.delay;
    runner->clock.delay = delay;
    runner->viewers_changed |= runner->viewers != runner->input.viewers;
    runner->viewers = runner->input.viewers;

    double viewers_due = runner->viewers_sent_at + MOTE_PRESENCE_INTERVAL;
    bool send_viewers = runner->viewers_changed && now >= viewers_due;
    for (uint32_t index = 0; index < MOTE_STREAMS; index++) {
        if (runner->input.stream[index] && runner->clock_changed)
            put_clock(runner, index, &runner->frames[index]);
        if (runner->input.stream[index] && send_viewers)
            mote_put_viewers(&runner->frames[index], runner->viewers);
    }
    runner->output.urgent |= runner->clock_changed;
    runner->clock_changed = false;
    if (send_viewers) {
        runner->viewers_changed = false;
        runner->viewers_sent_at = now;
    } else if (runner->viewers_changed) {
        runner->output.next_task_at = fmin(runner->output.next_task_at, viewers_due);
    }
}

/* The ticks that pass in the time of `usual` ones at normal speed. */
static uint64_t scaled_interval(float speed, uint32_t usual) {
    return (uint64_t)fmaxf(1, roundf((float)usual * speed));
}

static uint64_t confirmation_interval(const mote_runner *runner) {
    const mote_task_input *input = &runner->input;
    return input->confirm_every_tick
               ? 1
               : scaled_interval(runner->clock.speed, MOTE_SNAPSHOT_TICKS * input->confirm_interval_factor);
}

/* By the speed asked for: the slowed one would give an overloaded scene more snapshots for each tick. */
static uint64_t next_snapshot_tick(const mote_runner *runner, uint32_t number) {
    return runner->tiers[number].tick + scaled_interval(runner->speed, mote_tier_numbered(number).ticks);
}

static void send_seed(mote_runner *runner) {
    mote_buffer *frames = &runner->frames[SEED];
    uint64_t tick = mote_world_tick(runner->world), interval = confirmation_interval(runner);
    bool only_confirms = frames->size == 0;
    bool awaited = runner->confirmed_tick < runner->awaited_tick && runner->awaited_tick <= tick;
    if (only_confirms && !awaited && tick / interval == runner->confirmed_tick / interval)
        return;
    runner->output.urgent |= awaited;
    runner->confirmed_tick = tick;
    if (!runner->input.stream[SEED])
        return;
    mote_put_confirm(frames, tick);
    mote_pack_frames(&runner->output.streams[SEED].messages, frames);
    if (runner->output.streams[SEED].messages.first)
        runner->output.streams[SEED].messages.first->supersedable = only_confirms;
}

static void encode_snapshot(mote_tier_encoder *tier, mote_world *world, mote_buffer *frames) {
    mote_snapshot_encode(tier->encoder, world, frames);
    tier->tick = mote_world_tick(world);
    tier->is_stale = false;
}

static void send_snapshot(mote_runner *runner, uint32_t number) {
    uint32_t index = MOTE_FIRST_TIER_STREAM + number;
    mote_tier_encoder *tier = &runner->tiers[number];
    mote_buffer *frames = &runner->frames[index];
    if (!runner->input.stream[index]) {
        mote_snapshot_encoder_destroy(tier->encoder);
        tier->encoder = NULL;
        mote_buffer_free(frames);
    } else if (!tier->encoder) {
        /* The first snapshot only fills the encoder, whose state joiners then get as a KEY. */
        tier->encoder = mote_snapshot_encoder_create();
        if (tier->encoder) {
            mote_snapshot_encoder_set_tier(tier->encoder, number);
            encode_snapshot(tier, runner->world, frames);
        }
        runner->output.failed |= !tier->encoder || frames->failed;
    } else {
        if (runner->speed == 0 ? tier->is_stale : mote_world_tick(runner->world) >= next_snapshot_tick(runner, number))
            encode_snapshot(tier, runner->world, frames);
        mote_pack_frames(&runner->output.streams[index].messages, frames);
    }
}

static void encode_baseline(mote_runner *runner, uint32_t index) {
    mote_buffer *hello = &runner->output.streams[index].hello, *state = &runner->output.streams[index].state;
    mote_put_hello(hello, index == SEED ? MOTE_MODE_SEED : MOTE_MODE_SNAPSHOT, runner->epoch_number);
    put_clock(runner, index, hello);
    mote_put_viewers(hello, runner->viewers);
    if (index > MOTE_FIRST_TIER_STREAM)
        mote_put_byte_frame(hello, MOTE_FRAME_TIER, index - MOTE_FIRST_TIER_STREAM);
    if (index == SEED) {
        mote_history_put_seek(runner->history, runner->world, state);
        /* So that a joiner knows at once that it is right, and not up to a second later. */
        mote_put_hash(state, mote_world_tick(runner->world), mote_world_hash(runner->world));
    } else {
        mote_snapshot_put_key(runner->tiers[index - MOTE_FIRST_TIER_STREAM].encoder, state);
    }
}

void mote_runner_encode_output(mote_runner *runner, double now) {
    mote_task_output *output = &runner->output;
    put_clock_and_viewers(runner, now);
    send_seed(runner);
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++)
        send_snapshot(runner, tier);
    for (uint32_t index = 0; index < MOTE_STREAMS; index++) {
        mote_buffer_clear(&runner->frames[index]);
        output->failed |= output->streams[index].messages.failed;
        if (runner->input.baseline[index] && !output->failed)
            encode_baseline(runner, index);
    }
}

uint32_t mote_runner_ticks_without_output(const mote_runner *runner) {
    uint64_t tick = mote_world_tick(runner->world), interval = confirmation_interval(runner), next = UINT64_MAX;
    if (runner->input.events & (MOTE_EVENTS_EDITS | MOTE_EVENTS_NOTIFICATIONS) || runner->awaited_tick > tick ||
        runner->viewers_changed)
        return 0;
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++)
        if (runner->tiers[tier].encoder && next_snapshot_tick(runner, tier) < next)
            next = next_snapshot_tick(runner, tier);
    /* A scene that nobody watches has a task as often as it would have a confirmation. */
    uint64_t confirmation = (tick / interval + 1) * interval;
    if (next == UINT64_MAX || (runner->input.stream[SEED] && confirmation < next))
        next = confirmation;
    return next > tick ? (uint32_t)(next - tick - 1) : 0;
}
