/* An instance's state, and the beginning and end of its epochs. An epoch is one unbroken run of a world, and has one
 * runner. When it ends, every viewer needs a new baseline. A served recording begins one for each take, in one runner.
 *
 * Sleep. An instance that has had no viewer and no request for `sleep_after` seconds runs one last task, which
 * compresses its world. If it is still idle when that comes back, it frees its runner and cancels its alarm, and then
 * costs only those bytes. Waking begins an epoch whose first task restores the world and moves it on by the time slept.
 * With no such world, as after a restart or a takeover, an epoch begins from the document, at the stored progress. */
#include "server/live/instance_state.h"

#include "engine/base/assert.h"

#include <math.h>
#include <stdlib.h>

#define RETRY_SECONDS 1

#define TO(state) (1u << MOTE_INSTANCE_##state)

bool mote_instance_is_awake(const mote_instance *instance) {
    return instance->state != MOTE_INSTANCE_ASLEEP && instance->state != MOTE_INSTANCE_DESTROYED;
}

bool mote_instance_has_task(const mote_instance *instance) {
    return 1u << instance->state & (TO(RUNNING) | TO(FALLING_ASLEEP) | TO(RESTARTING));
}

void mote_instance_set_state(mote_instance *instance, mote_instance_state state) {
    /* Any state may also stay as it is, or become DESTROYED. */
    const uint32_t next_states[MOTE_INSTANCE_DESTROYED + 1] = {
        [MOTE_INSTANCE_ASLEEP] = TO(WAITING) | TO(RELAYING) | TO(BETWEEN_EPOCHS),
        [MOTE_INSTANCE_BETWEEN_EPOCHS] = TO(WAITING) | TO(RELAYING) | TO(ASLEEP),
        [MOTE_INSTANCE_RELAYING] = TO(BETWEEN_EPOCHS) | TO(ASLEEP),
        [MOTE_INSTANCE_WAITING] = TO(RUNNING) | TO(FALLING_ASLEEP) | TO(BETWEEN_EPOCHS) | TO(ASLEEP),
        [MOTE_INSTANCE_RUNNING] = TO(WAITING) | TO(RESTARTING),
        [MOTE_INSTANCE_FALLING_ASLEEP] = TO(WAITING) | TO(RESTARTING),
        [MOTE_INSTANCE_RESTARTING] = TO(WAITING),
    };
    MOTE_ASSERT(state == instance->state || 1u << state & (next_states[instance->state] | TO(DESTROYED)));
    MOTE_ASSERT(state == MOTE_INSTANCE_DESTROYED || (state >= MOTE_INSTANCE_WAITING) == (instance->runner != NULL));
    instance->scheduler->counters.awake_scenes -= mote_instance_is_awake(instance);
    instance->state = state;
    instance->scheduler->counters.awake_scenes += mote_instance_is_awake(instance);
    if (!mote_instance_is_awake(instance))
        mote_alarm_cancel(&instance->scheduler->alarms, &instance->wakeup.alarm);
}

void mote_instance_set_figures(mote_instance *instance, uint32_t particles, float pace) {
    instance->scheduler->counters.particles += (uint64_t)particles - instance->particles;
    instance->scheduler->counters.slowed_scenes += (uint64_t)((pace < 1) - (instance->pace < 1));
    instance->particles = particles;
    instance->pace = pace;
}

mote_scene_progress mote_instance_stored_progress(const mote_instance *instance) {
    const mote_instance_hooks *hooks = &instance->hooks;
    return hooks->progress ? hooks->progress(hooks->owner) : (mote_scene_progress){.speed = 1};
}

void mote_instance_set_sleep_state(mote_instance *instance, mote_sleep_state sleep) {
    instance->scheduler->counters.sleeping_bytes += (uint64_t)sleep.world.size - instance->sleep.world.size;
    mote_buffer_free(&instance->sleep.world);
    instance->sleep = sleep;
}

static mote_runner *create_runner(mote_instance *instance, mote_scene_progress progress) {
    mote_scheduler *scheduler = instance->scheduler;
    mote_sleep_state *sleep = &instance->sleep;
    mote_epoch_start epoch = {progress.tick, scheduler->options.budget, progress.show_clock};
    mote_scene *scene = NULL;
    if (sleep->world.size) {
        double seconds_slept = fmax(mote_server_time() - sleep->tick_time, 0);
        epoch.elapsed = (uint64_t)(seconds_slept * MOTE_TICK_RATE * instance->speed + 0.5);
        epoch.tick = instance->tick + epoch.elapsed;
    } else if (!(scene = instance->hooks.copy_scene(instance->hooks.owner))) {
        return NULL;
    }
    mote_runner *runner = mote_runner_create(scheduler->pool, scene, &epoch, ++scheduler->last_epoch, instance->speed);
    if (!runner)
        return NULL;
    instance->tick = epoch.tick;
    runner->compiled = instance->hooks.recording;
    runner->take = sleep->world.size ? sleep->take : 0;
    runner->recorded = sleep->recorded;
    runner->compressed_world = sleep->world;
    sleep->world.data = NULL;
    mote_instance_set_sleep_state(instance, (mote_sleep_state){0});
    return runner;
}

void mote_instance_begin_epoch(mote_instance *instance, mote_scene_progress progress) {
    MOTE_ASSERT(!instance->runner && !instance->commands.first);
    if (instance->upstream.node) {
        instance->next_task_at = INFINITY;
        mote_instance_set_state(instance, MOTE_INSTANCE_RELAYING);
        return;
    }
    instance->runner = create_runner(instance, progress);
    instance->epoch_began = mote_server_time();
    instance->next_task_at = instance->runner ? 0 : instance->epoch_began + RETRY_SECONDS;
    instance->task.is_short = false;
    mote_instance_set_state(instance, instance->runner ? MOTE_INSTANCE_WAITING : MOTE_INSTANCE_BETWEEN_EPOCHS);
}

void mote_instance_end_epoch(mote_instance *instance, mote_instance_state next) {
    mote_players_end_epoch(instance);
    MOTE_EACH_STREAM (stream, &instance->audience)
        mote_stream_reset(stream);
    /* A gap in the sequence tells other nodes that their viewers need baselines too. */
    for (mote_downstream *downstream = instance->downstream; downstream; downstream = downstream->next)
        downstream->sequence++;
    mote_commands_clear(&instance->commands);
    instance->deferral.deferred_ticks = 0;
    mote_instance_set_figures(instance, 0, 1);
    if (mote_instance_has_task(instance)) {
        /* This is called again when the task has finished. */
        MOTE_ASSERT(next == MOTE_INSTANCE_DESTROYED);
        mote_runner_abandon(instance->runner);
    } else if (instance->runner) {
        mote_encoders_drop(instance);
        mote_runner_discard(instance->runner);
        instance->runner = NULL;
    }
    mote_instance_set_state(instance, next);
}

void mote_instance_answer_inspections(mote_instance *instance, uint32_t count, bool was_read) {
    for (; count && instance->inspections; count--) {
        mote_inspection inspection = *instance->inspections;
        free(instance->inspections);
        instance->inspections = inspection.next;
        if (inspection.done)
            inspection.done(inspection.data, was_read);
    }
}

void mote_instance_replace_epoch(mote_instance *instance) {
    if (mote_instance_has_task(instance)) {
        mote_runner_abandon(instance->runner);
        mote_instance_set_state(instance, MOTE_INSTANCE_RESTARTING);
        return;
    }
    mote_instance_end_epoch(instance,
                            mote_instance_is_awake(instance) ? MOTE_INSTANCE_BETWEEN_EPOCHS : MOTE_INSTANCE_ASLEEP);
    instance->speed = mote_instance_stored_progress(instance).speed;
    instance->wakeup.input_changed = true;
    mote_instance_set_sleep_state(instance, (mote_sleep_state){0});
    mote_instance_answer_inspections(instance, UINT32_MAX, false);
    if (instance->state == MOTE_INSTANCE_BETWEEN_EPOCHS)
        mote_instance_begin_epoch(instance, mote_instance_stored_progress(instance));
}

/* The next epoch starts from the document, so writes survive; one-shots and particles do not. */
void mote_instance_recover(mote_instance *instance) {
    if (instance->hooks.say)
        instance->hooks.say(instance->hooks.owner, "ran out of memory, and starts again from its document");
    mote_instance_end_epoch(instance, MOTE_INSTANCE_BETWEEN_EPOCHS);
    instance->next_task_at = instance->epoch_began + RETRY_SECONDS;
    MOTE_EACH_STREAM (stream, &instance->audience)
        stream->baseline_wanted = stream->viewer_count > 0;
    mote_instance_answer_inspections(instance, UINT32_MAX, false);
}

void mote_instance_fall_asleep(mote_instance *instance) {
    MOTE_ASSERT(!instance->audience.viewer_count && !instance->downstream && !instance->inspections);
    mote_instance_end_epoch(instance, MOTE_INSTANCE_ASLEEP);
    instance->audience.remote = (mote_remote_audience){0};
    if (instance->hooks.fell_asleep && !instance->upstream.node)
        instance->hooks.fell_asleep(instance->hooks.owner);
}

void mote_instance_release(mote_instance *instance) {
    if (--instance->references)
        return;
    MOTE_ASSERT(instance->state == MOTE_INSTANCE_DESTROYED && !instance->runner && !instance->wakeup.alarm.slot);
    MOTE_EACH_STREAM (stream, &instance->audience)
        mote_release(stream->viewers);
    mote_buffer_free(&instance->audience.presence.joined);
    mote_buffer_free(&instance->audience.presence.left);
    mote_buffer_free(&instance->closings);
    free(instance);
}
