/* The threads that all scenes share. Tasks run in the order submitted; a task's jobs spread to idle threads. */
#ifndef MOTE_POOL_H
#define MOTE_POOL_H

#include "engine/world.h"

#include <uv.h>

typedef struct mote_pool mote_pool;

typedef struct mote_task mote_task;
struct mote_task {
    void (*work)(void *data); /* on a pool thread */
    void (*done)(void *data); /* then on the loop thread */
    void *data;
    bool brief; /* may run between the jobs of a long task, so that a heavy scene does not hold up light ones */
    mote_task *next;
};

mote_pool *mote_pool_create(uv_loop_t *loop, uint32_t threads);
/* Lets every task finish, then calls `closed`. */
void mote_pool_close(mote_pool *pool, void (*closed)(void *data), void *data);
/* Loop thread only. */
void mote_pool_submit(mote_pool *pool, mote_task *task);
/* Holds back what is submitted until the loop is about to wait, so that the threads are woken once for all of it. */
void mote_pool_gather(mote_pool *pool);

/* A mote_job_runner, for use inside a task. */
void mote_pool_run_jobs(void *pool, mote_job *job, void *data, uint32_t count);
/* A clock that stands still while this thread is lent to another task. */
uint64_t mote_pool_nanoseconds(void);

#endif
