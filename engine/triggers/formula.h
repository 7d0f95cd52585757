/* The trigger `formula`, for the world, which prepares its formula each tick. */
#ifndef MOTE_FORMULA_TRIGGER_H
#define MOTE_FORMULA_TRIGGER_H

#include "engine/triggers/trigger.h"

typedef struct {
    mote_placement placement; /* with no region */
    float condition;
} mote_formula_condition;

/* Fills in `step->conditions` for all of a plan's rules with this trigger. A formula runs over a whole chunk, and rules
 * are tested a vector at a time. */
void MOTE_WIDE(mote_evaluate_conditions)(const mote_step_plan *plan, mote_chunk_step *step);

#endif
