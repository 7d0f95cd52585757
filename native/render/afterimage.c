#include "native/render/afterimage.h"

#include <math.h>

#define KEY_WIDTH 5

mote_afterimage_settings mote_afterimage_settings_of(const mote_feedback *feedback) {
    mote_afterimage_settings settings = {feedback->seconds,
                                         feedback->gain,
                                         feedback->blur,
                                         feedback->turn,
                                         feedback->cycle,
                                         feedback->drift,
                                         .has_palette = feedback->palette.count > 0};
    for (int i = 0; settings.has_palette && i < MOTE_PALETTE_SIZE; i++) {
        float color[4];
        mote_keys_at(&feedback->palette, KEY_WIDTH, (float)i / (MOTE_PALETTE_SIZE - 1), color);
        for (int channel = 0; channel < 4; channel++)
            settings.palette[i * 4 + channel] = (uint8_t)lroundf(255 * color[channel]);
    }
    return settings;
}

void mote_afterimage_set(mote_afterimage *image, const mote_afterimage_settings *settings) {
    image->settings = *settings;
    glDeleteTextures(1, &image->palette);
    image->palette =
        settings->has_palette ? mote_texture_create_filled(settings->palette, MOTE_PALETTE_SIZE, 1, GL_LINEAR) : 0;
}

static void age(mote_gpu *gpu, mote_afterimage *image, float seconds, float kept) {
    mote_render_target source = image->newer;
    image->newer = image->older;
    image->older = source;
    mote_uniforms *uniforms = &gpu->uniforms;
    mote_vec3 moved = mote_scale(image->settings.drift, seconds);
    uniforms->uSource = source.texture;
    uniforms->uShape = (mote_vec2){(float)source.width / (float)source.height, 1};
    uniforms->uMotion = (mote_vec4){moved.x, moved.y, expf(moved.z), MOTE_RADIANS(image->settings.turn) * seconds};
    uniforms->uSpread = image->settings.blur * sqrtf(seconds);
    uniforms->uKept = kept;
    mote_render_target_bind(&image->newer);
    mote_gpu_pass(gpu, "feedback-step.frag", "", MOTE_REPLACE);
}

void mote_afterimage_advance(mote_gpu *gpu, mote_afterimage *image, const mote_render_target *scene, double tick,
                             mote_deposit *deposit, void *data) {
    GLsizei rows = scene->height < MOTE_MOST_AFTERIMAGE_ROWS ? scene->height : MOTE_MOST_AFTERIMAGE_ROWS;
    GLsizei columns = (scene->width * rows + scene->height - 1) / scene->height;
    mote_render_target_resize(gpu, &image->newer, MOTE_LIGHT_FORMAT, columns, rows);
    mote_render_target_resize(gpu, &image->older, MOTE_LIGHT_FORMAT, columns, rows);
    tick = floor(tick);
    double elapsed = image->has_begun ? tick - image->tick : INFINITY;
    /* The playout clock may slip back a little; a jump either way starts the image afresh. */
    if (elapsed <= 0 && elapsed > -MOTE_TICK_RATE / 4.0)
        return;
    bool afresh = elapsed < 0 || elapsed > fmax(image->settings.seconds, 1) * MOTE_TICK_RATE;
    int steps = afresh ? 1 : (int)fmin(elapsed, MOTE_MOST_AFTERIMAGE_STEPS);
    double ticks = afresh ? 1 : elapsed / steps, seconds = ticks / MOTE_TICK_RATE;
    double kept = pow(0.01, seconds / image->settings.seconds);
    /* What a deposit at each of the step's ticks would have left by its end. */
    double strength = image->settings.gain * (1 - kept) / (1 - pow(kept, 1 / ticks));
    for (int left = steps - 1; left >= 0; left--) {
        age(gpu, image, seconds, afresh ? 0 : kept);
        if (deposit)
            deposit(data, image, &image->newer, tick - left * ticks, strength);
    }
    image->has_begun = true;
    image->tick = tick;
    if (deposit)
        image->fed_at = tick;
}

void mote_afterimage_show(mote_gpu *gpu, const mote_afterimage *image, double tick) {
    double turns = tick * image->settings.cycle / MOTE_TICK_RATE;
    gpu->uniforms.uSource = image->newer.texture;
    gpu->uniforms.uPalette = image->palette;
    gpu->uniforms.uHasPalette = (GLint)image->settings.has_palette;
    gpu->uniforms.uRoll = turns - floor(turns);
    mote_gpu_pass(gpu, "feedback-show.frag", "", MOTE_OVER);
}

bool mote_afterimage_is_spent(const mote_afterimage *image) {
    return fabs(image->tick - image->fed_at) > image->settings.seconds * MOTE_TICK_RATE * 2;
}

void mote_afterimage_free(mote_afterimage *image) {
    mote_render_target_free(&image->newer);
    mote_render_target_free(&image->older);
    glDeleteTextures(1, &image->palette);
    *image = (mote_afterimage){0};
}
