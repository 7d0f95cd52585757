/* The functions `noise` and `curl`. Each is finite at any place, even one that is not a number. */
#ifndef MOTE_FORMULA_NOISE_H
#define MOTE_FORMULA_NOISE_H

#include "engine/simd/wide.h"

/* From -1 to 1, with features about 1 apart. */
floatw MOTE_WIDE(mote_formula_noise)(const vec3w *place);
/* Replaces a place with a flow that has no divergence, and whose speed has a root mean square of 1. */
void MOTE_WIDE(mote_formula_curl)(vec3w *place);

#endif
