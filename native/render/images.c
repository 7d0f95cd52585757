#include "native/render/images.h"

#include "convert/launcher/launcher.h"

#include <stdio.h>
#include <string.h>

#define KEPT_FRAMES 600

/* Anyone may have uploaded the file, so the confined child decodes it. */
static GLuint upload(const mote_asset_finder *assets, const char *hash, const uint8_t *file, size_t size,
                     bool is_premultiplied) {
    mote_buffer decoded = {0};
    char reason[MOTE_REASON_SIZE] = "it has no pixels";
    bool is_read = mote_run_converter(is_premultiplied ? "pixels" : "texture", file, size, &decoded, NULL, reason) ==
                   MOTE_CONVERTED;
    mote_reader in = mote_read(decoded.data, decoded.size);
    uint32_t width = mote_get_u32(&in), height = mote_get_u32(&in);
    is_read &= width && height && width <= MOTE_LARGEST_TEXTURE && height <= MOTE_LARGEST_TEXTURE &&
               mote_remaining(&in) == (size_t)width * height * 4;
    GLuint texture =
        is_read ? mote_texture_create_filled(in.at, (GLsizei)width, (GLsizei)height, GL_LINEAR_MIPMAP_LINEAR) : 0;
    mote_buffer_free(&decoded);
    if (!is_read)
        assets->refuse(assets->owner, hash, reason);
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
    *entry = (mote_image_entry){"", is_premultiplied, upload(&images->assets, hash, file, size, is_premultiplied),
                                images->frame};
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
