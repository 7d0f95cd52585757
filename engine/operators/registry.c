#include "engine/operators/operator.h"

#define DECLARE(name) extern MOTE_OPERATOR(name);
#define OPERATOR(name) &MOTE_WIDE(mote_##name##_operator),
#define TYPE(name) &MOTE_WIDE(mote_##name##_operator).type,

MOTE_OPERATORS(DECLARE)

const mote_operator *const MOTE_WIDE(mote_operator_list)[] = {MOTE_OPERATORS(OPERATOR)};
static const mote_type *const types[] = {MOTE_OPERATORS(TYPE)};
const mote_family MOTE_WIDE(mote_operators) = {"operator", types, MOTE_COUNT_OF(types)};
