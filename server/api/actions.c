/* Start, stop, restart, burst and clear. */
#include "server/api/call.h"

#include "engine/world/edit.h"

/* `on_one_shot` takes over when the document has no effect of the name. */
static bool act(mote_call *call, mote_action action, mote_handler *on_one_shot, void (*applied)(mote_call *call)) {
    const char *name = call->match.parts.name;
    const mote_document *document = mote_scene_version_open(call->scene->pending, &call->error);
    if (!document)
        return false;
    if (on_one_shot && !mote_map_find(&document->scene->effects, name))
        return mote_run_after_writes(call, on_one_shot);
    mote_context context = mote_call_context(call);
    mote_submission submission = {.status = 200, .applied = applied};
    return mote_document_act(document, action, name, NULL, &context, &submission.change, &call->error) &&
           mote_submit_change(call, &submission);
}

bool mote_post_start(mote_call *call) {
    return act(call, MOTE_START, mote_start_one_shot, NULL);
}

bool mote_post_stop(mote_call *call) {
    return act(call, MOTE_STOP, mote_stop_one_shot, NULL);
}

bool mote_post_restart(mote_call *call) {
    return act(call, MOTE_RESTART, mote_restart_one_shot, NULL);
}

static void empty_usage(mote_call *call) {
    mote_scene_entry_usage(call->scene)->count = 0;
}

bool mote_post_clear(mote_call *call) {
    bool stop = false;
    return mote_read_flag(call, "stop", &stop) && act(call, stop ? MOTE_CLEAR_AND_STOP : MOTE_CLEAR, NULL, empty_usage);
}

static bool burst(mote_call *call, const mote_scene *scene, uint32_t count) {
    const char *name = call->match.parts.name;
    mote_usage *usage = mote_scene_entry_usage(call->scene);
    const mote_entry *effect = mote_map_find(&scene->effects, name);
    mote_usage_entry *one_shot = effect ? NULL : mote_find_one_shot(call);
    if (!effect && !one_shot)
        return false;
    mote_load load =
        effect ? mote_burst_load(scene, effect->item.value, count)
               : (mote_load){one_shot->burst.particles * count, one_shot->burst.work * count, one_shot->burst.seconds};
    if (!mote_check_room(call, scene, load))
        return false;
    if (one_shot && one_shot->until < usage->scene_time + load.seconds)
        one_shot->until = usage->scene_time + load.seconds;
    mote_buffer edit = {0};
    mote_edit_burst(&edit, name, count);
    edit.failed |= !mote_usage_add_burst(usage, load);
    return mote_send_edit(call, &edit);
}

bool mote_post_burst(mote_call *call) {
    const mote_document *document = mote_scene_version_open(call->scene->committed, &call->error);
    cJSON *fields = document ? mote_read_fields(call) : NULL;
    uint32_t count = 0;
    bool read = fields && mote_burst_count(fields, &count, &call->error);
    cJSON_Delete(fields);
    if (!read || !mote_check_trigger_count(call, count) || !burst(call, document->scene, count))
        return false;
    mote_publish_edit(call, "count", &(cJSON){.type = cJSON_Number, .valuedouble = count});
    return mote_answer_json(call, 200, mote_done_reply(call->scene->committed->revision));
}
