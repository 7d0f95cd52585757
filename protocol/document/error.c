#include "protocol/document/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <utf8proc.h>

/* Messages quote users' text and may cut it short, yet they go into JSON and onto terminals. */
static void make_printable(char *text) {
    while (*text) {
        utf8proc_int32_t point;
        utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &point);
        if (length > 0 && utf8proc_category(point) != UTF8PROC_CATEGORY_CC)
            text += length;
        else
            *text++ = '?';
    }
}

bool mote_fail(mote_error *error, int status, const char *pointer, const char *format, ...) {
    /* Built aside, because the arguments may point into `error`. */
    mote_error made = {.status = status, .has_pointer = pointer != NULL};
    snprintf(made.pointer, sizeof made.pointer, "%s", pointer ? pointer : "");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.detail, sizeof made.detail, format, arguments);
    va_end(arguments);
    make_printable(made.pointer);
    make_printable(made.detail);
    *error = made;
    return false;
}

bool mote_fail_memory(mote_error *error) {
    return mote_fail(error, MOTE_NO_MEMORY, NULL, "out of memory");
}
