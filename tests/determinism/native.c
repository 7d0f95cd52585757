/* Prints one line for each compiled scene that it is given: the members of its trace, in hex. */
#include <inttypes.h>
#include <stdio.h>

#include "tests/determinism/trace.h"

int main(int argc, char **argv) {
    static uint8_t compiled[1 << 20];
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        if (!file) {
            perror(argv[i]);
            return 1;
        }
        const test_trace *trace = test_trace_scene(compiled, fread(compiled, 1, sizeof compiled, file));
        fclose(file);
        if (!trace) {
            fprintf(stderr, "%s: not a compiled scene, or out of memory\n", argv[i]);
            return 1;
        }
        printf("%016" PRIx64 " %016" PRIx64 " %016" PRIx64 " %016" PRIx64 " %016" PRIx64 "\n", trace->state,
               trace->sprites, trace->snapshots, trace->emitted, trace->lanes);
    }
    return 0;
}
