/* The log on standard error. It never blocks the loop: when nobody reads it, lines wait, and then are dropped. */
#ifndef MOTE_LOG_H
#define MOTE_LOG_H

#include <uv.h>

typedef struct {
    uv_timer_t retry;
    char waiting[256 * 1024];
    size_t size;
    uint64_t dropped;
} mote_log;

void mote_log_open(mote_log *log, uv_loop_t *loop);
/* Adds the time before the line, and the newline after it. */
__attribute__((format(printf, 2, 3))) void mote_log_line(mote_log *log, const char *format, ...);
void mote_log_close(mote_log *log);

/* Makes users' text fit for a line: one word of printable ASCII, with links' tokens and `secret` (or NULL) hidden. */
void mote_log_escape(char *out, size_t size, const char *text, const char *secret);
/* The same, but spaces stay. */
void mote_log_escape_words(char *out, size_t size, const char *text, const char *secret);

#endif
