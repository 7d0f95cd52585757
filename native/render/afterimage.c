#include "native/render/afterimage.h"

#include <math.h>

#define KEY_WIDTH 5

static bool paint(mote_afterimage *image, mote_datum palette) {
    float rows[MOTE_MAX_KEYS * KEY_WIDTH] = {0};
    mote_keys keys = {rows, mote_datum_open(&palette)};
    if (!keys.count || keys.count > MOTE_MAX_KEYS)
        return false;
    for (uint32_t i = 0; i < keys.count; i++)
        mote_datum_floats(mote_datum_next(&palette, NULL), &rows[i * KEY_WIDTH], KEY_WIDTH);
    uint8_t texels[MOTE_PALETTE_SIZE * 4];
    for (int i = 0; i < MOTE_PALETTE_SIZE; i++) {
        float color[4];
        mote_keys_at(&keys, KEY_WIDTH, (float)i / (MOTE_PALETTE_SIZE - 1), color);
        for (int channel = 0; channel < 4; channel++)
            texels[i * 4 + channel] = (uint8_t)lroundf(255 * color[channel]);
    }
    glDeleteTextures(1, &image->palette);
    image->palette = mote_texture_of(texels, MOTE_PALETTE_SIZE, 1, GL_LINEAR);
    return true;
}

static uint32_t mix_floats(uint32_t key, const float *numbers, int count) {
    for (int i = 0; i < count; i++) {
        uint32_t bits;
        mote_copy(&bits, &numbers[i], sizeof bits);
        key = mote_mix(key, bits);
    }
    return key;
}

uint32_t mote_afterimage_key(mote_datum feedback) {
    static const char *const names[] = {"seconds", "gain", "blur", "turn", "cycle"};
    float row[KEY_WIDTH] = {0};
    mote_datum_floats(mote_datum_member(feedback, "drift"), row, 3);
    uint32_t key = mix_floats(0, row, 3);
    for (size_t i = 0; i < MOTE_COUNT_OF(names); i++)
        key = mix_floats(key, &(float){mote_datum_number(feedback, names[i], 0)}, 1);
    mote_datum palette = mote_datum_member(feedback, "palette");
    for (uint32_t left = mote_datum_open(&palette); left; left--) {
        mote_datum_floats(mote_datum_next(&palette, NULL), row, KEY_WIDTH);
        key = mix_floats(key, row, KEY_WIDTH);
    }
    return key;
}

void mote_afterimage_set(mote_afterimage *image, mote_datum feedback) {
    image->key = mote_afterimage_key(feedback);
    image->seconds = mote_datum_number(feedback, "seconds", 1);
    image->gain = mote_datum_number(feedback, "gain", 0);
    image->blur = mote_datum_number(feedback, "blur", 0);
    image->turn = mote_datum_number(feedback, "turn", 0);
    image->cycle = mote_datum_number(feedback, "cycle", 0);
    image->drift = mote_datum_vector(feedback, "drift", (mote_vec3){0, 0, 0});
    image->has_palette = paint(image, mote_datum_member(feedback, "palette"));
}

static void age(mote_gpu *gpu, mote_afterimage *image, float seconds, float kept) {
    mote_target source = image->newer;
    image->newer = image->older;
    image->older = source;
    mote_uniforms *uniforms = &gpu->uniforms;
    mote_vec3 moved = mote_scale(image->drift, seconds);
    uniforms->uSource = source.texture;
    uniforms->uShape = (mote_vec2){(float)source.width / (float)source.height, 1};
    uniforms->uMotion = (mote_vec4){moved.x, moved.y, expf(moved.z), MOTE_RADIANS(image->turn) * seconds};
    uniforms->uSpread = image->blur * sqrtf(seconds);
    uniforms->uKept = kept;
    mote_target_bind(&image->newer);
    mote_gpu_pass(gpu, "feedback-step.frag", "", MOTE_REPLACE);
}

void mote_afterimage_advance(mote_gpu *gpu, mote_afterimage *image, const mote_target *scene, double tick,
                             mote_deposit *deposit, void *data) {
    GLsizei rows = scene->height < MOTE_MOST_AFTERIMAGE_ROWS ? scene->height : MOTE_MOST_AFTERIMAGE_ROWS;
    GLsizei columns = (scene->width * rows + scene->height - 1) / scene->height;
    mote_target_resize(gpu, &image->newer, MOTE_LIGHT_FORMAT, columns, rows);
    mote_target_resize(gpu, &image->older, MOTE_LIGHT_FORMAT, columns, rows);
    tick = floor(tick);
    double elapsed = image->has_begun ? tick - image->tick : INFINITY;
    /* The playout clock may slip back a little; a jump either way starts the image afresh. */
    if (elapsed <= 0 && elapsed > -MOTE_TICK_RATE / 4.0)
        return;
    bool afresh = elapsed < 0 || elapsed > fmax(image->seconds, 1) * MOTE_TICK_RATE;
    int steps = afresh ? 1 : (int)fmin(elapsed, MOTE_MOST_AFTERIMAGE_STEPS);
    double ticks = afresh ? 1 : elapsed / steps, seconds = ticks / MOTE_TICK_RATE;
    double kept = pow(0.01, seconds / image->seconds);
    /* What a deposit at each of the step's ticks would have left by its end. */
    double strength = image->gain * (1 - kept) / (1 - pow(kept, 1 / ticks));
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
    double turns = tick * image->cycle / MOTE_TICK_RATE;
    gpu->uniforms.uSource = image->newer.texture;
    gpu->uniforms.uPalette = image->palette;
    gpu->uniforms.uHasPalette = image->has_palette;
    gpu->uniforms.uRoll = turns - floor(turns);
    mote_gpu_pass(gpu, "feedback-show.frag", "", MOTE_OVER);
}

bool mote_afterimage_is_spent(const mote_afterimage *image) {
    return fabs(image->tick - image->fed_at) > image->seconds * MOTE_TICK_RATE * 2;
}

void mote_afterimage_free(mote_afterimage *image) {
    mote_target_free(&image->newer);
    mote_target_free(&image->older);
    glDeleteTextures(1, &image->palette);
    *image = (mote_afterimage){0};
}
