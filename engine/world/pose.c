/* Where an effect stands, with its path and its parents applied. */
#include "engine/world/path.h"
#include "engine/world/state.h"

static double seconds_played(const mote_effect_state *effect, uint64_t ticks_ago) {
    return ((double)(effect->clock + effect->warm) - (mote_clock_runs(effect) ? (double)ticks_ago : 0)) /
           MOTE_TICK_RATE;
}

static mote_frame frame_on_path(const mote_effect_state *effect, uint64_t ticks_ago) {
    const mote_effect *definition = effect->definition;
    mote_frame frame = mote_frame_from(definition->position, definition->rotation, definition->scale);
    mote_frame path = mote_path_frame(&definition->path, seconds_played(effect, ticks_ago));
    frame.origin = (mote_vec3){0};
    path.origin = mote_add(path.origin, definition->position);
    return mote_frame_compose(&path, &frame);
}

mote_frame mote_own_frame(const mote_effect_state *effect, uint64_t ticks_ago) {
    const mote_effect *definition = effect->definition;
    if (definition->path.keys.count)
        return frame_on_path(effect, ticks_ago);
    return mote_frame_from(definition->position, definition->rotation, definition->scale);
}

static bool own_path_jumped(const mote_effect_state *effect, uint64_t ticks_ago) {
    return mote_path_jumps(&effect->definition->path, seconds_played(effect, ticks_ago + 1),
                           seconds_played(effect, ticks_ago));
}

/* For the present, `own` must be up to date in the effect and its parents. */
static void pose(mote_effect_state *effect, uint64_t ticks_ago) {
    effect->to = ticks_ago ? mote_own_frame(effect, ticks_ago) : effect->own;
    effect->intensity = effect->definition->intensity;
    effect->tint = effect->definition->tint;
    for (const mote_effect_state *parent = effect->parent; parent; parent = parent->parent) {
        mote_frame outer = ticks_ago ? mote_own_frame(parent, ticks_ago) : parent->own, *to = &effect->to;
        *to = mote_frame_compose(&outer, to);
        to->scale = mote_clamp(to->scale, (float)MOTE_MIN_SCALE, (float)MOTE_MAX_SCALE);
        to->origin = mote_scale(to->origin, 1e7f / mote_max(mote_length(to->origin), 1e7f));
        effect->intensity = mote_min(effect->intensity * parent->definition->intensity, (float)MOTE_MAX_INTENSITY);
        if (!mote_is_set(effect->tint.r))
            effect->tint = parent->definition->tint;
    }
}

static void jump(mote_effect_state *effect, uint64_t ticks_ago) {
    mote_frame before = effect->to;
    pose(effect, ticks_ago);
    effect->jumps += !mote_same_bytes(&before, &effect->to, sizeof before);
}

void mote_pose_effect(mote_effect_state *effect, uint64_t ticks_ago) {
    effect->own = mote_own_frame(effect, 0);
    jump(effect, ticks_ago);
}

void mote_pose_effects(mote_world *world) {
    for (uint32_t i = 0; i < mote_effect_count(world); i++)
        mote_effect_at(world, i)->own = mote_own_frame(mote_effect_at(world, i), 0);
    for (uint32_t i = 0; i < mote_effect_count(world); i++)
        jump(mote_effect_at(world, i), 0);
}

static void move(mote_effect_state *effect, uint64_t ticks_ago, bool parameters_changed, bool has_jumped) {
    effect->from = effect->to;
    if (parameters_changed || effect->parent || effect->definition->path.keys.count)
        pose(effect, ticks_ago);
    effect->has_jumped = has_jumped;
    effect->jumps += has_jumped;
    if (has_jumped)
        effect->from = effect->to;
}

void mote_move_effect(mote_effect_state *effect, uint64_t ticks_ago, bool parameters_changed) {
    if (parameters_changed)
        effect->own = mote_own_frame(effect, 0);
    bool has_jumped = own_path_jumped(effect, ticks_ago);
    for (const mote_effect_state *parent = effect->parent; parent; parent = parent->parent)
        has_jumped |= own_path_jumped(parent, ticks_ago);
    move(effect, ticks_ago, parameters_changed, has_jumped);
}

void mote_move_effects(mote_world *world, bool parameters_changed) {
    for (uint32_t i = 0; i < mote_effect_count(world); i++) {
        mote_effect_state *effect = mote_effect_at(world, i);
        bool has_path = effect->definition->path.keys.count;
        if (parameters_changed || has_path)
            effect->own = mote_own_frame(effect, 0);
        effect->own_jumped = has_path && own_path_jumped(effect, 0);
    }
    for (uint32_t i = 0; i < mote_effect_count(world); i++) {
        bool has_jumped = false;
        for (const mote_effect_state *link = mote_effect_at(world, i); link; link = link->parent)
            has_jumped |= link->own_jumped;
        move(mote_effect_at(world, i), 0, parameters_changed, has_jumped);
    }
}

void mote_detach_one_shot(const mote_effect_state *effect, mote_effect *definition) {
    mote_frame own = mote_own_frame(effect, 0);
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
    mote_drop_formulas(definition, definition, sizeof *definition);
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
