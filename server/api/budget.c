/* What a running scene may cost, beyond what its document alone is checked for. */
#include "server/api/call.h"

#include "protocol/document/checks.h"

#include <math.h>

/* Prewarming, and a joiner's replay, come all at once. Together they may take as long as this many full ticks. */
#define CATCH_UP_TICKS 180

bool mote_check_room(mote_call *call, const mote_scene *scene, mote_load load) {
    mote_context context = mote_call_context(call);
    mote_walk walk = {.context = &context, .error = &call->error};
    load = mote_add_load(load, mote_ledger_total(mote_hosted_ledger(call->scene)).load, 1);
    return mote_check_load(&walk, "with this, and the one-shots and bursts now playing, the scene implies",
                           mote_add_load(mote_scene_load(scene), load, 1));
}

/* Particles that live too long to replay travel as a key frame instead. */
static double catch_up_work(const mote_scene *scene, const mote_effect *effect) {
    mote_estimate estimate = mote_estimate_effect(scene, effect);
    double replay = estimate.lifetime * MOTE_TICK_RATE;
    return estimate.work * fmax((double)effect->prewarm * MOTE_TICK_RATE, replay <= MOTE_REPLAY_TICKS ? replay : 0);
}

static bool check_catch_up(mote_call *call, double work, const char *pointer) {
    double most = call->api->options->scene_limits.work * CATCH_UP_TICKS;
    return work <= most || mote_fail(&call->error, MOTE_INVALID, pointer,
                                     "prewarming or joining would take %.0f particle steps at once, over the budget of "
                                     "%.0f; shorten \"prewarm\" or \"life\", or use fewer particles",
                                     work, most);
}

bool mote_check_scene_catch_up(mote_call *call, const mote_scene *scene) {
    double total = 0, dearest = 0;
    char pointer[MOTE_POINTER_SIZE] = "";
    for (uint32_t i = 0; i < scene->effects.count; i++) {
        double work = catch_up_work(scene, scene->effects.entries[i].item.value);
        total += work;
        if (work > dearest)
            snprintf(pointer, sizeof pointer, "/effects/%s", scene->effects.entries[i].name);
        dearest = fmax(dearest, work);
    }
    return check_catch_up(call, total, pointer);
}

bool mote_check_one_shot_catch_up(mote_call *call, const mote_scene *scene, const mote_effect *effect) {
    return check_catch_up(call, catch_up_work(scene, effect), "");
}
