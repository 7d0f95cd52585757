/* What a world lets its host do during long work: run other things, read the world, or give up. None changes a result.
 */
#include "tests/support/scenes.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define PREWARM_TICKS 30
#define SLEPT_TICKS 600
#define SOLVED(interaction)                                                                                            \
    "{'prewarm': 0.5, 'systems': {'s': {'interaction': " interaction ", 'emitters': {'e': {"                           \
    "'shape': {'type': 'box'}, 'rate': 400, 'life': 2}}}}}"

static const char *const scenes[] = {
    "{'prewarm': 0.5, 'systems': {'s': {'emitters': {'e': {'rate': 4000, 'life': 2, 'spread': 60}},"
    " 'operators': {'g': {'type': 'force', 'acceleration': [0, -9.81, 0]}}}}}",
    SOLVED("{'type': 'liquid'}"),
    SOLVED("{'type': 'crowd'}"),
};

typedef struct {
    uint32_t calls, stop_at;
} host;

static uint32_t yields;

static void count_yield(void) {
    yields++;
}

static bool read_everything(void *context, mote_world *world) {
    host *h = context;
    assert_true(mote_world_is_preparing(world));
    uint32_t live = 0;
    for (uint32_t i = 0; i < mote_world_system_count(world); i++)
        live += mote_world_view(world, i).live;
    assert_int_equal(live, mote_world_read_stats(world).particles);
    mote_world_hash(world);
    return ++h->calls != h->stop_at;
}

static test_world hosted(const char *json, host *h) {
    mote_world_options options = {.yield = count_yield, .keep_preparing = read_everything, .preparing_context = h};
    return test_world_create(json, NULL, &options);
}

static void reading_a_world_while_it_prepares_changes_nothing(void **state) {
    (void)state;
    for (size_t i = 0; i < MOTE_COUNT_OF(scenes); i++) {
        host h = {0};
        test_world read = hosted(scenes[i], &h), alone = test_world_create(scenes[i], NULL, NULL);
        test_world_run(&read, 10);
        test_world_run(&alone, 10);
        assert_int_equal(h.calls, PREWARM_TICKS);
        assert_false(mote_world_is_preparing(read.world));
        assert_true(mote_world_read_stats(read.world).particles > 0);
        assert_int_equal(mote_world_hash(read.world), mote_world_hash(alone.world));

        assert_true(mote_world_wake(read.world, SLEPT_TICKS, NULL, NULL));
        assert_true(mote_world_wake(alone.world, SLEPT_TICKS, NULL, NULL));
        assert_int_equal(mote_world_hash(read.world), mote_world_hash(alone.world));
        test_world_destroy(&read);
        test_world_destroy(&alone);
    }
}

static void prewarming_and_waking_stop_when_asked(void **state) {
    (void)state;
    for (uint32_t stop_at = 1; stop_at < PREWARM_TICKS + 100; stop_at += 17) {
        host h = {.stop_at = stop_at};
        test_world world = hosted(scenes[0], &h);
        assert_false(mote_world_prewarm(world.world) && mote_world_wake(world.world, SLEPT_TICKS, NULL, NULL));
        assert_int_equal(h.calls, stop_at);
        test_world_destroy(&world);
    }
}

static uint32_t yields_in_a_tick(const char *json) {
    host h = {0};
    test_world world = hosted(json, &h);
    test_world_run(&world, 1);
    yields = 0;
    test_world_run(&world, 1);
    test_world_destroy(&world);
    return yields;
}

static void solvers_yield_at_every_substep(void **state) {
    (void)state;
    assert_true(yields_in_a_tick(SOLVED("{'type': 'liquid', 'substeps': 20}")) >= 20);
    assert_true(yields_in_a_tick("{'systems': {'s': {'interaction': {'type': 'rope', 'substeps': 20},"
                                 " 'emitters': {'e': {'bursts': {'b': {'count': 1}}}}}}}") >= 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading_a_world_while_it_prepares_changes_nothing),
        cmocka_unit_test(prewarming_and_waking_stop_when_asked),
        cmocka_unit_test(solvers_yield_at_every_substep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
