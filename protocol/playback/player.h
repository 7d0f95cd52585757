/* Plays a compiled scene or recording with no server. Ticks here count from its start. A recording is a list of
 * takes, each an opening state and the edits after it, so playing is simulating. Seeking starts from the take's
 * opening, or from a bookmark: a key frame that the player saved when it last passed by. */
#ifndef MOTE_PLAYBACK_PLAYER_H
#define MOTE_PLAYBACK_PLAYER_H

#include "picture/picture.h"
#include "protocol/playback/compiled.h"

typedef struct mote_player mote_player;

/* Copies `compiled` (file.h). NULL when it is malformed or a later engine's, or memory runs out. */
mote_player *mote_player_create(const uint8_t *compiled, size_t size);
void mote_player_destroy(mote_player *player);

/* Works toward `tick`, earlier or later, for at most `max_ticks` steps. Past a recording's end its scene carries on
 * unedited. False when the recording is damaged or memory runs out; the player is then fit only to destroy. */
bool mote_player_advance(mote_player *player, uint64_t tick, uint32_t max_ticks);
uint64_t mote_player_tick(const mote_player *player);
/* As mote_replica_draw. */
const mote_picture *mote_player_draw(mote_player *player, const mote_detail_limit *detail);
/* Valid until the next advance. */
mote_world *mote_player_world(mote_player *player);
const mote_compiled *mote_player_compiled(const mote_player *player);
/* For a scene that has been edited: seeking back will start from this one. The world is left as it is. */
bool mote_player_replace_scene(mote_player *player, const uint8_t *compiled, size_t size);

/* How the recording's hashes compared with the replay's. */
typedef struct {
    uint64_t checks, mismatches;
    uint64_t tick, hash; /* of the last that matched; the tick is the world's own */
} mote_hash_checks;

mote_hash_checks mote_player_hash_checks(const mote_player *player);

#endif
