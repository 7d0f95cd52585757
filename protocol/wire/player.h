/* Plays a compiled scene with no server. */
#ifndef MOTE_PLAYER_H
#define MOTE_PLAYER_H

#include "engine/world.h"
#include "protocol/wire/picture.h"

typedef struct mote_player mote_player;

/* `compiled` is a scene's binary form (engine/schema/binary.h). NULL when it is malformed or memory runs out. */
mote_player *mote_player_create(const uint8_t *compiled, size_t size);
void mote_player_destroy(mote_player *player);

/* Steps toward `tick`, for at most `max_ticks`. False when out of memory. */
bool mote_player_advance(mote_player *player, uint64_t tick, uint32_t max_ticks);
/* As mote_replica_draw. */
const mote_picture *mote_player_draw(mote_player *player, const mote_detail_limit *detail);
mote_world *mote_player_world(mote_player *player);

#endif
