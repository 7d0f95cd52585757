/* Why something was refused: the place and the cause. */
#ifndef MOTE_ERROR_H
#define MOTE_ERROR_H

#include <stdbool.h>
#include <stdint.h>

#define MOTE_POINTER_SIZE 1024

/* Each is also the HTTP status. */
typedef enum {
    MOTE_MALFORMED = 400,
    MOTE_NOT_FOUND = 404,
    MOTE_CONFLICT = 409,
    MOTE_TOO_LARGE = 413,
    MOTE_INVALID = 422,
    MOTE_NO_MEMORY = 500,
} mote_status;

/* Both texts are always valid UTF-8. */
typedef struct {
    int status;
    bool has_pointer;
    char pointer[MOTE_POINTER_SIZE]; /* RFC 6901, from the root of the scene, or of a one-shot's body */
    char detail[512];
    uint32_t line, column; /* from 1, in characters; 0 unless the text itself is at fault. A formula's has no line. */
} mote_error;

/* Fills `error` and returns false. `pointer` may be NULL. */
__attribute__((format(printf, 4, 5))) bool mote_fail(mote_error *error, int status, const char *pointer,
                                                     const char *format, ...);
bool mote_fail_memory(mote_error *error);

#endif
