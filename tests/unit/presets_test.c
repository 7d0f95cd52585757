/* What every built-in preset must do. A new preset is found, and gets a test of its own name, by itself. */
#include "protocol/document/presets.h"
#include "tests/support/broadcast.h"
#include "tests/support/particles.h"

#include <stdlib.h>

/* The sanitizers look for bad memory use, which a few particles show as well as many. */
#ifdef __SANITIZE_ADDRESS__
enum { BUDGET = 1500, TICKS_BEFORE_JOINING = 20, TICKS_WATCHED = 4 };
#else
enum { BUDGET = 0, TICKS_BEFORE_JOINING = 130, TICKS_WATCHED = 10 };
#endif

static void assert_finite(test_particles all) {
    for (const test_particle *p = all.at; p < all.at + all.count; p++)
        assert_true(isfinite(p->x + p->y + p->z + p->speed + p->size + p->angle));
}

static void emits_stays_finite_and_can_be_joined_late(void **state) {
    const mote_preset *preset = *state;
    test_broadcast broadcast =
        test_broadcast_create(test_document(preset->name), &(mote_epoch_start){.budget = BUDGET});
    mote_world *world = broadcast.scene.world;
    for (int tick = 0; mote_world_read_stats(world).particles == 0; tick++) {
        assert_in_range(tick, 0, 10 * MOTE_TICK_RATE);
        test_broadcast_run(&broadcast, 1);
    }
    test_broadcast_run(&broadcast, TICKS_BEFORE_JOINING);
    mote_replica *viewer = test_broadcast_join(&broadcast);
    test_broadcast_run(&broadcast, TICKS_WATCHED);
    assert_finite(test_particles_of(&broadcast.scene, NULL));
    const mote_replica_stats *stats = mote_replica_read_stats(viewer);
    assert_true(stats->hash_checks == 1 + TICKS_WATCHED && stats->hash_mismatches == 0 && stats->resyncs == 0);
    assert_true(stats->particles == (double)mote_world_read_stats(world).particles);
    test_broadcast_destroy(&broadcast);
}

static void the_largest_scenes_fit_the_default_limits_and_hold_about_a_million(void **state) {
    (void)state;
    const char *names[] = {"galaxy", "finale", "sandstorm", "attractor"};
    mote_context context = {.limits = mote_default_limits};
    for (size_t i = 0; i < MOTE_COUNT_OF(names); i++) {
        mote_preset preset;
        mote_document document = {0};
        mote_error error;
        if (!mote_preset_find(names[i], &preset, &error) || !mote_preset_document(&preset, &context, &document, &error))
            fail_msg("%s: %s: %s", names[i], error.pointer, error.detail);
#ifndef __SANITIZE_ADDRESS__
        test_world scene = {document, mote_world_create(document.scene, NULL, NULL)};
        for (int tick = 0; tick < 4 * MOTE_TICK_RATE && mote_world_read_stats(scene.world).particles < 700000; tick++)
            test_world_run(&scene, 1);
        assert_in_range(mote_world_read_stats(scene.world).particles, 700000, 1300000);
        assert_int_equal(mote_world_read_stats(scene.world).dropped, 0);
        mote_world_destroy(scene.world);
#endif
        mote_document_free(&document);
    }
}

int main(void) {
    static mote_preset presets[256];
    static struct CMUnitTest tests[MOTE_COUNT_OF(presets)];
    uint32_t count = 0;
    for (; count < MOTE_COUNT_OF(presets) && mote_preset_at(count, &presets[count]); count++)
        tests[count] = (struct CMUnitTest){presets[count].name, emits_stays_finite_and_can_be_joined_late,
                                           .initial_state = &presets[count]};
    if (count == 0 || count == MOTE_COUNT_OF(presets))
        return EXIT_FAILURE;
    tests[count++] =
        (struct CMUnitTest)cmocka_unit_test(the_largest_scenes_fit_the_default_limits_and_hold_about_a_million);
    return _cmocka_run_group_tests("presets", tests, count, NULL, NULL);
}
