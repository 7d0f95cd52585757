/* Where an effect stands, with its path and its parents applied. */
#include "engine/world/state.h"

enum { TRACK_WIDTH = 4 };

static const float *key_at(const mote_path *path, uint32_t index) {
    return path->keys.rows + (size_t)index * TRACK_WIDTH;
}

static mote_vec3 place_of(const float *key) {
    return (mote_vec3){key[1], key[2], key[3]};
}

static float length_of(const mote_path *path) {
    return key_at(path, path->keys.count - 1)[0];
}

static bool is_closed(const mote_path *path) {
    return path->loop &&
           mote_length(mote_sub(place_of(key_at(path, 0)), place_of(key_at(path, path->keys.count - 1)))) == 0;
}

/* Catmull and Rom's choice: the velocity that would carry it from the key before to the key after. */
static mote_vec3 velocity_at_key(const mote_path *path, uint32_t index) {
    uint32_t last = path->keys.count - 1;
    const float *before = key_at(path, index ? index - 1 : 0), *after = key_at(path, index < last ? index + 1 : last);
    float seconds = after[0] - before[0];
    if (is_closed(path) && (index == 0 || index == last)) {
        before = key_at(path, last - 1);
        after = key_at(path, 1);
        seconds = after[0] + length_of(path) - before[0];
    }
    return mote_scale(mote_sub(place_of(after), place_of(before)), 1 / mote_max(seconds, 1e-6f));
}

static mote_frame facing(mote_vec3 heading) {
    mote_frame frame = mote_frame_identity();
    if (mote_length(heading) < 1e-9f)
        return frame;
    frame.axis[2] = mote_normalize(heading);
    mote_vec3 side = mote_cross(frame.axis[1], frame.axis[2]);
    if (mote_length(side) > 1e-6f)
        frame.axis[0] = mote_normalize(side);
    frame.axis[1] = mote_cross(frame.axis[2], frame.axis[0]);
    return frame;
}

static mote_frame frame_on_path(const mote_path *path, double seconds) {
    mote_frame frame = mote_frame_identity();
    frame.origin = place_of(key_at(path, 0));
    if (path->keys.count < 2)
        return frame;
    if (path->loop && length_of(path) > 0)
        seconds -= length_of(path) * mote_floor(seconds / length_of(path));
    uint32_t index = 0;
    while (index + 2 < path->keys.count && key_at(path, index + 1)[0] <= seconds)
        index++;
    const float *start = key_at(path, index), *end = key_at(path, index + 1);
    float span = mote_max(end[0] - start[0], 1e-6f), t = mote_clamp((float)((seconds - start[0]) / span), 0, 1);
    mote_vec3 chord = mote_sub(place_of(end), place_of(start)), offset = mote_scale(chord, t), heading = chord;
    if (path->smooth) {
        /* A cubic Hermite segment, as its chord plus the bulges that the two end velocities add. */
        mote_vec3 leaving = mote_sub(mote_scale(velocity_at_key(path, index), span), chord);
        mote_vec3 arriving = mote_sub(mote_scale(velocity_at_key(path, index + 1), span), chord);
        offset = mote_add(offset,
                          mote_add(mote_scale(leaving, t * (1 - t) * (1 - t)), mote_scale(arriving, t * t * (t - 1))));
        heading = mote_add(chord,
                           mote_add(mote_scale(leaving, (1 - t) * (1 - 3 * t)), mote_scale(arriving, t * (3 * t - 2))));
    }
    if (path->face_forward)
        frame = facing(heading);
    frame.origin = mote_add(place_of(start), offset);
    return frame;
}

static double seconds_played(const mote_effect_state *effect, uint64_t ticks_ago) {
    return ((double)(effect->clock + effect->warm) - (effect->playing ? (double)ticks_ago : 0)) / MOTE_TICK_RATE;
}

static mote_frame own_frame(const mote_effect_state *effect, uint64_t ticks_ago) {
    const mote_effect *definition = effect->definition;
    mote_frame frame = mote_frame_from(definition->position, definition->rotation, definition->scale);
    if (!definition->path.keys.count)
        return frame;
    mote_frame path = frame_on_path(&definition->path, seconds_played(effect, ticks_ago));
    frame.origin = (mote_vec3){0};
    path.origin = mote_add(path.origin, definition->position);
    return mote_frame_compose(&path, &frame);
}

void mote_pose_effect(mote_effect_state *effect, uint64_t ticks_ago) {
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

/* A looping path that does not end where it began jumps back, which must not leave a streak of births. */
static bool has_jumped(const mote_effect_state *effect, uint64_t ticks_ago) {
    for (; effect; effect = effect->parent) {
        const mote_path *path = &effect->definition->path;
        if (path->keys.count > 1 && path->loop && length_of(path) > 0 && !is_closed(path) &&
            mote_floor(seconds_played(effect, ticks_ago) / length_of(path)) !=
                mote_floor(seconds_played(effect, ticks_ago + 1) / length_of(path)))
            return true;
    }
    return false;
}

void mote_move_effect(mote_effect_state *effect, uint64_t ticks_ago, bool parameters_changed) {
    effect->from = effect->to;
    if (!parameters_changed && !effect->parent && !effect->definition->path.keys.count)
        return;
    mote_pose_effect(effect, ticks_ago);
    if (has_jumped(effect, ticks_ago))
        effect->from = effect->to;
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
