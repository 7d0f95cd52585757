/* The formulas by which a look sizes and colours each particle. Only whoever draws a view works them out. */
#ifndef MOTE_LOOK_FORMULAS_H
#define MOTE_LOOK_FORMULAS_H

#include "engine/formula/formula.h"
#include "engine/looks/look.h"
#include "engine/particles/view.h"

/* One of them, at a view's moment. It points into the look. */
typedef struct mote_look_formula {
    mote_look_part part;
    float most; /* that its field allows */
    mote_prepared_formula prepared;
} mote_look_formula;

/* False, with `formula` left alone, when that part of the look is the same curve for all particles. */
bool mote_prepare_look_formula(const mote_view *view, mote_look_part part, mote_look_formula *formula);

/* A bit for each channel that it reads, and for each slot of the view's attributes. */
uint32_t mote_look_formula_channels(const mote_look_formula *formula);
uint32_t mote_look_formula_slots(const mote_look_formula *formula);

#endif
