/* Absolute deadlines, any number of them on one libuv timer. */
#ifndef MOTE_LIVE_ALARMS_H
#define MOTE_LIVE_ALARMS_H

#include "server/base/clock.h"

#include <stdbool.h>
#include <stdint.h>
#include <uv.h>

typedef struct {
    void (*fire)(void *data);
    void *data;
    double at;
    uint32_t slot; /* from 1; 0 when not set */
} mote_alarm;

/* The time is repeated here, so that ordering the heap reads nothing else. */
typedef struct {
    double at;
    mote_alarm *alarm;
} mote_alarm_entry;

typedef struct {
    uv_timer_t timer;
    mote_alarm_entry *heap;
    uint32_t count, capacity;
} mote_alarms;

void mote_alarms_init(mote_alarms *alarms, uv_loop_t *loop);
/* Makes room for `count` alarms, so that setting one never fails. */
bool mote_alarms_reserve(mote_alarms *alarms, uint32_t count);
/* An alarm fires once, and not before `at` by mote_server_time. Setting it again moves it. */
void mote_alarm_set(mote_alarms *alarms, mote_alarm *alarm, double at);
void mote_alarm_cancel(mote_alarms *alarms, mote_alarm *alarm);

#endif
