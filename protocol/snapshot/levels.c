/* Values that a whole system shares, and the levels, heat and energy, where it does not share them. */
#include "protocol/snapshot/float4.h"
#include "protocol/snapshot/sections.h"

#define LEVEL_STEPS 256.0f

uint32_t mote_begin_default(mote_buffer *out, uint32_t channel, mote_word value) {
    uint32_t start = mote_section_begin(out, MOTE_SECTION_DEFAULT);
    mote_put_u8(out, (uint8_t)channel);
    mote_put_u32(out, value.bits);
    return start;
}

bool mote_get_default(mote_reader *in, mote_predictor *state) {
    uint32_t channel = mote_get_u8(in);
    if (channel < MOTE_FIRST_LAZY || channel >= MOTE_FIRST_UNSEEN)
        return !in->failed;
    mote_word value = channel == MOTE_COLOR ? (mote_word){.bits = mote_get_u32(in)} : (mote_word){mote_get_f32(in)};
    /* Heat and energy change for the living too; in the other channels they keep what they were born with. */
    if (channel >= MOTE_HEAT)
        mote_predictor_drop(state, channel);
    else if (state->count && !mote_predictor_need(state, channel))
        return false;
    state->defaults[channel] = value;
    return !in->failed;
}

static void put_batch(mote_buffer *out, mote_predictor *state, mote_actual *actual, uint32_t channel, uint32_t first) {
    uint32_t changes[MOTE_MAX_LIST], count = mote_list_length(first, state->count), any = 0;
    const mote_word *known = state->column[channel];
    for (uint32_t i = 0, slot = first; i < count; i++, slot++) {
        float from = known ? known[slot].number : state->defaults[channel].number;
        float to = actual->source[slot] == MOTE_NOWHERE ? from : mote_actual_read(actual, slot, channel).number;
        any |= changes[i] = mote_round_to_word((to - from) * LEVEL_STEPS);
    }
    if (!any)
        return;
    uint32_t start = mote_section_begin(out, MOTE_SECTION_LEVELS);
    mote_put_u8(out, (uint8_t)channel);
    mote_put_varint(out, first / MOTE_MAX_LIST);
    mote_put_column(out, changes, count);
    mote_section_apply(out, start, mote_get_levels, state);
}

void mote_put_levels(mote_buffer *out, mote_predictor *state, mote_actual *actual) {
    for (uint32_t channel = MOTE_HEAT; channel <= MOTE_ENERGY; channel++) {
        mote_word shared = actual->uniform[channel];
        if (actual->varies[channel])
            for (uint32_t first = 0; first < state->count; first += MOTE_MAX_LIST)
                put_batch(out, state, actual, channel, first);
        else if (actual->view->live && (state->column[channel] || shared.bits != state->defaults[channel].bits))
            mote_section_apply(out, mote_begin_default(out, channel, shared), mote_get_default, state);
    }
}

bool mote_get_levels(mote_reader *in, mote_predictor *state) {
    uint32_t channel = mote_get_u8(in), changes[MOTE_MAX_LIST];
    if (channel != MOTE_HEAT && channel != MOTE_ENERGY)
        return !in->failed;
    uint64_t index = mote_get_varint(in);
    if (index >= (state->count + MOTE_MAX_LIST - 1) / MOTE_MAX_LIST)
        return false;
    uint32_t first = (uint32_t)index * MOTE_MAX_LIST, count = mote_list_length(first, state->count);
    if (!mote_get_column(in, changes, count) || !mote_predictor_need(state, channel))
        return false;
    for (uint32_t i = 0; i < count; i++)
        state->column[channel][first + i].number += (float)(int32_t)changes[i] / LEVEL_STEPS;
    return true;
}
