/* With many scenes or viewers, each one's state is out of the cache by the time that it is next needed. */
#ifndef MOTE_BASE_PREFETCH_H
#define MOTE_BASE_PREFETCH_H

#include <stddef.h>

#define MOTE_CACHE_LINE 64

/* Asks for all of it at once, so that the misses overlap. */
static inline void mote_prefetch(const void *memory, size_t size) {
    for (size_t offset = 0; offset < size; offset += MOTE_CACHE_LINE)
        __builtin_prefetch((const char *)memory + offset);
    __builtin_prefetch((const char *)memory + size - 1);
}

#endif
