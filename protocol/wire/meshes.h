/* The models that a picture shows, laid out for shaders/lib/mesh.glsl. */
#ifndef MOTE_MESHES_H
#define MOTE_MESHES_H

#include "engine/models/models.h"
#include "engine/world/world.h"
#include "protocol/wire/picture.h"

/* Zeroed, it is ready. A few that are out of use are kept, so that a one-shot does not build its own each time. */
typedef struct {
    mote_drawn_mesh *items;
    uint32_t count, capacity;
    uint32_t round;
    bool is_unlimited;
} mote_meshes;

void mote_meshes_free(mote_meshes *meshes);
/* Between a `begin` and its `end`, each look and the stage are added. `uploads` is a snapshot stream's, or NULL.
 * False when memory runs out. */
void mote_meshes_begin(mote_meshes *meshes);
bool mote_meshes_add_look(mote_meshes *meshes, const mote_variant *look, const mote_map *uploads);
bool mote_meshes_add_stage(mote_meshes *meshes, const mote_scene *stage, const mote_map *uploads);
void mote_meshes_end(mote_meshes *meshes);

/* A map of mote_model_use by hash: the uploaded models that a snapshot stream carries apart from the stage and looks.
 */
extern const mote_field mote_uploads_field;
/* Fills the empty `uploads` with a world's. It borrows them, so release only its `entries`. */
bool mote_list_uploads(mote_world *world, mote_map *uploads);

#endif
