/* What a viewer tells the others of itself. The server passes it on unread. */
#include "server/api/call.h"

#include <stdlib.h>

#define MOST_STATE_BYTES 1024

bool mote_put_presence(mote_call *call) {
    const mote_request *request = call->request;
    if (request->body_size > MOST_STATE_BYTES)
        return MOTE_REFUSE(call, 413, "a presence is at most %d bytes", MOST_STATE_BYTES);
    cJSON *state =
        request->body_size ? mote_json_parse(request->body, request->body_size, &call->error) : cJSON_CreateObject();
    if (!state)
        return false;
    size_t size = 0;
    bool is_object = cJSON_IsObject(state);
    char *text = mote_json_print(state, MOTE_JSON_COMPACT, &size);
    cJSON_Delete(state);
    bool shown = is_object && text && mote_instance_set_presence(call->scene->instance, request->viewer, text);
    free(text);
    if (!is_object)
        return MOTE_REFUSE(call, 422, "a presence is a JSON object");
    cJSON *reply = cJSON_CreateObject();
    cJSON_AddStringToObject(reply, "role", mote_role_names[call->role]);
    cJSON_AddBoolToObject(reply, "shown", shown);
    if (request->viewer)
        cJSON_AddNumberToObject(reply, "viewer", (double)request->viewer);
    return mote_answer_json(call, 200, reply);
}
