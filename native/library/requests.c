#include "native/library/requests.h"

#include "engine/world/edit.h"
#include "protocol/document/built_in_font.h"
#include "protocol/document/request.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_ONE_SHOTS 2000
#define TOO_MANY 429

static bool warn_of_text(const mote_context *context, const char *text, const char *font, mote_buffer *shaped,
                         mote_error *error) {
    (void)font, (void)shaped;
    mote_playable *playable = context->owner;
    char *normalized = mote_normalize_text(text);
    if (!normalized)
        return mote_fail_memory(error);
    if (!mote_is_plain_text(normalized))
        snprintf(playable->warning, sizeof playable->warning,
                 "a text is set from left to right, without what the built-in font lacks; "
                 "for other scripts and emoji, use mote compile or a server");
    free(normalized);
    return true;
}

mote_context mote_local_context(mote_playable *playable) {
    return (mote_context){.limits = mote_default_limits, .owner = playable, .shape_text = warn_of_text};
}

static bool play_one_shot(const mote_document *document, const mote_context *context, const cJSON *body, uint64_t id,
                          mote_change *change, mote_local_answer *answer, mote_error *error) {
    mote_effect *effect = mote_one_shot_compile(document, body, context, NULL, error);
    if (!effect)
        return false;
    char name[MOTE_NAME_SIZE];
    snprintf(name, sizeof name, "shot-%" PRIu64, id);
    mote_edit_one_shot(&change->edit, name, effect);
    mote_record_destroy(&mote_effect_type, effect);
    change->created = true;
    answer->body = cJSON_CreateObject();
    return cJSON_AddStringToObject(answer->body, "name", name) || mote_fail_memory(error);
}

static bool work_out(mote_playable *playable, const mote_world *world, const mote_scene_request *request, uint64_t id,
                     mote_change *change, mote_local_answer *answer, mote_error *error) {
    const mote_document *document = &playable->document;
    mote_context context = mote_local_context(playable);
    if (request->kind == MOTE_REQUEST_WRITE)
        return mote_document_write(document, &request->write, &context, change, error);
    if (request->kind == MOTE_REQUEST_ACTION)
        return mote_document_act(document, request->action, request->effect, request->body, &context, change, error);
    if (mote_world_read_stats(world).one_shots >= MOST_ONE_SHOTS)
        return mote_fail(error, TOO_MANY, NULL, "%d one-shots are playing, which is the limit", MOST_ONE_SHOTS);
    return play_one_shot(document, &context, request->body, id, change, answer, error);
}

bool mote_answer_locally(mote_playable *playable, mote_player *player, const char *method, const char *path,
                         const cJSON *body, uint64_t id, mote_local_answer *answer, mote_error *error) {
    mote_document *document = &playable->document;
    mote_world *world = mote_player_world(player);
    answer->status = 200;
    if (!document->json)
        return mote_fail(error, MOTE_CONFLICT, NULL, "a recording or a compiled file takes no requests");
    if (strncmp(path, "/v1/", 4) == 0)
        return mote_fail(error, MOTE_NOT_FOUND, NULL, "with no server, a path starts inside the scene, like /effects");
    if (strcasecmp(method, "GET") == 0) {
        /* As on a server, a GET ignores its query. */
        char pointer[MOTE_POINTER_SIZE];
        snprintf(pointer, sizeof pointer, "%.*s", (int)strcspn(path, "?"), path);
        return (answer->body = mote_document_get(document, pointer, error)) != NULL;
    }
    mote_scene_request request;
    mote_change change = {0};
    bool ok = mote_scene_request_parse(method, path, body, &request, error) &&
              work_out(playable, world, &request, id, &change, answer, error) &&
              ((!change.edit.failed && mote_world_edit(world, change.edit.data, change.edit.size)) ||
               mote_fail_memory(error));
    if (ok && change.document.json) {
        mote_document before = *document;
        *document = change.document;
        change.document = before;
        ok = mote_playable_compile(playable, NULL, error) &&
             (mote_player_replace_scene(player, playable->compiled.data, playable->compiled.size) ||
              mote_fail_memory(error));
    }
    bool is_write = request.kind == MOTE_REQUEST_WRITE;
    answer->status = change.created ? 201 : is_write && request.write.method == MOTE_DELETE ? 204 : 200;
    if (ok && is_write && answer->status != 204)
        answer->body = mote_document_get(document, request.write.pointer, error);
    mote_change_free(&change);
    mote_scene_request_free(&request);
    return ok;
}
