/* The one player of a scene with no server. */
#ifndef MOTE_LOCAL_PLAYER_H
#define MOTE_LOCAL_PLAYER_H

#include "engine/world/players.h"
#include "native/library/requests.h"

/* Whether the request is a join, or the leaving of that player. */
bool mote_is_player_request(const char *method, const char *path);
bool mote_answer_player_locally(mote_playable *playable, mote_world *world, const char *method, const cJSON *body,
                                mote_local_answer *answer, mote_error *error);
/* False when out of memory. */
bool mote_move_locally(mote_world *world, const mote_player_move *move);

#endif
