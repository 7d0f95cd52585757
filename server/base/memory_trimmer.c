#include "server/base/memory_trimmer.h"

#include "platform/platform.h"
#include "server/base/memory_budget.h"

#define CHECK_MILLISECONDS 500
#define WORTH_TRIMMING_BYTES ((size_t)16 << 20)

static void trim(uv_work_t *work) {
    (void)work;
    mote_os_trim_heap();
}

static void finish_trimming(uv_work_t *work, int status) {
    (void)status;
    ((mote_memory_trimmer *)work->data)->is_trimming = false;
}

/* A world is freed on the thread pool a little after its charge ends, so the trimming waits for the next check. */
static void check(uv_timer_t *timer) {
    mote_memory_trimmer *trimmer = timer->data;
    if (trimmer->is_trimming)
        return;
    if (trimmer->is_due)
        trimmer->is_trimming = uv_queue_work(timer->loop, &trimmer->work, trim, finish_trimming) == 0;
    size_t freed = mote_memory_freed();
    trimmer->is_due = freed - trimmer->freed_when_trimmed >= WORTH_TRIMMING_BYTES;
    if (trimmer->is_due)
        trimmer->freed_when_trimmed = freed;
}

void mote_memory_trimmer_start(mote_memory_trimmer *trimmer, uv_loop_t *loop) {
    *trimmer = (mote_memory_trimmer){.work.data = trimmer};
    uv_timer_init(loop, &trimmer->timer);
    trimmer->timer.data = trimmer;
    uv_timer_start(&trimmer->timer, check, CHECK_MILLISECONDS, CHECK_MILLISECONDS);
}

void mote_memory_trimmer_stop(mote_memory_trimmer *trimmer) {
    uv_close((uv_handle_t *)&trimmer->timer, NULL);
}
