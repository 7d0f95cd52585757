/* Rewind: lets one viewer look back through its last 30 seconds, with no help from the server.
 *
 * While the live world plays, the whole of it is saved as a key frame every 1 to 10 seconds, as the budget allows,
 * and each edit is kept with the key frame before it. To show a past tick, a second world is restored from the
 * latest key frame at or before that tick, and stepped forward with those edits. The engine is deterministic, so
 * this gives exactly what was seen. The live world plays on meanwhile. */
#ifndef MOTE_REPLICA_REWIND_H
#define MOTE_REPLICA_REWIND_H

#include "engine/world/world.h"

#define MOTE_REWIND_TICKS (30 * MOTE_TICK_RATE)

typedef struct mote_rewind mote_rewind;

/* `budget` is in bytes, for the recording and the world rebuilt from it. A heavy scene gets fewer key frames, and then
 * a shorter reach. NULL when out of memory. */
mote_rewind *mote_rewind_create(size_t budget);
void mote_rewind_destroy(mote_rewind *rewind);

/* Call after each edit that the live world took, and after each step. Without memory, the past is forgotten. */
void mote_rewind_note_edit(mote_rewind *rewind, const mote_world *world, const uint8_t *edit, size_t size);
void mote_rewind_note_step(mote_rewind *rewind, mote_world *world);
/* Call when the next world has nothing to do with the last. It returns to the present. */
void mote_rewind_forget(mote_rewind *rewind);

/* All doubles, for JavaScript's sake. */
typedef struct {
    double oldest, newest; /* the ticks in reach; both -1 when there are none */
    double shown;          /* the tick being looked at, or -1 in the present */
    double bytes;
} mote_rewind_reach;

const mote_rewind_reach *mote_rewind_read_reach(mote_rewind *rewind);

/* Works for at most `max_ticks` toward the world as it was just after its step to `tick`, or to the nearest tick in
 * reach. True when there is no more to do; the present is back on show if there is no past, or no memory for it. */
bool mote_rewind_seek(mote_rewind *rewind, uint64_t tick, uint32_t max_ticks);
void mote_rewind_leave(mote_rewind *rewind);

/* The world being looked at; NULL in the present. */
mote_world *mote_rewind_world(const mote_rewind *rewind);
/* Whether that is another world than at the last call. */
bool mote_rewind_poll_switched(mote_rewind *rewind);

#endif
