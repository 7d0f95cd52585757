/* Compiles the formulas of newly compiled records, which can be done only once the params round them are known. Code
 * names its params, so a formula that a write did not touch is only checked: they must still be there, and alike. */
#ifndef MOTE_DOCUMENT_FORMULAS_H
#define MOTE_DOCUMENT_FORMULAS_H

#include "protocol/document/walk.h"

/* With the walk at `effect`, which need not be in `scene`. */
bool mote_link_effect(mote_walk *walk, const mote_scene *scene, mote_effect *effect);
/* Its operators, its new effects, and any others that what the walk has touched bears on. */
bool mote_link_scene(mote_walk *walk, const mote_scene *scene);
/* Whether what the walk has touched may change what a name means in an effect that it has not touched. */
bool mote_scopes_are_touched(const mote_walk *walk);

/* A write to attributes compiles their whole system again. Where their names or types have changed, so may the code of
 * the formulas that can read them, which the edit must then carry too. */
void mote_touch_attribute_readers(mote_walk *walk, const mote_scene *before, const mote_scene *after);

#endif
