/* Turns a scene's cues, which are requests, into edits that the engine plays by itself. */
#ifndef MOTE_CUES_H
#define MOTE_CUES_H

#include "protocol/document/actions.h"
#include "protocol/document/walk.h"

/* Fills in the edit of each cue of `document`, whose own effects cost `load`, its memos and its peak. `before`, which
 * may be NULL, is the document without what the walk has touched. */
bool mote_compile_cues(mote_walk *walk, mote_document *document, const mote_document *before, mote_load load);

#endif
