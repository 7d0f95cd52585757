#include "native/client/worker.h"

#include "platform/platform.h"

static void finish(mote_worker *worker) {
    pthread_mutex_destroy(&worker->lock);
    worker->free(worker);
}

static void *work(void *data) {
    mote_worker *worker = data;
    worker->run(worker);
    mote_worker_set_blocked(worker, false);
    if (worker->abandoned)
        finish(worker);
    return NULL;
}

bool mote_worker_start(mote_worker *worker, void (*run)(mote_worker *), void (*release)(mote_worker *)) {
    *worker = (mote_worker){.run = run, .free = release, .lock = PTHREAD_MUTEX_INITIALIZER, .blocked = true};
    bool started = mote_os_start_thread(&worker->thread, work, worker);
    if (!started)
        finish(worker);
    return started;
}

bool mote_worker_set_blocked(mote_worker *worker, bool blocked) {
    pthread_mutex_lock(&worker->lock);
    worker->blocked = blocked;
    bool goes_on = !worker->ending;
    pthread_mutex_unlock(&worker->lock);
    return goes_on;
}

void mote_worker_end(mote_worker *worker, void (*wake)(mote_worker *)) {
    pthread_mutex_lock(&worker->lock);
    pthread_t thread = worker->thread;
    bool abandoned = worker->abandoned = worker->blocked;
    worker->ending = true;
    if (wake)
        wake(worker);
    pthread_mutex_unlock(&worker->lock);
    if (abandoned) {
        pthread_detach(thread);
        return;
    }
    pthread_join(thread, NULL);
    finish(worker);
}
