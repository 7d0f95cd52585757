/* The operator `formula`, for the world, which prepares its formulas each tick, and for estimates. */
#ifndef MOTE_FORMULA_OPERATOR_H
#define MOTE_FORMULA_OPERATOR_H

#include "engine/operators/operator.h"
#include "engine/schema/attributes.h"

typedef struct {
    mote_placement placement;
    mote_vec3 acceleration, velocity, position;
    mote_map set; /* mote_assignment_type */
} mote_motion_formulas;

extern MOTE_OPERATOR(formula);

/* The field that it applies in a phase before MOTE_PHASE_COLLIDE. */
static inline const mote_vec3 *mote_motion_in(const mote_motion_formulas *motion, mote_phase phase) {
    return phase == MOTE_PHASE_STEER   ? &motion->velocity
           : phase == MOTE_PHASE_FORCE ? &motion->acceleration
                                       : &motion->position;
}

/* The formula of that field as a whole, or NULL when the field's own numbers serve. */
static inline const mote_formula *mote_motion_formula(const mote_motion_formulas *motion, mote_phase phase) {
    const mote_formula *formula = mote_formula_at(motion, mote_motion_in(motion, phase));
    return formula && formula->component == MOTE_WHOLE_FIELD ? formula : NULL;
}

#endif
