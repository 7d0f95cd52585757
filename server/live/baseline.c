#include "server/live/baseline.h"

#include "server/base/clock.h"

#include <stdlib.h>

/* A baseline is offered to joiners for a second, and longer the more it cost to make. */
#define OFFER_SECONDS 1.0
#define OFFER_BYTES_A_SECOND 16e6

void mote_baseline_release(mote_baseline *baseline) {
    if (!baseline || --baseline->references)
        return;
    mote_message_list_clear(&baseline->messages);
    mote_memory_release(&baseline->charge);
    free(baseline);
}

static void compress(void *data) {
    mote_baseline *baseline = data;
    /* HELLO gets a message of its own, since it is what tells a viewer to drop half-received pieces. */
    mote_pack_frames(&baseline->messages, &baseline->hello);
    mote_pack_frames(&baseline->messages, &baseline->state);
    mote_buffer_free(&baseline->hello);
    mote_buffer_free(&baseline->state);
}

static void finish_compression(void *data) {
    mote_baseline *baseline = data;
    baseline->is_ready = true;
    mote_memory_record(&baseline->charge, baseline->messages.bytes);
    baseline->expires = mote_server_time() + OFFER_SECONDS + (double)baseline->size / OFFER_BYTES_A_SECOND;
    if (baseline->became_ready && !baseline->messages.failed)
        baseline->became_ready(baseline->context);
    mote_baseline_release(baseline);
}

mote_baseline *mote_baseline_create(mote_thread_pool *pool, mote_stream_output *output, mote_message *cursor,
                                    void (*became_ready)(void *context), void *context) {
    /* For a moment it is held both plain and compressed. A small one is never refused, so seed viewers can still join
     * while snapshots have all the room. */
    mote_memory_charge charge = {.use = MOTE_MEMORY_BASELINES};
    size_t bytes = (size_t)output->state.capacity + output->state.size;
    if (output->state.size <= MOTE_MAX_MESSAGE)
        mote_memory_record(&charge, bytes);
    mote_baseline *baseline =
        output->state.size && mote_memory_reserve(&charge, bytes) ? malloc(sizeof *baseline) : NULL;
    if (!baseline) {
        mote_memory_release(&charge);
        return NULL;
    }
    *baseline = (mote_baseline){
        .references = 2, /* the caller's and the task's */
        .cursor = cursor,
        .size = output->state.size,
        .hello = output->hello,
        .state = output->state,
        .charge = charge,
        .compression = {compress, finish_compression, baseline, .is_short = output->state.size <= MOTE_MAX_MESSAGE},
        .became_ready = became_ready,
        .context = context};
    output->hello = output->state = (mote_buffer){0};
    mote_thread_pool_submit(pool, &baseline->compression);
    return baseline;
}
