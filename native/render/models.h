/* A picture's meshes on the GPU, for the looks and props that name them. */
#ifndef MOTE_RENDER_MODELS_H
#define MOTE_RENDER_MODELS_H

#include "native/render/gpu.h"
#include "picture/picture.h"

/* Uploads those that are new and frees the rest. An empty picture frees all. */
void mote_models_set(mote_gpu *gpu, const mote_picture *picture);
/* Draws `count` of a model, from both sides, as mote_gpu_use would have it. */
void mote_model_draw(mote_gpu *gpu, const char *name, uint32_t pieces, const char *vertex, const char *fragment,
                     const char *flags, uint32_t count);

#endif
