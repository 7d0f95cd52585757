/* A liquid takes extra passes for a high `viscosity` or `conduction`, which at most make it 3.3 times the work. Scenes
 * were stored before those were counted, so the budget is checked twice. Without the passes it always holds. With them
 * it refuses a write that adds work, and is only noted of a scene that is being opened. */
#ifndef MOTE_DOCUMENT_LIQUID_PASSES_H
#define MOTE_DOCUMENT_LIQUID_PASSES_H

#include "engine/estimate/estimate.h"
#include "protocol/document/walk.h"

/* The part of an effect's estimated work that is such passes, with a burst of `count` under way. */
double mote_work_of_passes(const mote_scene *scene, const mote_effect *effect, uint32_t count);

/* `work` is for a tick, with the passes. Fails at the walk's pointer. */
bool mote_check_passes(mote_walk *walk, double work);

#endif
