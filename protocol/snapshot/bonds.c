/* Bodies. A particle's bonds are made once, with its place in the lattice, and after that only breaks travel. */
#include "engine/bodies/topology.h"
#include "protocol/snapshot/sections.h"

#define BOND_SHIFT 24

static uint32_t predicted(const mote_predictor *state, uint32_t column, uint32_t slot) {
    return state->column[column] ? state->column[column][slot].bits : 0;
}

/* Lists up to MOTE_MAX_LIST slots from `*next` on that need their bonds sent, or that have only lost bonds, with their
 * true words.
 */
static uint32_t find_changes(const mote_predictor *state, const mote_actual *actual, bool making, uint32_t *next,
                             uint32_t lists[3][MOTE_MAX_LIST]) {
    const mote_topology *topology = &actual->view->topology;
    uint32_t count = 0;
    for (; *next < state->count && count < MOTE_MAX_LIST; ++*next) {
        uint32_t source = actual->source[*next], had = predicted(state, MOTE_SITE, *next);
        if (source == MOTE_NOWHERE)
            continue;
        uint32_t site = source < topology->count ? topology->site[source] : 0;
        uint32_t corner = source < topology->count ? topology->corner[source] : 0;
        bool is_new = corner != predicted(state, MOTE_CORNER, *next) || (site ^ had) & MOTE_SITE_BITS || site & ~had;
        if (making ? !is_new : site == had)
            continue;
        lists[0][count] = *next;
        lists[1][count] = making ? site : (had & ~site) >> BOND_SHIFT;
        lists[2][count++] = corner;
    }
    return count;
}

void mote_put_bonds(mote_buffer *out, mote_predictor *state, const mote_actual *actual) {
    if (!actual->view->topology.count && !state->column[MOTE_SITE])
        return;
    uint32_t lists[3][MOTE_MAX_LIST];
    for (uint32_t next = 0, count; (count = find_changes(state, actual, true, &next, lists));) {
        uint32_t start = mote_section_begin(out, MOTE_SECTION_NEW_BONDS);
        mote_put_slots(out, lists[0], count);
        mote_put_column(out, lists[1], count);
        mote_put_column(out, lists[2], count);
        mote_section_apply(out, start, mote_get_new_bonds, state);
    }
    for (uint32_t next = 0, count; (count = find_changes(state, actual, false, &next, lists));) {
        uint32_t start = mote_section_begin(out, MOTE_SECTION_BROKEN_BONDS);
        mote_put_slots(out, lists[0], count);
        mote_put_list(out, lists[1], count);
        mote_section_apply(out, start, mote_get_broken_bonds, state);
    }
}

bool mote_get_new_bonds(mote_reader *in, mote_predictor *state) {
    uint32_t slots[MOTE_MAX_LIST], values[MOTE_MAX_LIST], count = mote_get_slots(in, slots, state->count);
    for (uint32_t column = MOTE_SITE; count && column <= MOTE_CORNER; column++) {
        if (!mote_get_column(in, values, count) || !mote_predictor_need(state, column))
            return false;
        for (uint32_t i = 0; i < count; i++)
            state->column[column][slots[i]].bits = values[i];
    }
    return count;
}

bool mote_get_broken_bonds(mote_reader *in, mote_predictor *state) {
    uint32_t slots[MOTE_MAX_LIST], lost[MOTE_MAX_LIST], count = mote_get_slots(in, slots, state->count);
    if (!count || !mote_get_list(in, lost, count))
        return false;
    for (uint32_t i = 0; state->column[MOTE_SITE] && i < count; i++)
        state->column[MOTE_SITE][slots[i]].bits &= ~(lost[i] << BOND_SHIFT);
    return true;
}
