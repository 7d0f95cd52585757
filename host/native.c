/* The engine's memory, on a system with a C library. */
#include "engine/base/memory.h"
#include "platform/memory.h"

#include <errno.h>

void *mote_allocate(size_t size) {
    void *memory = mote_os_allocate_aligned(MOTE_ALIGNMENT, size ? size : 1);
    if (!memory)
        errno = ENOMEM;
    return memory;
}

void mote_release(void *memory) {
    mote_os_free_aligned(memory);
}
