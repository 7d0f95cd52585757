/* The formulas of a system's look, and all that they read besides particles, as a viewer knows them. */
#ifndef MOTE_SNAPSHOT_KNOWN_FORMULAS_H
#define MOTE_SNAPSHOT_KNOWN_FORMULAS_H

#include "protocol/snapshot/interpolation.h"

typedef struct mote_known_formulas mote_known_formulas;

/* All that return bool are false for a malformed section, or when out of memory. All take NULL, which is no formulas.
 */
void mote_known_formulas_destroy(mote_known_formulas *formulas);
/* Call it before a snapshot's sections. */
void mote_advance_formulas(mote_known_formulas *formulas, uint32_t span);
/* Reads a FORMULAS, PARAMS, FRAME or TIME section. */
bool mote_get_formula_section(mote_known_formulas **formulas, uint8_t type, mote_reader *in);
/* Gives a look these formulas, in place of any that it had. */
bool mote_give_formulas(const mote_known_formulas *formulas, mote_variant *look);
/* At the moment of `interpolation`, which learns what it must do for them. */
mote_look_scope mote_scope_at(mote_known_formulas *formulas, mote_interpolation *interpolation);

#endif
