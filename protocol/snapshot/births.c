/* New particles, with the channels that never change. */
#include "protocol/snapshot/float4.h"
#include "protocol/snapshot/sections.h"

#define LAST_TRAIT MOTE_ASPECT
#define TRAIT_BIT(channel) (1u << ((channel)-MOTE_FIRST_LAZY))
#define DROPPED_BITS 15 /* of a size or aspect, which keeps 8 bits of its fraction */
#define ANGLE_STEPS 1024.0f
#define SPIN_STEPS 131072.0f

/* A position travels as the place where the particle was born, since neighbours in a list share that. */
static float seconds_since_birth(uint32_t age) {
    enum { LONGEST = 8 * MOTE_AGE_UNITS };
    return (float)(age < LONGEST ? age : LONGEST) / (MOTE_AGE_UNITS * MOTE_TICK_RATE);
}

static uint32_t parts_of(uint32_t channel) {
    return channel == MOTE_COLOR ? 4 : 1;
}

static uint32_t round_trait(uint32_t channel, uint32_t part, mote_word value) {
    switch (channel) {
    case MOTE_COLOR:
        return value.bits >> 8 * part & 255;
    case MOTE_ANGLE:
        return mote_round_to_word(value.number * ANGLE_STEPS);
    case MOTE_SPIN:
        return mote_round_to_word(value.number * SPIN_STEPS);
    default:
        return (value.bits + (1u << (DROPPED_BITS - 1))) >> DROPPED_BITS;
    }
}

static mote_word restore_trait(uint32_t channel, uint32_t part, uint32_t value, mote_word so_far) {
    switch (channel) {
    case MOTE_COLOR:
        return (mote_word){.bits = (part ? so_far.bits : 0) | (value & 255) << 8 * part};
    case MOTE_ANGLE:
        return (mote_word){(float)(int32_t)value / ANGLE_STEPS};
    case MOTE_SPIN:
        return (mote_word){(float)(int32_t)value / SPIN_STEPS};
    default:
        return (mote_word){mote_clamp((mote_word){.bits = value << DROPPED_BITS}.number, 0, 1e30f)};
    }
}

/* Makes the value that the whole batch shares the default. Returns the channels that have none. */
static uint32_t put_shared_traits(mote_buffer *out, mote_predictor *state, mote_actual *actual, uint32_t count) {
    uint32_t varied = 0, first = state->count;
    for (uint32_t channel = MOTE_FIRST_LAZY; channel <= LAST_TRAIT; channel++) {
        mote_word value = mote_actual_read(actual, first, channel);
        for (uint32_t i = 1; actual->varies[channel] && i < count && !(varied & TRAIT_BIT(channel)); i++)
            varied |= mote_actual_read(actual, first + i, channel).bits == value.bits ? 0 : TRAIT_BIT(channel);
        if (!(varied & TRAIT_BIT(channel)) && value.bits != state->defaults[channel].bits)
            mote_section_apply(out, mote_begin_default(out, channel, value), mote_get_default, state);
    }
    return varied;
}

/* The nearest life that ends on the same tick as the true one, so that the death need not be sent. */
static uint32_t round_life(float age, float life, uint32_t rounded_age) {
    if (age >= life)
        return mote_round_to_word(mote_max(life * MOTE_LIFE_UNITS, 1));
    float left = mote_clamp(life - age, 1e-6f, 1.6e7f);
    uint32_t ticks = (uint32_t)left + ((float)(uint32_t)left < left);
    uint32_t latest = (rounded_age >> MOTE_LIFE_SHIFT) + ticks * MOTE_LIFE_UNITS;
    uint32_t nearest = mote_round_to_word(life * MOTE_LIFE_UNITS), earliest = latest - (MOTE_LIFE_UNITS - 1);
    return nearest < earliest ? earliest : nearest > latest ? latest : nearest;
}

/* A transient particle's place at the snapshot is never drawn, so that takes the error of rounding its velocity. */
static void keep_first_place(mote_actual *actual, const mote_motion_model *model, uint32_t slot, uint32_t axis,
                             float velocity, float rounded) {
    float seconds = (float)(uint32_t)mote_actual_read(actual, slot, MOTE_AGE).number * MOTE_TICK_SECONDS;
    actual->position[axis][slot] +=
        mote_model_flight(model, axis, rounded, seconds) - mote_model_flight(model, axis, velocity, seconds);
}

static void put_batch(mote_buffer *out, mote_predictor *state, mote_actual *actual, uint32_t count) {
    uint32_t first = state->count, varied = put_shared_traits(out, state, actual, count);
    uint32_t ages[MOTE_MAX_LIST], values[MOTE_MAX_LIST];
    float velocities[MOTE_MAX_LIST][3], ticks_left = 0;
    uint32_t start = mote_section_begin(out, MOTE_SECTION_BIRTHS);
    mote_put_varint(out, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = mote_actual_read(actual, first + i, MOTE_ID).bits;
    mote_put_column(out, values, count);
    for (uint32_t i = 0; i < count; i++) {
        float age = mote_actual_read(actual, first + i, MOTE_AGE).number;
        float life = mote_actual_read(actual, first + i, MOTE_LIFE).number;
        ages[i] = (uint32_t)(mote_clamp(age, 0, 1.6e7f) * MOTE_AGE_UNITS);
        values[i] = round_life(age, life, ages[i]);
        ticks_left += mote_max(life - age, 0);
        mote_actual_velocity(actual, first + i, velocities[i]);
    }
    mote_put_column(out, ages, count);
    mote_put_column(out, values, count);

    float position_step = actual->tolerance;
    float velocity_step = mote_actual_velocity_step(actual, &state->model, ticks_left / (float)count);
    mote_put_f32(out, position_step);
    mote_put_f32(out, velocity_step);
    for (uint32_t axis = 0; axis < 3; axis++) {
        for (uint32_t i = 0; i < count; i++)
            values[i] = mote_round_to_word(velocities[i][axis] / velocity_step);
        mote_put_column(out, values, count);
        for (uint32_t i = 0; i < count; i++) {
            float velocity = (float)(int32_t)values[i] * velocity_step;
            if (actual->source[first + i] >= MOTE_FIRST_TRANSIENT)
                keep_first_place(actual, &state->model, first + i, axis, velocities[i][axis], velocity);
            float flown = mote_model_flight(&state->model, axis, velocity, seconds_since_birth(ages[i]));
            values[i] = mote_round_to_word((actual->position[axis][first + i] - flown) / position_step);
        }
        mote_put_column(out, values, count);
    }

    mote_put_u8(out, (uint8_t)varied);
    for (uint32_t channel = MOTE_FIRST_LAZY; channel <= LAST_TRAIT; channel++)
        for (uint32_t part = 0; varied & TRAIT_BIT(channel) && part < parts_of(channel); part++) {
            for (uint32_t i = 0; i < count; i++)
                values[i] = round_trait(channel, part, mote_actual_read(actual, first + i, channel));
            mote_put_column(out, values, count);
        }
    mote_section_apply(out, start, mote_get_births, state);
}

void mote_put_births(mote_buffer *out, mote_predictor *state, mote_actual *actual) {
    while (state->count < actual->count && !out->failed)
        put_batch(out, state, actual, mote_list_length(state->count, actual->count));
}

static bool get_motion(mote_reader *in, mote_predictor *state, uint32_t first, uint32_t count) {
    uint32_t speeds[MOTE_MAX_LIST], places[MOTE_MAX_LIST];
    float position_step = mote_get_f32(in), velocity_step = mote_get_f32(in), seconds = mote_predictor_seconds(state);
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (!mote_get_column(in, speeds, count) || !mote_get_column(in, places, count))
            return false;
        for (uint32_t i = 0, slot = first; i < count; i++, slot++) {
            float velocity = (float)(int32_t)speeds[i] * velocity_step;
            float age = seconds_since_birth(state->column[MOTE_AGE][slot].bits);
            float x = (float)(int32_t)places[i] * position_step + mote_model_flight(&state->model, axis, velocity, age);
            state->column[MOTE_X + axis][slot].number = x;
            state->column[MOTE_VX + axis][slot].number = velocity;
            if (state->drawn)
                state->column[MOTE_FROM_X + axis][slot].number =
                    x - mote_model_flight(&state->model, axis, velocity, seconds);
        }
    }
    return true;
}

static bool get_traits(mote_reader *in, mote_predictor *state, uint32_t first, uint32_t count) {
    uint32_t values[MOTE_MAX_LIST], varied = mote_get_u8(in);
    for (uint32_t channel = MOTE_FIRST_LAZY; channel <= LAST_TRAIT; channel++)
        for (uint32_t part = 0; varied & TRAIT_BIT(channel) && part < parts_of(channel); part++) {
            if (!mote_get_column(in, values, count) || !mote_predictor_need(state, channel))
                return false;
            mote_word *words = state->column[channel] + first;
            for (uint32_t i = 0; i < count; i++)
                words[i] = restore_trait(channel, part, values[i], words[i]);
        }
    return !in->failed;
}

bool mote_get_births(mote_reader *in, mote_predictor *state) {
    uint32_t first = state->count, count = mote_get_list_length(in);
    return count && mote_predictor_append(state, count) &&
           mote_get_column(in, &state->column[MOTE_ID][first].bits, count) &&
           mote_get_column(in, &state->column[MOTE_AGE][first].bits, count) &&
           mote_get_column(in, &state->column[MOTE_LIFE][first].bits, count) && get_motion(in, state, first, count) &&
           get_traits(in, state, first, count);
}
