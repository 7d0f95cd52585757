#include "server/live/runner.h"

#include "server/live/alarms.h"
#include "server/live/dormant.h"

#include <math.h>
#include <stdlib.h>

/* A turn starts no more work after this many seconds, so that scenes take turns. */
#define TURN_SECONDS 0.008
/* The most work that is put off, in seconds, since the tick that it runs with is that much later. */
#define PUT_OFF_SECONDS 0.001
/* Clocks start on a grid of this many moments a second, so that scenes share their threads' wake-ups. */
#define GRID_RATE (4 * MOTE_TICK_RATE)

void mote_commands_append(mote_commands *to, mote_commands *from) {
    if (!from->first)
        return;
    *(to->first ? &to->last->next : &to->first) = from->first;
    to->last = from->last;
    *from = (mote_commands){0};
}

static void drop_first(mote_commands *commands) {
    mote_command *first = commands->first;
    commands->first = first->next;
    free(first);
}

void mote_commands_clear(mote_commands *commands) {
    while (commands->first)
        drop_first(commands);
}

void mote_turn_results_clear(mote_turn_results *made) {
    for (uint32_t index = 0; index < MOTE_STREAMS; index++) {
        mote_message_list_clear(&made->stream[index]);
        mote_buffer_free(&made->greeting[index]);
        mote_buffer_free(&made->state[index]);
    }
    mote_message_list_clear(&made->events);
    mote_buffer_free(&made->dormant);
    *made = (mote_turn_results){0};
}

mote_runner *mote_runner_create(mote_pool *pool, mote_scene *scene, const mote_epoch *epoch, uint32_t epoch_number,
                                float speed) {
    mote_runner *runner = calloc(1, sizeof *runner);
    if (!runner || uv_mutex_init(&runner->look_lock)) {
        free(runner);
        mote_record_destroy(&mote_scene_type, scene);
        return NULL;
    }
    runner->pool = pool;
    runner->scene = scene;
    runner->epoch = *epoch;
    runner->epoch_number = epoch_number;
    runner->speed = speed;
    runner->pace.share = 1;
    return runner;
}

void mote_runner_drop_world(mote_runner *runner) {
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++)
        mote_snapshot_encoder_destroy(runner->tiers[tier].encoder);
    mote_zero(runner->tiers, sizeof runner->tiers);
    mote_history_destroy(runner->history);
    mote_world_destroy(runner->world);
    runner->history = NULL;
    runner->world = NULL;
    runner->confirmed_tick = runner->awaited_tick = 0;
}

void mote_runner_destroy(mote_runner *runner) {
    if (runner->scene)
        mote_record_destroy(&mote_scene_type, runner->scene);
    mote_runner_drop_world(runner);
    for (uint32_t index = 0; index < MOTE_STREAMS; index++)
        mote_buffer_free(&runner->frames[index]);
    mote_buffer_free(&runner->dormant);
    mote_commands_clear(&runner->commands);
    mote_turn_results_clear(&runner->made);
    uv_mutex_destroy(&runner->look_lock);
    free(runner);
}

void mote_runner_abandon(mote_runner *runner) {
    uv_mutex_lock(&runner->look_lock);
    runner->abandoned = true;
    uv_mutex_unlock(&runner->look_lock);
}

static void anchor_clock(mote_runner *runner, float speed) {
    double now = mote_now();
    runner->clock.tick = mote_world_tick(runner->world);
    runner->clock.time = ceil(now * GRID_RATE) / GRID_RATE;
    runner->clock.speed = speed * runner->pace.share;
    runner->speed = speed;
    mote_pace_begin(&runner->pace, now);
    runner->clock_owed = true;
}

static double next_deadline(const mote_runner *runner) {
    const mote_clock *clock = &runner->clock;
    if (clock->speed == 0)
        return INFINITY;
    return clock->time + (double)(mote_world_tick(runner->world) + 1 - clock->tick) / MOTE_TICK_RATE / clock->speed;
}

static bool make_world(mote_runner *runner, const mote_world_options *options) {
    const mote_epoch *epoch = &runner->epoch;
    mote_epoch start = {epoch->tick > epoch->elapsed ? epoch->tick - epoch->elapsed : 0, epoch->budget, 0};
    runner->world = runner->scene ? mote_world_create(runner->scene, &start, options)
                                  : mote_unpack_world(&runner->dormant, options);
    if (!runner->world)
        return false;
    runner->history = runner->scene && !epoch->elapsed ? mote_history_create(runner->world)
                                                       : mote_history_create_by_waking(runner->world, epoch->elapsed);
    return runner->history != NULL;
}

static bool begin_epoch(mote_runner *runner) {
    mote_world_options options = {
        .run_jobs = mote_pool_run_jobs, .runner_context = runner->pool, .nanoseconds = mote_pool_nanoseconds};
    bool begun = runner->reel ? mote_replay_begin(runner, &options) : make_world(runner, &options);
    mote_record_destroy(&mote_scene_type, runner->scene);
    runner->scene = NULL;
    mote_buffer_free(&runner->dormant);
    if (!begun || !mote_world_prewarm(runner->world))
        return false;
    anchor_clock(runner, runner->speed);
    return true;
}

static bool step(mote_runner *runner) {
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++)
        if (runner->tiers[tier].encoder)
            mote_snapshot_watch(runner->tiers[tier].encoder, runner->world);
    if (!mote_world_step(runner->world) || !mote_history_note_step(runner->history, runner->world))
        return false;
    runner->made.ticks++;
    mote_runner_tell_step(runner);
    return mote_replay_note_step(runner);
}

bool mote_runner_edit(mote_runner *runner, const uint8_t *edit, size_t size) {
    if (!mote_world_edit(runner->world, edit, size) ||
        !mote_history_note_edit(runner->history, runner->world, edit, size))
        return false;
    mote_runner_tell_edit(runner, edit, size);
    return true;
}

static void inspect(mote_runner *runner, const mote_command *command) {
    uv_mutex_lock(&runner->look_lock);
    if (!runner->abandoned)
        command->inspection->look(command->inspection->data, runner->world);
    uv_mutex_unlock(&runner->look_lock);
    runner->made.inspections++;
}

/* While the clock runs, inspections wait for the end of the turn, so that they see what the edits before them did. */
static void inspect_all(mote_runner *runner, mote_commands *inspections) {
    for (; inspections->first; drop_first(inspections))
        inspect(runner, inspections->first);
}

static bool obey(mote_runner *runner, mote_commands *inspections, double until) {
    for (mote_command *command; (command = runner->commands.first);) {
        switch (command->kind) {
        case MOTE_COMMAND_EDIT:
            if (!mote_runner_edit(runner, command->edit, command->edit_size))
                return false;
            break;
        case MOTE_COMMAND_SPEED:
            runner->pace = (mote_pace){.share = 1};
            anchor_clock(runner, command->speed);
            break;
        case MOTE_COMMAND_STEP:
            runner->clock.speed = 0;
            while (command->ticks && (!runner->made.ticks || mote_now() < until)) {
                if (!step(runner))
                    return false;
                command->ticks--;
            }
            anchor_clock(runner, 0);
            if (command->ticks)
                return true;
            break;
        case MOTE_COMMAND_INSPECT:
            runner->commands.first = command->next;
            command->next = NULL;
            mote_commands_append(inspections, &(mote_commands){command, command});
            if (runner->clock.speed == 0)
                inspect_all(runner, inspections);
            continue;
        }
        drop_first(&runner->commands);
    }
    return true;
}

static void note_lateness(mote_turn_results *made, uint32_t ticks, double seconds) {
    made->late_ticks += seconds > 1.0 / MOTE_TICK_RATE ? ticks : 0;
    made->lateness.count += ticks;
    made->lateness.seconds += ticks * seconds;
    for (uint32_t bucket = 0; bucket < MOTE_LATENESS_BUCKETS; bucket++)
        made->lateness.within[bucket] += seconds * 1000 <= 1 << bucket ? ticks : 0;
}

static bool run_put_off_ticks(mote_runner *runner) {
    uint32_t ticks = runner->wanted.put_off;
    for (uint32_t i = 0; i < ticks; i++)
        if (!step(runner))
            return false;
    if (ticks)
        note_lateness(&runner->made, ticks, mote_now() - runner->wanted.due);
    runner->pace.ticks += ticks;
    return true;
}

static bool run_due_ticks(mote_runner *runner, double until) {
    if (runner->wanted.only_put_off)
        return true;
    double now = mote_now();
    for (double deadline; (deadline = next_deadline(runner)) <= now && (!runner->made.ticks || now < until);) {
        if (!step(runner))
            return false;
        now = mote_now();
        note_lateness(&runner->made, 1, now - deadline);
        if (mote_pace_note_tick(&runner->pace, runner->speed, now, now - deadline))
            anchor_clock(runner, runner->speed);
    }
    return true;
}

static void plan_stride(mote_runner *runner) {
    mote_turn_results *made = &runner->made;
    if (runner->clock.speed == 0 || runner->pace.share < 1 || runner->commands.first || runner->reel ||
        runner->wanted.only_put_off || runner->tick_cost == 0)
        return;
    made->stride =
        (mote_stride){.first = next_deadline(runner),
                      .period = 1.0 / MOTE_TICK_RATE / runner->clock.speed,
                      .put_off = (uint32_t)fmin(mote_runner_silent_ticks(runner), PUT_OFF_SECONDS / runner->tick_cost)};
    if (made->stride.put_off)
        made->next_turn = mote_stride_end(&made->stride);
}

void mote_runner_take_turn(mote_runner *runner) {
    mote_turn_results *made = &runner->made;
    uint64_t began = mote_pool_nanoseconds();
    double began_at = mote_now(), until = began_at + TURN_SECONDS;
    mote_commands inspections = {0};
    mote_replay_cut_if_over(runner);
    made->failed = !((runner->world || begin_epoch(runner)) && run_put_off_ticks(runner) &&
                     obey(runner, &inspections, until) && run_due_ticks(runner, until));
    if (made->failed) {
        mote_commands_clear(&inspections);
        return;
    }
    inspect_all(runner, &inspections);
    made->next_turn = runner->commands.first ? 0 : next_deadline(runner);
    double now = mote_now();
    if (made->ticks)
        runner->tick_cost = (now - began_at) / made->ticks;
    mote_runner_tell_turn(runner, now);
    plan_stride(runner);
    if (runner->wanted.packs) {
        made->dormant = mote_pack_world(runner->history, runner->world);
        made->tick_time =
            runner->clock.speed > 0 ? next_deadline(runner) - 1.0 / MOTE_TICK_RATE / runner->clock.speed : now;
    }
    mote_world_stats stats = mote_world_read_stats(runner->world);
    made->tick = stats.tick;
    made->particles = stats.particles;
    made->seconds = (double)(mote_pool_nanoseconds() - began) / 1e9;
    runner->pace.busy += made->seconds;
    made->pace = runner->pace.share;
}
