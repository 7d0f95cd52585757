/* Admissions: how many births a system took in each step in which it had to drop some.
 *
 * What a capacity or the world's budget drops depends on the older particles, which a replay lacks. But the births of
 * a step come in a fixed order, and once one is dropped so are all the rest. So one count says which were made, and a
 * replay that obeys the counts needs neither the capacity nor the older particles. */
#ifndef MOTE_ADMISSIONS_H
#define MOTE_ADMISSIONS_H

#include "engine/base/bytes.h"

/* Prewarming takes many steps in one tick, and `number` counts those before this one. */
typedef struct {
    uint64_t tick;
    uint32_t number, admitted;
} mote_step_births;

/* Zeroed, it is empty and ready. */
typedef struct {
    mote_step_births *items; /* in order of step; those before `first` are forgotten */
    uint32_t first, count, capacity;
    uint32_t next;        /* in a replay, the first item that is not of an earlier step */
    mote_step_births now; /* the present step, and its births so far */
    bool has_stepped;
} mote_admissions;

static inline bool mote_admissions_have_step_in(const mote_admissions *admissions, uint64_t tick) {
    return admissions->has_stepped && admissions->now.tick == tick;
}

void mote_admissions_begin_step(mote_admissions *admissions, uint64_t tick);
/* Notes that the present step admits no more. False when out of memory. */
bool mote_admissions_close_step(mote_admissions *admissions);
/* In a replay: how many more the present step admits. */
uint32_t mote_admissions_left(mote_admissions *admissions);

/* Forgets the steps before `tick`, and the oldest of too many. Returns one past the last tick forgotten, or 0. */
uint64_t mote_admissions_forget(mote_admissions *admissions, uint64_t tick);
void mote_admissions_free(mote_admissions *admissions);

/* Writes those from `tick` on: one or two bytes for a count that differs from the last, and less for a repeat. */
void mote_admissions_save(const mote_admissions *admissions, uint64_t tick, mote_buffer *out);
/* False when malformed or out of memory. */
bool mote_admissions_load(mote_admissions *admissions, mote_reader in);

#endif
