/* Planning a seek at the least cost, for whoever keeps a world's checkpoints. seek.c explains seeking. */
#ifndef MOTE_WORLD_SEEK_H
#define MOTE_WORLD_SEEK_H

#include "engine/world/world.h"

/* No effect is replayed for more ticks than this, nor for more work, in steps of a plain particle. */
#define MOTE_LONGEST_REPLAY (120 * MOTE_TICK_RATE)
#define MOTE_MOST_REPLAY_WORK 1e10
/* No checkpoint is further than this from the end of its seek, unless it is damaged. */
#define MOTE_LONGEST_SEEK ((uint64_t)2 * MOTE_LONGEST_REPLAY)

/* A checkpoint that a seek could start from. */
typedef struct {
    uint64_t tick;
    bool starts_tick; /* it was saved before that tick's edits and prewarming */
    size_t bytes;     /* its own, and those of the edits since */
} mote_seek_origin;

typedef struct {
    uint32_t origin;        /* the index of the one to start from */
    uint64_t replay_ticks;  /* of the effect that is replayed longest */
    uint32_t key_framed;    /* particles */
    size_t key_frame_bytes; /* of their channels */
} mote_seek_choice;

/* Writes the plan that gets a joiner to the present soonest, counting both its download and its replay. There must be
 * at least one origin. Without `with_particles` the plan lacks `key_frame_bytes`, and is good only for its size. */
mote_seek_choice mote_world_plan_cheapest_seek(mote_world *world, const mote_seek_origin *origins, uint32_t count,
                                               bool with_particles, mote_buffer *seek_plan);
/* How many ticks back a later plan may want a checkpoint. */
uint64_t mote_world_replay_reach(const mote_world *world);
uint64_t mote_checkpoint_tick(mote_reader checkpoint);

#endif
