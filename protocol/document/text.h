/* Text that people type: checking it, trimming it and matching it against known words. */
#ifndef MOTE_DOCUMENT_TEXT_H
#define MOTE_DOCUMENT_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Valid UTF-8 with no NUL. */
bool mote_is_utf8(const char *text, size_t size);
/* The start of `text` without the spaces round it, and in `length` how much is left. */
const char *mote_trim(const char *text, size_t *length);
/* Copies `text` without the spaces round it. False, leaving it cut short, when it does not fit. */
bool mote_copy_trimmed(const char *text, char *out, size_t capacity);
/* Whether `typed` is `word`, but for letter case and spaces round it. */
bool mote_is_word(const char *typed, const char *word);
/* The index in `words` (NULL, or ended by NULL) of the one that `typed` is, or -1. */
int mote_word_index(const char *typed, const char *const *words);

/* Finds the candidate that is nearest by edit distance. Start with only `typed` set. */
typedef struct {
    const char *typed;
    size_t distance;
    char hint[96]; /* `; did you mean "best"?`, or empty with no candidates */
} mote_nearest;

void mote_consider(mote_nearest *nearest, const char *candidate);

/* Appends `word` to a list with commas, which ends in "…" when it is full. */
void mote_list_word(char *list, size_t capacity, const char *word);

#endif
