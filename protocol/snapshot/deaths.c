/* Deaths. Viewers know each particle's life, so only the exceptions travel. */
#include "protocol/snapshot/float4.h"
#include "protocol/snapshot/sections.h"

/* For the four slots from `first`, a byte each that is not 0 where the predictor and the world disagree. */
static uint32_t mispredicted(const mote_predictor *state, const mote_actual *actual, uint32_t first) {
    uint32_t expected;
    __builtin_memcpy(&expected, state->status + first, sizeof expected);
    return expected ^ uint4_pack_bytes((uint4)(UINT4(actual->source + first) == MOTE_NOWHERE) & MOTE_EXPIRED);
}

void mote_put_deaths(mote_buffer *out, mote_predictor *state, const mote_actual *actual) {
    uint32_t slots[MOTE_MAX_LIST];
    for (uint32_t first = 0, end = state->count; first < end;) {
        uint32_t count = 0;
        for (; first < end && count + 4 <= MOTE_MAX_LIST; first += 4)
            for (uint32_t rest = mispredicted(state, actual, first), slot = first; rest && slot < end;
                 rest >>= 8, slot++)
                if (rest & 255)
                    slots[count++] = slot;
        if (!count)
            return;
        uint32_t start = mote_section_begin(out, MOTE_SECTION_DEATHS);
        mote_put_slots(out, slots, count);
        mote_section_apply(out, start, mote_get_deaths, state);
    }
}

bool mote_get_deaths(mote_reader *in, mote_predictor *state) {
    uint32_t slots[MOTE_MAX_LIST], count = mote_get_slots(in, slots, state->count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = slots[i];
        if (state->status[slot] == MOTE_ALIVE) {
            state->status[slot] = MOTE_REMOVED;
            state->gone++;
        } else {
            state->status[slot] = MOTE_ALIVE;
            state->gone--;
            state->column[MOTE_LIFE][slot].bits = (state->column[MOTE_AGE][slot].bits >> MOTE_LIFE_SHIFT) + 1;
        }
    }
    return count;
}
