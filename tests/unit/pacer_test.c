/* A scene's pace, in simulated time. */
#include "server/live/pacer.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

typedef struct {
    mote_pacer pace;
    double now, due;
    int ticks, clocks;
} scene;

static void run(scene *s, double tick_cost, double seconds) {
    s->ticks = s->clocks = 0;
    for (double end = s->now + seconds; s->now < end; s->ticks++) {
        s->due += 1.0 / 60 / s->pace.share;
        s->now = fmax(s->now, s->due) + tick_cost;
        if (mote_pacer_note_tick(&s->pace, 1, s->now, s->now - s->due)) {
            mote_pacer_begin(&s->pace, s->due = s->now);
            s->clocks++;
        }
        s->pace.busy += tick_cost;
    }
}

static void a_slow_scene_settles_near_what_it_manages_and_recovers(void **state) {
    (void)state;
    static const double costs[] = {0.019, 0.033, 0.1, 0.2, 0.5};
    for (size_t i = 0; i < sizeof costs / sizeof *costs; i++) {
        scene s = {.pace.share = 1};
        run(&s, costs[i], 20);
        run(&s, costs[i], 60);
        double best = 1 / costs[i] / 60;
        assert_true(s.pace.share <= best && s.pace.share >= 0.7 * best);
        /* Viewers are told the truth, and seldom have to be told again. */
        assert_float_equal(s.ticks / 3600.0, s.pace.share, 0.05 * s.pace.share);
        assert_in_range(s.clocks, 0, 2);
        run(&s, 0.001, 6);
        assert_true(s.pace.share == 1);
    }
}

static void a_scene_that_only_just_keeps_up_is_left_alone(void **state) {
    (void)state;
    scene s = {.pace.share = 1};
    run(&s, 0.016, 60);
    assert_true(s.pace.share == 1 && s.clocks == 0);
}

static void a_suspended_machine_neither_slows_a_scene_nor_races_it(void **state) {
    (void)state;
    scene s = {.pace.share = 1};
    run(&s, 0.001, 10);
    s.now += 86400;
    run(&s, 0.001, 1);
    assert_true(s.pace.share == 1 && s.clocks == 1);
    assert_in_range(s.ticks, 60, 62);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_scene_settles_near_what_it_manages_and_recovers),
        cmocka_unit_test(a_scene_that_only_just_keeps_up_is_left_alone),
        cmocka_unit_test(a_suspended_machine_neither_slows_a_scene_nor_races_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
