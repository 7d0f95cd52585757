/* A thread whose owner never has to wait for it while it is held up in a slow call. */
#ifndef MOTE_ERRAND_H
#define MOTE_ERRAND_H

#include <pthread.h>
#include <stdbool.h>

/* The first member of whatever the thread works on. */
typedef struct mote_errand mote_errand;
struct mote_errand {
    void (*run)(mote_errand *errand);
    void (*free)(mote_errand *errand);
    pthread_t thread;
    pthread_mutex_t lock;
    bool held_up, ending, abandoned; /* under `lock` */
};

/* `run` starts out held up. On failure the errand is freed. */
bool mote_errand_start(mote_errand *errand, void (*run)(mote_errand *), void (*release)(mote_errand *));
/* For `run`, round a slow call. False when the errand is ending. */
bool mote_errand_hold_up(mote_errand *errand, bool held_up);
/* Frees the errand: at once, unless it is held up, and then when `run` returns. `wake`, if given, is called with the
 * lock held. */
void mote_errand_end(mote_errand *errand, void (*wake)(mote_errand *));

#endif
