/* One batch's sprites on the GPU, in the layout that shaders/lib/sprites.glsl reads. */
#ifndef MOTE_SPRITE_STORE_H
#define MOTE_SPRITE_STORE_H

#include "engine/particles/view.h"
#include "native/render/gpu.h"

/* Zeroed, it is empty. */
typedef struct {
    GLuint texture;
    uint32_t rows;
} mote_sprite_store;

void mote_sprite_store_load(mote_sprite_store *store, const mote_sprite *sprites, uint32_t count);
void mote_sprite_store_free(mote_sprite_store *store);

/* Room for sorting. Zeroed, it is ready. */
typedef struct {
    mote_sprite *sprites;
    float *depths;
    uint32_t sprite_capacity, depth_capacity;
} mote_sorter;

/* A copy that runs far to near along `forward`, valid until the next call; or `sprites` when memory runs out. */
const mote_sprite *mote_sort_sprites(mote_sorter *sorter, const mote_sprite *sprites, uint32_t count,
                                     mote_vec3 forward);
void mote_sorter_free(mote_sorter *sorter);

#endif
