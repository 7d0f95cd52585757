/* The saved form is a list of runs of steps, either in successive ticks or in one tick. A run is the ticks since the
 * run before it, its first step's number, and its length times two, plus one if it lies in one tick. Then comes each
 * count less the one before, zigzag coded. A 0 is followed by how many more repeat it. */
#include "engine/world/admissions.h"

#include "engine/world/seek.h"

/* Room for the longest replay, and as much again of prewarming. */
#define MOST_STEPS (2 * MOTE_LONGEST_REPLAY)

static bool precedes(const mote_step_births *a, const mote_step_births *b) {
    return a->tick < b->tick || (a->tick == b->tick && a->number < b->number);
}

void mote_admissions_begin_step(mote_admissions *admissions, uint64_t tick) {
    bool is_same_tick = mote_admissions_have_step_in(admissions, tick);
    admissions->now = (mote_step_births){tick, is_same_tick ? admissions->now.number + 1 : 0, 0};
    admissions->has_stepped = true;
}

static bool append(mote_admissions *admissions, mote_step_births item) {
    if (admissions->count == admissions->capacity && admissions->first > admissions->count / 4) {
        admissions->count -= admissions->first;
        mote_copy(admissions->items, admissions->items + admissions->first, admissions->count * sizeof item);
        admissions->first = 0;
    }
    if (!mote_reserve(&admissions->items, &admissions->capacity, admissions->count + 1, sizeof item))
        return false;
    admissions->items[admissions->count++] = item;
    return true;
}

bool mote_admissions_close_step(mote_admissions *admissions) {
    bool is_closed =
        admissions->count > admissions->first && !precedes(&admissions->items[admissions->count - 1], &admissions->now);
    return is_closed || append(admissions, admissions->now);
}

uint32_t mote_admissions_left(mote_admissions *admissions) {
    while (admissions->next < admissions->count && precedes(&admissions->items[admissions->next], &admissions->now))
        admissions->next++;
    if (admissions->next == admissions->count || precedes(&admissions->now, &admissions->items[admissions->next]))
        return UINT32_MAX;
    return admissions->items[admissions->next].admitted - admissions->now.admitted;
}

uint64_t mote_admissions_forget(mote_admissions *admissions, uint64_t tick) {
    uint64_t until = 0;
    while (admissions->first < admissions->count &&
           (admissions->items[admissions->first].tick < tick || admissions->count - admissions->first > MOST_STEPS))
        until = admissions->items[admissions->first++].tick + 1;
    return until;
}

void mote_admissions_free(mote_admissions *admissions) {
    mote_release(admissions->items);
}

static mote_step_births step_after(mote_step_births step, bool in_one_tick) {
    return (mote_step_births){step.tick + !in_one_tick, in_one_tick ? step.number + 1 : 0, step.admitted};
}

static bool follows(const mote_step_births *item, bool in_one_tick) {
    mote_step_births expected = step_after(item[-1], in_one_tick);
    return item->tick == expected.tick && item->number == expected.number;
}

static void put_counts(mote_buffer *out, const mote_step_births *item, const mote_step_births *end, uint32_t before) {
    while (item < end) {
        int64_t change = (int64_t)item->admitted - before;
        mote_put_varint(out, (uint64_t)(change < 0 ? -2 * change - 1 : 2 * change));
        before = item++->admitted;
        uint32_t repeats = 0;
        for (; !change && item < end && item->admitted == before; item++)
            repeats++;
        if (!change)
            mote_put_varint(out, repeats);
    }
}

void mote_admissions_save(const mote_admissions *admissions, uint64_t tick, mote_buffer *out) {
    const mote_step_births *items = admissions->items;
    uint32_t first = admissions->count;
    while (first > admissions->first && items[first - 1].tick >= tick)
        first--;
    mote_step_births last = {0};
    for (uint32_t end = first; first < admissions->count; first = end) {
        bool in_one_tick = ++end < admissions->count && follows(&items[end], true);
        while (end < admissions->count && follows(&items[end], in_one_tick))
            end++;
        mote_put_varint(out, items[first].tick - last.tick);
        mote_put_varint(out, items[first].number);
        mote_put_varint(out, 2 * (uint64_t)(end - first) + in_one_tick);
        put_counts(out, items + first, items + end, last.admitted);
        last = items[end - 1];
    }
}

bool mote_admissions_load(mote_admissions *admissions, mote_reader in) {
    admissions->first = admissions->count = admissions->next = 0;
    for (mote_step_births step = {0}; mote_remaining(&in);) {
        step.tick += mote_get_varint(&in);
        step.number = (uint32_t)mote_get_varint(&in);
        uint64_t run = mote_get_varint(&in), repeats = 0;
        for (uint64_t i = 0; i < run / 2; i++) {
            step = i ? step_after(step, run % 2) : step;
            if (repeats) {
                repeats--;
            } else {
                uint64_t change = mote_get_varint(&in);
                step.admitted += (uint32_t)(change % 2 ? ~(change / 2) : change / 2);
                repeats = change ? 0 : mote_get_varint(&in);
            }
            if (in.failed || admissions->count == MOST_STEPS || !append(admissions, step))
                return false;
        }
        if (in.failed)
            return false;
    }
    return true;
}
