/* The order in which waiting tasks get a thread: start-time fair queuing.
 *
 * Each task has a virtual time, which grows by the CPU time that it uses, and the task with the least goes first. The
 * queue's own virtual time follows the tasks that it hands out, and a task that arrives is brought up to it. So a scene
 * that needs little goes ahead of those that never rest, those share the rest equally, and nobody saves up time by
 * resting.
 *
 * Short tasks all cost about the same and may come in thousands, so among themselves they keep their order of arrival.
 */
#ifndef MOTE_LIVE_FAIR_QUEUE_H
#define MOTE_LIVE_FAIR_QUEUE_H

#include <stdbool.h>
#include <stdint.h>

/* How long a task runs before others may have its turn. */
#define MOTE_SLICE_NANOSECONDS 2000000

typedef struct mote_task mote_task;
struct mote_task {
    void (*work)(void *data); /* on a pool thread */
    void (*done)(void *data); /* then on the loop thread */
    void *data;
    bool is_short; /* expected to end within a slice */
    /* In nanoseconds. Work that goes on over many tasks carries it from each to the next; otherwise 0. */
    uint64_t virtual_time;
    struct mote_worker *worker; /* its thread, once it has begun */
    mote_task *next;
};

/* Zeroed, it is empty. */
typedef struct {
    mote_task *first, *last;
} mote_task_list;

void mote_task_list_append(mote_task_list *list, mote_task *task);

/* Zeroed, it is empty. A task that has begun counts as long, whatever was expected of it. */
typedef struct {
    mote_task_list short_tasks, long_tasks, begun_tasks;
    uint64_t virtual_time;
    uint32_t count, begun_count;
} mote_fair_queue;

enum { MOTE_SHORT_TASKS = 1, MOTE_LONG_TASKS = 2, MOTE_BEGUN_TASKS = 4, MOTE_ALL_TASKS = 7 };

void mote_fair_queue_add(mote_fair_queue *queue, mote_task *task);
/* The first among those `kinds`, or NULL. */
mote_task *mote_fair_queue_first(const mote_fair_queue *queue, uint32_t kinds);
/* For a task that mote_fair_queue_first gave. */
void mote_fair_queue_remove(mote_fair_queue *queue, mote_task *task);
/* For a task that is out of the queue and has run, while `running` did in all. */
void mote_fair_queue_charge(mote_fair_queue *queue, mote_task *task, uint64_t nanoseconds, uint32_t running);

#endif
