#include "engine/wide/step.h"

const mote_kernels MOTE_WIDE(mote_built_kernels) = {
    .lanes = MOTE_LANES,
    .advance = MOTE_WIDE(mote_advance),
    .coast = MOTE_WIDE(mote_coast),
    .push = MOTE_WIDE(mote_push),
    .gather = MOTE_WIDE(mote_gather),
    .solve = MOTE_WIDE(mote_solve),
    .scatter = MOTE_WIDE(mote_scatter),
    .enrol = MOTE_WIDE(mote_enrol),
    .emit = MOTE_WIDE(mote_emit),
    .take_census = MOTE_WIDE(mote_take_census),
    .foresee = MOTE_WIDE(mote_foresee),
    .compact = MOTE_WIDE(mote_compact),
    .hash = MOTE_WIDE(mote_hash),
    .shade = MOTE_WIDE(mote_shade),
    .draw = MOTE_WIDE(mote_draw),
};
