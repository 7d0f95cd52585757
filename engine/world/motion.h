/* What the rest of a world asks of players.c and motion.c. Those that take an operation's block are false when it is
 * malformed or memory runs out. */
#ifndef MOTE_WORLD_MOTION_H
#define MOTE_WORLD_MOTION_H

#include "engine/world/players.h"
#include "engine/world/state.h"

/* players.c */
bool mote_apply_join(mote_world *world, mote_reader *in);
bool mote_apply_player_param(mote_world *world, mote_reader *in);
/* Makes a player a one-shot that has reached its duration. Does nothing to any other effect. */
void mote_dismiss_player(mote_effect_state *effect);
void mote_save_players(const mote_world *world, mote_buffer *out);
bool mote_restore_players(mote_world *world, mote_reader *in);

/* motion.c */
bool mote_apply_moves(mote_world *world, mote_reader *in);
/* Takes each moving effect's `position` and `rotation` one tick on. Returns whether there was one. */
bool mote_advance_motions(mote_world *world);
void mote_save_motions(const mote_world *world, mote_buffer *out);
bool mote_restore_motions(mote_world *world, mote_reader *in);

#endif
