/* The engine's memory, on a system with a C library. */
#include "engine/base/memory.h"

#include <stdlib.h>

void *mote_allocate(size_t size) {
    void *memory = NULL;
    return posix_memalign(&memory, MOTE_ALIGNMENT, size ? size : 1) == 0 ? memory : NULL;
}

void mote_release(void *memory) {
    free(memory);
}
