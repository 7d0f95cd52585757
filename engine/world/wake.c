/* Starts an epoch for a scene that went unsimulated, so that it looks as though it had been playing all along. */
#include "engine/schema/estimate.h"
#include "engine/world/state.h"

/* Particle steps that one long-lived effect may spend on filling up: a few seconds' work. */
#define FILLING_WORK 2e9

/* `age` is how long ago it started. Prewarming then runs only the last lifetime of that. */
static void resume(const mote_world *world, mote_effect_state *effect, uint64_t age) {
    mote_estimate estimate = mote_estimate_effect(world->scene, effect->definition);
    uint64_t lifetime = mote_ticks_in(estimate.lifetime) + 1;
    bool loops = estimate.endless && !mote_is_set(effect->definition->duration);
    if (lifetime <= MOTE_REPLAY_TICKS + 1) {
        effect->warm = loops && age < lifetime ? lifetime : age;
        return;
    }
    /* Too long-lived to replay. It starts over, unless its last particle would be gone by now. */
    effect->clock = age > lifetime ? age - lifetime : 0;
    if (!mote_emits_again(effect)) {
        effect->clock = age;
        effect->warm = 0;
        return;
    }
    effect->clock = 0;
    uint64_t affordable = (uint64_t)(FILLING_WORK / (estimate.work + 2e5));
    uint64_t filling = lifetime < affordable ? lifetime : affordable;
    if (loops && filling > effect->warm)
        effect->warm = filling;
}

bool mote_wake(mote_world *world, const mote_epoch *epoch) {
    mote_world *before = epoch->asleep ? mote_world_restore(epoch->asleep, epoch->asleep_size, &world->options) : NULL;
    if (epoch->asleep && !before)
        return false;
    if (before) {
        world->cue_shots = before->cue_shots;
        world->one_shot_definitions = before->one_shot_definitions;
    }
    bool done = mote_follow_definitions(world);
    for (uint32_t i = 0; done && i < mote_effect_count(world); i++) {
        mote_effect_state *effect = mote_effect_at(world, i);
        const mote_effect_state *earlier = before ? mote_find_effect(before, effect->name) : NULL;
        if (effect->playing)
            resume(world, effect, epoch->elapsed + (earlier ? earlier->clock + earlier->warm : effect->warm));
        /* What ended during the sleep is not news. */
        effect->finished = true;
    }
    for (uint32_t i = 0; done && i < mote_effect_count(world); i++)
        mote_pose_effect(mote_effect_at(world, i), 0);
    if (before)
        before->one_shot_definitions = (mote_map){0};
    mote_world_destroy(before);
    return done;
}
