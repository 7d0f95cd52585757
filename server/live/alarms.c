#include "server/live/alarms.h"

#include "engine/base/assert.h"
#include "engine/base/memory.h"

#include <math.h>

static void place(mote_alarms *alarms, mote_alarm_entry entry, uint32_t slot) {
    alarms->heap[slot] = entry;
    entry.alarm->slot = slot;
}

/* Puts `entry` at `slot` of the binary heap, and moves it up or down to where it belongs. */
static void sift(mote_alarms *alarms, mote_alarm_entry entry, uint32_t slot) {
    const mote_alarm_entry *heap = alarms->heap;
    for (; slot > 1 && heap[slot / 2].at > entry.at; slot /= 2)
        place(alarms, heap[slot / 2], slot);
    for (uint32_t child; (child = slot * 2) <= alarms->count; slot = child) {
        if (child < alarms->count && heap[child + 1].at < heap[child].at)
            child++;
        if (heap[child].at >= entry.at)
            break;
        place(alarms, heap[child], slot);
    }
    place(alarms, entry, slot);
}

static void fire_due(uv_timer_t *timer);

static void arm(mote_alarms *alarms) {
    if (!alarms->count) {
        uv_timer_stop(&alarms->timer);
        return;
    }
    uv_update_time(alarms->timer.loop);
    /* Never 0 ms: libuv would run the timer again and again without polling for I/O. */
    double wait = fmax(1, fmin(ceil((alarms->heap[1].at - mote_server_time()) * 1000), 1e9));
    uv_timer_start(&alarms->timer, fire_due, (uint64_t)wait, 0);
}

static void fire_due(uv_timer_t *timer) {
    mote_alarms *alarms = timer->data;
    double now = mote_server_time();
    for (uint32_t left = alarms->count; left && alarms->count && alarms->heap[1].at <= now; left--) {
        mote_alarm *alarm = alarms->heap[1].alarm;
        mote_alarm_cancel(alarms, alarm);
        alarm->fire(alarm->data);
    }
    arm(alarms);
}

void mote_alarms_init(mote_alarms *alarms, uv_loop_t *loop) {
    *alarms = (mote_alarms){0};
    uv_timer_init(loop, &alarms->timer);
    alarms->timer.data = alarms;
}

bool mote_alarms_reserve(mote_alarms *alarms, uint32_t count) {
    return mote_reserve(&alarms->heap, &alarms->capacity, (size_t)count + 1, sizeof *alarms->heap);
}

void mote_alarm_set(mote_alarms *alarms, mote_alarm *alarm, double at) {
    if (alarm->slot && alarm->at == at)
        return;
    MOTE_ASSERT(alarm->slot ? alarms->heap[alarm->slot].alarm == alarm : alarms->count + 1 < alarms->capacity);
    alarm->at = at;
    sift(alarms, (mote_alarm_entry){at, alarm}, alarm->slot ? alarm->slot : ++alarms->count);
    if (alarm->slot == 1)
        arm(alarms);
}

void mote_alarm_cancel(mote_alarms *alarms, mote_alarm *alarm) {
    if (!alarm->slot)
        return;
    mote_alarm_entry last = alarms->heap[alarms->count--];
    if (last.alarm != alarm)
        sift(alarms, last, alarm->slot);
    alarm->slot = 0;
}
