/* The floor: one pass that reads and writes seven float arrays, at the engine's lane width. */
#include <stdlib.h>

#include "engine/particles/view.h"
#include "tests/bench/engine/rounds.h"

#define ARRAYS 7

#define DEFINE_PASS(lanes)                                                                                             \
    __attribute__((noinline)) static void pass_##lanes(float *const *arrays, size_t count) {                           \
        typedef float vector __attribute__((vector_size(4 * (lanes)), may_alias));                                     \
        float *a = arrays[0], *b = arrays[1], *c = arrays[2], *d = arrays[3], *e = arrays[4], *f = arrays[5];          \
        float *g = arrays[6];                                                                                          \
        for (size_t i = 0; i < count; i += (lanes)) {                                                                  \
            *(vector *)(a + i) += 1;                                                                                   \
            *(vector *)(b + i) += 1;                                                                                   \
            *(vector *)(c + i) += 1;                                                                                   \
            *(vector *)(d + i) += 1;                                                                                   \
            *(vector *)(e + i) += 1;                                                                                   \
            *(vector *)(f + i) += 1;                                                                                   \
            *(vector *)(g + i) += 1;                                                                                   \
        }                                                                                                              \
    }

DEFINE_PASS(4)
#ifdef __x86_64__
__attribute__((target("avx2")))
#endif
DEFINE_PASS(8)

    int main(int argc, char **argv) {
    size_t count = argc == 2 ? strtoul(argv[1], NULL, 10) / 8 * 8 : 0;
    /* The arrays start at different places in a page, or they would fight over the same cache sets. */
    size_t stride = (count + 1023) / 1024 * 1024 + 144, passes = count ? 50000000 / count + 1 : 0;
    float *memory = count ? mote_allocate_zeroed(ARRAYS * stride * sizeof *memory) : NULL, *arrays[ARRAYS];
    if (!memory) {
        fputs("usage: memory COUNT\n", stderr);
        return 2;
    }
    for (size_t i = 0; i < ARRAYS; i++)
        arrays[i] = memory + i * stride;
    uint32_t lanes = mote_kernels_lanes(mote_kernels_best());
    while (another_round()) {
        double start = thread_nanoseconds();
        for (size_t i = 0; i < passes; i++)
            (lanes == 8 ? pass_8 : pass_4)(arrays, count);
        double elapsed = thread_nanoseconds() - start;
        printf("{\"ns\": %g, \"live\": %zu, \"lanes\": %u}\n", elapsed / (double)(passes * count), count, lanes);
    }
    mote_release(memory);
    return 0;
}
