/* Turns a scene's cues, which are requests, into edits that the engine plays by itself. */
#ifndef MOTE_CUES_H
#define MOTE_CUES_H

#include "protocol/document/actions.h"
#include "protocol/document/walk.h"

/* Fills in the edit of each cue of `scene`, which is `json` compiled, and whose own effects cost `load`. */
bool mote_compile_cues(mote_walk *walk, const cJSON *json, mote_scene *scene, mote_load load);

#endif
