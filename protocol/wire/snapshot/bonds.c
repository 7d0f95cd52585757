/* Bodies. A particle's bonds are made once, with its place in the lattice, and after that only breaks travel. */
#include "engine/bodies/topology.h"
#include "protocol/wire/snapshot/sections.h"

#define BOND_SHIFT 24

static uint32_t tracked(const mote_track *track, uint32_t column, uint32_t slot) {
    return track->column[column] ? track->column[column][slot].bits : 0;
}

/* Lists up to MOTE_BATCH slots from `*next` on that need making, or that have only lost bonds, with their true words.
 */
static uint32_t find_changes(const mote_track *track, const mote_truth *truth, bool making, uint32_t *next,
                             uint32_t lists[3][MOTE_BATCH]) {
    const mote_topology *topology = &truth->view->topology;
    uint32_t count = 0;
    for (; *next < track->count && count < MOTE_BATCH; ++*next) {
        uint32_t source = truth->source[*next], had = tracked(track, MOTE_SITE, *next);
        if (source == MOTE_NOWHERE)
            continue;
        uint32_t site = source < topology->count ? topology->site[source] : 0;
        uint32_t corner = source < topology->count ? topology->corner[source] : 0;
        bool is_new = corner != tracked(track, MOTE_CORNER, *next) || (site ^ had) & MOTE_SITE_BITS || site & ~had;
        if (making ? !is_new : site == had)
            continue;
        lists[0][count] = *next;
        lists[1][count] = making ? site : (had & ~site) >> BOND_SHIFT;
        lists[2][count++] = corner;
    }
    return count;
}

void mote_put_bonds(mote_buffer *out, mote_track *track, const mote_truth *truth) {
    if (!truth->view->topology.count && !track->column[MOTE_SITE])
        return;
    uint32_t lists[3][MOTE_BATCH];
    for (uint32_t next = 0, count; (count = find_changes(track, truth, true, &next, lists));) {
        uint32_t start = mote_section_begin(out, MOTE_SECTION_MAKES);
        mote_put_slots(out, lists[0], count);
        mote_put_column(out, lists[1], count);
        mote_put_column(out, lists[2], count);
        mote_section_apply(out, start, mote_get_makes, track);
    }
    for (uint32_t next = 0, count; (count = find_changes(track, truth, false, &next, lists));) {
        uint32_t start = mote_section_begin(out, MOTE_SECTION_BREAKS);
        mote_put_slots(out, lists[0], count);
        mote_put_list(out, lists[1], count);
        mote_section_apply(out, start, mote_get_breaks, track);
    }
}

bool mote_get_makes(mote_reader *in, mote_track *track) {
    uint32_t slots[MOTE_BATCH], values[MOTE_BATCH], count = mote_get_slots(in, slots, track->count);
    for (uint32_t column = MOTE_SITE; count && column <= MOTE_CORNER; column++) {
        if (!mote_get_column(in, values, count) || !mote_track_need(track, column))
            return false;
        for (uint32_t i = 0; i < count; i++)
            track->column[column][slots[i]].bits = values[i];
    }
    return count;
}

bool mote_get_breaks(mote_reader *in, mote_track *track) {
    uint32_t slots[MOTE_BATCH], lost[MOTE_BATCH], count = mote_get_slots(in, slots, track->count);
    if (!count || !mote_get_list(in, lost, count))
        return false;
    for (uint32_t i = 0; track->column[MOTE_SITE] && i < count; i++)
        track->column[MOTE_SITE][slots[i]].bits &= ~(lost[i] << BOND_SHIFT);
    return true;
}
