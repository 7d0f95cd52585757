/* Rewrites the edits that cues hold, in the CBOR of a scene or of any part of one, and copies the rest. */
#ifndef MOTE_UPGRADE_CUE_EDITS_H
#define MOTE_UPGRADE_CUE_EDITS_H

#include "engine/base/bytes.h"

/* Where a value lies on the way down to a cue's edit. */
typedef enum { MOTE_AT_SCENE, MOTE_AT_CUES, MOTE_AT_CUE, MOTE_AT_CUE_EDIT, MOTE_OUTSIDE_CUES } mote_cue_level;

mote_cue_level mote_cue_level_below(mote_cue_level level, const char *name);

typedef bool mote_edit_rewriter(mote_reader edit, mote_buffer *out);
/* Takes one value from `in`. False when it is malformed or memory runs out. */
bool mote_rewrite_cue_edits(mote_cue_level level, mote_reader *in, mote_edit_rewriter *rewrite, mote_buffer *out);

#endif
