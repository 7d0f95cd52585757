/* The recent past of a world: a checkpoint each second and the edits since. Late joiners start from it. */
#ifndef MOTE_HISTORY_H
#define MOTE_HISTORY_H

#include "engine/world/world.h"

typedef struct mote_history mote_history;

/* Call on a newly created world, before its first prewarm, edit or step. NULL when out of memory. */
mote_history *mote_history_create(const mote_world *world);
/* For a world whose particles are older than any checkpoint that it will have. */
mote_history *mote_history_create_midway(const mote_world *world);
/* Wakes `world` after `ticks`, keeping the last of them, so that the first viewers join by a replay too. */
mote_history *mote_history_create_by_waking(mote_world *world, uint64_t ticks);
void mote_history_destroy(mote_history *history);

/* Call after each edit that `world` took, and after each step. False when out of memory. */
bool mote_history_note_edit(mote_history *history, const mote_world *world, const uint8_t *edit, size_t size);
bool mote_history_note_step(mote_history *history, const mote_world *world);

/* Appends the SEEK frame that brings a viewer to the world as it is now. */
void mote_history_put_seek(const mote_history *history, mote_world *world, mote_buffer *out);

#endif
