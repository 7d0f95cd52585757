/* A progress bar on standard error, shown only on a terminal. */
#ifndef MOTE_PROGRESS_H
#define MOTE_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it is ready. */
typedef struct {
    const char *task;
    double began, drawn_at;
    bool is_shown;
} mote_progress;

/* Another `task` starts the estimate of the time left afresh. */
void mote_progress_show(mote_progress *progress, const char *task, uint64_t done, uint64_t total);
void mote_progress_clear(mote_progress *progress);

#endif
