/* Stands in for host/native.c, so as to count. Only a program's main file may include it. */
#ifndef TEST_COUNTING_ALLOCATOR_H
#define TEST_COUNTING_ALLOCATOR_H

#include "engine/base/memory.h"

#include <stdlib.h>

static unsigned allocations;

void *mote_allocate(size_t size) {
    void *memory = NULL;
    allocations++;
    return posix_memalign(&memory, MOTE_ALIGNMENT, size ? size : 1) == 0 ? memory : NULL;
}

void mote_release(void *memory) {
    free(memory);
}

#endif
