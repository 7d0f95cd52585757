/* Corrections for the few particles that left the model: a new position and velocity, rounded or exact. */
#include "protocol/snapshot/float4.h"
#include "protocol/snapshot/sections.h"

static float mean_ticks_left(const mote_predictor *state, const uint32_t *slots, uint32_t count) {
    float sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += (float)state->column[MOTE_LIFE][slots[i]].bits / MOTE_LIFE_UNITS -
               (float)state->column[MOTE_AGE][slots[i]].bits / MOTE_AGE_UNITS;
    return sum / (float)count;
}

/* A particle that strayed against the acceleration and is all but still has come to rest on something. */
static bool rests(float acceleration, float velocity, float offset) {
    return offset * acceleration < 0 && __builtin_fabsf(velocity) < __builtin_fabsf(acceleration) * MOTE_TICK_SECONDS;
}

static void put_batch(mote_buffer *out, mote_predictor *state, mote_actual *actual, const uint32_t *slots,
                      uint32_t count) {
    uint32_t moved[3][MOTE_MAX_LIST], sped[3][MOTE_MAX_LIST], held[MOTE_MAX_LIST];
    float position_step = actual->tolerance;
    float velocity_step = mote_actual_velocity_step(actual, &state->model, mean_ticks_left(state, slots, count));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = slots[i], was_held = state->column[MOTE_HELD] ? state->column[MOTE_HELD][slot].bits : 0;
        float velocity[3];
        mote_actual_velocity(actual, slot, velocity);
        held[i] = 0;
        for (uint32_t axis = 0; axis < 3; axis++) {
            float offset = actual->position[axis][slot] - state->column[MOTE_X + axis][slot].number;
            float change = velocity[axis] - state->column[MOTE_VX + axis][slot].number;
            bool still = rests(state->model.acceleration[axis], velocity[axis], offset) ||
                         (was_held >> axis & 1 && __builtin_fabsf(offset) <= actual->tolerance);
            held[i] |= (uint32_t)still << axis;
            moved[axis][i] = mote_round_to_word(offset / position_step);
            sped[axis][i] = still ? 0 : mote_round_to_word(change / velocity_step);
        }
    }
    uint32_t start = mote_section_begin(out, MOTE_SECTION_CORRECTIONS);
    mote_put_slots(out, slots, count);
    mote_put_f32(out, position_step);
    mote_put_f32(out, velocity_step);
    mote_put_list(out, held, count);
    for (uint32_t axis = 0; axis < 3; axis++) {
        mote_put_column(out, moved[axis], count);
        mote_put_column(out, sped[axis], count);
    }
    mote_section_apply(out, start, mote_get_corrections, state);
}

uint32_t mote_put_corrections(mote_buffer *out, mote_predictor *state, mote_actual *actual) {
    uint32_t slots[MOTE_MAX_LIST], next = 0, total = 0;
    for (uint32_t count; (count = mote_actual_find_outliers(actual, state, &next, slots)); total += count)
        put_batch(out, state, actual, slots, count);
    return total;
}

/* The old path and the new one meet where the bounce was: as long ago as the change of velocity explains the offset. */
static mote_bend find_bend(uint32_t slot, const float offset[3], const float change[3], float seconds) {
    float along = 0, whole = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        along += offset[axis] * change[axis];
        whole += change[axis] * change[axis] * seconds;
    }
    float share = along > 0 && along < whole ? mote_max(along / whole, 1e-3f) : 1;
    return (mote_bend){slot, {offset[0], offset[1], offset[2]}, share};
}

bool mote_get_corrections(mote_reader *in, mote_predictor *state) {
    uint32_t slots[MOTE_MAX_LIST], moved[3][MOTE_MAX_LIST], sped[3][MOTE_MAX_LIST], held[MOTE_MAX_LIST];
    uint32_t count = mote_get_slots(in, slots, state->count);
    float position_step = mote_get_f32(in), velocity_step = mote_get_f32(in);
    if (!count || state->model.wanders != 0 || !mote_get_list(in, held, count))
        return false;
    for (uint32_t axis = 0; axis < 3; axis++)
        if (!mote_get_column(in, moved[axis], count) || !mote_get_column(in, sped[axis], count))
            return false;
    size_t bends = (size_t)state->bend_count + count;
    if (state->drawn &&
        (bends > state->count || !mote_reserve(&state->bends, &state->bend_capacity, bends, sizeof *state->bends)))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = slots[i];
        if (held[i] && !mote_predictor_need(state, MOTE_HELD))
            return false;
        if (state->column[MOTE_HELD])
            state->column[MOTE_HELD][slot].bits = held[i];
        float offset[3], change[3];
        for (uint32_t axis = 0; axis < 3; axis++) {
            float *velocity = &state->column[MOTE_VX + axis][slot].number;
            offset[axis] = (float)(int32_t)moved[axis][i] * position_step;
            change[axis] = held[i] >> axis & 1 ? -*velocity : (float)(int32_t)sped[axis][i] * velocity_step;
            state->column[MOTE_X + axis][slot].number += offset[axis];
            *velocity += change[axis];
        }
        if (state->drawn)
            state->bends[state->bend_count++] = find_bend(slot, offset, change, mote_predictor_seconds(state));
    }
    return true;
}

static float finite(float value) {
    return mote_clamp(value, -__FLT_MAX__, __FLT_MAX__);
}

/* Whatever rounding did before, this last pass makes the bound hold. */
void mote_put_exact(mote_buffer *out, mote_predictor *state, mote_actual *actual) {
    uint32_t slots[MOTE_MAX_LIST], next = 0;
    for (uint32_t count; (count = mote_actual_find_outliers(actual, state, &next, slots));) {
        uint32_t start = mote_section_begin(out, MOTE_SECTION_EXACT);
        mote_put_slots(out, slots, count);
        for (uint32_t i = 0; i < count; i++) {
            float velocity[3];
            mote_actual_velocity(actual, slots[i], velocity);
            for (uint32_t axis = 0; axis < 3; axis++)
                mote_put_f32(out, finite(actual->position[axis][slots[i]]));
            for (uint32_t axis = 0; axis < 3; axis++)
                mote_put_f32(out, finite(velocity[axis]));
        }
        mote_section_apply(out, start, mote_get_exact, state);
    }
}

bool mote_get_exact(mote_reader *in, mote_predictor *state) {
    uint32_t slots[MOTE_MAX_LIST], count = mote_get_slots(in, slots, state->count);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t column = MOTE_X; column <= MOTE_VZ; column++)
            state->column[column][slots[i]].number = mote_get_f32(in);
        for (uint32_t column = MOTE_HELD; column < MOTE_SITE; column++)
            if (state->column[column])
                state->column[column][slots[i]].bits = 0;
    }
    return !in->failed;
}
