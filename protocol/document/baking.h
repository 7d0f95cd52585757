/* Gives newly compiled shapes, props and looks the masks and meshes that they name. */
#ifndef MOTE_BAKING_H
#define MOTE_BAKING_H

#include "protocol/document/walk.h"

/* With the walk at `record`. Only scenes and effects have anything to bake. */
bool mote_bake_record(mote_walk *walk, const mote_type *type, void *record);
/* The same for an entry of one of the scene's collections, or all of them, wherever the walk is. */
bool mote_bake_entry(mote_walk *walk, const mote_field *collection, const mote_entry *entry);
bool mote_bake_system(mote_walk *walk, const char *effect, const mote_entry *system);
bool mote_bake_influences(mote_walk *walk, const mote_entry *effect);
bool mote_bake_collection(mote_walk *walk, const mote_field *collection, const mote_map *map);
/* Those leave out the fields that params fill (templates.h). These fill and bake any that are left: of an effect, with
 * the walk at it, which need not be in `scene`; and of all the scene's. */
bool mote_bake_templates(mote_walk *walk, const mote_scene *scene, const mote_effect *effect);
bool mote_bake_scene_templates(mote_walk *walk, const mote_scene *scene);
/* Where a look keeps its texture, or NULL for one that has no such field. */
char **mote_texture_of(const mote_variant *look);
/* What masks and meshes add to a scene's binary form. */
size_t mote_baked_bytes(const mote_scene *scene);

#endif
