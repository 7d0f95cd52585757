/* The engine's memory, on a system with a C library. */
#include "engine/base/memory.h"

#include <errno.h>
#include <stdlib.h>

void *mote_allocate(size_t size) {
    void *memory = NULL;
    if (posix_memalign(&memory, MOTE_ALIGNMENT, size ? size : 1) == 0)
        return memory;
    errno = ENOMEM;
    return NULL;
}

void mote_release(void *memory) {
    free(memory);
}
