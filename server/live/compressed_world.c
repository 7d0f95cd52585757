#include "server/live/compressed_world.h"

#include "protocol/wire/frames.h"
#include "protocol/wire/seek.h"

#include <stdlib.h>
#include <zstd.h>

mote_buffer mote_compress_world(const mote_history *history, mote_world *world) {
    mote_buffer seek = {0}, compressed = {0};
    mote_history_put_seek(history, world, &seek);
    size_t room = ZSTD_compressBound(seek.size);
    void *scratch = seek.failed ? NULL : malloc(room);
    size_t size = scratch ? ZSTD_compress(scratch, room, seek.data, seek.size, 1) : 0;
    if (scratch && !ZSTD_isError(size) && (compressed.data = mote_allocate(size))) {
        mote_copy(compressed.data, scratch, size);
        compressed.size = compressed.capacity = (uint32_t)size;
    }
    free(scratch);
    mote_buffer_free(&seek);
    return compressed;
}

mote_world *mote_decompress_world(const mote_buffer *compressed, const mote_world_options *options,
                                  mote_history **history) {
    size_t size = ZSTD_getFrameContentSize(compressed->data, compressed->size);
    void *plain = malloc(size);
    mote_reader frames = mote_read(plain, size), seek;
    uint8_t type;
    bool is_read = plain && ZSTD_decompress(plain, size, compressed->data, compressed->size) == size &&
                   mote_frame_next(&frames, &type, &seek);
    mote_world *world = is_read ? mote_world_from_seek(seek, true, options) : NULL;
    if (world && !(*history = mote_history_create_from_seek(seek))) {
        mote_world_destroy(world);
        world = NULL;
    }
    free(plain);
    return world;
}
