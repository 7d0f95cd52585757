/* Deaths. Viewers know each particle's life, so only the exceptions travel. */
#include "protocol/wire/snapshot/sections.h"

void mote_put_fates(mote_buffer *out, mote_track *track, const mote_truth *truth) {
    uint32_t slots[MOTE_BATCH];
    for (uint32_t slot = 0, end = track->count; slot < end;) {
        uint32_t count = 0;
        for (; slot < end && count < MOTE_BATCH; slot++)
            if ((truth->source[slot] == MOTE_NOWHERE) == (track->fate[slot] == MOTE_ALIVE))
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
