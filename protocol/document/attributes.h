/* What a document must hold to for attributes and the operators `formula` and `morph`. The walk is at the thing that is
 * checked. */
#ifndef MOTE_DOCUMENT_ATTRIBUTES_H
#define MOTE_DOCUMENT_ATTRIBUTES_H

#include "engine/schema/attributes.h"
#include "protocol/document/walk.h"

/* Once the entry `name` has its code. An assignment among the scene's operators has no `system`. */
bool mote_check_attribute(mote_walk *walk, const mote_system *system, const char *name);
bool mote_check_assignment(mote_walk *walk, const mote_system *system, const char *name, const mote_formula *formula);
/* With the walk at whatever has the `operators`. */
bool mote_check_motions(mote_walk *walk, const mote_system *system, const char *collection, const mote_map *operators);

#endif
