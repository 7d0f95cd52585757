/* The models that a picture shows, laid out for shaders/lib/mesh.glsl. */
#ifndef MOTE_PICTURE_MESH_CACHE_H
#define MOTE_PICTURE_MESH_CACHE_H

#include "engine/models/models.h"
#include "engine/world/world.h"
#include "picture/picture.h"

/* Zeroed, it is ready. A few that are out of use are kept, so that a one-shot does not build its own each time. */
typedef struct {
    mote_drawn_mesh *items;
    uint32_t count, capacity;
    uint32_t round;
    bool is_unlimited;
} mote_mesh_cache;

void mote_mesh_cache_free(mote_mesh_cache *meshes);
/* In each round, each look and the stage are added, and then it is ended. `uploads` is a snapshot stream's, or NULL.
 * False when memory runs out. */
bool mote_mesh_cache_add_look(mote_mesh_cache *meshes, const mote_variant *look, const mote_map *uploads);
bool mote_mesh_cache_add_stage(mote_mesh_cache *meshes, const mote_scene *stage, const mote_map *uploads);
void mote_mesh_cache_end(mote_mesh_cache *meshes);

#endif
