/* Keeps a remote source's local copies (protocol/replica/local_copies.h) in step with its player and its requests. For
 * a source with no server, which has no delay to hide, these do nothing. */
#ifndef MOTE_OWN_COPIES_H
#define MOTE_OWN_COPIES_H

#include "native/include/mote.h"
#include "protocol/replica/local_copies.h"

#include <cjson/cJSON.h>

/* The feed sets `copies`, and the rest begins zeroed. */
typedef struct {
    mote_local_copies *copies;
    uint64_t presets_request; /* while it has no answer */
    double presets_asked_at;
    char player_key[MOTE_NAME_SIZE]; /* empty unless the player has a copy */
    char last_name[MOTE_NAME_SIZE];  /* the player's, even once it has gone */
} mote_own_copies;

/* Call just before each join is sent. The player's copy starts when the presets come, ahead of the join's answer. */
void mote_own_copies_fetch(mote_source *source);
void mote_own_copies_joined(mote_source *source, const char *name);
void mote_own_copies_move(mote_source *source, bool jumps);
void mote_own_copies_leave(mote_source *source, bool vanishes);
/* Call before the player's one-shot is sent. Writes the name that it must ask for, and gives the id of that request. */
uint64_t mote_own_copies_play(mote_source *source, const char *preset, const cJSON *fields, char name[MOTE_NAME_SIZE]);
/* For every answer. True for one to a request that was made here, which is nobody else's to hear. */
bool mote_own_copies_take_answer(mote_source *source, uint64_t request, int status, const cJSON *body);

#endif
