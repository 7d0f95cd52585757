#include "engine/step/step.h"

#define ENTRY(name) .name = MOTE_WIDE(mote_##name),

const mote_kernels MOTE_WIDE(mote_built_kernels) = {.lanes = MOTE_LANES, MOTE_KERNELS(ENTRY)};
