#include "engine/world/surroundings.h"

#define GRID 128.0f
/* An edit adds or removes few colliders, so each is looked for only this far past the last one found. */
#define SEARCH 2048
#define POSE_FLOATS ((sizeof(mote_collider_pose) - sizeof(uint32_t)) / sizeof(float))

static float on_grid(float coordinate) {
    return __builtin_fabsf(coordinate) <= GRID / 2 ? 0 : GRID * (float)mote_floor(coordinate / GRID + 0.5);
}

mote_vec3 mote_origin_near(mote_vec3 place) {
    return (mote_vec3){on_grid(place.x), on_grid(place.y), on_grid(place.z)};
}

static const mote_collider_pose *find_pose(const mote_surroundings *seen, uint32_t id, uint32_t *next) {
    for (uint32_t i = *next; i < seen->collider_count && i < *next + SEARCH; i++)
        if (seen->colliders[i].id == id) {
            *next = i + 1;
            return &seen->colliders[i];
        }
    return NULL;
}

bool mote_surroundings_follow(mote_surroundings *seen, mote_step_plan *plan, const mote_frame *effect) {
    plan->has_moving_colliders = false;
    for (uint32_t c = 0, next = 0; c < plan->collider_count; c++) {
        mote_collider *collider = &plan->colliders[c];
        const mote_collider_pose *before = find_pose(seen, collider->pose.id, &next);
        if (collider->moves)
            mote_collider_hold(collider);
        if (before && !mote_same_bytes(before, &collider->pose, sizeof *before))
            mote_collider_move_from(collider, before);
        plan->has_moving_colliders |= collider->moves;
    }
    if (!mote_reserve(&seen->colliders, &seen->collider_capacity, plan->collider_count, sizeof *seen->colliders))
        return false;
    seen->collider_count = plan->collider_count;
    for (uint32_t c = 0; c < plan->collider_count; c++)
        seen->colliders[c] = plan->colliders[c].pose;
    seen->effect = *effect;
    return true;
}

static void put_floats(mote_buffer *out, const void *floats, size_t count) {
    for (size_t i = 0; i < count; i++)
        mote_put_f32(out, ((const float *)floats)[i]);
}

static void get_floats(mote_reader *in, void *floats, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((float *)floats)[i] = mote_get_f32(in);
}

void mote_surroundings_save(const mote_surroundings *seen, mote_buffer *out) {
    put_floats(out, &seen->origin, sizeof seen->origin / sizeof(float));
    put_floats(out, &seen->effect, sizeof seen->effect / sizeof(float));
    mote_put_varint(out, seen->collider_count);
    for (uint32_t c = 0; c < seen->collider_count; c++) {
        mote_put_u32(out, seen->colliders[c].id);
        put_floats(out, &seen->colliders[c].frame, POSE_FLOATS);
    }
}

bool mote_surroundings_load(mote_surroundings *seen, mote_reader *in) {
    get_floats(in, &seen->origin, sizeof seen->origin / sizeof(float));
    get_floats(in, &seen->effect, sizeof seen->effect / sizeof(float));
    uint64_t count = mote_get_varint(in);
    if (count > mote_remaining(in) / sizeof *seen->colliders)
        return mote_reject(in);
    if (!mote_reserve(&seen->colliders, &seen->collider_capacity, count, sizeof *seen->colliders))
        return false;
    seen->collider_count = (uint32_t)count;
    for (uint32_t c = 0; c < count; c++) {
        seen->colliders[c].id = mote_get_u32(in);
        get_floats(in, &seen->colliders[c].frame, POSE_FLOATS);
    }
    return !in->failed;
}
