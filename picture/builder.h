/* Builds pictures (picture.h) from views of systems, which come from a world or from a snapshot decoder. A picture's
 * description and meshes are made again only when the input's revision says that they may have changed. Its sprites
 * are made each time: they are drawn from the particles and thinned, and then bodies are meshed and trails added.
 * For a renderer with a store (gpu_store.h), most systems give only a sample of sprites. */
#ifndef MOTE_PICTURE_BUILDER_H
#define MOTE_PICTURE_BUILDER_H

#include "engine/world/world.h"
#include "picture/body_mesher.h"
#include "picture/gpu_store.h"
#include "picture/mesh_cache.h"
#include "picture/rotation.h"
#include "picture/trails.h"

typedef struct {
    const mote_scene *stage;
    double tick;
    uint32_t revision; /* changes whenever the stage, a look or the list of systems may have */
    uint32_t system_count;
    mote_view (*view)(void *source, uint32_t index, double tick);
    void *source;
    const mote_map *uploads; /* a snapshot stream's models; NULL for a world */
    uint32_t local_count;    /* the last this many systems are a world's, even beside a snapshot stream's */
} mote_picture_input;

mote_picture_input mote_world_picture_input(mote_world *world);

/* One for each system, in order. */
typedef struct {
    mote_picture_system *items;
    uint32_t count, capacity;
} mote_picture_systems;

/* Zeroed, it is ready. */
typedef struct {
    mote_picture picture;
    mote_sprite *sprites;
    mote_batch *batches;
    uint32_t sprite_capacity, batch_capacity;
    mote_buffer description, next_description;
    mote_picture_systems systems, last_systems;
    mote_trails trails;
    mote_body_mesher mesher;
    mote_mesh_cache meshes;
    mote_gpu_store store;
    /* What the last picture was of. */
    bool has_built;
    uint32_t input_revision;
    mote_detail_limit detail;
} mote_picture_builder;

void mote_picture_builder_free(mote_picture_builder *builder);
/* Call when the next input has nothing to do with the last. */
void mote_picture_builder_reset(mote_picture_builder *builder);
/* NULL when it would be the last picture again, or memory runs out. `detail` may be NULL. */
const mote_picture *mote_build_picture(mote_picture_builder *builder, const mote_picture_input *input,
                                       const mote_detail_limit *detail);

#endif
