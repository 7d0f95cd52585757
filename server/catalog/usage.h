/* A scene's usage of its budget by what plays outside its document: one-shots and bursts. Each counts until the world
 * is seen without it, or else until its last particle must have died, which is how it ends while the scene sleeps. The
 * usage keeps the scene's own time, so that a pause holds them and a step ages them. */
#ifndef MOTE_CATALOG_USAGE_H
#define MOTE_CATALOG_USAGE_H

#include "engine/world/world.h"
#include "protocol/document/actions.h"

typedef struct {
    char name[MOTE_NAME_SIZE]; /* of the one-shot, or of what has the burst */
    bool is_burst, stopped;
    bool is_player;   /* which counts until its last particle has gone, but is no one-shot */
    bool is_run;      /* a burst with no load: see mote_usage_note_run */
    bool is_yielding; /* left out of the totals, while a request sees whether it would fit without it */
    uint64_t left;    /* for a player: one more than the edits queued when it was first seen to have left; or 0 */
    uint64_t viewer;  /* the socket that asked for a player or a one-shot; or 0 */
    uint64_t grant;   /* of the link that played it; 0 for the owner */
    uint64_t edit;    /* how many edits came before its latest */
    mote_load load;
    mote_load burst; /* of a burst of 1 on this one-shot */
    double until;
} mote_usage_entry;

/* Zeroed, it is empty and paused. */
typedef struct {
    mote_usage_entry *entries;
    uint32_t count, capacity;
    double scene_time, wall_time;
    float speed, lag; /* the share of that speed that the scene does not manage */
    bool is_held;     /* its time stands still, so that pointers to its entries stay good */
} mote_usage;

typedef struct {
    mote_load load;
    uint32_t one_shots;
} mote_usage_sum;

typedef struct {
    mote_usage_sum all, links, own;
} mote_usage_totals;

void mote_usage_free(mote_usage *usage);
/* Moves on to `now`, in seconds on a steady clock, and drops what has ended. */
void mote_usage_advance(mote_usage *usage, double now);
/* Drops what has ended in `world`, which has taken that many `edits`. */
void mote_usage_follow_world(mote_usage *usage, const mote_world *world, uint64_t edits);
/* `own` is what `grant` played. */
mote_usage_totals mote_usage_total(const mote_usage *usage, uint64_t grant);

/* False when out of memory. */
bool mote_usage_add_one_shot(mote_usage *usage, const char *name, uint64_t grant, uint64_t viewer, uint64_t edit,
                             mote_load load, mote_load burst);
bool mote_usage_add_burst(mote_usage *usage, const char *name, uint64_t grant, uint64_t edit, mote_load load);
bool mote_usage_add_player(mote_usage *usage, const char *name, uint64_t grant, uint64_t viewer, uint64_t edit,
                           mote_load load);
uint32_t mote_usage_count_players(const mote_usage *usage);
/* Drops all but the players. */
void mote_usage_clear(mote_usage *usage);
/* Remembers that the document's effect `name` has run, for as long as it has particles, or `seconds` at most. */
bool mote_usage_note_run(mote_usage *usage, const char *name, uint64_t edit, double seconds);
bool mote_usage_has_run(const mote_usage *usage, const char *name);
/* A one-shot's entry, valid until the usage next changes. */
mote_usage_entry *mote_usage_find(const mote_usage *usage, const char *name);
void mote_usage_remove(mote_usage *usage, mote_usage_entry *entry);

#endif
