/* The fuzz targets, on what the fuzzer once found, on every truncation, and with each allocation refused in turn. */
#include "tests/fuzz/targets.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const test_target *target;
/* The allocation that brings this to 0 is refused. */
static int64_t countdown;
static int inputs;

static bool refuses(void) {
    if (--countdown != 0)
        return false;
    errno = ENOMEM;
    return test_memory_was_refused = true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names; see make/robustness.mk */
#define WRAP(type, name, parameters, arguments, failure)                                                               \
    type __real_##name parameters;                                                                                     \
    type __wrap_##name parameters {                                                                                    \
        return refuses() ? (failure) : __real_##name arguments;                                                        \
    }
WRAP(void *, malloc, (size_t size), (size), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(void *, realloc, (void *memory, size_t size), (memory, size), NULL)
WRAP(char *, strdup, (const char *text), (text), NULL)
WRAP(FILE *, open_memstream, (char **text, size_t *size), (text, size), NULL)
WRAP(int, posix_memalign, (void **memory, size_t alignment, size_t size), (memory, alignment, size), ENOMEM)
/* NOLINTEND(bugprone-reserved-identifier) */

/* From a block of its exact size, so that ASan sees any read past the end. */
static bool read_alone(const uint8_t *bytes, size_t size, int64_t refused) {
    uint8_t *exact = malloc(size ? size : 1);
    memcpy(exact, bytes, size);
    test_memory_was_refused = false;
    test_status = 0;
    test_digest = 0;
    countdown = refused;
    bool accepted = target->read(exact, size);
    countdown = 0;
    free(exact);
    return accepted;
}

static void replay(const uint8_t *bytes, size_t size) {
    read_alone(bytes, size, 0);
    inputs++;
}

static void inputs_that_once_broke_a_rule_break_none(void **state) {
    (void)state;
    for (const test_target *const *each = test_targets; (target = *each); each++) {
        char pattern[64];
        snprintf(pattern, sizeof pattern, "tests/fuzz/corpus/%s-*", target->name);
        test_each_file(pattern, replay);
    }
    assert_true(inputs > 0);
}

static void cut(const uint8_t *bytes, size_t size) {
    if (!read_alone(bytes, size, 0))
        fail_msg("%s refused its own seed with %d: %.*s", target->name, test_status, (int)size, bytes);
    for (size_t length = 0; length < size; length++)
        read_alone(bytes, length, 0);
}

static void every_truncation_is_harmless(void **state) {
    (void)state;
    for (const test_target *const *each = test_targets; (target = *each); each++)
        target->seed(test_small_scene, cut);
}

static void starve(const uint8_t *bytes, size_t size) {
    assert_true(read_alone(bytes, size, 0));
    uint64_t expected = test_digest;
    int64_t refused = 0;
    do {
        bool accepted = read_alone(bytes, size, ++refused);
        if (accepted ? test_digest != expected : test_status && test_status != MOTE_NO_MEMORY)
            fail_msg("%s, without allocation %d, gave %s (%d) for %.*s", target->name, (int)refused,
                     accepted ? "another result" : "the wrong cause", test_status, (int)size, bytes);
    } while (test_memory_was_refused);
    assert_true(refused > 1);
}

static void starve_if_accepted(const uint8_t *bytes, size_t size) {
    if (read_alone(bytes, size, 0))
        starve(bytes, size);
}

static void starve_scene(const uint8_t *scene, size_t size) {
    (void)size;
    target->seed((const char *)scene, starve_if_accepted);
}

static void a_refused_allocation_is_reported_or_changes_nothing(void **state) {
    (void)state;
    cJSON_InitHooks(&(cJSON_Hooks){__wrap_malloc, free});
    test_hurries = true;
    for (const test_target *const *each = test_targets; (target = *each); each++) {
        target->seed(test_small_scene, starve);
        if (getenv("MOTE_SCENES"))
            test_each_file(getenv("MOTE_SCENES"), starve_scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inputs_that_once_broke_a_rule_break_none),
        cmocka_unit_test(every_truncation_is_harmless),
        cmocka_unit_test(a_refused_allocation_is_reported_or_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
