#include "native/library/local_player.h"

#include "engine/world/edit.h"
#include "protocol/document/players.h"

#include <string.h>
#include <strings.h>

#define NAME "player-local"

/* Frees `edit`. */
static bool apply(mote_world *world, mote_buffer *edit) {
    bool done = !edit->failed && (!edit->size || mote_world_edit(world, edit->data, edit->size));
    mote_buffer_free(edit);
    return done;
}

bool mote_is_player_request(const char *method, const char *path) {
    return strcasecmp(method, "POST") == 0 ? strcmp(path, "/players") == 0
                                           : strcasecmp(method, "DELETE") == 0 && strcmp(path, "/players/" NAME) == 0;
}

static bool put_join(mote_playable *playable, const cJSON *body, mote_buffer *edit, mote_error *error) {
    const mote_document *document = &playable->document;
    if (!document->json || !document->scene->play.preset)
        return mote_fail(error, MOTE_CONFLICT, NULL, "%s",
                         document->json ? "the scene takes no players; give it a \"play\""
                                        : "a recording or a compiled file takes no players");
    mote_player_request request;
    if (!mote_read_player_request(MOTE_JOINS, body ? body : &(cJSON){.type = cJSON_Object}, &request, error))
        return false;
    mote_context context = mote_local_context(playable);
    mote_effect *effect = mote_compile_player(document, request.fields, &context, &(mote_load){0}, error);
    cJSON_Delete(request.fields);
    if (!effect)
        return false;
    mote_place_player(document->scene, effect, &request.move);
    mote_edit_join(edit, NAME, request.title, effect);
    mote_record_destroy(&mote_effect_type, effect);
    return true;
}

bool mote_answer_player_locally(mote_playable *playable, mote_world *world, const char *method, const cJSON *body,
                                mote_local_answer *answer, mote_error *error) {
    bool joins = strcasecmp(method, "POST") == 0;
    mote_buffer edit = {0};
    if (!joins)
        mote_edit_stop_one_shot(&edit, NAME);
    else if (!put_join(playable, body, &edit, error))
        return false;
    answer->status = joins ? 201 : 204;
    return (apply(world, &edit) &&
            (!joins || cJSON_AddStringToObject(answer->body = cJSON_CreateObject(), "name", NAME))) ||
           mote_fail_memory(error);
}

bool mote_move_locally(mote_world *world, const mote_player_move *move) {
    mote_buffer edit = {0};
    mote_edit_moves(&edit, world, move, 1);
    return apply(world, &edit);
}
