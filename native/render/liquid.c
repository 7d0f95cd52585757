#include "native/render/liquid.h"

enum { FRONT = 1, BODY = 2 };

/* How far each round of smoothing reaches, in the balls' radii. The second hides the first's steps. */
static const float smoothing[] = {3, 1.1f};

static void draw_layer(mote_gpu *gpu, mote_batches *batches, GLint layer) {
    gpu->uniforms.uLayer = layer;
    mote_gpu_blend(layer == FRONT ? MOTE_REPLACE : MOTE_ADD);
    for (uint32_t i = 0; i < batches->shown_count; i++)
        if (mote_batch_pass(batches->shown[i]) == MOTE_PASS_LIQUID)
            mote_batch_draw(gpu, batches, batches->shown[i], 1);
}

static void smooth(mote_gpu *gpu, const mote_render_target *from, const mote_render_target *into, mote_vec2 step) {
    gpu->uniforms.uFront = from->texture;
    gpu->uniforms.uStep = step;
    mote_render_target_bind(into);
    mote_gpu_pass(gpu, "liquid-smooth.frag", "", MOTE_REPLACE);
}

void mote_liquid_merge(mote_gpu *gpu, mote_liquid_passes *liquid, mote_batches *batches,
                       const mote_render_target *target) {
    /* shaders/lib/liquid.glsl says why these are integers. */
    mote_depth_target_resize(gpu, &liquid->front, GL_RGBA32UI, target->width, target->height, 0);
    mote_render_target_resize(gpu, &liquid->between, GL_RGBA32UI, target->width, target->height);
    mote_render_target_resize(gpu, &liquid->body, MOTE_LIGHT_FORMAT, target->width, target->height);
    mote_depth_target_begin(&liquid->front);
    draw_layer(gpu, batches, FRONT);
    mote_depth_target_end(&liquid->front);
    mote_render_target_bind(&liquid->body);
    glClear(GL_COLOR_BUFFER_BIT);
    draw_layer(gpu, batches, BODY);

    mote_uniforms *uniforms = &gpu->uniforms;
    uniforms->uFocal = 1 / uniforms->uPixelAngle;
    for (size_t i = 0; i < MOTE_COUNT_OF(smoothing); i++) {
        smooth(gpu, &liquid->front.color, &liquid->between, (mote_vec2){smoothing[i], 0});
        smooth(gpu, &liquid->between, &liquid->front.color, (mote_vec2){0, smoothing[i]});
    }
    uniforms->uLiquid = liquid->front.color.texture;
}

void mote_liquid_shade(mote_gpu *gpu, const mote_liquid_passes *liquid, const mote_render_target *target) {
    mote_uniforms *uniforms = &gpu->uniforms;
    uniforms->uFront = liquid->front.color.texture;
    uniforms->uBody = liquid->body.texture;
    uniforms->uBehind = liquid->behind.texture;
    mote_render_target_bind(target);
    mote_gpu_pass(gpu, "liquid-shade.frag", "", MOTE_REPLACE);
}

void mote_liquid_free(mote_liquid_passes *liquid) {
    mote_render_target_free(&liquid->behind);
    mote_render_target_free(&liquid->between);
    mote_render_target_free(&liquid->body);
    mote_depth_target_free(&liquid->front);
}
