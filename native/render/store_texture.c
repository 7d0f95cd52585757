#include "native/render/store_texture.h"

#include <string.h>

#define ROW_BYTES ((size_t)MOTE_STORE_ROW_WORDS * 4)
/* Few enough to be still in the cache when the driver reads them. */
#define GATHERED_ROWS 8

/* Copies the upload's bytes from `start` to `end`. `*next` is the first piece that has not been wholly copied. */
static void gather(uint8_t *to, const mote_upload *upload, uint32_t *next, size_t start, size_t end) {
    for (; *next < upload->piece_count && upload->pieces[*next].offset < end; ++*next) {
        const mote_upload_piece *piece = &upload->pieces[*next];
        size_t from = piece->offset > start ? piece->offset : start, last = (size_t)piece->offset + piece->size;
        memcpy(to + (from - start), (const uint8_t *)piece->data + (from - piece->offset),
               (last < end ? last : end) - from);
        if (last > end)
            return;
    }
}

void mote_store_texture_write(mote_gpu *gpu, mote_store_texture *store, const mote_upload *upload) {
    if (!store->gathered && !(store->gathered = mote_allocate_zeroed(GATHERED_ROWS * ROW_BYTES))) {
        mote_gpu_fail(gpu, "out of memory");
        return;
    }
    if (store->rows != upload->rows) {
        MOTE_ASSERT(upload->is_whole);
        glDeleteTextures(1, &store->texture);
        store->rows = upload->rows;
        store->texture = mote_texture_create(GL_RGBA32UI, MOTE_STORE_TEXELS, (GLsizei)store->rows, GL_NEAREST);
    }
    glBindTexture(GL_TEXTURE_2D, store->texture);
    size_t offset = 0;
    for (uint32_t run = 0, next = 0; run < MOTE_COUNT_OF(upload->runs); run++)
        for (uint32_t done = 0, rows; done < upload->runs[run].rows; done += rows, offset += rows * ROW_BYTES) {
            rows = upload->runs[run].rows - done < GATHERED_ROWS ? upload->runs[run].rows - done : GATHERED_ROWS;
            gather(store->gathered, upload, &next, offset, offset + rows * ROW_BYTES);
            glTexSubImage2D(GL_TEXTURE_2D, 0, 0, (GLint)(upload->runs[run].first + done), MOTE_STORE_TEXELS,
                            (GLsizei)rows, GL_RGBA_INTEGER, GL_UNSIGNED_INT, store->gathered);
        }
}

void mote_store_texture_free(mote_store_texture *store) {
    glDeleteTextures(1, &store->texture);
    mote_release(store->gathered);
    *store = (mote_store_texture){0};
}
