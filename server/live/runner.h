/* One epoch of a scene, off the loop: its world, history, snapshot encoder and clock. It works in turns. During a turn
 * a pool thread owns the runner; between turns the loop thread reads `made` and writes `wanted` and `commands`. */
#ifndef MOTE_RUNNER_H
#define MOTE_RUNNER_H

#include "protocol/wire/history.h"
#include "protocol/wire/reel.h"
#include "protocol/wire/snapshot.h"
#include "server/live/live.h"
#include "server/live/message.h"
#include "server/live/pace.h"
#include "server/live/pool.h"
#include "server/live/stride.h"

/* A scene's streams: the seed stream, then one of snapshots for each tier. */
enum { MOTE_SEED_STREAM, MOTE_FIRST_TIER_STREAM, MOTE_STREAMS = MOTE_FIRST_TIER_STREAM + MOTE_TIERS };
/* Changes in who is watching are told at most this often, in seconds. */
#define MOTE_PRESENCE_INTERVAL 0.25

typedef struct mote_inspection {
    void (*look)(void *data, const mote_world *world);
    void (*done)(void *data, bool looked);
    void *data;
    struct mote_inspection *next;
} mote_inspection;

typedef struct mote_command {
    enum { MOTE_COMMAND_EDIT, MOTE_COMMAND_SPEED, MOTE_COMMAND_STEP, MOTE_COMMAND_INSPECT } kind;
    float speed;
    uint32_t ticks;
    mote_inspection *inspection;
    struct mote_command *next;
    size_t edit_size;
    uint8_t edit[];
} mote_command;

typedef struct {
    mote_command *first, *last;
} mote_commands;

/* Moves all of `from` to the end of `to`. */
void mote_commands_append(mote_commands *to, mote_commands *from);
void mote_commands_clear(mote_commands *commands);

typedef struct {
    bool stream[MOTE_STREAMS], fresh_start[MOTE_STREAMS];
    bool confirm_every_tick; /* a crowd takes its confirmations in shifts */
    uint32_t slowdown;       /* otherwise they are this many times further apart than usual */
    uint32_t viewers, events;
    uint32_t put_off;  /* ticks whose time came before any of the commands did */
    double due;        /* their deadline */
    bool only_put_off; /* commands are on their way for the next tick, so it is left for them */
    bool packs;        /* the scene is about to sleep */
} mote_turn_wishes;

typedef struct {
    bool failed; /* the epoch is over */
    bool cut;    /* a recording went on to its next take, so every viewer starts afresh */
    mote_message_list stream[MOTE_STREAMS], events;
    bool urgent; /* the seed messages hold more than confirmations and hashes */
    /* A fresh start that leads on to the messages after this turn's: HELLO, CLOCK, VIEWERS; then SEEK or KEY. */
    mote_buffer greeting[MOTE_STREAMS], state[MOTE_STREAMS];
    uint32_t ticks, late_ticks, inspections, particles;
    mote_lateness lateness;
    uint64_t tick;
    double seconds; /* spent working */
    double next_turn;
    mote_stride stride; /* that ends at `next_turn`, if it puts anything off */
    float pace;
    mote_buffer dormant; /* the packed world, if that was wanted */
    double tick_time;    /* when its tick was due */
} mote_turn_results;

typedef struct {
    mote_snapshot_encoder *encoder; /* while the tier has viewers */
    uint64_t tick;                  /* of its last snapshot */
    bool owed;
} mote_tier_encoder;

typedef struct {
    mote_turn_wishes wanted;
    mote_commands commands;
    mote_turn_results made;

    /* Held round each look, so that once `abandoned` is set no inspection is touched again. */
    uv_mutex_t look_lock;
    bool abandoned;

    mote_pool *pool;
    /* One of these two, until the first turn makes the world. */
    mote_scene *scene;
    mote_buffer dormant;
    mote_epoch epoch;
    uint32_t epoch_number;
    const mote_reel *reel; /* a recording to play instead of `scene`, or NULL */
    uint32_t take;
    mote_reader recorded; /* the take's frames that are still to come */

    mote_world *world;
    mote_history *history;
    mote_tier_encoder tiers[MOTE_TIERS];
    float speed; /* as asked for; the clock's is this at the pace */
    mote_pace pace;
    double tick_cost; /* seconds, lately; 0 before the first tick */
    mote_clock clock;
    mote_buffer frames[MOTE_STREAMS];
    uint64_t confirmed_tick;
    uint64_t awaited_tick; /* the first that shows the latest edit, and so is confirmed at once */
    bool clock_owed, viewers_owed;
    uint32_t viewers;
    double viewers_told_at;
} mote_runner;

/* Takes over `scene`, even when it fails for lack of memory. With NULL, the caller sets `dormant`. */
mote_runner *mote_runner_create(mote_pool *pool, mote_scene *scene, const mote_epoch *epoch, uint32_t epoch_number,
                                float speed);
void mote_runner_destroy(mote_runner *runner);
/* Obeys commands and runs the ticks that are due, for a bounded time. */
void mote_runner_take_turn(mote_runner *runner);
/* Safe during a turn. */
void mote_runner_abandon(mote_runner *runner);
void mote_turn_results_clear(mote_turn_results *made);

bool mote_runner_edit(mote_runner *runner, const uint8_t *edit, size_t size);
/* The next turn makes another. */
void mote_runner_drop_world(mote_runner *runner);

/* replay.c: playing a recording. The last two do nothing without one. */
bool mote_replay_begin(mote_runner *runner, const mote_world_options *options);
bool mote_replay_note_step(mote_runner *runner);
void mote_replay_cut_if_over(mote_runner *runner);

/* runner_frames.c: what viewers are sent. */
void mote_runner_tell_edit(mote_runner *runner, const uint8_t *edit, size_t size);
void mote_runner_tell_step(mote_runner *runner);
void mote_runner_tell_turn(mote_runner *runner, double now);
/* How many ticks will pass before the next that has something to tell. */
uint32_t mote_runner_silent_ticks(const mote_runner *runner);

#endif
