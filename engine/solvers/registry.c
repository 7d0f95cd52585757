#include "engine/solvers/solver.h"

#define DECLARE(name) extern MOTE_SOLVER(name);
#define SOLVER(name) &MOTE_WIDE(mote_##name##_solver),
#define TYPE(name) &MOTE_WIDE(mote_##name##_solver).type,

MOTE_SOLVERS(DECLARE)

const mote_solver *const MOTE_WIDE(mote_solver_list)[] = {MOTE_SOLVERS(SOLVER)};
static const mote_type *const types[] = {MOTE_SOLVERS(TYPE)};
const mote_family MOTE_WIDE(mote_solvers) = {"interaction", types, MOTE_COUNT_OF(types)};
