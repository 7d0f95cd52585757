/* What an instruction does to single numbers, in doubles. The compiler folds constants with the same code. */
#ifndef MOTE_FORMULA_OPERATIONS_H
#define MOTE_FORMULA_OPERATIONS_H

#include "engine/bytecode/instructions.h"

/* For an operation that has operands. Writes as many results as it has. */
void mote_operate(mote_operation operation, const double operands[3], double *results);

static inline bool mote_is_finite(double value) {
    return value - value == 0;
}

#endif
