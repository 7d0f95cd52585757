/* Merges all the particles with a `liquid` look into one surface, on the screen. */
#ifndef MOTE_RENDER_LIQUID_H
#define MOTE_RENDER_LIQUID_H

#include "native/render/batches.h"
#include "native/render/target.h"

/* Zeroed, it is ready. */
typedef struct {
    mote_render_target behind, between, body;
    mote_depth_target front;
} mote_liquid_passes;

/* Finds its front and body, at the size of `target`. The uniforms must be ready for drawing batches. */
void mote_liquid_merge(mote_gpu *gpu, mote_liquid_passes *liquid, mote_batches *batches,
                       const mote_render_target *target);
/* Fills `target` with `behind` and the merged liquid over it. */
void mote_liquid_shade(mote_gpu *gpu, const mote_liquid_passes *liquid, const mote_render_target *target);
void mote_liquid_free(mote_liquid_passes *liquid);

#endif
