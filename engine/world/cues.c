/* The scene's show. Each cue fires at the start of the tick nearest its time; those of one tick go by time, then name.
 */
#include "engine/world/waking.h"

/* No period is shorter than a tick, so a cue fires at most once in one. */
static uint64_t period_of(const mote_cue *cue) {
    int64_t every = mote_units_in(cue->every);
    return every > MOTE_UNITS_A_TICK ? (uint64_t)every : MOTE_UNITS_A_TICK;
}

static uint64_t origin_of(const mote_cue *cue) {
    return (uint64_t)mote_units_in(cue->at) + MOTE_UNITS_A_TICK / 2;
}

uint64_t mote_firings_before(const mote_cue *cue, uint64_t round_tick) {
    if (!mote_is_set(cue->every))
        return mote_ticks_in(cue->at) < round_tick;
    uint64_t end = round_tick * MOTE_UNITS_A_TICK, origin = origin_of(cue);
    return end > origin ? (end - origin - 1) / period_of(cue) + 1 : 0;
}

uint64_t mote_tick_of_firing(const mote_cue *cue, uint64_t number) {
    if (!mote_is_set(cue->every))
        return number ? MOTE_NO_TICK : mote_ticks_in(cue->at);
    return (origin_of(cue) + number * period_of(cue)) / MOTE_UNITS_A_TICK;
}

static uint64_t length_of(float loop) {
    return mote_is_set(loop) ? mote_ticks_in(loop) : MOTE_NO_TICK;
}

uint64_t mote_round_length(const mote_scene *scene) {
    return length_of(scene->loop);
}

uint64_t mote_round_tick(const mote_world *world) {
    return world->show_clock % mote_round_length(world->scene);
}

uint64_t mote_carry_show_clock(uint64_t show_clock, float loop_before, float loop_after) {
    uint64_t round_tick = show_clock % length_of(loop_before), length = length_of(loop_after);
    return (show_clock - round_tick) / length * length + (round_tick < length ? round_tick : 0);
}

static bool comes_first(const mote_queued_cue *a, const mote_queued_cue *b) {
    return a->round_tick != b->round_tick ? a->round_tick < b->round_tick
           : a->at != b->at               ? a->at < b->at
                                          : a->cue < b->cue;
}

static void sift_down(mote_cue_queue *schedule, uint32_t at) {
    mote_queued_cue *heap = schedule->heap, moving = heap[at];
    for (uint32_t child; (child = 2 * at + 1) < schedule->count; at = child) {
        child += child + 1 < schedule->count && comes_first(&heap[child + 1], &heap[child]);
        if (!comes_first(&heap[child], &moving))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static void update_schedule(mote_world *world) {
    mote_cue_queue *schedule = &world->schedule;
    const mote_map *cues = &world->scene->cues;
    if (schedule->is_current)
        return;
    schedule->is_current = mote_reserve(&schedule->heap, &schedule->capacity, cues->count, sizeof(mote_queued_cue));
    schedule->count = schedule->is_current ? cues->count : 0;
    world->failed |= !schedule->is_current;
    uint64_t round_tick = mote_round_tick(world);
    for (uint32_t i = 0; i < schedule->count; i++) {
        const mote_cue *cue = cues->entries[i].item.value;
        uint64_t number = mote_firings_before(cue, round_tick);
        schedule->heap[i] = (mote_queued_cue){mote_tick_of_firing(cue, number), number, cue->at, i, MOTE_FROM_CUE};
    }
    for (uint32_t i = schedule->count / 2; i-- > 0;)
        sift_down(schedule, i);
}

uint64_t mote_ticks_to_next_cue(mote_world *world) {
    uint64_t round_tick = mote_round_tick(world), next = mote_round_length(world->scene);
    if (!world->scene->cues.count && !world->undo.size)
        return MOTE_NO_TICK;
    update_schedule(world);
    if (world->schedule.count && world->schedule.heap[0].round_tick < next)
        next = world->schedule.heap[0].round_tick;
    return round_tick ? next - round_tick : 0;
}

/* A one-shot that will be over before a waking ends is only counted, since the count names those after it. */
static bool fire(mote_world *world, mote_queued_cue *firing) {
    const mote_cue *cue = world->scene->cues.entries[firing->cue].item.value;
    const mote_waking *waking = world->waking;
    uint64_t span = waking ? waking->cues[firing->cue].span : 0, next = firing->number + 1;
    if (span && world->tick + span < waking->end)
        world->cue_shots++;
    else if (!mote_apply_edit(world, mote_read(cue->edit.data, cue->edit.size), firing->source))
        return false;
    uint64_t thinned = waking ? mote_firings_before(cue, waking->thin_until) : 0;
    firing->number = thinned > next ? thinned - 1 : next;
    world->cue_shots += span ? (uint32_t)(firing->number - next) : 0;
    firing->round_tick = mote_tick_of_firing(cue, firing->number);
    firing->source = MOTE_FROM_REPEAT;
    return true;
}

bool mote_run_cues(mote_world *world) {
    mote_cue_queue *schedule = &world->schedule;
    uint64_t round_tick = mote_round_tick(world);
    if (round_tick == 0 && !mote_undo_cues(world))
        return false;
    update_schedule(world);
    world->show_clock++;
    for (; schedule->count && schedule->heap[0].round_tick == round_tick; sift_down(schedule, 0))
        if (!fire(world, &schedule->heap[0]))
            return false;
    return true;
}
