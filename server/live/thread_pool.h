/* The threads that all scenes share. There are `threads` slots, and a task runs only while it holds one.
 *
 * Slices. Long work calls mote_thread_pool_yield often. Once the task has run for a slice, that puts it back in the
 * queue (fair_queue.h) and gives its slot to whichever task is first. It keeps its thread, and so its stack, while it
 * waits: the work needs no state of its own for stopping, and cannot tell where a slice ended. Threads are made as that
 * needs them.
 *
 * The spare slot. Some work cannot yield, such as a call to zstd. So a short task never waits for long ones: while they
 * hold every slot it takes a spare one, and the operating system shares the cores.
 *
 * Jobs. A task may split its work into jobs, and slots that no task wants go to helping with them. */
#ifndef MOTE_LIVE_THREAD_POOL_H
#define MOTE_LIVE_THREAD_POOL_H

#include "engine/world/world.h"
#include "server/live/fair_queue.h"

#include <uv.h>

typedef struct mote_thread_pool mote_thread_pool;

mote_thread_pool *mote_thread_pool_create(uv_loop_t *loop, uint32_t threads);
/* Lets every task finish, then calls `closed`. */
void mote_thread_pool_close(mote_thread_pool *pool, void (*closed)(void *data), void *data);
/* Loop thread only. */
void mote_thread_pool_submit(mote_thread_pool *pool, mote_task *task);
/* Holds back what is submitted until the loop is about to wait, so that the threads are woken once for all of it. */
void mote_thread_pool_gather(mote_thread_pool *pool);

/* A mote_parallel_for, for use inside a task. It yields between jobs. */
void mote_thread_pool_run_jobs(void *pool, mote_job *job, void *data, uint32_t count);
/* Costs a reading of the clock until the slice is over. Hold no lock. Does nothing outside a task, or while helping. */
void mote_thread_pool_yield(void);
/* A clock for timing work: it stands still while the calling thread has yielded. */
uint64_t mote_thread_pool_nanoseconds(void);

#endif
