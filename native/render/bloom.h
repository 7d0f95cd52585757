/* The halo round light too bright for the screen: halved again and again, then summed on the way back up. */
#ifndef MOTE_BLOOM_H
#define MOTE_BLOOM_H

#include "native/render/target.h"

#define MOTE_BLOOM_STEPS 16

/* Zeroed, it is ready. */
typedef struct {
    mote_render_target steps[MOTE_BLOOM_STEPS];
} mote_bloom;

/* Returns the halo's texture. */
GLuint mote_bloom_draw(mote_gpu *gpu, mote_bloom *bloom, const mote_render_target *source);
void mote_bloom_free(mote_bloom *bloom);

#endif
