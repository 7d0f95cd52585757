/* Early answers. An inspection normally waits for the end of a task, but a task that prewarms or wakes a heavy world
 * can last for minutes. So once one has lasted a second, the loop lists the inspections that allow it, the runner reads
 * them between two of those ticks, and the loop answers them when it next looks. They stay in the instance's list with
 * no `done`, since their commands still point to them.
 *
 * A paused scene gives no early answers: its figures are expected to be the same on every run. A server that
 * is stopping does not wait for what cannot be answered early. It restarts the scene, which refuses those requests. */
#include "server/live/instance_state.h"

#include <math.h>

#define PATIENCE_SECONDS 1
#define LOOK_SECONDS 0.02

void mote_early_answers_begin(mote_instance *instance, double now) {
    instance->runner->early_inspections = NULL;
    instance->early_answers_at = now + PATIENCE_SECONDS;
}

double mote_early_answers_time(const mote_instance *instance) {
    return instance->state == MOTE_INSTANCE_RUNNING && instance->inspections ? instance->early_answers_at : INFINITY;
}

/* The lock is held while a world is read, and the loop does not wait for that. */
static void list_unread(mote_runner *runner, mote_inspection *first) {
    if (uv_mutex_trylock(&runner->inspection_lock))
        return;
    runner->early_inspections = NULL;
    for (mote_inspection *each = first; each; each = each->next) {
        if (each->may_be_early && !each->was_read) {
            each->next_early = runner->early_inspections;
            runner->early_inspections = each;
        }
    }
    uv_mutex_unlock(&runner->inspection_lock);
}

static bool must_wait_for_task(const mote_instance *instance) {
    for (const mote_inspection *each = instance->inspections; each; each = each->next)
        if (!each->was_read && (!each->may_be_early || instance->speed == 0))
            return true;
    return false;
}

void mote_early_answers_give(mote_instance *instance, double now) {
    if (now < mote_early_answers_time(instance))
        return;
    if (instance->scheduler->is_stopping && must_wait_for_task(instance)) {
        mote_instance_replace_epoch(instance);
        return;
    }
    instance->early_answers_at = now + LOOK_SECONDS;
    if (instance->speed > 0)
        list_unread(instance->runner, instance->inspections);
    for (mote_inspection *each = instance->inspections; each; each = each->next) {
        void (*done)(void *data, bool was_read) = each->done;
        if (!done || !each->may_be_early || !each->was_read)
            continue;
        each->done = NULL;
        done(each->data, true);
        /* The callback may have destroyed the instance, which frees the list. The task keeps the instance itself. */
        if (instance->state != MOTE_INSTANCE_RUNNING)
            return;
    }
}
