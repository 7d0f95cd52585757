/* The uploaded models that a snapshot stream carries, apart from the stage and looks that name them. */
#ifndef MOTE_SNAPSHOT_UPLOADS_H
#define MOTE_SNAPSHOT_UPLOADS_H

#include "engine/world/world.h"

/* A map of mote_model_use by hash. */
extern const mote_field mote_uploads_field;
/* Fills the empty `uploads` with a world's. It borrows them, so release only its `entries`. */
bool mote_list_uploads(mote_world *world, mote_map *uploads);

#endif
