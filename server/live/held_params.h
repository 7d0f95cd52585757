/* Live values of params, on their way into a running world. They wait for the next tick, where the last for each param
 * wins. A few in a row go in as they come. A slider sends one each tick for as long as it moves, and the envelope of an
 * edit alone would then cost each viewer most of a kilobyte a second. So a steady stream goes in every third tick or
 * so, and each value eases until the next is due, which keeps the motion smooth. */
#ifndef MOTE_LIVE_HELD_PARAMS_H
#define MOTE_LIVE_HELD_PARAMS_H

#include "engine/base/bytes.h"

/* Zeroed, it is empty. */
typedef struct {
    mote_buffer edit;
    uint64_t since;      /* the tick at which the first of them came */
    uint64_t paid_until; /* the tick by which those so far would have gone in, at the steady rate */
    mote_buffer easing;  /* the last that went in eased, as they came */
    uint64_t eased_by;   /* the tick at which those arrive */
} mote_held_params;

/* Takes a copy of `edit`, unless it does more than set params or too many are held. */
bool mote_hold_params(mote_held_params *held, const uint8_t *edit, size_t size, uint64_t tick);
/* Whether `edit` is to be applied at this tick, and then emptied. `speed` is the clock's. */
bool mote_held_params_are_due(mote_held_params *held, uint64_t tick, float speed);
/* Before anything else happens to the world, such as a pause, values must be exactly as they were last set. This puts
 * those that are still easing in front of `edit`, with no ease. */
void mote_hurry_params(mote_held_params *held, uint64_t tick);
void mote_held_params_free(mote_held_params *held);

#endif
