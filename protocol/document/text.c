#include "protocol/document/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

#define LONGEST_WORD 64

/* Text pasted from a page or a spreadsheet brings no-break spaces and byte order marks with it. */
static bool is_space(utf8proc_int32_t point) {
    return point < 0x80 ? isspace(point) : point == 0xfeff || utf8proc_category(point) == UTF8PROC_CATEGORY_ZS;
}

bool mote_is_utf8(const char *text, size_t size) {
    for (size_t at = 0; at < size;) {
        utf8proc_int32_t character;
        utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)text + at, (ssize_t)(size - at), &character);
        if (length < 0 || character == 0)
            return false;
        at += (size_t)length;
    }
    return true;
}

const char *mote_trim(const char *text, size_t *length) {
    const char *start = NULL, *end = text;
    while (*text) {
        utf8proc_int32_t point = (unsigned char)*text;
        utf8proc_ssize_t size = point < 0x80 ? 1 : utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &point);
        const char *next = text + (size > 0 ? size : 1);
        if (size <= 0 || !is_space(point)) {
            start = start ? start : text;
            end = next;
        }
        text = next;
    }
    *length = start ? (size_t)(end - start) : 0;
    return start ? start : text;
}

bool mote_copy_trimmed(const char *text, char *out, size_t capacity) {
    size_t length;
    text = mote_trim(text, &length);
    size_t kept = length < capacity ? length : capacity - 1;
    memcpy(out, text, kept);
    out[kept] = '\0';
    return kept == length;
}

bool mote_is_word(const char *typed, const char *word) {
    size_t length;
    typed = mote_trim(typed, &length);
    return strncasecmp(typed, word, length) == 0 && word[length] == '\0';
}

int mote_word_index(const char *typed, const char *const *words) {
    for (int i = 0; words && words[i]; i++)
        if (mote_is_word(typed, words[i]))
            return i;
    return -1;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Edit distance, in which a swap of neighbours is one edit. A wrong letter costs more than a missing or spare one, so
 * that "lifetime" is nearer to "life" than to an unrelated word of its own length. */
static size_t distance(const char *a, const char *b) {
    size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = 2 * (i + j);
                continue;
            }
            int x = tolower((unsigned char)a[i - 1]), y = tolower((unsigned char)b[j - 1]);
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 2, cost[i - 1][j - 1] + (x == y ? 0 : 3));
            if (i > 1 && j > 1 && x == tolower((unsigned char)b[j - 2]) && y == tolower((unsigned char)a[i - 2]))
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 2);
        }
    }
    return cost[rows][columns];
}

void mote_consider(mote_nearest *nearest, const char *candidate) {
    size_t away = distance(nearest->typed, candidate);
    if (nearest->hint[0] && away >= nearest->distance)
        return;
    nearest->distance = away;
    snprintf(nearest->hint, sizeof nearest->hint, "; did you mean \"%.64s\"?", candidate);
}

void mote_list_word(char *list, size_t capacity, const char *word) {
    static const char more[] = ", …";
    size_t used = strlen(list);
    if (strstr(list, more))
        return;
    if (used + strlen(", ") + strlen(word) + sizeof more > capacity)
        snprintf(list + used, capacity - used, "%s", more);
    else
        snprintf(list + used, capacity - used, "%s%s", used ? ", " : "", word);
}
