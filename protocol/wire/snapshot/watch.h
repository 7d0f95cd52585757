/* What the ticks between two snapshots show of one system, and the second snapshot cannot: the particles that were born
 * and died between them, and where those that can hit a collider were first and last seen. Ticks count from the first
 * snapshot. */
#ifndef MOTE_SNAPSHOT_WATCH_H
#define MOTE_SNAPSHOT_WATCH_H

#include "engine/world/interruptions.h"
#include "protocol/wire/snapshot/truth.h"

/* In one system, between two snapshots. */
#define MOTE_MOST_YOUNG (1u << 18)

/* A particle born since the last snapshot, and alive at the next. */
typedef struct {
    uint32_t id;
    mote_sighting first;
} mote_newborn;

typedef struct {
    uint32_t serial;
    char effect[MOTE_NAME_SIZE], name[MOTE_NAME_SIZE];
    mote_buffer look; /* as first seen */
    mote_view empty;  /* as last seen, but with no particles, names or look */
    bool has_left;    /* it is no longer in the world */

    /* These hold from one snapshot to the next. */
    mote_interruptions interruptions;
    uint32_t halvings;
    float longest_life; /* of a young particle that is noted, unless lives can end early or it can collide */

    uint32_t next_tick; /* all before it have been seen */
    bool had_particles;
    mote_young *young; /* in order of birth */
    uint32_t young_count, young_capacity;
    mote_newborn *newborns; /* taken from `young` at the snapshot, where they can collide */
    uint32_t newborn_count, newborn_capacity;
    mote_sighting *sightings; /* for each living slot of the track; only those about to die need have one */
    uint32_t sighting_count, sighting_capacity;
} mote_watch;

/* In order of serial. Zeroed, it is empty. */
typedef struct {
    mote_watch *items;
    uint32_t count, capacity;
} mote_watches;

/* NULL when there is none. */
mote_watch *mote_watch_find(const mote_watches *watches, uint32_t serial);
/* NULL when out of memory. */
mote_watch *mote_watch_add(mote_watches *watches, const mote_view *view);
/* After a snapshot: drops the systems that have left, and what was seen of the others. */
void mote_watches_restart(mote_watches *watches);
void mote_watches_free(mote_watches *watches);

/* `track` is the system at the last snapshot, or NULL. False when out of memory. */
bool mote_watch_tick(mote_watch *watch, const mote_view *view, const mote_track *track, uint32_t tick);
/* At the snapshot: leaves in `young` only those that came and went since the last. */
void mote_watch_finish(mote_watch *watch, const mote_view *view, uint32_t span);

#endif
