/* Where an effect stands, with its path and its parents applied. */
#include "engine/world/path.h"
#include "engine/world/state.h"

static double seconds_played(const mote_effect_state *effect, uint64_t ticks_ago) {
    return ((double)(effect->clock + effect->warm) - (effect->playing ? (double)ticks_ago : 0)) / MOTE_TICK_RATE;
}

static mote_frame own_frame(const mote_effect_state *effect, uint64_t ticks_ago) {
    const mote_effect *definition = effect->definition;
    mote_frame frame = mote_frame_from(definition->position, definition->rotation, definition->scale);
    if (!definition->path.keys.count)
        return frame;
    mote_frame path = mote_path_frame(&definition->path, seconds_played(effect, ticks_ago));
    frame.origin = (mote_vec3){0};
    path.origin = mote_add(path.origin, definition->position);
    return mote_frame_compose(&path, &frame);
}

static void pose(mote_effect_state *effect, uint64_t ticks_ago) {
    effect->to = own_frame(effect, ticks_ago);
    effect->intensity = effect->definition->intensity;
    effect->tint = effect->definition->tint;
    for (const mote_effect_state *parent = effect->parent; parent; parent = parent->parent) {
        mote_frame outer = own_frame(parent, ticks_ago), *to = &effect->to;
        *to = mote_frame_compose(&outer, to);
        to->scale = mote_clamp(to->scale, (float)MOTE_MIN_SCALE, (float)MOTE_MAX_SCALE);
        to->origin = mote_scale(to->origin, 1e7f / mote_max(mote_length(to->origin), 1e7f));
        effect->intensity = mote_min(effect->intensity * parent->definition->intensity, (float)MOTE_MAX_INTENSITY);
        if (!mote_is_set(effect->tint.r))
            effect->tint = parent->definition->tint;
    }
}

void mote_pose_effect(mote_effect_state *effect, uint64_t ticks_ago) {
    mote_frame before = effect->to;
    pose(effect, ticks_ago);
    effect->jumps += !mote_same_bytes(&before, &effect->to, sizeof before);
}

static bool path_has_jumped(const mote_effect_state *effect, uint64_t ticks_ago) {
    for (; effect; effect = effect->parent)
        if (mote_path_jumps(&effect->definition->path, seconds_played(effect, ticks_ago + 1),
                            seconds_played(effect, ticks_ago)))
            return true;
    return false;
}

void mote_move_effect(mote_effect_state *effect, uint64_t ticks_ago, bool parameters_changed) {
    effect->from = effect->to;
    effect->has_jumped = false;
    if (!parameters_changed && !effect->parent && !effect->definition->path.keys.count)
        return;
    pose(effect, ticks_ago);
    effect->has_jumped = path_has_jumped(effect, ticks_ago);
    effect->jumps += effect->has_jumped;
    if (effect->has_jumped)
        effect->from = effect->to;
}

void mote_detach_one_shot(const mote_effect_state *effect, mote_effect *definition) {
    mote_frame own = own_frame(effect, 0);
    own.origin = (mote_vec3){0};
    own = mote_frame_inverse(&own);
    mote_frame parent = mote_frame_compose(&effect->to, &own);
    mote_frame turned = effect->to;
    mote_vec3 offset = {0};
    if (definition->path.keys.count) {
        mote_path_transform(&definition->path, &parent);
        mote_frame path = mote_path_frame(&definition->path, seconds_played(effect, 0));
        offset = path.origin;
        path = mote_frame_inverse(&path);
        turned = mote_frame_compose(&path, &turned);
    }
    definition->position = mote_within_world(mote_sub(effect->to.origin, offset));
    definition->rotation = mote_frame_degrees(&turned);
    definition->scale = effect->to.scale;
    definition->intensity = effect->intensity;
    definition->tint = effect->tint;
    definition->playing = effect->playing;
    mote_release(definition->parent);
    definition->parent = NULL;
}

static void store_within_limit(mote_word *words, mote_vec3 value) {
    words[0].number = mote_clamp(value.x, -1e12f, 1e12f);
    words[1].number = mote_clamp(value.y, -1e12f, 1e12f);
    words[2].number = mote_clamp(value.z, -1e12f, 1e12f);
}

void mote_transform_particle(const mote_frame *frame, mote_word *particle) {
    store_within_limit(&particle[MOTE_X], mote_frame_point(frame, *(mote_vec3 *)&particle[MOTE_X]));
    store_within_limit(&particle[MOTE_VX], mote_frame_vector(frame, *(mote_vec3 *)&particle[MOTE_VX]));
    particle[MOTE_SIZE].number = mote_min(particle[MOTE_SIZE].number * frame->scale, 1e12f);
}
