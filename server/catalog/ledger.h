/* What plays in a scene outside its document: one-shots and bursts, which count toward its budget until their last
 * particle must have died. It keeps the scene's own time, so that a pause holds them and a step ages them. */
#ifndef MOTE_LEDGER_H
#define MOTE_LEDGER_H

#include "protocol/document/actions.h"

typedef struct {
    char name[MOTE_NAME_SIZE]; /* empty for bursts */
    mote_load load;
    mote_load burst; /* of a burst of 1 on this one-shot */
    double until;
    bool stopped;
} mote_ledger_entry;

/* Zeroed, it is empty and paused. */
typedef struct {
    mote_ledger_entry *entries;
    uint32_t count, capacity;
    double scene_time, wall_time;
    float speed;
} mote_ledger;

typedef struct {
    mote_load load;
    uint32_t one_shots;
} mote_ledger_totals;

void mote_ledger_free(mote_ledger *ledger);
/* Moves on to `now`, in seconds on a steady clock, and drops what has ended. */
void mote_ledger_advance(mote_ledger *ledger, double now);
mote_ledger_totals mote_ledger_total(const mote_ledger *ledger);

/* False when out of memory. */
bool mote_ledger_add_one_shot(mote_ledger *ledger, const char *name, mote_load load, mote_load burst);
bool mote_ledger_add_burst(mote_ledger *ledger, mote_load load);
/* Valid until the ledger next changes. */
mote_ledger_entry *mote_ledger_find(const mote_ledger *ledger, const char *name);
void mote_ledger_remove(mote_ledger *ledger, mote_ledger_entry *entry);

#endif
