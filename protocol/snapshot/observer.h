/* Observes one system at each tick between two snapshots, for what the second snapshot alone could not show:
 * transient particles, which are born and die between the two, and where particles that can hit a collider were
 * first and last seen. Ticks count from the first snapshot. */
#ifndef MOTE_SNAPSHOT_OBSERVER_H
#define MOTE_SNAPSHOT_OBSERVER_H

#include "engine/world/world.h"
#include "protocol/snapshot/actual.h"
#include "protocol/snapshot/sent_formulas.h"
#include "protocol/snapshot/subset.h"

/* In one system, between two snapshots. */
#define MOTE_MAX_RECENT_BIRTHS (1u << 18)

/* A particle born since the last snapshot, and alive at the next. */
typedef struct {
    uint32_t id;
    mote_observation first;
} mote_newborn;

typedef struct {
    uint32_t serial;
    char effect[MOTE_NAME_SIZE], name[MOTE_NAME_SIZE];
    mote_buffer look;            /* as first seen */
    mote_sent_formulas formulas; /* likewise, with the clock that they had at the snapshot before */
    mote_view empty;             /* as last seen, but with no particles, names or look */
    bool has_left;               /* it is no longer in the world */

    /* These hold from one snapshot to the next. */
    mote_interruptions interruptions;
    uint32_t halvings;
    float longest_life; /* of a recent birth that is noted, unless lives can end early or it can collide */

    uint32_t next_tick; /* all before it have been seen */
    bool had_particles;
    mote_recent_birth *recent; /* in order of birth */
    uint32_t recent_count, recent_capacity;
    mote_word *attributes; /* of those, if the look has formulas */
    uint32_t attribute_count, attribute_capacity;
    mote_newborn *newborns; /* taken from `recent` at the snapshot, where they can collide */
    uint32_t newborn_count, newborn_capacity;
    mote_observation *observations; /* for each particle of the last snapshot; only those about to die need have one */
    uint32_t observation_count, observation_capacity;
} mote_observer;

/* In order of serial. Zeroed, it is empty. */
typedef struct {
    mote_observer *items;
    uint32_t count, capacity;
} mote_observers;

/* NULL when there is none. */
mote_observer *mote_observer_find(const mote_observers *observers, uint32_t serial);
/* NULL when out of memory. */
mote_observer *mote_observer_add(mote_observers *observers, const mote_view *view);
/* After a snapshot: drops the systems that have left, and what was seen of the others. */
void mote_observers_restart(mote_observers *observers);
void mote_observers_free(mote_observers *observers);

/* `captured` is the system at the last snapshot, or NULL. False when out of memory. */
bool mote_observer_tick(mote_observer *observer, const mote_view *view, const mote_subset *captured, uint32_t tick);
/* At the snapshot: leaves in `recent` only those that came and went since the last. */
void mote_observer_finish(mote_observer *observer, const mote_view *view, uint32_t span);
/* Moves what a finished observer saw to `to`, and takes the arrays that `to` had, to fill next. */
void mote_observer_hand_over(mote_observer *observer, mote_observer *to);
size_t mote_observer_bytes(const mote_observer *observer);
void mote_observer_free(mote_observer *observer);

#endif
