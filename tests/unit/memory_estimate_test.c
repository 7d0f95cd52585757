/* The memory that a document is taken to need, beside the most that its world takes from the allocator. */
#include "tests/support/documents.h"
#include "tests/support/particles.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t held, peak;

/* These two stand in for host/native.c. Each allocation starts with its size. */
void *mote_allocate(size_t size) {
    void *memory = NULL;
    if (posix_memalign(&memory, MOTE_ALIGNMENT, size + MOTE_ALIGNMENT) != 0)
        return NULL;
    held += *(size_t *)memory = size;
    peak = held > peak ? held : peak;
    return (char *)memory + MOTE_ALIGNMENT;
}

void mote_release(void *memory) {
    size_t *start = memory ? (size_t *)((char *)memory - MOTE_ALIGNMENT) : NULL;
    held -= start ? *start : 0;
    free(start);
}

static void assert_estimate_within(const char *text, uint32_t ticks, double most_times) {
    mote_document document = test_document(text);
    size_t before = peak = held;
    mote_world *world = mote_world_create(document.scene, NULL, NULL);
    for (uint32_t tick = 0; tick < ticks; tick++)
        assert_true(mote_world_step(world));
    double taken = (double)(peak - before), estimate = document.peak.bytes;
    if (taken > estimate || estimate > most_times * taken)
        fail_msg("%.0f bytes were expected and %.0f were taken by %.200s", estimate, taken, text);
    mote_world_destroy(world);
    mote_document_free(&document);
}

static void presets_take_no_more_than_was_expected(void **state) {
    (void)state;
    const char *const names[] = {"fountain", "fireworks", "explosion", "flame",     "fish",
                                 "ants",     "flag",      "hair",      "dam-break", "village"};
    for (size_t i = 0; i < MOTE_COUNT_OF(names); i++)
        assert_estimate_within(names[i], 60, INFINITY);
}

static void large_systems_take_about_what_was_expected(void **state) {
    (void)state;
    const char *const systems[] = {
        "'a': {'emitters': {'e': {'rate': 200000, 'life': 0.5}}}",
        "'a': {'emitters': {'e': {'rate': 200000, 'life': {'mean': 0.4, 'var': 0.1}, 'size': {'mean': 1, 'var': 0.5}, "
        "'hue': {'var': 30}}}, 'operators': {'f': {'type': 'fade'}}}",
        "'a': {'emitters': {'e': {'bursts': {'b': {'count': 50000}}, 'life': 0.3}}, 'rules': {'r': {'into': 'b', "
        "'count': 2}}}, 'b': {'emitters': {'e': {}}}",
        "'a': {'emitters': {'e': {'bursts': {'b': {'count': 1}}}}, 'interaction': {'type': 'cloth', 'columns': 40, "
        "'rows': 40}}",
        "'a': {'emitters': {'e': {'shape': {'type': 'box'}, 'bursts': {'b': {'count': 2000}}}}, 'interaction': "
        "{'type': 'liquid'}}",
    };
    for (size_t i = 0; i < MOTE_COUNT_OF(systems); i++)
        assert_estimate_within(test_format("{'systems': {%s}}", systems[i]), 45, 3);
}

static void a_system_of_one_particle_takes_a_block(void **state) {
    (void)state;
    char systems[4096] = "";
    for (int i = 0; i < 40; i++)
        sprintf(systems + strlen(systems), "%s's%d': {'emitters': {'e': {'bursts': {'b': {'count': 1}}}}}",
                i ? "," : "", i);
    assert_estimate_within(test_format("{'systems': {%s}}", systems), 5, 2);
}

static void the_one_shots_of_cues_count(void **state) {
    (void)state;
    assert_estimate_within("{'effects': {}, 'cues': {'c': {'every': 0.02, 'path': '/effects', 'body': {'systems': "
                           "{'s': {'emitters': {'e': {'life': 2, 'bursts': {'b': {'count': 1}}}}}}}}}}",
                           130, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(presets_take_no_more_than_was_expected),
        cmocka_unit_test(large_systems_take_about_what_was_expected),
        cmocka_unit_test(a_system_of_one_particle_takes_a_block),
        cmocka_unit_test(the_one_shots_of_cues_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
