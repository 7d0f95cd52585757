#include "native/render/bloom.h"

#include <math.h>

static void read_from(mote_gpu *gpu, const mote_render_target *source) {
    gpu->uniforms.uSource = source->texture;
    gpu->uniforms.uTexel = (mote_vec2){1.0f / source->width, 1.0f / source->height};
}

GLuint mote_bloom_draw(mote_gpu *gpu, mote_bloom *bloom, const mote_render_target *source) {
    int count =
        (int)mote_clamp(round(log2(fmin(source->width, source->height) / MOTE_SMALLEST_BLOOM)), 1, MOTE_BLOOM_STEPS);
    for (int i = 0; i < count; i++) {
        const mote_render_target *larger = i ? &bloom->steps[i - 1] : source;
        mote_render_target_resize(gpu, &bloom->steps[i], MOTE_LIGHT_FORMAT, (larger->width + 1) / 2,
                                  (larger->height + 1) / 2);
        mote_render_target_bind(&bloom->steps[i]);
        read_from(gpu, larger);
        mote_gpu_pass(gpu, "bloom-down.frag", i ? "" : "first", MOTE_REPLACE);
    }
    for (int i = count - 1; i > 0; i--) {
        mote_render_target_bind(&bloom->steps[i - 1]);
        read_from(gpu, &bloom->steps[i]);
        mote_gpu_pass(gpu, "bloom-up.frag", "", MOTE_OVER);
    }
    return bloom->steps[0].texture;
}

void mote_bloom_free(mote_bloom *bloom) {
    for (int i = 0; i < MOTE_BLOOM_STEPS; i++)
        mote_render_target_free(&bloom->steps[i]);
}
