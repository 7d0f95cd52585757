/* From clean JSON to the engine's structs. Clean JSON is valid, so these fail only when out of memory. */
#ifndef MOTE_COMPILE_H
#define MOTE_COMPILE_H

#include "protocol/document/walk.h"

/* A new record, or NULL. A scene's cues come out with empty edits. */
void *mote_compile_record(mote_walk *walk, const mote_type *type, const cJSON *json);

/* Sets one field of `record`, which still holds its default, from the member of that name. */
bool mote_compile_member(const mote_type *type, const cJSON *member, void *record);
/* Makes `item` a variant, or an entry of the map, in `field`. */
bool mote_compile_item(const mote_field *field, const cJSON *json, mote_variant *item);

/* Makes `scene` agree with `json` again after a write at `pointer`, which is clean and not the root, by compiling only
 * the scene's field, or the entry of it, that the pointer lies in. */
bool mote_recompile(mote_walk *walk, mote_scene *scene, const cJSON *json, const char *pointer);

#endif
