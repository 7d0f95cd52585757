/* A scene's life: creation, sleep, waking, and the commands that it is given. */
#include "server/live/parts.h"
#include "server/prefetch.h"

#include <math.h>
#include <stdlib.h>

mote_progress mote_live_progress(const mote_live *live) {
    return live->hooks.progress && !live->is_new ? live->hooks.progress(live->hooks.owner)
                                                 : (mote_progress){.speed = 1};
}

void mote_live_keep(mote_live *live, mote_buffer packed) {
    live->theater->counters.sleeping_bytes += (uint64_t)packed.size - live->dormant.size;
    mote_buffer_free(&live->dormant);
    live->dormant = packed;
}

void mote_live_touch(mote_live *live) {
    live->touched_at = mote_now();
    if (live->awake || live->destroyed)
        return;
    live->awake = true;
    live->theater->counters.awake_scenes++;
    mote_live_begin_epoch(live);
    mote_live_schedule(live);
}

static void stop_running(mote_live *live) {
    live->theater->counters.awake_scenes -= live->awake;
    live->awake = false;
    mote_alarm_cancel(&live->theater->alarms, &live->alarm);
    mote_live_end_epoch(live);
}

static void fall_asleep(mote_live *live) {
    stop_running(live);
    live->elsewhere = (mote_elsewhere){0};
    if (live->hooks.fell_asleep && !live->upstream.node)
        live->hooks.fell_asleep(live->hooks.owner);
}

static bool is_idle(const mote_live *live, double now) {
    if (live->viewer_count || live->followers || now < live->touched_at + live->theater->options.sleep_after)
        return false;
    bool busy = live->in_turn || live->commands.first || live->inspections ||
                (live->runner && (!live->runner->world || live->runner->commands.first));
    return !busy;
}

bool mote_live_sleep_if_idle(mote_live *live, double now, bool packed) {
    if (!is_idle(live, now)) {
        if (packed)
            mote_live_keep(live, (mote_buffer){0});
        return false;
    }
    if (!packed && live->runner) {
        mote_live_start_packing(live, now);
        return false;
    }
    fall_asleep(live);
    return true;
}

static void wake_up(void *data) {
    mote_live *live = data;
    mote_prefetch(live, sizeof *live);
    double now = mote_now();
    mote_pool_gather(live->theater->pool);
    if (now >= live->chores_at) {
        live->chores_at = now + MOTE_PRESENCE_INTERVAL;
        for (uint32_t index = 0; index < MOTE_STREAMS; index++)
            mote_stream_do_chores(&live->streams[index], now);
        mote_live_send_presence(live);
        mote_live_report_dropped(live);
        mote_relay_do_chores(live, now);
    }
    if (mote_live_sleep_if_idle(live, now, false))
        return;
    if (!live->runner && now >= live->next_turn)
        mote_live_begin_epoch(live);
    mote_live_schedule(live);
}

mote_live *mote_live_reserve(mote_theater *theater) {
    mote_live *live = mote_alarms_reserve(&theater->alarms, theater->scenes + 1) ? malloc(sizeof *live) : NULL;
    if (!live)
        return NULL;
    theater->scenes++;
    *live = (mote_live){.theater = theater, .holders = 1, .alarm = {.ring = wake_up, .data = live}};
    for (uint32_t index = 0; index < MOTE_STREAMS; index++)
        live->streams[index].live = live;
    live->speed = live->pace = 1;
    return live;
}

void mote_live_begin(mote_live *live, const mote_live_hooks *hooks, bool is_new) {
    live->hooks = *hooks;
    live->is_new = is_new;
    live->speed = mote_live_progress(live).speed;
    if (is_new)
        mote_live_touch(live);
}

void mote_live_release(mote_live *live) {
    if (--live->holders)
        return;
    for (uint32_t index = 0; index < MOTE_STREAMS; index++)
        mote_release(live->streams[index].viewers);
    mote_buffer_free(&live->presence.joined);
    mote_buffer_free(&live->presence.left);
    free(live);
}

void mote_live_destroy(mote_live *live) {
    live->destroyed = true;
    live->theater->scenes--;
    for (uint32_t index = 0; index < MOTE_STREAMS; index++)
        MOTE_EACH_VIEWER (viewer, &live->streams[index])
            mote_viewer_close(viewer, MOTE_CLOSE_DELETED, "the scene was deleted");
    mote_relay_drop_followers(live, INFINITY);
    mote_live_keep(live, (mote_buffer){0});
    stop_running(live);
    mote_live_answer_inspections(live, UINT32_MAX, false);
    mote_live_release(live);
}

bool mote_live_is_awake(const mote_live *live) {
    return live->awake;
}

double mote_live_take_work(mote_live *live) {
    double seconds = live->work;
    live->work = 0;
    return seconds;
}

static void queue(mote_live *live, const mote_command *command, const uint8_t *edit) {
    mote_command *copy = live->runner ? malloc(sizeof *copy + command->edit_size) : NULL;
    if (copy) {
        *copy = *command;
        mote_copy(copy->edit, edit, command->edit_size);
        mote_commands_append(&live->commands, &(mote_commands){copy, copy});
    } else if (live->runner) {
        live->lost_command = true;
    }
    live->turn_wanted = true;
    mote_live_schedule(live);
}

void mote_live_edit(mote_live *live, const uint8_t *edit, size_t size) {
    if (size)
        queue(live, &(mote_command){.kind = MOTE_COMMAND_EDIT, .edit_size = size}, edit);
}

void mote_live_set_speed(mote_live *live, float speed) {
    if (speed == live->speed)
        return;
    mote_live_touch(live);
    live->speed = speed;
    queue(live, &(mote_command){.kind = MOTE_COMMAND_SPEED, .speed = speed}, NULL);
}

float mote_live_speed(const mote_live *live) {
    return live->speed;
}

float mote_live_pace(const mote_live *live) {
    return live->pace;
}

void mote_live_step(mote_live *live, uint32_t ticks) {
    mote_live_set_speed(live, 0);
    mote_live_touch(live);
    queue(live, &(mote_command){.kind = MOTE_COMMAND_STEP, .ticks = ticks}, NULL);
}

void mote_live_inspect(mote_live *live, void (*look)(void *data, const mote_world *world),
                       void (*done)(void *data, bool looked), void *data) {
    mote_live_touch(live);
    mote_inspection *inspection = live->runner ? malloc(sizeof *inspection) : NULL;
    if (!inspection) {
        done(data, false);
        return;
    }
    *inspection = (mote_inspection){.look = look, .done = done, .data = data};
    *(live->inspections ? &live->last_inspection->next : &live->inspections) = inspection;
    live->last_inspection = inspection;
    queue(live, &(mote_command){.kind = MOTE_COMMAND_INSPECT, .inspection = inspection}, NULL);
}

void mote_live_answer_inspections(mote_live *live, uint32_t count, bool looked) {
    for (; count && live->inspections; count--) {
        mote_inspection inspection = *live->inspections;
        free(live->inspections);
        live->inspections = inspection.next;
        inspection.done(inspection.data, looked);
    }
}
