/* The memory that a running system holds. */
#ifndef MOTE_ESTIMATE_MEMORY_H
#define MOTE_ESTIMATE_MEMORY_H

#include "engine/schema/scene.h"

/* `alive` particles at once, of which `together` may be born in one tick. Rules of other systems may feed it. */
double mote_system_bytes(const mote_scene *scene, const mote_system *system, double alive, double together,
                         bool is_fed);

#endif
