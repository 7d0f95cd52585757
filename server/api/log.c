#include "server/api/log.h"

#include "platform/platform.h"
#include "server/catalog/catalog.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define RETRY_MILLISECONDS 20
#define LINE_SIZE 1024

static void write_what_fits(mote_log *log, int patience) {
    size_t written = mote_os_write_standard_error(log->waiting, log->size, patience);
    log->size -= written;
    memmove(log->waiting, log->waiting + written, log->size);
}

static void flush(uv_timer_t *timer) {
    mote_log *log = timer->data;
    write_what_fits(log, 0);
    if (log->size)
        uv_timer_start(timer, flush, RETRY_MILLISECONDS, 0);
}

void mote_log_open(mote_log *log, uv_loop_t *loop) {
    uv_timer_init(loop, &log->retry);
    log->retry.data = log;
}

void mote_log_line(mote_log *log, const char *format, ...) {
    if (log->size + LINE_SIZE > sizeof log->waiting) {
        log->dropped++;
        return;
    }
    double now = mote_wall_time();
    time_t seconds = (time_t)now;
    struct tm date;
    char *line = log->waiting + log->size;
    size_t length = strftime(line, LINE_SIZE, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &date));
    length += (size_t)snprintf(line + length, LINE_SIZE - length, ".%03ldZ ", (long)((now - (double)seconds) * 1000));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, LINE_SIZE - length, format, arguments);
    va_end(arguments);
    length = strlen(line);
    line[length] = '\n';
    log->size += length + 1;
    if (!uv_is_active((uv_handle_t *)&log->retry))
        flush(&log->retry);
}

void mote_log_close(mote_log *log) {
    write_what_fits(log, 100);
    uv_close((uv_handle_t *)&log->retry, NULL);
}

static size_t secret_length(const char *text, const char *secret) {
    if (secret && strncmp(text, secret, strlen(secret)) == 0)
        return strlen(secret);
    size_t prefix = strlen(MOTE_TOKEN_PREFIX);
    if (strncmp(text, MOTE_TOKEN_PREFIX, prefix) == 0 && strspn(text + prefix, "0123456789abcdef") >= MOTE_TOKEN_DIGITS)
        return prefix + MOTE_TOKEN_DIGITS;
    return 0;
}

static void escape(char *out, size_t size, const char *text, const char *secret, unsigned char lowest) {
    static const char hidden[] = "[token]";
    const char *end = out + size - sizeof hidden;
    *out = '\0';
    while (*text && out < end) {
        size_t skipped = secret_length(text, secret);
        unsigned char byte = (unsigned char)*text;
        if (skipped)
            out = stpcpy(out, hidden);
        else
            out += snprintf(out, 4, byte >= lowest && byte < 0x7f && byte != '%' ? "%c" : "%%%02X", byte);
        text += skipped ? skipped : 1;
    }
}

void mote_log_escape(char *out, size_t size, const char *text, const char *secret) {
    escape(out, size, text, secret, '!');
}

void mote_log_escape_words(char *out, size_t size, const char *text, const char *secret) {
    escape(out, size, text, secret, ' ');
}
