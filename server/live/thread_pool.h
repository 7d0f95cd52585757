/* The threads that all scenes share. Tasks start in the order submitted, but for short ones on the spare
 * thread, and each runs to its end on one thread. A task
 * may split its work into jobs, with which threads that have no task help.
 *
 * A large scene's tick can take far longer than a small scene can wait. So there is one spare thread, which runs only
 * short tasks, and only while every other thread is in a long one. The operating system shares the cores among them. */
#ifndef MOTE_LIVE_THREAD_POOL_H
#define MOTE_LIVE_THREAD_POOL_H

#include "engine/world/world.h"

#include <uv.h>

typedef struct mote_thread_pool mote_thread_pool;

typedef struct mote_task mote_task;
struct mote_task {
    void (*work)(void *data); /* on a pool thread */
    void (*done)(void *data); /* then on the loop thread */
    void *data;
    bool is_short; /* expected to take a millisecond or two, so the spare thread may run it */
    mote_task *next;
};

mote_thread_pool *mote_thread_pool_create(uv_loop_t *loop, uint32_t threads);
/* Lets every task finish, then calls `closed`. */
void mote_thread_pool_close(mote_thread_pool *pool, void (*closed)(void *data), void *data);
/* Loop thread only. */
void mote_thread_pool_submit(mote_thread_pool *pool, mote_task *task);
/* Holds back what is submitted until the loop is about to wait, so that the threads are woken once for all of it. */
void mote_thread_pool_gather(mote_thread_pool *pool);

/* A mote_parallel_for, for use inside a task. */
void mote_thread_pool_run_jobs(void *pool, mote_job *job, void *data, uint32_t count);

#endif
