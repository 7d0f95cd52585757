/* Who is playing, and where, for a snapshot stream, whose viewers have no world to ask. The sender and each viewer keep
 * a roster, and a PLAYERS frame holds what has changed in it. docs/wire.md has the bytes. */
#ifndef MOTE_WIRE_ROSTER_H
#define MOTE_WIRE_ROSTER_H

#include "engine/world/players.h"

/* In order of name. Zeroed, it is empty. */
typedef struct {
    mote_player_info *players;
    uint32_t count, capacity;
} mote_roster;

void mote_roster_free(mote_roster *roster);
/* Makes it the world's own list. False when out of memory. */
bool mote_roster_copy(mote_roster *roster, const mote_world *world);

/* Brings it to within the scene's `precision` of the world, and appends the frame that does so, if anything changed. */
void mote_roster_follow(mote_roster *roster, const mote_world *world, mote_buffer *out);
/* Appends the frame that makes an empty roster this one, unless this one is empty. */
void mote_roster_put_whole(const mote_roster *roster, uint64_t tick, mote_buffer *out);
/* Takes a frame's payload, after its tick. False when it is malformed or memory runs out. */
bool mote_roster_read(mote_roster *roster, mote_reader in);

#endif
