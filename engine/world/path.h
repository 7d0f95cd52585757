/* Where a path has its effect, and which way it faces. Both are functions of the time alone. */
#ifndef MOTE_PATH_H
#define MOTE_PATH_H

#include "engine/schema/scene.h"

/* `path` has at least one key. */
mote_frame mote_path_frame(const mote_path *path, double seconds);
/* Whether it jumps after `from` and no later than `to`: back to its start, or between two keys of one time. */
bool mote_path_jumps(const mote_path *path, double from, double to);
/* Turns and scales its keys by `frame`. */
void mote_path_transform(mote_path *path, const mote_frame *frame);

#endif
