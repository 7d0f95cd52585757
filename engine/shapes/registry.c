#include "engine/shapes/shape.h"

#define DECLARE(name) extern MOTE_SHAPE(name);
#define SHAPE(name) &MOTE_WIDE(mote_##name##_shape),
#define TYPE(name) &MOTE_WIDE(mote_##name##_shape).type,

MOTE_SHAPES(DECLARE)

const mote_shape *const MOTE_WIDE(mote_shape_list)[] = {MOTE_SHAPES(SHAPE)};
static const mote_type *const types[] = {MOTE_SHAPES(TYPE)};
const mote_family MOTE_WIDE(mote_shapes) = {"shape", types, MOTE_COUNT_OF(types)};
