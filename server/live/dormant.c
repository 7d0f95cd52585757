#include "server/live/dormant.h"

#include "protocol/wire/frames.h"
#include "protocol/wire/reel.h"

#include <stdlib.h>
#include <zstd.h>

mote_buffer mote_pack_world(const mote_history *history, const mote_world *world) {
    mote_buffer seek = {0}, packed = {0};
    mote_history_put_seek(history, world, &seek);
    size_t room = ZSTD_compressBound(seek.size);
    void *scratch = seek.failed ? NULL : malloc(room);
    size_t size = scratch ? ZSTD_compress(scratch, room, seek.data, seek.size, 1) : 0;
    if (scratch && !ZSTD_isError(size) && (packed.data = mote_allocate(size))) {
        mote_copy(packed.data, scratch, size);
        packed.size = packed.capacity = (uint32_t)size;
    }
    free(scratch);
    mote_buffer_free(&seek);
    return packed;
}

mote_world *mote_unpack_world(const mote_buffer *packed, const mote_world_options *options) {
    size_t size = ZSTD_getFrameContentSize(packed->data, packed->size);
    void *plain = malloc(size);
    mote_reader frames = mote_read(plain, size), seek;
    uint8_t type;
    bool is_read = plain && ZSTD_decompress(plain, size, packed->data, packed->size) == size &&
                   mote_frame_next(&frames, &type, &seek);
    mote_world *world = is_read ? mote_world_from_seek(seek, true, options) : NULL;
    free(plain);
    return world;
}
