/* Reading and writing the JSON of a scene at a pointer. */
#ifndef MOTE_POINTER_H
#define MOTE_POINTER_H

#include "protocol/document/walk.h"

/* The value at `pointer`, which the caller deletes. Leaves the walk at the pointer in its clean form. */
cJSON *mote_read_at(mote_walk *walk, const cJSON *scene, const char *pointer);

/* Carries out `write` on `scene` in place, and notes what it touches. On failure, `scene` is fit only to delete. */
bool mote_write_at(mote_walk *walk, cJSON *scene, const mote_write *write, bool *created);

/* Fails with 404 at the present pointer, naming the nearest entry of `map`, which may be NULL. */
bool mote_no_such_entry(mote_walk *walk, const cJSON *map, const char *name);

#endif
