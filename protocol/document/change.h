/* The steps round every write: copy the document, change the copy's JSON, then compile it, check it and make the edit.
 */
#ifndef MOTE_CHANGE_H
#define MOTE_CHANGE_H

#include "protocol/document/walk.h"

/* Gives the zeroed `change` a copy of the JSON of `document`, or an empty scene for NULL. */
bool mote_change_begin(mote_walk *walk, const mote_document *document, mote_change *change);
/* Completes `change` from its JSON and what the walk has touched. */
bool mote_change_finish(mote_walk *walk, const mote_document *document, float over, mote_change *change);
/* Frees what the walk holds, and `change` too unless `ok`, which it returns. */
bool mote_change_end(mote_walk *walk, mote_change *change, bool ok);

#endif
