#include "server/live/scheduler.h"

#include <math.h>
#include <stdlib.h>

#define DEFAULT_STALL_SECONDS 90

mote_scheduler *mote_scheduler_create(uv_loop_t *loop, const mote_scheduler_options *options) {
    mote_scheduler *scheduler = calloc(1, sizeof *scheduler);
    uint32_t threads = options->threads ? options->threads : uv_available_parallelism();
    if (!scheduler || !(scheduler->pool = mote_thread_pool_create(loop, threads))) {
        free(scheduler);
        return NULL;
    }
    scheduler->encoder_budget = mote_encoder_budget_for(threads);
    /* One thread more than the budget fills, since an encoding cannot yield and others must not wait for a large one.
     */
    uint32_t encoder_threads = (uint32_t)ceil(scheduler->encoder_budget.cores) + 1;
    if (!(scheduler->encoder_pool = mote_thread_pool_create(loop, encoder_threads))) {
        mote_thread_pool_close(scheduler->pool, free, scheduler);
        return NULL;
    }
    scheduler->options = *options;
    if (options->stall_after <= 0)
        scheduler->options.stall_after = DEFAULT_STALL_SECONDS;
    mote_alarms_init(&scheduler->alarms, loop);
    /* So that a viewer can tell the epochs of a restarted server from those before. */
    scheduler->last_epoch = (uint32_t)(uint64_t)(mote_server_time() * 1000);
    return scheduler;
}

static void free_scheduler(uv_handle_t *timer) {
    mote_scheduler *scheduler = timer->data;
    mote_release(scheduler->alarms.heap);
    free(scheduler);
}

static void close_timer(void *data) {
    mote_scheduler *scheduler = data;
    scheduler->alarms.timer.data = scheduler;
    uv_close((uv_handle_t *)&scheduler->alarms.timer, free_scheduler);
}

/* Second, since a scene's last task hands its encoders there to be freed. */
static void close_encoder_pool(void *data) {
    mote_scheduler *scheduler = data;
    mote_thread_pool_close(scheduler->encoder_pool, close_timer, scheduler);
}

void mote_scheduler_destroy(mote_scheduler *scheduler) {
    mote_thread_pool_close(scheduler->pool, close_encoder_pool, scheduler);
}

void mote_scheduler_join_cluster(mote_scheduler *scheduler, uint64_t this_node, mote_packet_sender *send,
                                 void *context) {
    scheduler->send_packet = send;
    scheduler->packet_context = context;
    /* The top 20 bits of the node's random id make a clash between nodes unlikely, and keep numbers under 2^53. */
    scheduler->last_viewer = this_node >> 44 << 32;
    scheduler->last_epoch = (uint32_t)this_node;
}

void mote_request_task(mote_wakeup *wakeup) {
    wakeup->input_changed = true;
    mote_request_alarm(wakeup);
}

void mote_request_alarm(mote_wakeup *wakeup) {
    /* A time of 0 means at once. */
    mote_alarm_set(&wakeup->scheduler->alarms, &wakeup->alarm, 0);
}
