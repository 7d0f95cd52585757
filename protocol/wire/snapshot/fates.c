/* Deaths. Viewers know each particle's life, so only the exceptions travel. */
#include "protocol/wire/snapshot/quad.h"
#include "protocol/wire/snapshot/sections.h"

/* For the four slots from `first`, a byte each that is not 0 where the track and the truth disagree. */
static uint32_t surprises(const mote_track *track, const mote_truth *truth, uint32_t first) {
    uint32_t expected;
    __builtin_memcpy(&expected, track->fate + first, sizeof expected);
    return expected ^ uint4_pack_bytes((uint4)(UINT4(truth->source + first) == MOTE_NOWHERE) & MOTE_EXPIRED);
}

void mote_put_fates(mote_buffer *out, mote_track *track, const mote_truth *truth) {
    uint32_t slots[MOTE_BATCH];
    for (uint32_t first = 0, end = track->count; first < end;) {
        uint32_t count = 0;
        for (; first < end && count + 4 <= MOTE_BATCH; first += 4)
            for (uint32_t rest = surprises(track, truth, first), slot = first; rest && slot < end; rest >>= 8, slot++)
                if (rest & 255)
                    slots[count++] = slot;
        if (!count)
            return;
        uint32_t start = mote_section_begin(out, MOTE_SECTION_FATES);
        mote_put_slots(out, slots, count);
        mote_section_apply(out, start, mote_get_fates, track);
    }
}

bool mote_get_fates(mote_reader *in, mote_track *track) {
    uint32_t slots[MOTE_BATCH], count = mote_get_slots(in, slots, track->count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = slots[i];
        if (track->fate[slot] == MOTE_ALIVE) {
            track->fate[slot] = MOTE_REMOVED;
            track->gone++;
        } else {
            track->fate[slot] = MOTE_ALIVE;
            track->gone--;
            track->column[MOTE_LIFE][slot].bits = (track->column[MOTE_AGE][slot].bits >> MOTE_LIFE_SHIFT) + 1;
        }
    }
    return count;
}
