/* Local copies: how a viewer draws its own player, and that player's one-shots, without waiting for the server.
 *
 * The host starts a copy as it sends the request, from presets that it has fetched, and moves it as it sends each
 * input. Copies run in a world of their own (copy_world.h), a step for each tick on show. Once the host has learnt the
 * name of the shared effect, the copy's twin, pictures leave that out for as long as it lasts. The replica still
 * simulates the twin, so its hashes match, and nothing ever rolls back.
 *
 * Prediction is only ever an extra. Where a copy cannot be made, or memory runs out, the twin is drawn instead, so no
 * call here fails. A key is a name of the host's for one copy. */
#ifndef MOTE_REPLICA_LOCAL_COPIES_H
#define MOTE_REPLICA_LOCAL_COPIES_H

#include "picture/builder.h"
#include "protocol/replica/copy_world.h"

typedef struct mote_local_copies mote_local_copies;

/* NULL when out of memory. */
mote_local_copies *mote_local_copies_create(void);
void mote_local_copies_destroy(mote_local_copies *copies);

/* Takes what `GET …/local-copies` gives, in binary form: a scene whose effects are the presets that players may play,
 * and then the effect that a player is. False when it is malformed. */
bool mote_local_copies_load(mote_local_copies *copies, const uint8_t *bytes, size_t size);

/* A one-shot of `preset`; or with NULL, a player. */
void mote_local_copies_start(mote_local_copies *copies, const char *key, const char *preset,
                             const mote_copy_value *values, uint32_t count);
/* Names the twin. A player that has joined again gets another, and the last stays hidden. */
void mote_local_copies_hide(mote_local_copies *copies, const char *key, const char *twin);
/* The values are a player's `position`, `rotation` and params. */
void mote_local_copies_move(mote_local_copies *copies, const char *key, const mote_copy_value *values, uint32_t count,
                            bool jumps);
/* The copy stops emitting, or `vanishes` with its particles. */
void mote_local_copies_end(mote_local_copies *copies, const char *key, bool vanishes);

/* The rest is for the replica. `shared` is the present scene, and `world` is that scene's or, in snapshot mode, NULL.
 */

/* For when pictures are seldom made: keeps the copies within a few ticks of `shared`. */
void mote_local_copies_keep_up(mote_local_copies *copies, const mote_picture_input *shared, const mote_world *world);
/* Steps the copies to its tick, and gives `shared` with them in place of their twins. Valid until the next call. */
mote_picture_input mote_local_copies_show(mote_local_copies *copies, const mote_picture_input *shared,
                                          const mote_world *world);

#endif
