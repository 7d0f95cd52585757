/* What a viewer makes its local copies from (protocol/replica/local_copies.h). It has no compiler of its own. */
#include "engine/schema/binary.h"
#include "protocol/document/players.h"
#include "protocol/recording/encodings.h"
#include "server/api/validation.h"

/* A preset that cannot be played is left out. Playing it tells why. */
static bool add_one_shot(mote_call *call, const mote_document *document, const mote_context *context, const char *name,
                         mote_map *effects) {
    cJSON *fields = cJSON_CreateObject();
    bool done = cJSON_AddStringToObject(fields, "preset", name) != NULL;
    mote_load load;
    mote_error error;
    mote_effect *effect = done && mote_players_may_play(document->scene, fields)
                              ? mote_one_shot_compile(document, fields, context, &load, &error)
                              : NULL;
    if (effect) {
        mote_limit_trigger_effect(call, document, fields, effect, &load);
        if (!(done = mote_map_insert(effects, name, (mote_variant){effect, 0})))
            mote_record_destroy(&mote_effect_type, effect);
    }
    cJSON_Delete(fields);
    return done || mote_fail_memory(&call->error);
}

static bool put_one_shots(mote_call *call, const mote_document *document, const mote_context *context,
                          mote_buffer *out) {
    const mote_map *presets = &document->scene->play.presets;
    mote_scene *scene = mote_record_create(&mote_scene_type);
    if (!scene)
        return mote_fail_memory(&call->error);
    bool done = true;
    for (uint32_t i = 0; done && i < presets->count; i++)
        done = add_one_shot(call, document, context, presets->entries[i].name, &scene->effects);
    if (done) {
        /* A snapshot stream has neither of these. */
        mote_scene whole = *scene;
        whole.operators = document->scene->operators;
        whole.params = document->scene->params;
        mote_encode_record(out, &mote_scene_type, &whole, MOTE_OMIT_DEFAULTS);
    }
    mote_record_destroy(&mote_scene_type, scene);
    return done;
}

bool mote_validate_local_copies(mote_call *call, const mote_document *document, const mote_context *context,
                                mote_validated *result) {
    mote_load load;
    if (!document || !document->scene->play.preset)
        return MOTE_REFUSE(call, 409, "the scene takes no players, so there is nothing to copy");
    mote_effect *player = mote_compile_player(document, NULL, context, &load, &call->error);
    mote_buffer *out = &result->change.edit;
    bool done = player && (mote_add_shared_systems(document->scene, player) || mote_fail_memory(&call->error)) &&
                put_one_shots(call, document, context, out);
    if (done) {
        /* The copy takes values only for public params, and this role may set any. */
        player->is_public |= call->role >= MOTE_ROLE_EDIT;
        mote_encode_record(out, &mote_effect_type, player, MOTE_OMIT_DEFAULTS);
        done = !out->failed || mote_fail_memory(&call->error);
    }
    mote_record_destroy(&mote_effect_type, player);
    if (!done)
        mote_buffer_free(out);
    return done;
}

bool mote_get_local_copies(mote_call *call) {
    mote_validated valid;
    if (!mote_validate(call, call->scene->committed, &valid))
        return false;
    cJSON *reply = cJSON_CreateObject();
    cJSON_AddItemToObjectCS(reply, "compiled", mote_bytes_to_json(valid.change.edit.data, valid.change.edit.size));
    mote_change_free(&valid.change);
    return mote_answer_json(call, 200, reply);
}
