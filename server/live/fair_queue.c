#include "server/live/fair_queue.h"

#include "engine/base/assert.h"

#include <stddef.h>

void mote_task_list_append(mote_task_list *list, mote_task *task) {
    task->next = NULL;
    *(list->first ? &list->last->next : &list->first) = task;
    list->last = task;
}

static void insert_in_order(mote_task_list *list, mote_task *task) {
    if (!list->first || list->last->virtual_time <= task->virtual_time) {
        mote_task_list_append(list, task);
        return;
    }
    mote_task **link = &list->first;
    while ((*link)->virtual_time <= task->virtual_time)
        link = &(*link)->next;
    task->next = *link;
    *link = task;
}

static mote_task_list *list_of(mote_fair_queue *queue, const mote_task *task) {
    return task->worker ? &queue->begun_tasks : task->is_short ? &queue->short_tasks : &queue->long_tasks;
}

void mote_fair_queue_add(mote_fair_queue *queue, mote_task *task) {
    mote_task_list *list = list_of(queue, task);
    if (task->virtual_time < queue->virtual_time)
        task->virtual_time = queue->virtual_time;
    queue->count++;
    queue->begun_count += list == &queue->begun_tasks;
    if (list != &queue->short_tasks) {
        insert_in_order(list, task);
        return;
    }
    /* Otherwise it would hold up the short tasks behind it. */
    if (task->virtual_time > queue->virtual_time + MOTE_SLICE_NANOSECONDS)
        task->virtual_time = queue->virtual_time + MOTE_SLICE_NANOSECONDS;
    mote_task_list_append(list, task);
}

static mote_task *earlier(mote_task *a, mote_task *b) {
    return !a || (b && b->virtual_time < a->virtual_time) ? b : a;
}

mote_task *mote_fair_queue_first(const mote_fair_queue *queue, uint32_t kinds) {
    mote_task *first = kinds & MOTE_SHORT_TASKS ? queue->short_tasks.first : NULL;
    first = earlier(first, kinds & MOTE_LONG_TASKS ? queue->long_tasks.first : NULL);
    return earlier(first, kinds & MOTE_BEGUN_TASKS ? queue->begun_tasks.first : NULL);
}

void mote_fair_queue_remove(mote_fair_queue *queue, mote_task *task) {
    mote_task_list *list = list_of(queue, task);
    MOTE_ASSERT(list->first == task);
    /* Not that of `task`, which may be going out of turn. */
    uint64_t least = mote_fair_queue_first(queue, MOTE_ALL_TASKS)->virtual_time;
    if (least > queue->virtual_time)
        queue->virtual_time = least;
    list->first = task->next;
    queue->count--;
    queue->begun_count -= list == &queue->begun_tasks;
}

void mote_fair_queue_charge(mote_fair_queue *queue, mote_task *task, uint64_t nanoseconds, uint32_t running) {
    task->virtual_time += nanoseconds;
    /* An endless run of new tasks would hold the queue's time still, and so starve the rest. It therefore also moves by
     * itself, at half the rate of a task that has its share. */
    uint64_t counted = nanoseconds < MOTE_SLICE_NANOSECONDS ? nanoseconds : MOTE_SLICE_NANOSECONDS;
    queue->virtual_time += counted / 2 / (queue->count + running);
}
