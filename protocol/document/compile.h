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

/* What is compiled again after a write: a field of the scene, an entry of it, and in an effect a field or a system.
 * The rest are empty. */
typedef struct {
    char field[MOTE_NAME_SIZE], entry[MOTE_NAME_SIZE], effect_field[MOTE_NAME_SIZE], system[MOTE_NAME_SIZE];
} mote_compile_unit;

mote_compile_unit mote_compile_unit_at(const char *pointer);
/* Makes that part of `scene` agree with `json` again. */
bool mote_recompile(mote_walk *walk, mote_scene *scene, const cJSON *json, const mote_compile_unit *part);

#endif
