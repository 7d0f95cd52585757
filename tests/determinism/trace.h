/* Runs a compiled scene and sums up every bit that must not depend on the build. Freestanding, so wasm runs it too. */
#ifndef TEST_TRACE_H
#define TEST_TRACE_H

#include "engine/base/memory.h"

typedef struct {
    uint64_t state;     /* the world's hash, twice a second */
    uint64_t sprites;   /* as drawn at those ticks */
    uint64_t snapshots; /* the last few, whose bytes depend on all of the decoder's arithmetic */
    uint64_t emitted, lanes;
} test_trace;

/* NULL when the scene is malformed or memory runs out. Valid until the next call. */
const test_trace *test_trace_scene(const uint8_t *compiled, size_t size);

#endif
