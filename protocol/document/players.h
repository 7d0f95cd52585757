/* A scene's `play`, and the requests of its players. */
#ifndef MOTE_DOCUMENT_PLAYERS_H
#define MOTE_DOCUMENT_PLAYERS_H

#include "engine/world/players.h"
#include "protocol/document/walk.h"

/* Checks that the presets which `play` names exist, and notes in the scene what its `max` players cost. */
bool mote_check_play(mote_walk *walk, const cJSON *json, mote_scene *scene);
/* That cost. */
mote_load mote_play_load(const mote_scene *scene);
/* Whether `play.presets` has the preset that a one-shot's `fields` name. */
bool mote_players_may_play(const mote_scene *scene, const cJSON *fields);

typedef enum { MOTE_JOINS, MOTE_MOVES_PLAYER, MOTE_MOVES_EFFECT } mote_player_request_kind;

typedef struct {
    mote_player_move move; /* with no name */
    char title[MOTE_TITLE_SIZE];
    cJSON *fields; /* any `preset`, `tint` and `params`; the caller deletes it */
} mote_player_request;

bool mote_read_player_request(mote_player_request_kind kind, const cJSON *body, mote_player_request *request,
                              mote_error *error);

/* Compiles those fields to a player, from `play.preset` unless they name another. Free it as a one-shot. */
mote_effect *mote_compile_player(const mote_document *document, const cJSON *fields, const mote_context *context,
                                 mote_load *load, mote_error *error);

#endif
