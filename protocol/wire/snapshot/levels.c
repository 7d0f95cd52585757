/* Values that a whole system shares, and heat and energy where it does not share them. */
#include "protocol/wire/snapshot/quad.h"
#include "protocol/wire/snapshot/sections.h"

#define LEVEL_STEPS 256.0f

uint32_t mote_begin_usual(mote_buffer *out, uint32_t channel, mote_word value) {
    uint32_t start = mote_section_begin(out, MOTE_SECTION_USUAL);
    mote_put_u8(out, (uint8_t)channel);
    mote_put_u32(out, value.bits);
    return start;
}

bool mote_get_usual(mote_reader *in, mote_track *track) {
    uint32_t channel = mote_get_u8(in);
    if (channel < MOTE_FIRST_LAZY || channel >= MOTE_FIRST_UNSEEN)
        return !in->failed;
    mote_word value = channel == MOTE_COLOR ? (mote_word){.bits = mote_get_u32(in)} : (mote_word){mote_get_f32(in)};
    /* Heat and energy change for the living too; in the other channels they keep what they were born with. */
    if (channel >= MOTE_HEAT)
        mote_track_drop(track, channel);
    else if (track->count && !mote_track_need(track, channel))
        return false;
    track->usual[channel] = value;
    return !in->failed;
}

static void put_batch(mote_buffer *out, mote_track *track, mote_truth *truth, uint32_t channel, uint32_t first) {
    uint32_t changes[MOTE_BATCH], count = mote_batch_size(first, track->count), any = 0;
    const mote_word *known = track->column[channel];
    for (uint32_t i = 0, slot = first; i < count; i++, slot++) {
        float from = known ? known[slot].number : track->usual[channel].number;
        float to = truth->source[slot] == MOTE_NOWHERE ? from : mote_truth_read(truth, slot, channel).number;
        any |= changes[i] = mote_nearest((to - from) * LEVEL_STEPS);
    }
    if (!any)
        return;
    uint32_t start = mote_section_begin(out, MOTE_SECTION_LEVELS);
    mote_put_u8(out, (uint8_t)channel);
    mote_put_varint(out, first / MOTE_BATCH);
    mote_put_column(out, changes, count);
    mote_section_apply(out, start, mote_get_levels, track);
}

void mote_put_levels(mote_buffer *out, mote_track *track, mote_truth *truth) {
    for (uint32_t channel = MOTE_HEAT; channel <= MOTE_ENERGY; channel++) {
        mote_word shared = truth->uniform[channel];
        if (truth->varies[channel])
            for (uint32_t first = 0; first < track->count; first += MOTE_BATCH)
                put_batch(out, track, truth, channel, first);
        else if (truth->view->live && (track->column[channel] || shared.bits != track->usual[channel].bits))
            mote_section_apply(out, mote_begin_usual(out, channel, shared), mote_get_usual, track);
    }
}

bool mote_get_levels(mote_reader *in, mote_track *track) {
    uint32_t channel = mote_get_u8(in), changes[MOTE_BATCH];
    if (channel != MOTE_HEAT && channel != MOTE_ENERGY)
        return !in->failed;
    uint64_t index = mote_get_varint(in);
    if (index >= (track->count + MOTE_BATCH - 1) / MOTE_BATCH)
        return false;
    uint32_t first = (uint32_t)index * MOTE_BATCH, count = mote_batch_size(first, track->count);
    if (!mote_get_column(in, changes, count) || !mote_track_need(track, channel))
        return false;
    for (uint32_t i = 0; i < count; i++)
        track->column[channel][first + i].number += (float)(int32_t)changes[i] / LEVEL_STEPS;
    return true;
}
