/* Settings that are each valid, but that cannot act: a texture that is no picture, a flipbook with nothing to play, a
 * liquid past its solver's limits. A write that makes one is refused. A stored scene that has one opens. */
#ifndef MOTE_USABLE_H
#define MOTE_USABLE_H

#include "protocol/document/walk.h"

/* With the walk at `json`, a variant of `type` into which `patch` has just been merged. Only what the patch bears on is
 * checked. */
bool mote_check_usable(mote_walk *walk, const mote_field *field, const mote_type *type, const cJSON *json,
                       const cJSON *patch);
/* Fails at the walk's pointer with the fault's detail, unless the context lets such settings through. */
bool mote_refuse_unless_stored(mote_walk *walk, const mote_error *fault);
/* Gives a compiled look its default texture when its own could never be drawn. */
void mote_drop_unusable_texture(const mote_walk *walk, const mote_variant *look);
/* False when out of memory. */
bool mote_keep_tolerated(mote_document *document, const mote_error *tolerated);

#endif
