/* How a scene is scheduled. No scene has a thread of its own. An awake instance has one alarm on the loop's timer, and
 * at most one task on the thread pool, and goes round these steps:
 *
 * 1. WAITING. The alarm is set for `next_task_at`, the deadline of the next tick. Commands queue up meanwhile.
 * 2. RUNNING. start_task gives the runner those commands and a task input, which says what viewers need. A pool thread
 *    applies the commands, runs the ticks that are due, and encodes the frames. It starts no tick after 8 ms. However
 *    long it takes, it runs in slices between those of other scenes: see thread_pool.h.
 * 3. finish_task, on the loop thread again, passes the output to viewers and other nodes, and takes from it the next
 *    deadline. The instance is WAITING again.
 *
 * New input (a command, a joiner) waits for the next tick if that is near, and otherwise gets a task at once, which is
 * how a paused scene works. Ticks that would send nothing are deferred: see deferral.h. While there are viewers, the
 * same alarm also brings housekeeping four times a second. With none, it brings sleep: see epoch.c. */
#include "server/live/instance_state.h"

#include "engine/base/assert.h"
#include "server/base/prefetch.h"

#include <math.h>
#include <stdio.h>

/* After a task that took less than this, the next is expected to be short too: see thread_pool.h. */
#define SHORT_TASK_SECONDS (MOTE_SLICE_NANOSECONDS / 1e9)
/* New input waits for a tick that is due within this time. */
#define NEAR_TICK_SECONDS (1.5 / MOTE_TICK_RATE)
/* Housekeeping waits this long for a task, to save an alarm of its own, unless someone listens for presence. */
#define HOUSEKEEPING_SLACK_SECONDS 0.05
#define SECONDS_BETWEEN_PACE_LINES 10

typedef enum { ALL_THAT_IS_DUE, BEFORE_COMMANDS, COMPRESS_FOR_SLEEP } task_kind;

static void run_task(void *data) {
    mote_runner *runner = ((mote_instance *)data)->runner;
    mote_prefetch(runner, sizeof *runner);
    mote_runner_run_task(runner);
}

static void finish_task(void *data);

static void start_task(mote_instance *instance, task_kind kind, double now) {
    MOTE_ASSERT(instance->state == MOTE_INSTANCE_WAITING);
    mote_task_input *input = &instance->runner->input;
    *input = (mote_task_input){.viewers = mote_audience_size(&instance->audience),
                               .events = mote_audience_events(&instance->audience),
                               .confirm_every_tick = mote_instance_confirms_every_tick(instance),
                               .confirm_interval_factor = mote_instance_slowdown(instance),
                               .deferred_ticks = instance->deferral.deferred_ticks,
                               .due = fmin(instance->next_task_at, now),
                               .only_deferred = kind == BEFORE_COMMANDS,
                               .compress_world = kind == COMPRESS_FOR_SLEEP};
    instance->deferral.deferred_ticks = 0;
    for (uint32_t index = 0; index < MOTE_STREAMS; index++) {
        mote_stream *stream = &instance->audience.streams[index];
        input->stream[index] = stream->viewer_count > 0;
        if (!input->stream[index])
            mote_stream_reset(stream);
        input->baseline[index] = stream->baseline_wanted;
    }
    mote_relay_add_input(instance, input);
    mote_players_add_input(instance, input, now);
    mote_encoders_add_input(instance, input, now);
    if (kind != BEFORE_COMMANDS) {
        mote_commands_append(&instance->runner->commands, &instance->commands);
        instance->wakeup.input_changed = false;
    }
    bool is_short = instance->task.is_short && kind != COMPRESS_FOR_SLEEP;
    instance->task =
        (mote_task){run_task, finish_task, instance, .is_short = is_short, .virtual_time = instance->task.virtual_time};
    mote_early_answers_begin(instance, now);
    instance->references++;
    mote_instance_set_state(instance, input->compress_world ? MOTE_INSTANCE_FALLING_ASLEEP : MOTE_INSTANCE_RUNNING);
    mote_thread_pool_submit(instance->scheduler->pool, &instance->task);
}

static void start_task_if_due(mote_instance *instance, double now) {
    mote_deferral *deferral = &instance->deferral;
    bool has_input = instance->wakeup.input_changed;
    /* The input belongs to the first tick that is still to come, so that one is no longer deferred. */
    if (has_input && deferral->deferred_ticks) {
        deferral->deferred_ticks = mote_deferral_passed(deferral, now);
        instance->next_task_at = mote_deferral_end(deferral);
    }
    double wait = instance->next_task_at - now;
    /* Commands are kept for the next tick, but deferred ticks that are overdue, and a seed baseline, need not wait. */
    bool has_early_work = deferral->deferred_ticks || instance->audience.streams[MOTE_SEED_STREAM].baseline_wanted;
    if (wait <= 0 || (has_input && wait > NEAR_TICK_SECONDS))
        start_task(instance, ALL_THAT_IS_DUE, now);
    else if (has_input && has_early_work && wait > SHORT_TASK_SECONDS)
        start_task(instance, BEFORE_COMMANDS, now);
}

static double sleep_time(const mote_instance *instance) {
    return fmax(instance->last_used_at, instance->audience.last_left_at) + instance->scheduler->options.sleep_after;
}

static double alarm_time(const mote_instance *instance) {
    const mote_audience *audience = &instance->audience;
    bool has_task = mote_instance_has_task(instance);
    double at = has_task ? mote_early_answers_time(instance) : instance->next_task_at;
    if (!audience->viewer_count && !instance->downstream && !audience->presence.left.size &&
        !instance->movers.players.count)
        return has_task ? at : fmin(at, sleep_time(instance));
    double slack = mote_audience_events(audience) & MOTE_EVENTS_PRESENCE ? 0 : HOUSEKEEPING_SLACK_SECONDS;
    return at < instance->housekeeping_at + slack ? at : instance->housekeeping_at;
}

void mote_instance_schedule(mote_instance *instance) {
    if (!mote_instance_is_awake(instance))
        return;
    if (instance->state == MOTE_INSTANCE_WAITING)
        start_task_if_due(instance, mote_server_time());
    else if (instance->state == MOTE_INSTANCE_RELAYING && instance->wakeup.input_changed)
        mote_relay_subscribe(instance);
    double at = alarm_time(instance);
    if (isinf(at))
        mote_alarm_cancel(&instance->scheduler->alarms, &instance->wakeup.alarm);
    else
        mote_alarm_set(&instance->scheduler->alarms, &instance->wakeup.alarm, at);
}

/* Not while a task owns the runner. */
static bool is_idle(const mote_instance *instance, double now) {
    const mote_runner *runner = instance->runner;
    return !instance->audience.viewer_count && !instance->downstream && !instance->movers.players.count &&
           now >= sleep_time(instance) && !instance->commands.first && !instance->commands.failed &&
           !instance->inspections && (!runner || (runner->world && !runner->commands.first));
}

/* The instance may be gone afterwards. */
static void sleep_or_schedule(mote_instance *instance, double now) {
    bool sleeps = mote_instance_is_awake(instance) && !mote_instance_has_task(instance) && is_idle(instance, now);
    if (sleeps && !instance->runner) {
        mote_instance_fall_asleep(instance);
        return;
    }
    if (sleeps) {
        instance->deferral.deferred_ticks = mote_deferral_passed(&instance->deferral, now);
        start_task(instance, COMPRESS_FOR_SLEEP, now);
    } else if (instance->state == MOTE_INSTANCE_BETWEEN_EPOCHS && now >= instance->next_task_at) {
        mote_instance_begin_epoch(instance, mote_instance_stored_progress(instance));
    }
    mote_instance_schedule(instance);
}

static void housekeep(mote_instance *instance, double now) {
    instance->housekeeping_at = now + MOTE_PRESENCE_INTERVAL;
    mote_audience_housekeep(&instance->audience, now);
    mote_message *presence = mote_audience_take_presence(&instance->audience);
    if (presence)
        mote_relay_broadcast(instance, presence, 0);
    mote_message_release(presence);
    mote_audience_send_drop_counts(&instance->audience, instance->tick);
    mote_relay_housekeep(instance, now);
    mote_players_housekeep(instance, now);
}

void mote_instance_on_alarm(void *data) {
    mote_instance *instance = data;
    mote_prefetch(instance, sizeof *instance);
    MOTE_ASSERT(mote_instance_is_awake(instance));
    double now = mote_server_time();
    mote_thread_pool_gather(instance->scheduler->pool);
    mote_players_pass_on_inputs(instance);
    if (now >= instance->housekeeping_at)
        housekeep(instance, now);
    mote_early_answers_give(instance, now);
    sleep_or_schedule(instance, now);
}

static void log_pace(mote_instance *instance) {
    bool is_slow = instance->pace < 1;
    if (!instance->hooks.say || is_slow == (instance->logged_pace < 1) ||
        mote_server_time() < instance->pace_logged_at + SECONDS_BETWEEN_PACE_LINES)
        return;
    char text[64];
    snprintf(text, sizeof text, "cannot keep up, and runs at %.0f%% of its speed", floor(instance->pace * 100.0));
    instance->hooks.say(instance->hooks.owner, is_slow ? text : "keeps up again");
    instance->logged_pace = instance->pace;
    instance->pace_logged_at = mote_server_time();
}

static void count_output(mote_scheduler_counters *counters, const mote_task_output *output) {
    counters->ticks += output->ticks;
    counters->late_ticks += output->late_ticks;
    counters->lateness.count += output->lateness.count;
    counters->lateness.seconds += output->lateness.seconds;
    for (uint32_t bucket = 0; bucket < MOTE_LATENESS_BUCKETS; bucket++)
        counters->lateness.within[bucket] += output->lateness.within[bucket];
    counters->tick_seconds += output->seconds;
}

static void apply_output(mote_instance *instance, mote_task_output *output) {
    count_output(&instance->scheduler->counters, output);
    mote_instance_set_figures(instance, output->particles, output->pace);
    log_pace(instance);
    instance->busy_seconds += output->seconds;
    instance->tick = output->tick;
    instance->next_task_at = output->next_task_at;
    instance->deferral = output->deferral;
    instance->task.is_short = output->seconds < SHORT_TASK_SECONDS;
    mote_relay_send_output(instance, output);
    for (uint32_t index = 0; index < MOTE_STREAMS; index++) {
        mote_stream *stream = &instance->audience.streams[index];
        if (output->cut) {
            mote_stream_reset(stream);
            stream->baseline_wanted = stream->viewer_count > 0;
        }
        mote_stream_deliver(stream, &output->streams[index],
                            mote_instance_viewer_groups(instance, index, output->urgent));
    }
    mote_encoders_take_output(instance, output);
    for (mote_message *event = output->events.first; event; event = event->next)
        mote_relay_broadcast(instance, event, 0);
    mote_instance_report_world(instance);
    mote_instance_answer_inspections(instance, output->inspections, true);
}

static void finish_task(void *data) {
    mote_instance *instance = data;
    mote_runner *runner = instance->runner;
    mote_task_output *output = &runner->output;
    mote_prefetch(instance, sizeof *instance);
    mote_prefetch(output, sizeof *output);
    MOTE_ASSERT(mote_instance_has_task(instance) || instance->state == MOTE_INSTANCE_DESTROYED);
    bool failed = output->failed;
    /* The state still says that there is a task, so that no callback can start the next one meanwhile. */
    if (!failed && (instance->state == MOTE_INSTANCE_RUNNING || instance->state == MOTE_INSTANCE_FALLING_ASLEEP))
        apply_output(instance, output);

    mote_instance_state state = instance->state;
    double now = mote_server_time();
    bool sleeps = state == MOTE_INSTANCE_FALLING_ASLEEP && !failed && is_idle(instance, now);
    if (sleeps) {
        mote_instance_set_sleep_state(
            instance, (mote_sleep_state){output->compressed_world, output->tick_time, runner->take, runner->recorded});
        output->compressed_world = (mote_buffer){0};
    }
    mote_task_output_clear(output);

    /* The runner returns to the loop first, or a restart would only be postponed again. */
    if (state == MOTE_INSTANCE_DESTROYED)
        mote_instance_end_epoch(instance, state);
    else
        mote_instance_set_state(instance, MOTE_INSTANCE_WAITING);
    if (sleeps)
        mote_instance_fall_asleep(instance);
    else if (state == MOTE_INSTANCE_RESTARTING)
        mote_instance_replace_epoch(instance);
    else if (failed && state != MOTE_INSTANCE_DESTROYED)
        mote_instance_recover_or_stop(instance);
    sleep_or_schedule(instance, now);
    mote_instance_release(instance);
}
