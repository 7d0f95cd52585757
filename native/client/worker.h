/* A background thread whose owner never waits on a slow call, such as a name lookup. The thread marks itself as blocked
 * round each such call. An owner that ends it then does not join it but detaches it, and it frees itself on return. */
#ifndef MOTE_WORKER_H
#define MOTE_WORKER_H

#include <pthread.h>
#include <stdbool.h>

/* The first member of whatever the thread works on. */
typedef struct mote_worker mote_worker;
struct mote_worker {
    void (*run)(mote_worker *worker);
    void (*free)(mote_worker *worker);
    pthread_t thread;
    pthread_mutex_t lock;
    bool blocked, ending, abandoned; /* under `lock` */
};

/* `run` starts out blocked. On failure the worker is freed. */
bool mote_worker_start(mote_worker *worker, void (*run)(mote_worker *), void (*release)(mote_worker *));
/* For `run`, round a slow call. False when the worker is ending. */
bool mote_worker_set_blocked(mote_worker *worker, bool blocked);
/* Frees the worker: at once, unless it is blocked, and then when `run` returns. `wake`, if given, is called with the
 * lock held. */
void mote_worker_end(mote_worker *worker, void (*wake)(mote_worker *));

#endif
