/* The server's record of a world's recent past, from which it makes a SEEK for a viewer that joins in seed mode.
 *
 * Sending every particle would be large, and is seldom needed. A world's control state (parameters, eases, clocks
 * and emission counters) is small and never depends on its particles, and the engine is deterministic. So a viewer
 * that starts from the control state of a moment before the oldest living particle was emitted, and steps to the
 * present with the same edits, makes the same particles.
 *
 * The history is a ring that reaches MOTE_REPLAY_TICKS back, with a checkpoint of the control state for each second
 * and the edits made in that second. A SEEK holds the present tick; a plan, which gives each effect either the tick
 * to replay it from or, if it cannot be replayed, its particles as a key frame; the latest checkpoint that is early
 * enough for the plan; and every edit since that checkpoint. */
#ifndef MOTE_HISTORY_H
#define MOTE_HISTORY_H

#include "engine/world/world.h"

typedef struct mote_history mote_history;

/* Call on a newly created world, before its first prewarm, edit or step. NULL when out of memory. */
mote_history *mote_history_create(const mote_world *world);
/* For a world whose particles are older than any checkpoint that it will have. */
mote_history *mote_history_create_midway(const mote_world *world);
/* Wakes `world` after `ticks`, keeping the last of them, so that the first viewers join by a replay too. */
mote_history *mote_wake_world_with_history(mote_world *world, uint64_t ticks);
void mote_history_destroy(mote_history *history);

/* Call after each edit that `world` took, and after each step. False when out of memory. */
bool mote_history_note_edit(mote_history *history, const mote_world *world, const uint8_t *edit, size_t size);
bool mote_history_note_step(mote_history *history, const mote_world *world);

/* Appends the SEEK frame that brings a viewer to the world as it is now. */
void mote_history_put_seek(const mote_history *history, mote_world *world, mote_buffer *out);

#endif
