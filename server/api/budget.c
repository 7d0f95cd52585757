/* What a running scene may cost, beyond what its document alone is checked for. */
#include "server/api/call.h"

#include "protocol/document/checks.h"

bool mote_check_room(mote_call *call, const mote_scene *scene, mote_load load) {
    mote_context context = mote_call_context(call);
    mote_walk walk = {.context = &context, .error = &call->error};
    load = mote_add_load(load, mote_usage_total(mote_scene_entry_usage(call->scene)).load, 1);
    return mote_check_load(&walk, "with this, and the one-shots and bursts now playing, the scene implies",
                           mote_add_load(mote_scene_load(scene), load, 1));
}
