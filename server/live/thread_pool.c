#include "server/live/thread_pool.h"

#include "engine/base/assert.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Less work than this is done before another thread could wake to help. */
#define WORTH_SHARING_NS 100000
/* While tasks wait, the threads do not wake the loop for each short one that they finish. It looks this often. */
#define COLLECT_MS 2

typedef struct batch {
    mote_job *job;
    void *data;
    uint32_t count, helpers;
    atomic_uint next_job;
    struct batch *next;
} batch;

typedef struct {
    mote_task *first, **end;
} task_queue;

struct mote_thread_pool {
    uv_mutex_t lock;
    uv_cond_t has_work, spare_has_work, helper_left;
    task_queue waiting, finished;
    atomic_uint waiting_count;
    uint32_t free_of_long_tasks; /* threads, other than the spare, that are not in a long task */
    batch *batches;
    bool quitting;
    /* The rest belongs to the loop thread. */
    uv_async_t async;
    uv_prepare_t before_waiting;
    uv_timer_t collector;
    task_queue gathered;
    uint32_t gathered_count, outstanding, short_outstanding, open_handles;
    void (*closed)(void *data);
    void *closed_data;
    uint32_t thread_count; /* with the spare */
    uv_thread_t threads[];
};

static void enqueue(task_queue *queue, mote_task *task) {
    task->next = NULL;
    *queue->end = task;
    queue->end = &task->next;
}

/* With the lock held. */
static void wake_spare_if_needed(mote_thread_pool *pool) {
    if (!pool->free_of_long_tasks && pool->waiting.first)
        uv_cond_signal(&pool->spare_has_work);
}

/* These two are called with the lock held, and release it while they work. */

static bool run_task(mote_thread_pool *pool, bool only_short) {
    mote_task **link = &pool->waiting.first;
    while (*link && only_short && !(*link)->is_short)
        link = &(*link)->next;
    mote_task *task = *link;
    if (!task)
        return false;
    *link = task->next;
    if (!*link)
        pool->waiting.end = link;
    pool->waiting_count--;
    MOTE_ASSERT(task->is_short || pool->free_of_long_tasks);
    pool->free_of_long_tasks -= !task->is_short;
    wake_spare_if_needed(pool);
    uv_mutex_unlock(&pool->lock);
    task->work(task->data);
    uv_mutex_lock(&pool->lock);
    pool->free_of_long_tasks += !task->is_short;
    enqueue(&pool->finished, task);
    if (!task->is_short || !pool->waiting.first)
        uv_async_send(&pool->async);
    return true;
}

static bool help_with_jobs(mote_thread_pool *pool) {
    batch *chosen = NULL;
    for (batch *b = pool->batches; b; b = b->next)
        if (b->next_job < b->count && (!chosen || b->helpers < chosen->helpers))
            chosen = b;
    if (!chosen)
        return false;
    chosen->helpers++;
    uv_mutex_unlock(&pool->lock);
    for (uint32_t index; !pool->waiting_count && (index = chosen->next_job++) < chosen->count;)
        chosen->job(chosen->data, index);
    uv_mutex_lock(&pool->lock);
    if (--chosen->helpers == 0)
        uv_cond_broadcast(&pool->helper_left);
    return true;
}

static void serve(void *data) {
    mote_thread_pool *pool = data;
    uv_mutex_lock(&pool->lock);
    while (!pool->quitting)
        if (!run_task(pool, false) && !help_with_jobs(pool))
            uv_cond_wait(&pool->has_work, &pool->lock);
    uv_mutex_unlock(&pool->lock);
}

static void serve_as_spare(void *data) {
    mote_thread_pool *pool = data;
    uv_mutex_lock(&pool->lock);
    while (!pool->quitting)
        if (pool->free_of_long_tasks || !run_task(pool, true))
            uv_cond_wait(&pool->spare_has_work, &pool->lock);
    uv_mutex_unlock(&pool->lock);
}

static void share(mote_thread_pool *pool, batch *jobs) {
    uv_mutex_lock(&pool->lock);
    jobs->next = pool->batches;
    pool->batches = jobs;
    uv_mutex_unlock(&pool->lock);
    uv_cond_broadcast(&pool->has_work);
}

static void await_helpers(mote_thread_pool *pool, batch *jobs) {
    uv_mutex_lock(&pool->lock);
    batch **link = &pool->batches;
    while (*link != jobs)
        link = &(*link)->next;
    *link = jobs->next;
    while (jobs->helpers)
        uv_cond_wait(&pool->helper_left, &pool->lock);
    uv_mutex_unlock(&pool->lock);
}

void mote_thread_pool_run_jobs(void *context, mote_job *job, void *data, uint32_t count) {
    mote_thread_pool *pool = context;
    batch jobs = {.job = job, .data = data, .count = count};
    bool shared = false;
    uint64_t began = uv_hrtime();
    for (uint32_t index; (index = jobs.next_job++) < count;) {
        job(data, index);
        if (!shared && pool->thread_count > 2 && count - index > 2 &&
            (uv_hrtime() - began) / (index + 1) * (count - index - 1) > WORTH_SHARING_NS) {
            share(pool, &jobs);
            shared = true;
        }
    }
    if (shared)
        await_helpers(pool, &jobs);
}

static void collect(uv_timer_t *collector);

static void set_collector(mote_thread_pool *pool) {
    if (!pool->short_outstanding || pool->outstanding < 2)
        uv_timer_stop(&pool->collector);
    else if (!uv_is_active((uv_handle_t *)&pool->collector))
        uv_timer_start(&pool->collector, collect, COLLECT_MS, 0);
}

static void flush_gathered(uv_prepare_t *before_waiting) {
    mote_thread_pool *pool = before_waiting->data;
    uint32_t count = pool->gathered_count;
    uv_prepare_stop(before_waiting);
    if (!count)
        return;
    uv_mutex_lock(&pool->lock);
    *pool->waiting.end = pool->gathered.first;
    pool->waiting.end = pool->gathered.end;
    pool->waiting_count += count;
    wake_spare_if_needed(pool);
    uv_mutex_unlock(&pool->lock);
    pool->gathered = (task_queue){.end = &pool->gathered.first};
    pool->gathered_count = 0;
    for (uint32_t i = 0; i < count && i < pool->thread_count; i++)
        uv_cond_signal(&pool->has_work);
    set_collector(pool);
}

void mote_thread_pool_gather(mote_thread_pool *pool) {
    uv_prepare_start(&pool->before_waiting, flush_gathered);
}

void mote_thread_pool_submit(mote_thread_pool *pool, mote_task *task) {
    pool->outstanding++;
    pool->short_outstanding += task->is_short;
    pool->gathered_count++;
    enqueue(&pool->gathered, task);
    if (!uv_is_active((uv_handle_t *)&pool->before_waiting))
        flush_gathered(&pool->before_waiting);
}

static void free_pool(uv_handle_t *handle) {
    mote_thread_pool *pool = handle->data;
    if (--pool->open_handles)
        return;
    if (pool->closed)
        pool->closed(pool->closed_data);
    uv_cond_destroy(&pool->has_work);
    uv_cond_destroy(&pool->spare_has_work);
    uv_cond_destroy(&pool->helper_left);
    uv_mutex_destroy(&pool->lock);
    free(pool);
}

static void quit(mote_thread_pool *pool) {
    uv_mutex_lock(&pool->lock);
    pool->quitting = true;
    uv_mutex_unlock(&pool->lock);
    uv_cond_broadcast(&pool->has_work);
    uv_cond_signal(&pool->spare_has_work);
    for (uint32_t i = 0; i < pool->thread_count; i++)
        uv_thread_join(&pool->threads[i]);
    pool->open_handles = 3;
    uv_close((uv_handle_t *)&pool->async, free_pool);
    uv_close((uv_handle_t *)&pool->before_waiting, free_pool);
    uv_close((uv_handle_t *)&pool->collector, free_pool);
}

static void report_finished(mote_thread_pool *pool) {
    flush_gathered(&pool->before_waiting);
    uv_mutex_lock(&pool->lock);
    mote_task *task = pool->finished.first;
    pool->finished = (task_queue){.end = &pool->finished.first};
    uv_mutex_unlock(&pool->lock);
    for (mote_task *next; task; task = next) {
        next = task->next;
        __builtin_prefetch(next);
        MOTE_ASSERT(pool->outstanding && pool->short_outstanding >= task->is_short);
        pool->short_outstanding -= task->is_short;
        task->done(task->data);
        pool->outstanding--;
    }
    set_collector(pool);
    if (pool->closed && !pool->outstanding)
        quit(pool);
}

static void collect(uv_timer_t *collector) {
    report_finished(collector->data);
}

static void wake_loop(uv_async_t *async) {
    report_finished(async->data);
}

void mote_thread_pool_close(mote_thread_pool *pool, void (*closed)(void *data), void *data) {
    pool->closed = closed;
    pool->closed_data = data;
    uv_async_send(&pool->async);
}

mote_thread_pool *mote_thread_pool_create(uv_loop_t *loop, uint32_t threads) {
    mote_thread_pool *pool = calloc(1, sizeof *pool + (threads + 1) * sizeof(uv_thread_t));
    if (!pool)
        return NULL;
    if (uv_mutex_init(&pool->lock) || uv_cond_init(&pool->has_work) || uv_cond_init(&pool->spare_has_work) ||
        uv_cond_init(&pool->helper_left) || uv_async_init(loop, &pool->async, wake_loop)) {
        free(pool);
        return NULL;
    }
    uv_prepare_init(loop, &pool->before_waiting);
    uv_timer_init(loop, &pool->collector);
    pool->async.data = pool->before_waiting.data = pool->collector.data = pool;
    pool->gathered.end = &pool->gathered.first;
    pool->waiting.end = &pool->waiting.first;
    pool->finished.end = &pool->finished.first;
    pool->free_of_long_tasks = threads;
    for (; pool->thread_count <= threads; pool->thread_count++) {
        if (uv_thread_create(&pool->threads[pool->thread_count], pool->thread_count ? serve : serve_as_spare, pool)) {
            quit(pool);
            return NULL;
        }
    }
    return pool;
}
