/* Effects that play once, outside the document. */
#include "server/api/validation.h"

#include "engine/world/edit.h"

#include <math.h>
#include <stdio.h>

#define NAME_DIGITS 12
/* What a system costs a tick however few its particles, in plain particles. A document's are limited in number instead.
 */
#define SYSTEM_WORK 1000.0

static bool play(mote_call *call, const mote_scene *scene, const mote_effect *effect, mote_load load, char *name) {
    if (!mote_random_name(name, "shot-", NAME_DIGITS))
        return mote_fail_memory(&call->error);
    mote_buffer edit = {0};
    mote_edit_one_shot(&edit, name, effect);
    load.bytes += (double)edit.size * MOTE_DEFINITION_COPIES;
    load.work += effect->systems.count * SYSTEM_WORK;
    if (!mote_reserve_room(call, scene, (mote_usage_sum){load, 1})) {
        mote_buffer_free(&edit);
        return false;
    }
    uint64_t edit_number = mote_instance_edits_queued(call->scene->instance);
    edit.failed = edit.failed || !mote_usage_add_one_shot(&call->scene->usage, name, call->grant, edit_number, load,
                                                          mote_unit_burst_load(scene, effect));
    return mote_send_edit(call, &edit);
}

bool mote_validate_one_shot(mote_call *call, const mote_document *document, const mote_context *context,
                            mote_validated *result) {
    cJSON *fields = document ? mote_read_fields(call) : NULL;
    mote_effect *effect = fields && mote_check_trigger_fields(call, fields)
                              ? mote_one_shot_compile(document, fields, context, &result->load, &call->error)
                              : NULL;
    if (effect && mote_check_trigger_effect(call, document, fields, effect)) {
        mote_limit_trigger_effect(call, document->scene, effect, &result->load);
        result->effect = effect;
    } else {
        mote_record_destroy(&mote_effect_type, effect);
    }
    cJSON_Delete(fields);
    return result->effect != NULL;
}

bool mote_play_one_shot(mote_call *call) {
    const mote_document *document = mote_scene_version_open(call->scene->committed, &call->error);
    mote_validated valid = {0};
    char name[MOTE_NAME_SIZE];
    bool played = document && mote_validate(call, call->scene->committed, &valid) &&
                  play(call, document->scene, valid.effect, valid.load, name);
    mote_record_destroy(&mote_effect_type, valid.effect);
    if (!played)
        return false;
    cJSON *reply = cJSON_CreateObject();
    mote_publish_edit(call, "name", cJSON_AddStringToObject(reply, "name", name));
    return mote_answer_json(call, 201, reply);
}

mote_usage_entry *mote_find_one_shot(mote_call *call) {
    const char *name = call->match.parts.name;
    mote_usage_entry *entry = mote_usage_find(mote_scene_entry_usage(call->scene), name);
    char pointer[MOTE_POINTER_SIZE];
    snprintf(pointer, sizeof pointer, "/effects/%s", mote_is_name(name) ? name : "");
    if (!entry)
        mote_fail(&call->error, 404, pointer, "there is no effect or playing one-shot \"%s\"", name);
    return entry;
}

static bool apply_and_answer(mote_call *call, mote_buffer *edit) {
    if (!mote_send_edit(call, edit))
        return false;
    mote_publish_edit(call, NULL, NULL);
    return mote_is_method(call, "DELETE") ? mote_answer(call, 204, NULL, NULL, 0)
                                          : mote_answer_json(call, 200, mote_done_reply(call->reply.revision));
}

bool mote_delete_one_shot(mote_call *call) {
    mote_usage_entry *entry = mote_find_one_shot(call);
    if (!entry)
        return false;
    mote_buffer edit = {0};
    mote_edit_remove_effect(&edit, entry->name);
    mote_usage_remove(&call->scene->usage, entry);
    return apply_and_answer(call, &edit);
}

/* A stopped one-shot ends with its last particle, so nothing can bring it back. */
static mote_usage_entry *find_unstopped(mote_call *call) {
    mote_usage_entry *entry = mote_find_one_shot(call);
    if (!entry || !entry->stopped)
        return entry;
    MOTE_REFUSE(call, 409, "the one-shot \"%s\" has been stopped for good; play another", entry->name);
    return NULL;
}

bool mote_start_one_shot(mote_call *call) {
    return find_unstopped(call) && apply_and_answer(call, &(mote_buffer){0});
}

bool mote_restart_one_shot(mote_call *call) {
    mote_usage_entry *entry = find_unstopped(call);
    if (!entry)
        return false;
    mote_buffer edit = {0};
    mote_edit_restart(&edit, entry->name);
    entry->until = call->scene->usage.scene_time + entry->load.seconds;
    return apply_and_answer(call, &edit);
}

bool mote_stop_one_shot(mote_call *call) {
    mote_usage_entry *entry = mote_find_one_shot(call);
    if (!entry)
        return false;
    mote_buffer edit = {0};
    mote_edit_stop_one_shot(&edit, entry->name);
    entry->stopped = true;
    entry->until = fmin(entry->until, call->scene->usage.scene_time + entry->burst.seconds);
    return apply_and_answer(call, &edit);
}
