/* The player that a source is, if it has joined. It remembers how it joined and where it is, and so joins again by
 * itself whenever its feed has lost it. */
#ifndef MOTE_OWN_PLAYER_H
#define MOTE_OWN_PLAYER_H

#include "engine/world/players.h"
#include "native/include/mote.h"

#include <cjson/cJSON.h>

/* Zeroed, it is not playing. */
typedef struct {
    cJSON *fields;         /* of its join; NULL unless it wants to play */
    uint64_t request;      /* a join that has no answer yet */
    mote_player_move move; /* its latest. The name is empty unless it is in the scene. */
    bool is_unsent, has_played;
    double moved_at, sent_at, joined_at;
} mote_own_player;

/* Before each of the feed's updates: joins, leaves or moves as is due. */
void mote_own_player_update(mote_source *source);
/* For every answer. */
void mote_own_player_take_answer(mote_source *source, uint64_t request, int status, const cJSON *body);
/* For a feed whose scene no longer has the player. */
void mote_own_player_lose(mote_source *source);

#endif
