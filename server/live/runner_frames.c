/* What a runner sends: the frames of both streams, fresh starts, and the world's notices. */
#include "server/live/events.h"
#include "server/live/runner.h"

#include <math.h>

enum { SEED = MOTE_MODE_SEED, SNAPSHOT = MOTE_MODE_SNAPSHOT };

void mote_runner_tell_edit(mote_runner *runner, const mote_command *edit) {
    if (runner->wanted.stream[SEED])
        mote_put_edit(&runner->frames[SEED], mote_world_tick(runner->world), edit->edit, edit->edit_size);
    runner->awaited_tick = mote_world_tick(runner->world) + 1;
    runner->snapshot_owed = true;
    runner->made.urgent = true;
}

void mote_runner_tell_step(mote_runner *runner) {
    uint64_t tick = mote_world_tick(runner->world);
    if (runner->wanted.stream[SEED] && tick % MOTE_TICK_RATE == 0)
        mote_put_hash(&runner->frames[SEED], tick, mote_world_hash(runner->world));
    runner->snapshot_owed = true;
    mote_tell_notices(&runner->made.events, runner->world, runner->wanted.events);
}

static void put_clock_and_viewers(mote_runner *runner, double now) {
    float delay = mote_world_scene(runner->world)->delay;
    runner->clock_owed |= delay != runner->clock.delay;
    runner->clock.delay = delay;
    runner->viewers_owed |= runner->viewers != runner->wanted.viewers;
    runner->viewers = runner->wanted.viewers;

    double viewers_due = runner->viewers_told_at + MOTE_PRESENCE_INTERVAL;
    bool tell_viewers = runner->viewers_owed && now >= viewers_due;
    for (int mode = 0; mode < MOTE_MODES; mode++) {
        if (runner->wanted.stream[mode] && runner->clock_owed)
            mote_put_clock(&runner->frames[mode], &runner->clock);
        if (runner->wanted.stream[mode] && tell_viewers)
            mote_put_viewers(&runner->frames[mode], runner->viewers);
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

/* The ticks that pass in a twentieth of a second. */
static uint64_t beat(const mote_runner *runner) {
    return (uint64_t)fmaxf(1, roundf(MOTE_SNAPSHOT_TICKS * runner->clock.speed));
}

static void send_seed(mote_runner *runner) {
    mote_buffer *frames = &runner->frames[SEED];
    uint64_t tick = mote_world_tick(runner->world), interval = runner->wanted.confirm_every_tick ? 1 : beat(runner);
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

static void encode_snapshot(mote_runner *runner) {
    mote_snapshot_encode(runner->encoder, runner->world, &runner->frames[SNAPSHOT]);
    runner->snapshot_tick = mote_world_tick(runner->world);
    runner->snapshot_owed = false;
}

static void send_snapshot(mote_runner *runner) {
    mote_buffer *frames = &runner->frames[SNAPSHOT];
    if (!runner->wanted.stream[SNAPSHOT]) {
        if (runner->encoder)
            mote_snapshot_encoder_destroy(runner->encoder);
        runner->encoder = NULL;
        mote_buffer_free(frames);
    } else if (!runner->encoder) {
        /* No viewer has a key yet, so the first snapshot goes to nobody. */
        runner->encoder = mote_snapshot_encoder_create();
        if (runner->encoder)
            encode_snapshot(runner);
        runner->made.failed |= !runner->encoder || frames->failed;
    } else {
        bool paused = runner->clock.speed == 0;
        if (paused ? runner->snapshot_owed : mote_world_tick(runner->world) - runner->snapshot_tick >= beat(runner))
            encode_snapshot(runner);
        mote_pack_frames(&runner->made.stream[SNAPSHOT], frames);
    }
}

static void make_fresh_start(mote_runner *runner, mote_mode mode) {
    mote_buffer *greeting = &runner->made.greeting[mode], *state = &runner->made.state[mode];
    mote_put_hello(greeting, mode, runner->epoch_number);
    mote_put_clock(greeting, &runner->clock);
    mote_put_viewers(greeting, runner->viewers);
    if (mode == MOTE_MODE_SEED)
        mote_history_put_seek(runner->history, runner->world, state);
    else
        mote_snapshot_put_key(runner->encoder, state);
}

void mote_runner_tell_turn(mote_runner *runner, double now) {
    mote_turn_results *made = &runner->made;
    put_clock_and_viewers(runner, now);
    send_seed(runner);
    send_snapshot(runner);
    for (mote_mode mode = 0; mode < MOTE_MODES; mode++) {
        mote_buffer_clear(&runner->frames[mode]);
        made->failed |= made->stream[mode].failed;
        if (runner->wanted.fresh_start[mode] && !made->failed)
            make_fresh_start(runner, mode);
    }
}
