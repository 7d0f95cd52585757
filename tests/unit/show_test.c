/* Rounds of a loop, restarts, and what writes do to a show. */
#include "tests/support/documents.h"
#include "tests/support/particles.h"

#define SHOW(fields)                                                                                                   \
    "{'effects': {'tap': {'playing': false, 'systems': {'s': {'emitters': {'e': {'rate': 60, 'life': 100}}}}}, "       \
    "'lamp': {'systems': {}}}, " fields "}"
#define ROUNDS                                                                                                         \
    SHOW("'loop': 7, 'cues': {'start': {'at': 2, 'path': '/effects/tap/start'},"                                       \
         " 'tint': {'at': 4, 'method': 'PUT', 'path': '/effects/lamp/tint', 'body': '#ff0000'},"                       \
         " 'grow': {'at': 5, 'method': 'PUT', 'path': '/effects/tap/scale?over=60', 'body': 9},"                       \
         " 'add': {'at': 6, 'method': 'PUT', 'path': '/effects/guest', 'body': {'systems': {}}}}")

static const mote_effect *effect_named(const test_world *world, const char *name) {
    const mote_entry *entry = mote_map_find(&mote_world_scene(world->world)->effects, name);
    return entry ? entry->item.value : NULL;
}

static mote_world_stats run_seconds(test_world *world, double seconds) {
    test_world_run(world, (uint32_t)(seconds * MOTE_TICK_RATE));
    return mote_world_read_stats(world->world);
}

static void assert_as_written(const test_world *world) {
    assert_false(effect_named(world, "tap")->playing);
    assert_false(mote_is_set(effect_named(world, "lamp")->tint.r));
    assert_near(effect_named(world, "tap")->scale, 1, 0);
    assert_null(effect_named(world, "guest"));
}

static void each_round_opens_as_the_first_and_keeps_the_rest(void **state) {
    (void)state;
    test_world world = test_world_create(ROUNDS, NULL, NULL);
    run_seconds(&world, 6.5);
    assert_true(effect_named(&world, "tap")->playing && effect_named(&world, "guest"));
    test_world_request(&world, "PUT", "/effects/lamp/position?over=3", "[3, 0, 0]");
    test_world_request(&world, "POST", "/effects",
                       "{'systems': {'s': {'emitters': {'e': {'life': 9, 'bursts': {'b': {'count': 1}}}}}}}");
    mote_world_stats stats = run_seconds(&world, 1.5);
    assert_as_written(&world);
    assert_near(effect_named(&world, "lamp")->position.x, 1.5, 1e-6);
    assert_true(stats.particles == 301 && stats.one_shots == 1 && stats.show_place == 60);
    test_world_destroy(&world);
}

static void a_round_puts_back_the_document_as_it_is_now(void **state) {
    (void)state;
    test_world world = test_world_create(
        SHOW("'loop': 2, 'cues': {'a': {'at': 0.5, 'method': 'PUT', 'path': '/effects/tap/scale', 'body': 5},"
             " 'b': {'at': 1, 'method': 'DELETE', 'path': '/effects/tap'},"
             " 'c': {'at': 1, 'method': 'PUT', 'path': '/effects/lamp/intensity', 'body': 5},"
             " 'd': {'at': 1, 'method': 'PUT', 'path': '/effects/lamp/scale', 'body': 5}}"),
        NULL, NULL);
    test_world_request(&world, "PUT", "/effects/lamp/scale?over=10", "4");
    run_seconds(&world, 1.5);
    test_world_request(&world, "PUT", "/effects/tap/intensity", "3");
    test_world_request(&world, "PUT", "/effects/lamp/intensity", "2");

    mote_buffer checkpoint = {0};
    mote_world_save_checkpoint(world.world, &checkpoint);
    mote_world_destroy(world.world);
    assert_non_null(world.world = mote_world_restore(checkpoint.data, checkpoint.size, NULL));
    mote_buffer_free(&checkpoint);

    run_seconds(&world, 0.75);
    assert_true(effect_named(&world, "tap")->scale == 1 && effect_named(&world, "tap")->intensity == 3);
    assert_true(effect_named(&world, "lamp")->scale == 4 && effect_named(&world, "lamp")->intensity == 2);
    test_world_destroy(&world);
}

static void a_restart_plays_the_same_show_again(void **state) {
    (void)state;
    test_world world = test_world_create(ROUNDS, NULL, NULL);
    run_seconds(&world, 6.5);
    uint64_t first = mote_world_hash(world.world);
    test_world_request(&world, "POST", "/effects?preset=fireworks", NULL);
    test_world_request(&world, "PUT", "/effects/lamp/scale?over=60", "2");
    test_world_request(&world, "POST", "/restart", NULL);
    mote_world_stats stats = mote_world_read_stats(world.world);
    assert_as_written(&world);
    assert_near(effect_named(&world, "lamp")->scale, 2, 0);
    assert_true(stats.particles == 0 && stats.one_shots == 0 && stats.show_place == 0);
    run_seconds(&world, 6.5);
    assert_true(mote_world_hash(world.world) == first);
    test_world_destroy(&world);
    assert_refused(NULL, "PUT", "", SHOW("'cues': {'c': {'path': '/restart'}}"), 422, "/cues/c", "loop");
}

static void writes_keep_the_place_of_the_show(void **state) {
    (void)state;
    test_world world = test_world_create(ROUNDS, NULL, NULL);
    run_seconds(&world, 10);
    test_world_request(&world, "PUT", "/cues/soon", "{'at': 3.5, 'path': '/effects/tap/stop'}");
    test_world_request(&world, "PUT", "/loop", "9");
    assert_int_equal(run_seconds(&world, 1).show_place, 240);
    assert_false(effect_named(&world, "tap")->playing);
    test_world_request(&world, "PUT", "", ROUNDS);
    test_world_request(&world, "DELETE", "/loop", NULL);
    assert_int_equal(run_seconds(&world, 6).show_place, 600);
    assert_non_null(effect_named(&world, "guest"));
    /* The round of this loop is over already. */
    test_world_request(&world, "PUT", "/loop", "8");
    assert_int_equal(run_seconds(&world, 1).show_place, 60);
    assert_as_written(&world);
    test_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_round_opens_as_the_first_and_keeps_the_rest),
        cmocka_unit_test(a_round_puts_back_the_document_as_it_is_now),
        cmocka_unit_test(a_restart_plays_the_same_show_again),
        cmocka_unit_test(writes_keep_the_place_of_the_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
