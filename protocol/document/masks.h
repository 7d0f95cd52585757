/* Gives compiled `image` and `text` shapes the masks that they emit from. */
#ifndef MOTE_MASKS_H
#define MOTE_MASKS_H

#include "protocol/document/walk.h"

/* With the walk at `record`, which is newly compiled. Only scenes and effects have anything to bake. */
bool mote_bake_masks(mote_walk *walk, const mote_type *type, void *record);
/* The same for an entry of one of the scene's collections, wherever the walk is. */
bool mote_bake_entry(mote_walk *walk, const mote_field *collection, const mote_entry *entry);
/* What a system's masks add to every seed frame. */
size_t mote_mask_bytes(const mote_system *system);

#endif
