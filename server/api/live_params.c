/* A PUT or a PATCH with ?live. */
#include "protocol/document/live.h"
#include "server/api/call.h"

bool mote_set_live(mote_call *call) {
    const mote_document *document = mote_scene_version_open(call->scene->committed, &call->error);
    mote_write write = {mote_is_method(call, "PUT") ? MOTE_PUT : MOTE_PATCH, call->match.parts.rest, NULL, 0};
    if (!document || !mote_read_flag(call, "live", &(bool){false}) || !mote_read_over(call, &write.over))
        return false;
    cJSON *body = mote_json_parse(call->request->body, call->request->body_size, &call->error);
    mote_context context = mote_call_context(call);
    mote_live_change change = {0};
    write.body = body;
    bool is_set =
        body &&
        mote_write_live(document->scene, &write, &context, call->role < MOTE_ROLE_EDIT, &change, &call->error) &&
        mote_send_edit(call, &change.edit);
    if (is_set) {
        mote_publish_edit(call, "value", change.value);
        mote_answer_json(call, 200, cJSON_Duplicate(change.value, true));
    }
    mote_live_change_free(&change);
    cJSON_Delete(body);
    return is_set;
}
