/* Hands a scene's runner to the pool, one turn at a time, and passes on what comes back. */
#include "server/live/parts.h"
#include "server/prefetch.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A turn shorter than this, in seconds, may interrupt a heavy scene's. */
#define BRIEF_TURN 0.002
#define RETRY_SECONDS 1
/* Chores wait this many seconds for a turn, to save a wake-up of their own, unless presence is awaited. */
#define CHORES_PATIENCE 0.05
#define SECONDS_BETWEEN_NEWS 10

static void destroy_runner(void *runner) {
    mote_runner_destroy(*(mote_runner **)runner);
}

/* Freeing a million particles takes longer than the loop should wait. */
static void discard_runner(mote_pool *pool, mote_runner *runner) {
    struct {
        mote_runner *runner;
        mote_task task;
    } *disposal = malloc(sizeof *disposal);
    if (!disposal) {
        mote_runner_destroy(runner);
        return;
    }
    disposal->runner = runner;
    disposal->task = (mote_task){.work = destroy_runner, .done = free, .data = disposal};
    mote_pool_submit(pool, &disposal->task);
}

static void count_particles(mote_live *live, uint32_t particles) {
    live->theater->counters.particles += (uint64_t)particles - live->particles;
    live->particles = particles;
}

static void say(const mote_live *live, const char *news) {
    if (live->hooks.say)
        live->hooks.say(live->hooks.owner, news);
}

static void set_pace(mote_live *live, float pace) {
    live->theater->counters.slowed_scenes += (uint64_t)((pace < 1) - (live->pace < 1));
    live->pace = pace;
}

static void tell_pace(mote_live *live) {
    bool is_slow = live->pace < 1;
    if (is_slow == live->said_slow || mote_now() < live->said_at + SECONDS_BETWEEN_NEWS)
        return;
    char news[64];
    snprintf(news, sizeof news, "cannot keep up, and runs at %.0f%% of its speed", floor(live->pace * 100.0));
    say(live, is_slow ? news : "keeps up again");
    live->said_slow = is_slow;
    live->said_at = mote_now();
}

void mote_live_begin_epoch(mote_live *live) {
    mote_theater *theater = live->theater;
    live->next_turn = INFINITY;
    if (live->upstream.node)
        return;
    bool was_packed = live->dormant.size > 0;
    mote_scene *scene = was_packed ? NULL : live->hooks.compile(live->hooks.owner);
    mote_progress progress = mote_live_progress(live);
    mote_epoch epoch = {progress.tick, theater->options.budget, progress.show_clock};
    if (was_packed) {
        epoch.elapsed = (uint64_t)(fmax(mote_now() - live->dormant_since, 0) * MOTE_TICK_RATE * live->speed + 0.5);
        epoch.tick = live->tick + epoch.elapsed;
    }
    live->runner = scene || was_packed
                       ? mote_runner_create(theater->pool, scene, &epoch, ++theater->last_epoch, live->speed)
                       : NULL;
    live->epoch_began = mote_now();
    live->next_turn = live->runner ? 0 : live->epoch_began + RETRY_SECONDS;
    live->turn.brief = false;
    if (live->runner) {
        live->runner->reel = live->hooks.reel;
        live->tick = epoch.tick;
        live->is_new = false;
        live->runner->take = was_packed ? live->take : 0;
        live->runner->recorded = live->recorded;
        live->runner->dormant = live->dormant;
        live->dormant.data = NULL;
        mote_live_keep(live, (mote_buffer){0});
    }
}

void mote_live_end_epoch(mote_live *live) {
    for (uint32_t index = 0; index < MOTE_STREAMS; index++)
        mote_stream_reset(&live->streams[index]);
    /* A gap in the sequence tells other nodes to start their viewers afresh too. */
    for (mote_follower *follower = live->followers; follower; follower = follower->next)
        follower->sequence++;
    mote_commands_clear(&live->commands);
    live->lost_command = false;
    live->stride.put_off = 0;
    count_particles(live, 0);
    set_pace(live, 1);
    if (live->in_turn) {
        mote_runner_abandon(live->runner);
    } else if (live->runner) {
        discard_runner(live->theater->pool, live->runner);
        live->runner = NULL;
    }
}

void mote_live_start_over(mote_live *live) {
    live->starts_over = live->in_turn;
    if (live->in_turn)
        return;
    mote_live_end_epoch(live);
    live->speed = mote_live_progress(live).speed;
    mote_live_keep(live, (mote_buffer){0});
    live->next_turn = live->upstream.node ? INFINITY : 0;
    live->turn_wanted = true;
    mote_live_answer_inspections(live, UINT32_MAX, false);
    if (live->awake)
        mote_live_begin_epoch(live);
    mote_live_schedule(live);
}

/* The stored document has every edit, so the next epoch loses none. */
static void recover(mote_live *live) {
    say(live, "ran out of memory, and starts again from its document");
    mote_live_end_epoch(live);
    live->next_turn = live->epoch_began + RETRY_SECONDS;
    for (uint32_t index = 0; index < MOTE_STREAMS; index++)
        live->streams[index].start_wanted = live->streams[index].viewer_count > 0;
    mote_live_answer_inspections(live, UINT32_MAX, false);
}

static void pass_on(mote_live *live, mote_turn_results *made) {
    mote_theater_counters *counters = &live->theater->counters;
    counters->ticks += made->ticks;
    counters->late_ticks += made->late_ticks;
    counters->lateness.count += made->lateness.count;
    counters->lateness.seconds += made->lateness.seconds;
    for (uint32_t bucket = 0; bucket < MOTE_LATENESS_BUCKETS; bucket++)
        counters->lateness.within[bucket] += made->lateness.within[bucket];
    counters->tick_seconds += made->seconds;
    count_particles(live, made->particles);
    set_pace(live, made->pace);
    tell_pace(live);
    live->work += made->seconds;
    live->tick = made->tick;
    live->next_turn = made->next_turn;
    live->stride = made->stride;
    live->turn.brief = made->seconds < BRIEF_TURN;
    mote_relay_pass_on(live, made);
    for (uint32_t index = 0; index < MOTE_STREAMS; index++) {
        if (made->cut) {
            mote_stream_reset(&live->streams[index]);
            live->streams[index].start_wanted = live->streams[index].viewer_count > 0;
        }
        mote_stream_deliver(&live->streams[index], made, index);
    }
    for (mote_message *event = made->events.first; event; event = event->next)
        mote_live_send_event(live, event);
}

static void take_turn(void *data) {
    mote_runner *runner = ((mote_live *)data)->runner;
    mote_prefetch(runner, sizeof *runner);
    mote_runner_take_turn(runner);
}

static void finish_turn(void *data) {
    mote_live *live = data;
    mote_turn_results *made = &live->runner->made;
    mote_prefetch(live, sizeof *live);
    mote_prefetch(made, sizeof *made);
    bool failed = made->failed, packed = false;
    if (!live->destroyed && !live->starts_over && !failed && !live->lost_command) {
        pass_on(live, made);
        packed = live->runner->wanted.packs;
        if (packed) {
            mote_live_keep(live, made->dormant);
            made->dormant = (mote_buffer){0};
            live->dormant_since = made->tick_time;
            live->take = live->runner->take;
            live->recorded = live->runner->recorded;
        }
        mote_live_answer_inspections(live, made->inspections, true);
    }
    mote_turn_results_clear(made);
    /* Only now: the callbacks above must not start the next turn. */
    live->in_turn = false;
    if (live->destroyed)
        mote_live_end_epoch(live);
    else if (live->starts_over)
        mote_live_start_over(live);
    else if (failed || live->lost_command)
        recover(live);
    if (!live->destroyed && !mote_live_sleep_if_idle(live, mote_now(), packed))
        mote_live_schedule(live);
    mote_live_release(live);
}

static void start_turn(mote_live *live, double now, bool only_put_off, bool packs) {
    mote_runner *runner = live->runner;
    runner->wanted = (mote_turn_wishes){.viewers = mote_live_viewer_count(live),
                                        .events = mote_live_wanted_events(live),
                                        .confirm_every_tick = mote_live_confirms_every_tick(live),
                                        .slowdown = mote_live_slowdown(live),
                                        .put_off = live->stride.put_off,
                                        .due = fmin(live->next_turn, now),
                                        .only_put_off = only_put_off,
                                        .packs = packs};
    live->stride.put_off = 0;
    for (uint32_t index = 0; index < MOTE_STREAMS; index++) {
        mote_stream *stream = &live->streams[index];
        runner->wanted.stream[index] = stream->viewer_count > 0;
        if (!runner->wanted.stream[index])
            mote_stream_reset(stream);
        runner->wanted.fresh_start[index] = stream->start_wanted;
    }
    mote_relay_add_wishes(live, &runner->wanted);
    if (!only_put_off) {
        mote_commands_append(&runner->commands, &live->commands);
        live->turn_wanted = false;
    }
    live->turn = (mote_task){.work = take_turn, .done = finish_turn, .data = live, .brief = live->turn.brief};
    live->in_turn = true;
    live->holders++;
    mote_pool_submit(live->theater->pool, &live->turn);
}

void mote_live_start_packing(mote_live *live, double now) {
    live->stride.put_off = mote_stride_passed(&live->stride, now);
    live->turn.brief = false;
    start_turn(live, now, false, true);
}

void mote_live_schedule(mote_live *live) {
    if (!live->awake || live->destroyed)
        return;
    double now = mote_now();
    if (live->upstream.node && live->turn_wanted && !live->starts_over)
        mote_relay_send_wishes(live);
    if (live->turn_wanted && live->stride.put_off && !live->in_turn) {
        live->stride.put_off = mote_stride_passed(&live->stride, now);
        live->next_turn = mote_stride_end(&live->stride);
    }
    /* Whatever is wanted can ride with a tick that is about to come. */
    bool cannot_wait = live->turn_wanted && live->next_turn > now + 1.5 / MOTE_TICK_RATE;
    bool is_due = live->next_turn <= now || cannot_wait;
    /* Ticks that were put off run meanwhile, so that this one has no more to do than usual; and a joiner can begin
     * its replay. */
    bool has_early_work = live->stride.put_off || live->streams[MOTE_SEED_STREAM].start_wanted;
    bool catches_up = live->turn_wanted && has_early_work && live->next_turn > now + BRIEF_TURN;
    if (live->runner && !live->in_turn && (is_due || catches_up))
        start_turn(live, now, !is_due, false);

    double at = live->in_turn ? INFINITY : live->next_turn;
    double patience = mote_live_has_listeners(live, MOTE_EVENTS_PRESENCE) ? 0 : CHORES_PATIENCE;
    if (live->viewer_count || live->followers || live->presence.left.size)
        at = at < live->chores_at + patience ? at : live->chores_at;
    else if (!live->in_turn)
        at = fmin(at, live->touched_at + live->theater->options.sleep_after);
    if (isinf(at))
        mote_alarm_cancel(&live->theater->alarms, &live->alarm);
    else
        mote_alarm_set(&live->theater->alarms, &live->alarm, at);
}
