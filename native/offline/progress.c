#include "native/offline/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <uv.h>

#define BAR "########################"
#define WIDTH ((int)sizeof BAR - 1)
#define REDRAW_SECONDS 0.1

void mote_progress_show(mote_progress *progress, const char *task, uint64_t done, uint64_t total) {
    double now = (double)uv_hrtime() / 1e9;
    if (task != progress->task)
        *progress = (mote_progress){task, now, 0, progress->is_shown};
    if (!total || (done < total && now - progress->drawn_at < REDRAW_SECONDS) || !isatty(STDERR_FILENO))
        return;
    double share = (double)done / (double)total;
    fprintf(stderr, "\r%-7s [%-*.*s] %" PRIu64 "/%" PRIu64, task, WIDTH, (int)(share * WIDTH), BAR, done, total);
    long left = done ? (long)((now - progress->began) * (1 - share) / share) : 0;
    if (left)
        fprintf(stderr, ", %ld:%02ld left", left / 60, left % 60);
    fputs("\033[K", stderr);
    progress->drawn_at = now;
    progress->is_shown = true;
}

void mote_progress_clear(mote_progress *progress) {
    if (progress->is_shown)
        fputs("\r\033[K", stderr);
    progress->is_shown = false;
}
