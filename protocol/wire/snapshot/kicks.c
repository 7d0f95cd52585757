/* Corrections for the few particles that left the model: a new position and velocity, rounded or exact. */
#include "protocol/wire/snapshot/quad.h"
#include "protocol/wire/snapshot/sections.h"

static float mean_ticks_left(const mote_track *track, const uint32_t *slots, uint32_t count) {
    float sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += (float)track->column[MOTE_LIFE][slots[i]].bits / MOTE_LIFE_UNITS -
               (float)track->column[MOTE_AGE][slots[i]].bits / MOTE_AGE_UNITS;
    return sum / (float)count;
}

/* A particle that strayed against the acceleration and is all but still has come to rest on something. */
static bool rests(float acceleration, float velocity, float offset) {
    return offset * acceleration < 0 && __builtin_fabsf(velocity) < __builtin_fabsf(acceleration) * MOTE_TICK_SECONDS;
}

static void put_batch(mote_buffer *out, mote_track *track, mote_truth *truth, const uint32_t *slots, uint32_t count) {
    uint32_t moved[3][MOTE_BATCH], sped[3][MOTE_BATCH], held[MOTE_BATCH];
    float position_step = truth->tolerance;
    float velocity_step = mote_truth_velocity_step(truth, &track->model, mean_ticks_left(track, slots, count));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = slots[i], was_held = track->column[MOTE_HELD] ? track->column[MOTE_HELD][slot].bits : 0;
        float velocity[3];
        mote_truth_velocity(truth, slot, velocity);
        held[i] = 0;
        for (uint32_t axis = 0; axis < 3; axis++) {
            float offset = truth->position[axis][slot] - track->column[MOTE_X + axis][slot].number;
            float change = velocity[axis] - track->column[MOTE_VX + axis][slot].number;
            bool still = rests(track->model.acceleration[axis], velocity[axis], offset) ||
                         (was_held >> axis & 1 && __builtin_fabsf(offset) <= truth->tolerance);
            held[i] |= (uint32_t)still << axis;
            moved[axis][i] = mote_nearest(offset / position_step);
            sped[axis][i] = still ? 0 : mote_nearest(change / velocity_step);
        }
    }
    uint32_t start = mote_section_begin(out, MOTE_SECTION_KICKS);
    mote_put_slots(out, slots, count);
    mote_put_f32(out, position_step);
    mote_put_f32(out, velocity_step);
    mote_put_list(out, held, count);
    for (uint32_t axis = 0; axis < 3; axis++) {
        mote_put_column(out, moved[axis], count);
        mote_put_column(out, sped[axis], count);
    }
    mote_section_apply(out, start, mote_get_kicks, track);
}

uint32_t mote_put_kicks(mote_buffer *out, mote_track *track, mote_truth *truth) {
    uint32_t slots[MOTE_BATCH], next = 0, total = 0;
    for (uint32_t count; (count = mote_truth_find_strays(truth, track, &next, slots)); total += count)
        put_batch(out, track, truth, slots, count);
    return total;
}

/* The old path and the new one meet where the bounce was: as long ago as the change of velocity explains the offset. */
static mote_corner find_corner(uint32_t slot, const float offset[3], const float change[3], float seconds) {
    float along = 0, whole = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        along += offset[axis] * change[axis];
        whole += change[axis] * change[axis] * seconds;
    }
    float share = along > 0 && along < whole ? mote_max(along / whole, 1e-3f) : 1;
    return (mote_corner){slot, {offset[0], offset[1], offset[2]}, share};
}

bool mote_get_kicks(mote_reader *in, mote_track *track) {
    uint32_t slots[MOTE_BATCH], moved[3][MOTE_BATCH], sped[3][MOTE_BATCH], held[MOTE_BATCH];
    uint32_t count = mote_get_slots(in, slots, track->count);
    float position_step = mote_get_f32(in), velocity_step = mote_get_f32(in);
    if (!count || track->model.wanders != 0 || !mote_get_list(in, held, count))
        return false;
    for (uint32_t axis = 0; axis < 3; axis++)
        if (!mote_get_column(in, moved[axis], count) || !mote_get_column(in, sped[axis], count))
            return false;
    size_t corners = (size_t)track->corner_count + count;
    if (track->drawn && (corners > track->count ||
                         !mote_reserve(&track->corners, &track->corner_capacity, corners, sizeof *track->corners)))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = slots[i];
        if (held[i] && !mote_track_need(track, MOTE_HELD))
            return false;
        if (track->column[MOTE_HELD])
            track->column[MOTE_HELD][slot].bits = held[i];
        float offset[3], change[3];
        for (uint32_t axis = 0; axis < 3; axis++) {
            float *velocity = &track->column[MOTE_VX + axis][slot].number;
            offset[axis] = (float)(int32_t)moved[axis][i] * position_step;
            change[axis] = held[i] >> axis & 1 ? -*velocity : (float)(int32_t)sped[axis][i] * velocity_step;
            track->column[MOTE_X + axis][slot].number += offset[axis];
            *velocity += change[axis];
        }
        if (track->drawn)
            track->corners[track->corner_count++] = find_corner(slot, offset, change, mote_track_seconds(track));
    }
    return true;
}

static float finite(float value) {
    return mote_clamp(value, -__FLT_MAX__, __FLT_MAX__);
}

/* Whatever rounding did before, this last pass makes the bound hold. */
void mote_put_exact(mote_buffer *out, mote_track *track, mote_truth *truth) {
    uint32_t slots[MOTE_BATCH], next = 0;
    for (uint32_t count; (count = mote_truth_find_strays(truth, track, &next, slots));) {
        uint32_t start = mote_section_begin(out, MOTE_SECTION_EXACT);
        mote_put_slots(out, slots, count);
        for (uint32_t i = 0; i < count; i++) {
            float velocity[3];
            mote_truth_velocity(truth, slots[i], velocity);
            for (uint32_t axis = 0; axis < 3; axis++)
                mote_put_f32(out, finite(truth->position[axis][slots[i]]));
            for (uint32_t axis = 0; axis < 3; axis++)
                mote_put_f32(out, finite(velocity[axis]));
        }
        mote_section_apply(out, start, mote_get_exact, track);
    }
}

bool mote_get_exact(mote_reader *in, mote_track *track) {
    uint32_t slots[MOTE_BATCH], count = mote_get_slots(in, slots, track->count);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t column = MOTE_X; column <= MOTE_VZ; column++)
            track->column[column][slots[i]].number = mote_get_f32(in);
        for (uint32_t column = MOTE_HELD; column < MOTE_SITE; column++)
            if (track->column[column])
                track->column[column][slots[i]].bits = 0;
    }
    return !in->failed;
}
