/* The texture from which shaders read every batch. picture/gpu_store.h decides what is in it. */
#ifndef MOTE_STORE_TEXTURE_H
#define MOTE_STORE_TEXTURE_H

#include "native/render/gpu.h"

/* Zeroed, it is empty. */
typedef struct {
    GLuint texture;
    uint32_t rows;
    uint8_t *gathered; /* a few rows on their way to it */
} mote_store_texture;

void mote_store_texture_write(mote_gpu *gpu, mote_store_texture *store, const mote_upload *upload);
void mote_store_texture_free(mote_store_texture *store);

#endif
