#include "native/render/images.h"

#include <stb/stb_image.h>
#include <stdio.h>
#include <string.h>

#define KEPT_FRAMES 600

static GLuint upload(const uint8_t *file, size_t size, bool is_premultiplied) {
    int width, height;
    uint8_t *texels = stbi_load_from_memory(file, (int)size, &width, &height, NULL, 4);
    if (!texels)
        return 0;
    for (size_t i = 0; !is_premultiplied && i < (size_t)width * height * 4; i++)
        if (i % 4 != 3)
            texels[i] = (uint8_t)((texels[i] * texels[i | 3] + 127) / 255);
    GLuint texture = mote_texture_of(texels, width, height, GL_LINEAR_MIPMAP_LINEAR);
    stbi_image_free(texels);
    return texture;
}

GLuint mote_images_get(mote_gpu *gpu, mote_images *images, const char *hash, bool is_premultiplied) {
    for (uint32_t i = 0; i < images->count; i++) {
        mote_image_entry *entry = &images->entries[i];
        if (entry->is_premultiplied == is_premultiplied && strcmp(entry->hash, hash) == 0) {
            entry->used_in = images->frame;
            return entry->texture;
        }
    }
    size_t size;
    const uint8_t *file = images->assets.find ? images->assets.find(images->assets.owner, hash, &size) : NULL;
    if (!file ||
        !mote_gpu_reserve(gpu, &images->entries, &images->capacity, images->count + 1, sizeof(mote_image_entry)))
        return 0;
    mote_image_entry *entry = &images->entries[images->count++];
    *entry = (mote_image_entry){"", is_premultiplied, upload(file, size, is_premultiplied), images->frame};
    snprintf(entry->hash, sizeof entry->hash, "%s", hash);
    return entry->texture;
}

void mote_images_sweep(mote_images *images) {
    for (uint32_t i = images->count; i-- > 0;) {
        if (images->entries[i].used_in + KEPT_FRAMES < images->frame) {
            glDeleteTextures(1, &images->entries[i].texture);
            images->entries[i] = images->entries[--images->count];
        }
    }
    images->frame++;
}

void mote_images_free(mote_images *images) {
    for (uint32_t i = 0; i < images->count; i++)
        glDeleteTextures(1, &images->entries[i].texture);
    mote_release(images->entries);
}
