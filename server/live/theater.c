#include "server/live/parts.h"

#include <stdlib.h>

#define DEFAULT_STALL_SECONDS 90

mote_theater *mote_theater_create(uv_loop_t *loop, const mote_theater_options *options) {
    mote_theater *theater = calloc(1, sizeof *theater);
    if (!theater)
        return NULL;
    theater->options = *options;
    if (options->stall_after <= 0)
        theater->options.stall_after = DEFAULT_STALL_SECONDS;
    theater->pool = mote_pool_create(loop, options->threads ? options->threads : uv_available_parallelism());
    if (!theater->pool) {
        free(theater);
        return NULL;
    }
    mote_alarms_init(&theater->alarms, loop);
    /* So that a viewer can tell the epochs of a restarted server from those before. */
    theater->last_epoch = (uint32_t)(uint64_t)(mote_now() * 1000);
    return theater;
}

static void free_theater(uv_handle_t *timer) {
    mote_theater *theater = timer->data;
    mote_release(theater->alarms.heap);
    free(theater);
}

static void close_timer(void *data) {
    mote_theater *theater = data;
    theater->alarms.timer.data = theater;
    uv_close((uv_handle_t *)&theater->alarms.timer, free_theater);
}

void mote_theater_destroy(mote_theater *theater) {
    mote_pool_close(theater->pool, close_timer, theater);
}

mote_theater_counters mote_theater_read_counters(const mote_theater *theater) {
    return theater->counters;
}

void mote_theater_link(mote_theater *theater, uint64_t this_node, mote_relay *relay, void *context) {
    theater->relay = relay;
    theater->relay_context = context;
    /* No two nodes give a viewer the same number, and JavaScript still holds it exactly. */
    theater->last_viewer = this_node >> 44 << 32;
    theater->last_epoch = (uint32_t)this_node;
}
