/* A renderer's store is one texture, from which its vertex shaders read every batch. This keeps account of what is in
 * it, so that a renderer only copies what it is given (upload.h) and passes uniforms on.
 *
 * Ribbons, trails and bodies are few and are joined up on the CPU, so they go there as sprites, in every picture. All
 * other systems go as the engine's own arrays, a page for each block (pages.h), and shaders/lib/particles.glsl makes
 * the sprites. A page's arrays are in two groups:
 *
 *     fixed      age, life, id, and any of size, colour, angle, spin and aspect. Sent when the block gains particles,
 *                is closed up or is edited. The shader adds the ticks since to the age.
 *     changing   position, velocity, and any heat and energy. While the block coasts or is paused they stay too, and
 *                the shader uses the closed form. While it is stepped they are sent in every picture.
 *
 * Most looks need a velocity only to move on between ticks. A large system with such a look leaves out those of its
 * stepped pages, and the shader takes the way from each particle's place in the last picture. Those pages'
 * positions are packed (packing.h) where that cannot show.
 *
 * A table, sent in every picture, says where each page's groups are and how old. */
#ifndef MOTE_PICTURE_GPU_STORE_H
#define MOTE_PICTURE_GPU_STORE_H

#include "picture/order.h"
#include "picture/picture.h"

typedef struct mote_stored_system mote_stored_system;

/* Zeroed, it is ready. */
typedef struct {
    mote_gpu_store_request request;
    mote_uploader uploader;
    mote_sorter sorters[MOTE_MOST_VIEWS];
    mote_stored_system **systems, **last_systems; /* NULL for a system that goes as sprites */
    uint32_t count, capacity, last_count, last_capacity, next_last;
    mote_stored_batch *batches;
    const char **formulas;
    uint32_t batch_capacity, formula_capacity;
    float left_out; /* the share of particles for which the store has no room */
} mote_gpu_store;

/* Leaves it zeroed. */
void mote_gpu_store_free(mote_gpu_store *store);

/* For each picture: begin, follow each system in order, thin, and write. False means out of memory, and then the store
 * must be freed. `pool` is the view's, or NULL for a snapshot. `*pages` is left alone for a system that goes as
 * sprites. */
bool mote_gpu_store_begin(mote_gpu_store *store, const mote_gpu_store_request *request, uint32_t system_count);
bool mote_gpu_store_follow(mote_gpu_store *store, const mote_view *view, const mote_particle_pool *pool,
                           mote_pages **pages);
/* `batches` has one for each system. */
void mote_gpu_store_thin(mote_gpu_store *store, const mote_batch *batches, const mote_detail_limit *detail);
/* Gives the picture its `upload`, `stored` and `formulas`. */
bool mote_gpu_store_write(mote_gpu_store *store, mote_picture *picture);

#endif
