#include "native/client/errand.h"

#include "platform/platform.h"

static void finish(mote_errand *errand) {
    pthread_mutex_destroy(&errand->lock);
    errand->free(errand);
}

static void *work(void *data) {
    mote_errand *errand = data;
    errand->run(errand);
    mote_errand_hold_up(errand, false);
    if (errand->abandoned)
        finish(errand);
    return NULL;
}

bool mote_errand_start(mote_errand *errand, void (*run)(mote_errand *), void (*release)(mote_errand *)) {
    *errand = (mote_errand){.run = run, .free = release, .lock = PTHREAD_MUTEX_INITIALIZER, .held_up = true};
    bool started = mote_os_start_thread(&errand->thread, work, errand);
    if (!started)
        finish(errand);
    return started;
}

bool mote_errand_hold_up(mote_errand *errand, bool held_up) {
    pthread_mutex_lock(&errand->lock);
    errand->held_up = held_up;
    bool goes_on = !errand->ending;
    pthread_mutex_unlock(&errand->lock);
    return goes_on;
}

void mote_errand_end(mote_errand *errand, void (*wake)(mote_errand *)) {
    pthread_mutex_lock(&errand->lock);
    pthread_t thread = errand->thread;
    bool abandoned = errand->abandoned = errand->held_up;
    errand->ending = true;
    if (wake)
        wake(errand);
    pthread_mutex_unlock(&errand->lock);
    if (abandoned) {
        pthread_detach(thread);
        return;
    }
    pthread_join(thread, NULL);
    finish(errand);
}
