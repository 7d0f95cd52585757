/* From clean JSON to the engine's structs. Clean JSON is valid, so these fail only when out of memory or, for those
 * that take a walk and so bake masks and meshes, when one cannot be made. */
#ifndef MOTE_COMPILE_H
#define MOTE_COMPILE_H

#include "protocol/document/walk.h"

/* A new record, or NULL. A scene's cues come out with empty edits. */
void *mote_compile_record(mote_walk *walk, const mote_type *type, const cJSON *json);

/* Sets one field of `record`, which still holds its default, from the member of that name. */
bool mote_compile_member(const mote_type *type, const cJSON *member, void *record);
/* Makes `item` a variant, or an entry of the map, in `field`. */
bool mote_compile_item(const mote_field *field, const cJSON *json, mote_variant *item);

/* Makes the field `key` of `scene` agree with `json` again. In a collection, `name` narrows that to one entry, unless
 * it is empty. */
bool mote_recompile(mote_walk *walk, mote_scene *scene, const cJSON *json, const char *key, const char *name);

#endif
