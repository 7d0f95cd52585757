/* Running scenes: their ticks, streams and viewers. Call everything here on the loop thread; callbacks come on it too.
 * Simulation and encoding run on a shared pool, so nothing here blocks. */
#ifndef MOTE_LIVE_H
#define MOTE_LIVE_H

#include "engine/world.h"
#include "protocol/wire/frames.h"
#include "protocol/wire/reel.h"

#include <uv.h>

/* What all scenes share: the pool, the timer and the counters. */
typedef struct mote_theater mote_theater;
/* One scene. It sleeps, at no cost, when it has had no viewer and no touch for a while. */
typedef struct mote_live mote_live;
/* One WebSocket's place in a scene's stream. */
typedef struct mote_viewer mote_viewer;

typedef struct {
    uint32_t threads;
    uint32_t budget;     /* living particles in one scene */
    double sleep_after;  /* seconds */
    size_t unsent_limit; /* bytes for one viewer, beyond a key frame that it is downloading */
    double stall_after;  /* seconds for which a viewer may take nothing before it is closed; 0 for 90 */
} mote_theater_options;

/* Bucket n counts the ticks that finished within 2^n ms of their deadline. */
#define MOTE_LATENESS_BUCKETS 5

typedef struct {
    uint64_t within[MOTE_LATENESS_BUCKETS], count;
    double seconds;
} mote_lateness;

typedef struct {
    uint64_t ticks, late_ticks, resyncs_mismatch, resyncs_behind, fresh_starts, tier_changes, bytes_sent, messages_sent;
    uint64_t awake_scenes, slowed_scenes, viewers, particles;
    uint64_t sleeping_bytes; /* that sleeping scenes keep */
    double tick_seconds;
    mote_lateness lateness;
} mote_theater_counters;

mote_theater *mote_theater_create(uv_loop_t *loop, const mote_theater_options *options);
/* Destroy its scenes first. Finishes closing as the loop runs dry. */
void mote_theater_destroy(mote_theater *theater);
mote_theater_counters mote_theater_read_counters(const mote_theater *theater);

/* How far a scene has come. */
typedef struct {
    uint64_t tick, show_clock;
    float speed;
} mote_progress;

typedef struct {
    /* The scene with every edit so far passed to mote_live_edit, for starting an epoch. The callee destroys it. */
    mote_scene *(*compile)(void *owner);
    /* Where such an epoch takes up the show. With NULL it begins again. */
    mote_progress (*progress)(void *owner);
    void (*fell_asleep)(void *owner);
    void (*say)(void *owner, const char *news); /* for the log; may be NULL */
    void *owner;
    const mote_reel *reel; /* a recording to play instead, or NULL; it outlasts the theater */
} mote_live_hooks;

/* A scene to begin or destroy, or NULL when out of memory. */
mote_live *mote_live_reserve(mote_theater *theater);
/* A new scene starts now, at tick 0. Any other starts asleep. */
void mote_live_begin(mote_live *live, const mote_live_hooks *hooks, bool is_new);
/* Closes its viewers' sockets and answers pending inspections with NULL. No hook is called afterwards. */
void mote_live_destroy(mote_live *live);

/* Wakes the scene, calling any hooks before it returns, and puts off its sleep. */
void mote_live_touch(mote_live *live);
bool mote_live_is_awake(const mote_live *live);
/* Queues a copy of an edit for the next tick, or at once when paused. Touch first, while `compile` still gives the
 * scene without it. */
void mote_live_edit(mote_live *live, const uint8_t *edit, size_t size);

/* 0 pauses. A paused scene stays paused through sleep. */
void mote_live_set_speed(mote_live *live, float speed);
float mote_live_speed(const mote_live *live);
/* The share of that speed that it manages: 1 unless it cannot keep up. */
float mote_live_pace(const mote_live *live);
/* Pauses, then advances by `ticks`. */
void mote_live_step(mote_live *live, uint32_t ticks);

/* Wakes the scene and calls `look` on a pool thread, with the world at rest after all edits and steps queued so far;
 * then `done` on the loop thread. `look` is skipped, and `looked` false, when the scene goes away first. */
void mote_live_inspect(mote_live *live, void (*look)(void *data, const mote_world *world),
                       void (*done)(void *data, bool looked), void *data);

enum { MOTE_EVENTS_EDITS = 1 << 0, MOTE_EVENTS_PRESENCE = 1 << 1, MOTE_EVENTS_NOTIFICATIONS = 1 << 2 };

/* Sends JSON text to the viewers that asked for `kind`. Presence, finished effects and rules' notifications are sent
 * without being asked for here. */
void mote_live_publish(mote_live *live, uint32_t kind, const char *json, size_t size);
bool mote_live_has_listeners(const mote_live *live, uint32_t kind);
uint32_t mote_live_viewer_count(const mote_live *live);
/* Keeps `json` for the viewer of that number, to go out with the next presence event. False when there is no such
 * viewer, or too many of its role are shown already. */
bool mote_live_set_presence(mote_live *live, uint64_t number, const char *json);
/* Closes the sockets that were admitted with `grant`. */
void mote_live_close_viewers(mote_live *live, uint64_t grant, const char *reason);
/* Seconds spent on its turns since this was last asked. */
double mote_live_take_work(mote_live *live);

/* For a node of a cluster (relay.c). `relay` carries a note to the scene of the same name at another node, in order. */
typedef void mote_relay(void *context, void *owner, uint64_t node, const mote_buffer *note);
void mote_theater_link(mote_theater *theater, uint64_t this_node, mote_relay *relay, void *context);
/* `clock_ahead` is that node's clock less this one's. */
void mote_live_hear(mote_live *live, uint64_t from, double clock_ahead, mote_reader note);
/* Starts a new epoch for its viewers: one that `node` simulates, or with 0 one from the document. */
void mote_live_take_from(mote_live *live, uint64_t node);

#endif
