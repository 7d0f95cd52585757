/* Lists each particle's neighbours once a tick, in the form that every pass then reads. */
#include "engine/solvers/liquid/flow.h"

#define RECORD_BYTES ((uint32_t)sizeof(mote_record4))

bool MOTE_WIDE(mote_flow_find_neighbours)(mote_flow *flow) {
    mote_grid_search search;
    mote_grid_begin(&search);
    uint32_t used = 0;
    for (uint32_t i = 0; i < flow->vectors; i++) {
        if (!mote_reserve(&flow->rows, &flow->row_capacity, (size_t)used + MOTE_FLOW_NEIGHBOURS, sizeof(uintw)))
            return false;
        uintw *rows = (uintw *)flow->rows + used;
        uint32_t longest = 0;
        for (uint32_t lane = 0, slot = i * MOTE_LANES; lane < MOTE_LANES && slot < flow->count; lane++, slot++) {
            uint32_t found = MOTE_WIDE(mote_grid_find)(&flow->grid, &search, slot, MOTE_FLOW_NEIGHBOURS);
            for (; longest < found; longest++)
                rows[longest] = uintw_splat(flow_far_slot(flow) * RECORD_BYTES);
            uint32_t *column = (uint32_t *)rows + lane;
#pragma GCC unroll 4
            for (size_t row = 0; row < found; row++)
                column[row * MOTE_LANES] = search.found[row] * RECORD_BYTES;
        }
        flow->first_row[i] = used;
        used += longest;
    }
    flow->first_row[flow->vectors] = used;
    return true;
}
