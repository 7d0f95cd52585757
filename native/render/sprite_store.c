#include "native/render/sprite_store.h"

enum { ROW = 512, TEXELS = sizeof(mote_sprite) / 16, BUCKETS = 1 << 14 };

void mote_sprite_store_load(mote_sprite_store *store, const mote_sprite *sprites, uint32_t count) {
    uint32_t whole = count / ROW, rest = count % ROW, rows = whole + (rest > 0);
    if (store->rows < rows || store->rows > rows * 2 + 2) {
        mote_sprite_store_free(store);
        store->rows = rows + rows / 5;
        store->texture = mote_texture_create(GL_RGBA32UI, ROW * TEXELS, (GLsizei)store->rows, GL_NEAREST);
    }
    glBindTexture(GL_TEXTURE_2D, store->texture);
    if (whole)
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, ROW * TEXELS, (GLsizei)whole, GL_RGBA_INTEGER, GL_UNSIGNED_INT,
                        sprites);
    if (rest)
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, (GLint)whole, (GLsizei)(rest * TEXELS), 1, GL_RGBA_INTEGER,
                        GL_UNSIGNED_INT, sprites + count - rest);
}

void mote_sprite_store_free(mote_sprite_store *store) {
    glDeleteTextures(1, &store->texture);
    *store = (mote_sprite_store){0};
}

/* A counting sort: linear, and stable so that ties do not flicker. */
const mote_sprite *mote_sort_sprites(mote_sorter *sorter, const mote_sprite *sprites, uint32_t count,
                                     mote_vec3 forward) {
    if (!mote_reserve(&sorter->sprites, &sorter->sprite_capacity, count, sizeof *sprites) ||
        !mote_reserve(&sorter->depths, &sorter->depth_capacity, count, sizeof(float)))
        return sprites;
    float *depths = sorter->depths, near = 3e38f, far = -3e38f;
    for (uint32_t i = 0; i < count; i++) {
        depths[i] = mote_dot((mote_vec3){sprites[i].x, sprites[i].y, sprites[i].z}, forward);
        near = mote_min(depths[i], near);
        far = mote_max(depths[i], far);
    }
    float scale = (BUCKETS - 1) / mote_max(far - near, 1e-9f);
    uint32_t starts[BUCKETS + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        depths[i] = mote_clamp((far - depths[i]) * scale, 0, BUCKETS - 1);
        starts[(int)depths[i] + 1]++;
    }
    for (uint32_t bucket = 1; bucket < BUCKETS; bucket++)
        starts[bucket] += starts[bucket - 1];
    for (uint32_t i = 0; i < count; i++)
        sorter->sprites[starts[(int)depths[i]]++] = sprites[i];
    return sorter->sprites;
}

void mote_sorter_free(mote_sorter *sorter) {
    mote_release(sorter->sprites);
    mote_release(sorter->depths);
}
