/* The only services the engine needs. The host defines the first two at link time (see host/). */
#ifndef MOTE_MEMORY_H
#define MOTE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "engine/base/assert.h"

#define MOTE_ALIGNMENT 32
#define MOTE_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Uninitialised memory aligned to MOTE_ALIGNMENT, or NULL. Safe to call from any thread. */
void *mote_allocate(size_t size);
void mote_release(void *memory);

void *mote_allocate_zeroed(size_t size);

/* Makes `*array` (pass its address) hold at least `needed` items, keeping its contents. False when out of memory. */
bool mote_reserve(void *array, uint32_t *capacity, size_t needed, size_t item_size);

static inline void mote_copy(void *to, const void *from, size_t size) {
    if (size)
        __builtin_memmove(to, from, size);
}

static inline void mote_zero(void *memory, size_t size) {
    if (size)
        __builtin_memset(memory, 0, size);
}

bool mote_same_bytes(const void *a, const void *b, size_t size);
/* The same for a small struct of 32-bit members, in a few instructions and with no call. */
static inline bool mote_same_words(const void *a, const void *b, size_t size) {
    uint32_t differences = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < size / sizeof differences; i++)
        differences |= ((const uint32_t *)a)[i] ^ ((const uint32_t *)b)[i];
    return !differences;
}

size_t mote_text_length(const char *text);
int mote_text_compare(const char *a, const char *b);

#endif
