#include "server/live/message.h"

#include "server/live/thread_pool.h"

#include <stdlib.h>
#include <zstd.h>

/* Below this, zstd's own header eats the gain. */
#define WORTH_COMPRESSING 192

mote_message *mote_message_create(const void *payload, size_t size) {
    mote_message *message = size <= UINT32_MAX ? malloc(sizeof *message + size) : NULL;
    if (message) {
        *message = (mote_message){.size = (uint32_t)size, .holders = 1};
        mote_copy(message->payload, payload, size);
    }
    return message;
}

void mote_message_release(mote_message *message) {
    if (message && --message->holders == 0)
        free(message);
}

void mote_message_list_add(mote_message_list *list, mote_message *message) {
    if (!message) {
        list->failed = true;
        return;
    }
    *(list->last ? &list->last->next : &list->first) = message;
    list->last = message;
    list->bytes += message->size;
}

void mote_message_list_clear(mote_message_list *list) {
    for (mote_message *message = list->first, *next; message; message = next) {
        next = message->next;
        mote_message_release(message);
    }
    *list = (mote_message_list){0};
}

void mote_stream_output_clear(mote_stream_output *output) {
    mote_message_list_clear(&output->messages);
    mote_buffer_free(&output->hello);
    mote_buffer_free(&output->state);
}

static mote_message *smallest_message(const mote_buffer *plain) {
    if (plain->size >= WORTH_COMPRESSING) {
        uint8_t packed[ZSTD_COMPRESSBOUND(MOTE_MAX_MESSAGE)];
        size_t size = ZSTD_compress(packed, sizeof packed, plain->data, plain->size, 1);
        /* Every viewer pays to unwrap it, so a slight gain is none. */
        if (!ZSTD_isError(size) && size < plain->size - plain->size / 32)
            return mote_message_create(packed, size);
    }
    return mote_message_create(plain->data, plain->size);
}

void mote_pack_frames(mote_message_list *list, const mote_buffer *frames) {
    list->failed |= frames->failed;
    if (frames->size <= MOTE_MAX_MESSAGE) {
        if (frames->size && !list->failed)
            mote_message_list_add(list, smallest_message(frames));
        return;
    }
    mote_buffer plain = {0};
    for (size_t offset = 0; offset < frames->size && !list->failed;) {
        mote_buffer_clear(&plain);
        mote_put_message(&plain, frames->data, frames->size, &offset);
        mote_message_list_add(list, plain.failed ? NULL : smallest_message(&plain));
        mote_thread_pool_yield();
    }
    mote_buffer_free(&plain);
}
