#include "protocol/language/tokens.h"

#include "protocol/language/language.h"

#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"
#define WORD "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_" DIGITS

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

bool mote_formula_is_identifier(const char *name) {
    return *name && !is_digit(*name) && !name[strspn(name, WORD)];
}

static const char *past_spaces(const char *text) {
    for (;;) {
        text += strspn(text, " \t\r\n");
        const char *closing = strncmp(text, "/*", 2) == 0 ? strstr(text + 2, "*/") : NULL;
        /* Text pasted from a page brings no-break spaces with it. */
        if (strncmp(text, "\xc2\xa0", 2) == 0)
            text += 2;
        else if (strncmp(text, "//", 2) == 0)
            text += strcspn(text, "\n");
        else if (closing)
            text = closing + 2;
        else
            return text;
    }
}

static size_t number_length(const char *text) {
    size_t length = strspn(text, DIGITS);
    if (text[length] == '.')
        length += 1 + strspn(text + length + 1, DIGITS);
    if ((text[length] == 'e' || text[length] == 'E') && (text[length + 1] == '+' || text[length + 1] == '-'))
        length += 2;
    return length + strspn(text + length, WORD);
}

static size_t sign_length(const char *text) {
    static const char *const pairs[] = {"<=", ">=", "==", "!=", "&&", "||", "**"};
    for (size_t i = 0; i < MOTE_COUNT_OF(pairs); i++)
        if (strncmp(text, pairs[i], 2) == 0)
            return 2;
    size_t length = 1;
    while ((text[length] & 0xc0) == 0x80)
        length++;
    return length;
}

mote_token mote_next_token(const char *text) {
    text = past_spaces(text);
    mote_token token = {.start = text, .length = strspn(text, WORD)};
    if (is_digit(*text) || (*text == '.' && is_digit(text[1])))
        token.kind = MOTE_TOKEN_NUMBER, token.length = number_length(text);
    else if (token.length)
        token.kind = MOTE_TOKEN_NAME;
    else if (*text == '#')
        token.kind = MOTE_TOKEN_COLOR, token.length = 1 + strspn(text + 1, WORD);
    else if (*text)
        token.kind = MOTE_TOKEN_SIGN, token.length = sign_length(text);
    snprintf(token.text, sizeof token.text, "%.*s", (int)token.length, text);
    return token;
}
