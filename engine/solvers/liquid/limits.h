/* How far a liquid's settings act. The solver treats a larger value as the limit, so a write refuses one. */
#ifndef MOTE_LIQUID_LIMITS_H
#define MOTE_LIQUID_LIMITS_H

#include "engine/solvers/solver.h"

typedef struct {
    float viscosity, tension, conduction;
} mote_liquid_limits;

extern MOTE_SOLVER(liquid);

/* They follow from `spacing`, `dimensions` and `substeps`. */
mote_liquid_limits MOTE_WIDE(mote_liquid_limits_of)(const void *parameters);

#endif
