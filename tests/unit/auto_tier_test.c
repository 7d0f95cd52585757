/* The choice of a tier over a simulated link, and the division of the encoders' budget. */
#include "server/live/auto_tier.h"
#include "server/live/encoder_budget.h"

#include "engine/base/math.h"
#include "protocol/wire/frames.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define STEP 0.001
#define MEGABIT 125e3

/* Each tier needs about four times the link that the next does. */
static const mote_tier_forecast large_scene = {
    true, {{2.6e6f, 2e6f, true}, {2.6e6f, 800e3f, true}, {650e3f, 200e3f, true}, {160e3f, 40e3f, true}}};

typedef struct {
    mote_tier_forecast forecast;
    double rate, round_trip, jitter;
    mote_auto_tier chooser;
    uint32_t tier, changes;
    uint64_t steps;
    double unsent, free_at, receipt_at[MOTE_FLOW_MESSAGES], longest_queue;
} simulation;

static double time_of(const simulation *s) {
    return 1 + (double)s->steps * STEP;
}

static void begin_tier(simulation *s, uint32_t tier) {
    s->tier = tier;
    s->unsent = s->forecast.tiers[tier].key_bytes;
    mote_auto_tier_note_move(&s->chooser);
    s->chooser.began_at = time_of(s);
}

static void transmit(simulation *s, double size) {
    s->free_at = fmax(s->free_at, time_of(s)) + size / s->rate;
    s->longest_queue = fmax(s->longest_queue, s->free_at - time_of(s));
    s->receipt_at[s->chooser.flow.sent % MOTE_FLOW_MESSAGES] =
        s->free_at + s->round_trip + s->jitter * mote_unit_random(1, (uint32_t)s->chooser.flow.sent);
    mote_flow_control_note_sent(&s->chooser.flow, (uint32_t)size, time_of(s));
}

static simulation join(double rate) {
    simulation s = {
        .forecast = large_scene, .rate = rate, .round_trip = 0.15, .chooser.flow = mote_flow_control_begin(0)};
    begin_tier(&s, mote_auto_tier_first(&s.chooser, &s.forecast, time_of(&s)));
    transmit(&s, 30);
    return s;
}

static void run(simulation *s, double seconds) {
    mote_flow_control *flow = &s->chooser.flow;
    for (uint64_t end = s->steps + (uint64_t)(seconds / STEP); s->steps < end; s->steps++) {
        double now = time_of(s);
        while (flow->received < flow->sent && s->receipt_at[flow->received % MOTE_FLOW_MESSAGES] <= now)
            mote_flow_control_note_receipt(flow, flow->received + 1, now);
        s->unsent += s->steps % 100 ? 0 : s->forecast.tiers[s->tier].bytes_a_second * 100 * STEP;
        for (; s->unsent > 0 && mote_flow_control_has_room(flow); s->unsent = fmax(s->unsent - MOTE_MAX_MESSAGE, 0))
            transmit(s, fmin(s->unsent, MOTE_MAX_MESSAGE));
        if (s->unsent == 0 && s->chooser.probe_bytes && mote_flow_control_has_room(flow)) {
            transmit(s, s->chooser.probe_bytes);
            s->chooser.probe_bytes = 0;
        }
        s->chooser.behind_since = s->unsent == 0 ? 0 : s->chooser.behind_since ? s->chooser.behind_since : now;
        uint32_t next = s->steps % 250 ? s->tier : mote_auto_tier_review(&s->chooser, s->tier, &s->forecast, now);
        s->changes += next != s->tier;
        if (next != s->tier)
            begin_tier(s, next);
    }
}

static void each_link_settles_at_the_best_tier_that_it_carries(void **state) {
    (void)state;
    const struct {
        double megabits;
        uint32_t tier;
    } cases[] = {{0.5, 3}, {1, 3}, {5, 2}, {10, 2}, {18, 1}, {100, 0}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        simulation s = join(cases[i].megabits * MEGABIT);
        assert_int_equal(s.tier, 3);
        run(&s, 120);
        assert_int_equal(s.tier, cases[i].tier);
        assert_true(s.changes <= 1);
        assert_true(fabs(mote_flow_control_rate(&s.chooser.flow) / s.rate - 1) < 0.15);
    }
}

static void a_viewer_follows_its_link_down_and_up_again(void **state) {
    (void)state;
    simulation s = join(100 * MEGABIT);
    run(&s, 10);
    s.rate = 5 * MEGABIT;
    run(&s, 15);
    assert_int_equal(s.tier, 2);
    s.longest_queue = 0;
    run(&s, 30);
    assert_true(s.tier == 2 && s.longest_queue < 0.2);
    s.rate = 100 * MEGABIT;
    run(&s, 15);
    assert_int_equal(s.tier, 0);
}

/* Its snapshots take far less time than the jitter, so they alone would make any link look thin. */
static void a_viewer_of_a_thin_stream_finds_that_its_jittery_link_has_improved(void **state) {
    (void)state;
    simulation s = join(MEGABIT);
    s.forecast.tiers[3].bytes_a_second = 10e3f;
    s.jitter = 0.02;
    run(&s, 60);
    assert_true(s.changes == 0);
    s.rate = 20 * MEGABIT;
    run(&s, 20);
    assert_true(s.tier < 3);
}

static void a_viewer_follows_the_budget(void **state) {
    (void)state;
    simulation s = join(100 * MEGABIT);
    run(&s, 10);
    s.forecast.tiers[0].is_affordable = s.forecast.tiers[1].is_affordable = false;
    run(&s, 10);
    assert_int_equal(s.tier, 2);
    s.forecast = large_scene;
    run(&s, 10);
    assert_int_equal(s.tier, 0);
}

static void a_slow_device_is_tried_ever_more_rarely(void **state) {
    (void)state;
    simulation s = join(100 * MEGABIT);
    uint32_t tries = 0;
    for (int turn = 0; turn < 150; turn++) {
        run(&s, 4);
        if (s.tier == 0 && ++tries)
            begin_tier(&s, mote_auto_tier_fall(&s.chooser, 0, time_of(&s)));
    }
    /* Waits of 8, 16, 32, 64, 128 and 256 s fit in these ten minutes. */
    assert_int_equal(tries, 7);
}

static void cheap_encoders_get_their_demand_and_dear_ones_share_the_rest(void **state) {
    (void)state;
    mote_encoder_budget budget = mote_encoder_budget_for(4);
    mote_encoder_demand demands[] = {{.cores = 0.1}, {.cores = 3}, {.cores = 0.2}, {.cores = 0.5}};
    for (size_t i = 0; i < 4; i++)
        LIST_INSERT_HEAD(&budget.demands, &demands[i], link);
    mote_encoder_budget_divide(&budget, 1);
    assert_float_equal(budget.share, (1 - 0.1 - 0.2) / 2, 1e-6);
    assert_float_equal(budget.newcomer_share, (1 - 0.1 - 0.2) / 3, 1e-6);

    assert_int_equal(mote_encoder_stretch(1, 0.99), 1);
    assert_int_equal(mote_encoder_stretch(1, 2.1), 3);
    assert_int_equal(mote_encoder_stretch(3, 1.9), 3);
    assert_int_equal(mote_encoder_stretch(3, 0.5), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_link_settles_at_the_best_tier_that_it_carries),
        cmocka_unit_test(a_viewer_follows_its_link_down_and_up_again),
        cmocka_unit_test(a_viewer_of_a_thin_stream_finds_that_its_jittery_link_has_improved),
        cmocka_unit_test(a_viewer_follows_the_budget),
        cmocka_unit_test(a_slow_device_is_tried_ever_more_rarely),
        cmocka_unit_test(cheap_encoders_get_their_demand_and_dear_ones_share_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
