/* Absolute deadlines, any number of them on one libuv timer. */
#ifndef MOTE_ALARMS_H
#define MOTE_ALARMS_H

#include <stdbool.h>
#include <stdint.h>
#include <uv.h>

typedef struct {
    void (*ring)(void *data);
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

/* The server's clock, in seconds: near Unix time, but it never jumps. Safe on any thread. */
double mote_now(void);

void mote_alarms_init(mote_alarms *alarms, uv_loop_t *loop);
/* Makes room for `count` alarms, so that setting one never fails. */
bool mote_alarms_reserve(mote_alarms *alarms, uint32_t count);
/* An alarm rings once, and not before `at`. Setting it again moves it. */
void mote_alarm_set(mote_alarms *alarms, mote_alarm *alarm, double at);
void mote_alarm_cancel(mote_alarms *alarms, mote_alarm *alarm);

#endif
