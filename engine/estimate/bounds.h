/* What formulas can come to, over all the values that their params may take. */
#ifndef MOTE_BOUNDS_H
#define MOTE_BOUNDS_H

#include "engine/formula/formula.h"
#include "engine/schema/formulas.h"
#include "engine/schema/scene.h"

/* Where a formula finds its params. `scene` may be NULL. */
typedef struct {
    const mote_scene *scene;
    const mote_effect *effect;
} mote_param_scope;

/* An interval for each number that a formula of `record` gives, before they are kept within the field's range. */
void mote_bound_formula(const mote_param_scope *scope, const void *record, const mote_formula *formula,
                        mote_interval bounds[4]);
/* Whether the number at `value` in `record` has a formula that can rise without end. */
bool mote_is_unbounded(const mote_param_scope *scope, const void *record, const void *value);

typedef enum { MOTE_LOWEST, MOTE_HIGHEST } mote_extreme;

/* Room for any record. */
typedef struct {
    double words[96];
} mote_record_copy;

/* `record` itself when it has no formulas. Otherwise a shallow copy in `copy`, whose numbers with a formula are each at
 * that end of their bounds. Curves are left as they are. */
const void *mote_record_at(const mote_param_scope *scope, const mote_type *type, const void *record, mote_extreme end,
                           mote_record_copy *copy);

/* An effect with each of its own fields at its highest. */
static inline mote_effect mote_highest_effect(const mote_scene *scene, const mote_effect *effect) {
    mote_record_copy copy;
    return *(const mote_effect *)mote_record_at(&(mote_param_scope){scene, effect}, &mote_effect_type, effect,
                                                MOTE_HIGHEST, &copy);
}

#endif
