/* Start, stop, restart, burst and clear. */
#include "server/api/validation.h"

#include "engine/estimate/bounds.h"
#include "engine/world/edit.h"
#include "protocol/document/checks.h"

#include <math.h>

/* Large enough that its blocks are nearly full. */
#define LARGE_BURST 16384

bool mote_validate_action(mote_call *call, const mote_document *document, const mote_context *context,
                          mote_validated *result) {
    mote_handler *handler = call->match.route->handler;
    bool stop = false;
    if (handler == mote_post_clear && !mote_read_flag(call, "stop", &stop))
        return false;
    mote_action action = handler == mote_post_start     ? MOTE_START
                         : handler == mote_post_stop    ? MOTE_STOP
                         : handler == mote_post_restart ? MOTE_RESTART
                         : stop                         ? MOTE_CLEAR_AND_STOP
                                                        : MOTE_CLEAR;
    /* The scene may have been deleted while the call waited. */
    return document &&
           mote_document_act(document, action, call->match.parts.name, NULL, context, &result->change, &call->error);
}

/* `on_one_shot` takes over when the document has no effect of the name. */
static bool act(mote_call *call, mote_handler *on_one_shot, void (*applied)(mote_call *call)) {
    const mote_document *document = mote_scene_version_open(call->scene->pending, &call->error);
    if (!document)
        return false;
    if (on_one_shot && !mote_map_find(&document->scene->effects, call->match.parts.name))
        return mote_run_after_writes(call, on_one_shot);
    mote_validated valid;
    return mote_validate(call, call->scene->pending, &valid) &&
           mote_submit_change(call, &(mote_submission){.change = valid.change, .status = 200, .applied = applied});
}

bool mote_post_start(mote_call *call) {
    return act(call, mote_start_one_shot, NULL);
}

bool mote_post_stop(mote_call *call) {
    return act(call, mote_stop_one_shot, NULL);
}

bool mote_post_restart(mote_call *call) {
    return act(call, mote_restart_one_shot, NULL);
}

static void empty_usage(mote_call *call) {
    mote_usage_clear(mote_scene_entry_usage(call->scene));
}

bool mote_post_clear(mote_call *call) {
    return act(call, NULL, empty_usage);
}

mote_load mote_unit_burst_load(const mote_scene *scene, const mote_effect *effect) {
    mote_load one = mote_burst_load(scene, effect, 1), many = mote_burst_load(scene, effect, LARGE_BURST);
    one.bytes = many.particles > 0 ? many.bytes / many.particles * one.particles : 0;
    mote_effect most = mote_highest_effect(scene, effect);
    one.seconds = mote_lingers(effect) ? fmin(one.seconds, (double)most.duration + most.linger) : one.seconds;
    return one;
}

static bool burst(mote_call *call, const mote_scene *scene, uint32_t count) {
    const char *name = call->match.parts.name;
    mote_usage *usage = mote_scene_entry_usage(call->scene);
    const mote_entry *effect = mote_map_find(&scene->effects, name);
    const mote_usage_entry *one_shot = effect ? NULL : mote_find_one_shot(call);
    if (!effect && !one_shot)
        return false;
    mote_load unit = effect ? mote_unit_burst_load(scene, effect->item.value) : one_shot->burst;
    mote_load load = effect ? mote_burst_load(scene, effect->item.value, count)
                            : mote_add_load((mote_load){.seconds = unit.seconds}, unit, count);
    load.bytes = unit.particles > 0 ? unit.bytes / unit.particles * load.particles : 0;
    if (!mote_reserve_room(call, scene, (mote_usage_sum){load, 0}))
        return false;
    mote_buffer edit = {0};
    mote_edit_burst(&edit, name, count);
    uint64_t edit_number = mote_instance_edits_queued(call->scene->instance);
    edit.failed = edit.failed || !mote_usage_add_burst(usage, name, call->grant, edit_number, load);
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
