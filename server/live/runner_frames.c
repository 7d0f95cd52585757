/* What a runner sends: the frames of both streams, fresh starts, and the world's notices. */
#include "server/live/events.h"
#include "server/live/runner.h"

#include <math.h>

enum { SEED = MOTE_SEED_STREAM };

static void owe_snapshots(mote_runner *runner) {
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++)
        runner->tiers[tier].owed = true;
}

void mote_runner_tell_edit(mote_runner *runner, const uint8_t *edit, size_t size) {
    if (runner->wanted.stream[SEED])
        mote_put_edit(&runner->frames[SEED], mote_world_tick(runner->world), edit, size);
    runner->awaited_tick = mote_world_tick(runner->world) + 1;
    owe_snapshots(runner);
    runner->made.urgent = true;
}

void mote_runner_tell_step(mote_runner *runner) {
    uint64_t tick = mote_world_tick(runner->world);
    if (runner->wanted.stream[SEED] && tick % MOTE_TICK_RATE == 0)
        mote_put_hash(&runner->frames[SEED], tick, mote_world_hash(runner->world));
    owe_snapshots(runner);
    mote_tell_notices(&runner->made.events, runner->world, runner->wanted.events);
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
    runner->clock_owed |= delay != runner->clock.delay;
    runner->clock.delay = delay;
    runner->viewers_owed |= runner->viewers != runner->wanted.viewers;
    runner->viewers = runner->wanted.viewers;

    double viewers_due = runner->viewers_told_at + MOTE_PRESENCE_INTERVAL;
    bool tell_viewers = runner->viewers_owed && now >= viewers_due;
    for (uint32_t index = 0; index < MOTE_STREAMS; index++) {
        if (runner->wanted.stream[index] && runner->clock_owed)
            put_clock(runner, index, &runner->frames[index]);
        if (runner->wanted.stream[index] && tell_viewers)
            mote_put_viewers(&runner->frames[index], runner->viewers);
    }
    runner->made.urgent |= runner->clock_owed;
    runner->clock_owed = false;
    if (tell_viewers) {
        runner->viewers_owed = false;
        runner->viewers_told_at = now;
    } else if (runner->viewers_owed) {
        runner->made.next_turn = fmin(runner->made.next_turn, viewers_due);
    }
}

/* The ticks that pass in the time of `usual` ones at normal speed. */
static uint64_t beat(float speed, uint32_t usual) {
    return (uint64_t)fmaxf(1, roundf((float)usual * speed));
}

static uint64_t confirmation_beat(const mote_runner *runner) {
    const mote_turn_wishes *wanted = &runner->wanted;
    return wanted->confirm_every_tick ? 1 : beat(runner->clock.speed, MOTE_SNAPSHOT_TICKS * wanted->slowdown);
}

/* Not by the pace, which would give a scene that is too slow more snapshots to make. */
static uint64_t next_snapshot_tick(const mote_runner *runner, uint32_t number) {
    return runner->tiers[number].tick + beat(runner->speed, mote_tier_numbered(number).ticks);
}

static void send_seed(mote_runner *runner) {
    mote_buffer *frames = &runner->frames[SEED];
    uint64_t tick = mote_world_tick(runner->world), interval = confirmation_beat(runner);
    bool only_confirms = frames->size == 0;
    bool awaited = runner->confirmed_tick < runner->awaited_tick && runner->awaited_tick <= tick;
    if (only_confirms && !awaited && tick / interval == runner->confirmed_tick / interval)
        return;
    runner->made.urgent |= awaited;
    runner->confirmed_tick = tick;
    if (!runner->wanted.stream[SEED])
        return;
    mote_put_confirm(frames, tick);
    mote_pack_frames(&runner->made.stream[SEED], frames);
    if (runner->made.stream[SEED].first)
        runner->made.stream[SEED].first->supersedable = only_confirms;
}

static void encode_snapshot(mote_tier_encoder *tier, const mote_world *world, mote_buffer *frames) {
    mote_snapshot_encode(tier->encoder, world, frames);
    tier->tick = mote_world_tick(world);
    tier->owed = false;
}

static void send_snapshot(mote_runner *runner, uint32_t number) {
    uint32_t index = MOTE_FIRST_TIER_STREAM + number;
    mote_tier_encoder *tier = &runner->tiers[number];
    mote_buffer *frames = &runner->frames[index];
    if (!runner->wanted.stream[index]) {
        mote_snapshot_encoder_destroy(tier->encoder);
        tier->encoder = NULL;
        mote_buffer_free(frames);
    } else if (!tier->encoder) {
        /* No viewer has a key yet, so the first snapshot goes to nobody. */
        tier->encoder = mote_snapshot_encoder_create();
        if (tier->encoder) {
            mote_snapshot_encoder_set_tier(tier->encoder, number);
            encode_snapshot(tier, runner->world, frames);
        }
        runner->made.failed |= !tier->encoder || frames->failed;
    } else {
        if (runner->speed == 0 ? tier->owed : mote_world_tick(runner->world) >= next_snapshot_tick(runner, number))
            encode_snapshot(tier, runner->world, frames);
        mote_pack_frames(&runner->made.stream[index], frames);
    }
}

static void make_fresh_start(mote_runner *runner, uint32_t index) {
    mote_buffer *greeting = &runner->made.greeting[index], *state = &runner->made.state[index];
    mote_put_hello(greeting, index == SEED ? MOTE_MODE_SEED : MOTE_MODE_SNAPSHOT, runner->epoch_number);
    put_clock(runner, index, greeting);
    mote_put_viewers(greeting, runner->viewers);
    if (index > MOTE_FIRST_TIER_STREAM)
        mote_put_tier(greeting, MOTE_FRAME_TIER, index - MOTE_FIRST_TIER_STREAM);
    if (index == SEED) {
        mote_history_put_seek(runner->history, runner->world, state);
        /* So that a joiner knows at once that it is right, and not up to a second later. */
        mote_put_hash(state, mote_world_tick(runner->world), mote_world_hash(runner->world));
    } else {
        mote_snapshot_put_key(runner->tiers[index - MOTE_FIRST_TIER_STREAM].encoder, state);
    }
}

void mote_runner_tell_turn(mote_runner *runner, double now) {
    mote_turn_results *made = &runner->made;
    put_clock_and_viewers(runner, now);
    send_seed(runner);
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++)
        send_snapshot(runner, tier);
    for (uint32_t index = 0; index < MOTE_STREAMS; index++) {
        mote_buffer_clear(&runner->frames[index]);
        made->failed |= made->stream[index].failed;
        if (runner->wanted.fresh_start[index] && !made->failed)
            make_fresh_start(runner, index);
    }
}

uint32_t mote_runner_silent_ticks(const mote_runner *runner) {
    uint64_t tick = mote_world_tick(runner->world), interval = confirmation_beat(runner), next = UINT64_MAX;
    if (runner->wanted.events & (MOTE_EVENTS_EDITS | MOTE_EVENTS_NOTIFICATIONS) || runner->awaited_tick > tick ||
        runner->viewers_owed)
        return 0;
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++)
        if (runner->tiers[tier].encoder && next_snapshot_tick(runner, tier) < next)
            next = next_snapshot_tick(runner, tier);
    /* A scene that nobody watches keeps the beat of confirmations. */
    uint64_t confirmation = (tick / interval + 1) * interval;
    if (next == UINT64_MAX || (runner->wanted.stream[SEED] && confirmation < next))
        next = confirmation;
    return next > tick ? (uint32_t)(next - tick - 1) : 0;
}
