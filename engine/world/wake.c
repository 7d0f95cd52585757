/* Waking: advancing a world over a long sleep in bounded time.
 *
 * Only particles born within one lifetime of the end can still be alive, so little needs simulating:
 *
 *   1. show_analysis.c finds each effect's longest lifetime and its cost, whatever the cues do.
 *   2. This file chooses the longest window of replay that a fixed amount of work allows.
 *   3. skip.c moves the control state to the start of that window, with no particles.
 *   4. Ordinary steps run the window. Each effect is simulated for its last lifetime, and ends as if it had never
 * slept.
 *   5. unreplayed.c resumes the effects that have a solver or outlive the window, with the particles that they had.
 *
 * The air waits through step 3, and flows again in step 4, so that a viewer can replay those ticks.
 *
 * Work is counted, never timed, so every copy of a world wakes to the same bits. */
#include "engine/world/seek.h"
#include "engine/world/waking.h"

/* Replays of up to MOTE_REPLAY_TICKS are always made. This is for longer ones, and for the control state's ticks. */
#define REPLAY_WORK 5e8
#define LONGEST_REPLAY ((uint64_t)64 * MOTE_REPLAY_TICKS)

static uint64_t replay_length(const mote_waking *waking, mote_peak_cost peak) {
    return peak.lifetime < waking->slept ? peak.lifetime : waking->slept;
}

static bool interacts(const mote_effect *effect) {
    for (uint32_t s = 0; s < effect->systems.count; s++)
        if (((const mote_system *)effect->systems.entries[s].item.value)->interaction.value)
            return true;
    return false;
}

uint64_t mote_first_replayed_tick(const mote_world *world, const char *name) {
    const mote_waking *waking = world->waking;
    uint64_t length = replay_length(waking, mote_peak_cost_of(world, name));
    return length <= waking->window && !interacts(mote_definition_of(world, name)) ? waking->end - length
                                                                                   : MOTE_NO_TICK;
}

typedef struct {
    uint64_t limit, longest;
    double work;
} replay_total;

static void add_replay(replay_total *total, const mote_waking *waking, mote_peak_cost peak, double copies) {
    uint64_t length = replay_length(waking, peak);
    if (length > total->limit)
        return;
    total->longest = length > total->longest ? length : total->longest;
    /* What a joiner could replay gets as much work as a joiner would. If it were left out, joins would be key frames.
     */
    double share = length <= MOTE_LONGEST_REPLAY ? REPLAY_WORK / MOTE_MOST_REPLAY_WORK : 1;
    total->work += length > MOTE_REPLAY_TICKS + 2 ? (double)length * peak.work * copies * share : 0;
}

static uint64_t choose_window(const mote_world *world) {
    const mote_waking *waking = world->waking;
    for (uint64_t limit = LONGEST_REPLAY;; limit /= 2) {
        replay_total total = {.limit = limit + 2};
        for (uint32_t i = 0; i < waking->peaks.count; i++)
            add_replay(&total, waking, *(const mote_peak_cost *)waking->peaks.entries[i].item.value, 1);
        for (const mote_cue_cost *cue = waking->cues; cue < waking->cues + world->scene->cues.count; cue++)
            add_replay(&total, waking, cue->shot, 1 + cue->firings * (double)cue->span);
        total.work +=
            (double)total.longest * (waking->tick_work + waking->cue_work + mote_air_work(&world->scene->air));
        if (total.work <= REPLAY_WORK || limit <= MOTE_REPLAY_TICKS)
            return total.longest;
    }
}

static bool begin_waking(mote_world *world) {
    world->waking->window = choose_window(world);
    for (uint32_t i = 0; i < mote_effect_count(world); i++) {
        mote_effect_state *effect = mote_effect_at(world, i);
        effect->simulate_from = mote_first_replayed_tick(world, effect->name);
        effect->born_until = mote_effect_particles(effect) ? world->tick : 0;
        bool is_replaced = effect->simulate_from > world->tick && effect->simulate_from != MOTE_NO_TICK;
        if (is_replaced && !mote_clear_effect(effect))
            return false;
    }
    return true;
}

static bool replay(mote_world *world, mote_wake_listener *listener, void *context) {
    for (uint64_t end = world->waking->end;;) {
        MOTE_ASSERT(world->tick <= end);
        if (listener && end - world->tick <= MOTE_LONGEST_REPLAY && !listener(context, world))
            return false;
        if (world->tick == end)
            return true;
        if (!mote_world_step(world) || (world->tick % MOTE_TICK_RATE == 0 && !mote_expire_one_shots(world)))
            return false;
    }
}

bool mote_world_wake(mote_world *world, uint64_t ticks, mote_wake_listener *listener, void *context) {
    if (!ticks)
        return !listener || listener(context, world);
    mote_waking waking = {.end = world->tick + ticks, .slept = ticks};
    mote_world_options options = world->options;
    world->options.nanoseconds = NULL;
    world->waking = &waking;
    world->seeking = true;
    bool done = mote_analyse_show(world, &waking) && begin_waking(world) &&
                mote_skip_to(world, waking.end - waking.window) && replay(world, listener, context) &&
                mote_finish_waking(world);
    world->seeking = false;
    world->waking = NULL;
    world->options = options;
    mote_free_show_analysis(&waking);
    done = done && mote_retire_finished(world);
    /* Nobody is notified of what happened during the sleep. */
    world->notification_count = 0;
    return done;
}
