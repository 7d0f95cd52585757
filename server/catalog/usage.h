/* A scene's usage of its budget by what plays outside its document: one-shots and bursts, which count until their last
 * particle must have died. It keeps the scene's own time, so that a pause holds them and a step ages them. */
#ifndef MOTE_CATALOG_USAGE_H
#define MOTE_CATALOG_USAGE_H

#include "protocol/document/actions.h"

typedef struct {
    char name[MOTE_NAME_SIZE]; /* empty for bursts */
    mote_load load;
    mote_load burst; /* of a burst of 1 on this one-shot */
    double until;
    bool stopped;
} mote_usage_entry;

/* Zeroed, it is empty and paused. */
typedef struct {
    mote_usage_entry *entries;
    uint32_t count, capacity;
    double scene_time, wall_time;
    float speed;
} mote_usage;

typedef struct {
    mote_load load;
    uint32_t one_shots;
} mote_usage_totals;

void mote_usage_free(mote_usage *usage);
/* Moves on to `now`, in seconds on a steady clock, and drops what has ended. */
void mote_usage_advance(mote_usage *usage, double now);
mote_usage_totals mote_usage_total(const mote_usage *usage);

/* False when out of memory. */
bool mote_usage_add_one_shot(mote_usage *usage, const char *name, mote_load load, mote_load burst);
bool mote_usage_add_burst(mote_usage *usage, mote_load load);
/* Valid until the usage next changes. */
mote_usage_entry *mote_usage_find(const mote_usage *usage, const char *name);
void mote_usage_remove(mote_usage *usage, mote_usage_entry *entry);

#endif
