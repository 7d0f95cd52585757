/* An effect's `linger`. */
#include "tests/support/documents.h"
#include "tests/support/particles.h"

#define SYSTEMS(more) "'systems': {'s': {'emitters': {'e': {'life': 1000, 'bursts': {'b': {'count': 1}}}}" more "}}"
#define SHOT(more) "{'duration': 1, 'linger': 3, " SYSTEMS(more) "}"

static test_world playing(const char *shot) {
    test_world world = test_world_create("{'effects': {'parent': {'systems': {}}}}", NULL, NULL);
    test_world_request(&world, "POST", "/effects", shot);
    return world;
}

static float first_energy(mote_world *world) {
    mote_view view = mote_world_view(world, 0);
    mote_chunk chunk;
    view.read_chunk(&view, 0, &chunk);
    return (chunk.channel[MOTE_ENERGY] ? chunk.channel[MOTE_ENERGY][0] : chunk.uniform[MOTE_ENERGY]).number;
}

static void particles_fade_evenly_over_the_last_two_seconds(void **state) {
    (void)state;
    const char *const shots[] = {SHOT(""), SHOT(", 'interaction': {'type': 'cloth', 'columns': 3, 'rows': 3}"),
                                 SHOT(", 'interaction': {'type': 'liquid'}")};
    for (size_t i = 0; i < MOTE_COUNT_OF(shots); i++) {
        test_world world = playing(shots[i]);
        test_world_run(&world, 120);
        for (int left = 120; left > 0; left--) {
            assert_float_equal(first_energy(world.world), left / 120.0f, 1e-4);
            test_world_run(&world, 1);
        }
        assert_int_equal(mote_world_read_stats(world.world).one_shots, 0);
        test_world_destroy(&world);
    }
}

static void stopping_does_not_keep_it(void **state) {
    (void)state;
    test_world world = playing("{'parent': 'parent', 'duration': 1, 'linger': 3, " SYSTEMS("") "}");
    test_world_run(&world, 10);
    test_world_request(&world, "POST", "/effects/parent/stop", NULL);
    test_world_run(&world, 229);
    assert_int_equal(mote_world_read_stats(world.world).particles, 1);
    test_world_run(&world, 1);
    assert_int_equal(mote_world_read_stats(world.world).one_shots, 0);
    test_world_destroy(&world);
}

static void sleep_does_not_keep_it(void **state) {
    (void)state;
    const char *const shots[] = {SHOT(""), SHOT(", 'interaction': {'type': 'liquid'}")};
    const uint64_t sleeps[] = {100, 231, 100000};
    for (size_t i = 0; i < MOTE_COUNT_OF(shots) * MOTE_COUNT_OF(sleeps); i++) {
        test_world world = playing(shots[i % 2]);
        test_world_run(&world, 10);
        assert_true(mote_world_wake(world.world, sleeps[i / 2], NULL, NULL));
        assert_int_equal(mote_world_read_stats(world.world).one_shots, i / 2 == 0);
        test_world_destroy(&world);
    }
}

static void an_effect_of_the_document_can_play_again(void **state) {
    (void)state;
    test_world world = test_world_create("{'duration': 1, 'linger': 0, " SYSTEMS("") "}", NULL, NULL);
    test_world_run(&world, 60);
    assert_int_equal(mote_world_read_stats(world.world).particles, 0);
    test_world_request(&world, "POST", "/effects/effect/restart", NULL);
    test_world_run(&world, 59);
    assert_true(first_energy(world.world) == 1);
    test_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(particles_fade_evenly_over_the_last_two_seconds),
        cmocka_unit_test(stopping_does_not_keep_it),
        cmocka_unit_test(sleep_does_not_keep_it),
        cmocka_unit_test(an_effect_of_the_document_can_play_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
