/* libFuzzer's entry points. MOTE_FUZZ names the target, and MOTE_FUZZ_SEEDS a folder to fill with valid inputs. */
#include "tests/fuzz/targets.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A stream may ask for millions of particles. Past this the engine runs out of memory, as it might in a browser. */
#define ENGINE_MEMORY (16 << 20)

static const test_target *target;
static size_t held;

void *mote_allocate(size_t size) {
    void *memory = NULL;
    if (size > ENGINE_MEMORY || held > ENGINE_MEMORY || posix_memalign(&memory, MOTE_ALIGNMENT, size ? size : 1)) {
        test_memory_was_refused = true;
        return NULL;
    }
    held += malloc_usable_size(memory);
    return memory;
}

void mote_release(void *memory) {
    held -= malloc_usable_size(memory);
    free(memory);
}

static void write_seed(const uint8_t *bytes, size_t size) {
    static unsigned count;
    char path[4096];
    snprintf(path, sizeof path, "%s/seed-%u", getenv("MOTE_FUZZ_SEEDS"), count++);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        abort();
}

static void seed_from(const uint8_t *scene, size_t size) {
    (void)size;
    /* The tests' own reader takes an apostrophe for a quotation mark. */
    if (!strchr((const char *)scene, '\''))
        target->seed((const char *)scene, write_seed);
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    const char *name = getenv("MOTE_FUZZ");
    for (const test_target *const *each = test_targets; name && *each; each++)
        target = strcmp((*each)->name, name) == 0 ? *each : target;
    if (!target) {
        fputs("MOTE_FUZZ must name a target of tests/fuzz/targets.h\n", stderr);
        exit(2);
    }
    if (getenv("MOTE_FUZZ_SEEDS")) {
        target->seed(test_small_scene, write_seed);
        test_each_file("tests/scenes/*.json", seed_from);
        if (target == &test_document_target)
            test_each_file("presets/*/*.json", seed_from);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    test_memory_was_refused = false;
    target->read(bytes, size);
    return 0;
}
