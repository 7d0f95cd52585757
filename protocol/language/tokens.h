/* Splits the text of a formula into names, numbers, colours and signs. */
#ifndef MOTE_TOKENS_H
#define MOTE_TOKENS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    MOTE_TOKEN_END,
    MOTE_TOKEN_NAME,
    MOTE_TOKEN_NUMBER, /* it starts as one, and takes in any letters that follow */
    MOTE_TOKEN_COLOR,  /* "#" and the letters and digits after it */
    MOTE_TOKEN_SIGN,   /* an operator, or any other character */
} mote_token_kind;

typedef struct {
    mote_token_kind kind;
    const char *start;
    size_t length;
    char text[66]; /* cut short when it is longer than any name may be */
} mote_token;

/* The first token at or after `text`, past spaces and comments. */
mote_token mote_next_token(const char *text);

#endif
