/* The design's promises about births and motion, each against its closed form. */
#include "tests/support/particles.h"

/* One system with one emitter; `effect` and `system` are further fields, each ending in a comma. */
static const char *effect_with(const char *effect, const char *system, const char *emitter) {
    return test_format("{%s 'systems': {'s': {%s 'emitters': {'e': {%s}}}}}", effect, system, emitter);
}

static uint64_t births_after(const char *json, uint32_t ticks) {
    test_world world = test_world_create(json, NULL, NULL);
    test_world_run(&world, ticks);
    uint64_t emitted = mote_world_read_stats(world.world).emitted;
    test_world_destroy(&world);
    return emitted;
}

static void any_rate_makes_rate_times_time_within_one(void **state) {
    (void)state;
    const double rates[] = {0, 0.2, 0.25, 0.7, 7, 59.9, 60, 1234.5};
    for (size_t i = 0; i < MOTE_COUNT_OF(rates); i++) {
        test_world world = test_world_create(effect_with("", "", test_format("'rate': %g", rates[i])), NULL, NULL);
        for (int tick = 1; tick <= 6000; tick++) {
            test_world_run(&world, 1);
            assert_near((double)mote_world_read_stats(world.world).emitted, rates[i] * tick / 60, 0.501);
        }
        assert_int_equal(mote_world_read_stats(world.world).emitted, lround(rates[i] * 100));
        test_world_destroy(&world);
    }
}

static void bursts_are_neither_lost_nor_doubled_at_a_loop(void **state) {
    (void)state;
    const char *pair = "'bursts': {'a': {'count': 10, 'every': 1}, 'b': {'count': 10, 'at': 0.99, 'every': 1}}";
    assert_int_equal(births_after(effect_with("", "", pair), 630), 210);
    assert_int_equal(births_after(effect_with("", "", "'bursts': {'a': {'count': 1, 'every': 0.1}}"), 60000), 10000);
    assert_int_equal(births_after(effect_with("", "", "'bursts': {'a': {'count': 2, 'every': 0.004}}"), 60), 500);
}

static void intensity_multiplies_rates_and_bursts_until_the_duration_ends(void **state) {
    (void)state;
    const char *emitter = "'rate': 100, 'bursts': {'a': {'count': 10, 'at': 1}, 'late': {'count': 7, 'at': 2}}";
    assert_int_equal(births_after(effect_with("'intensity': 2.5, 'duration': 1.508,", "", emitter), 300), 377 + 25);
}

static void a_rate_follows_its_curve_its_cycle_and_its_variance(void **state) {
    (void)state;
    const char *ramp = "'rate': 1000, 'rate_curve': [[0, 0], [2, 1]]";
    assert_int_equal(births_after(effect_with("", "", ramp), 60), 250);
    assert_int_equal(births_after(effect_with("", "", ramp), 180), 2000);
    assert_int_equal(births_after(effect_with("", "", test_format("%s, 'rate_loop': true", ramp)), 360), 3000);

    const char *cycle =
        effect_with("", "", "'rate': 1000, 'life': 10, 'cycle': {'on': 0.105, 'off': 0.295, 'offset': 0.1}");
    test_particles born = test_particles_after(cycle, 240, NULL);
    assert_int_equal(born.count, 1050);
    assert_near(test_mean(born, fmod(4 - p.age - 0.1, 0.4) <= 0.1051), 1, 0);

    test_world world =
        test_world_create(effect_with("", "", "'rate': {'mean': 6000, 'var': 3000}, 'life': 0.01"), NULL, NULL);
    double squares = 0, before = 0;
    for (int tick = 0; tick < 3000; tick++) {
        test_world_run(&world, 1);
        double now = (double)mote_world_read_stats(world.world).emitted;
        squares += pow(now - before - 100, 2);
        before = now;
    }
    assert_near(before / 3000, 100, 2);
    assert_near(sqrt(squares / 3000), 50 / sqrt(3), 1);
    test_world_destroy(&world);
}

static void births_are_spread_evenly_inside_the_tick(void **state) {
    (void)state;
    test_particles born = test_particles_after(effect_with("", "", "'rate': 60000, 'speed': 10"), 30, NULL);
    assert_int_equal(born.count, 30000);
    for (uint32_t i = 0; i < born.count; i++) {
        assert_near(born.at[i].age, 0.5 - (i + 0.5) / 60000, 1e-6);
        assert_near(born.at[i].y, 10 * born.at[i].age, 1e-4);
    }
}

static void spread_is_uniform_by_solid_angle(void **state) {
    (void)state;
    const double spreads[] = {10, 90, 180};
    for (size_t i = 0; i < MOTE_COUNT_OF(spreads); i++) {
        const char *emitter =
            test_format("'bursts': {'b': {'count': 100000}}, 'direction': [0, 0, -2], 'spread': %g", spreads[i]);
        test_particles born = test_particles_after(effect_with("", "", emitter), 1, NULL);
        double edge = cos(spreads[i] * M_PI / 180), middle = cos(spreads[i] * M_PI / 360);
        assert_near(test_mean(born, -p.vz >= edge - 1e-6 && fabs(p.speed - 1) < 1e-5), 1, 0);
        assert_near(test_mean(born, -p.vz > middle), (1 - middle) / (1 - edge), 0.006);
        assert_near(test_mean(born, p.vx > 0 && p.vy > 0), 0.25, 0.006);
    }
}

static void ejection_makes_a_hollow_cone_and_flat_a_fan(void **state) {
    (void)state;
    const char *burst = "'bursts': {'b': {'count': 20000}}";
    test_particles cone = test_particles_after(
        effect_with("", "", test_format("%s, 'ejection': {'mean': 40, 'var': 5}", burst)), 1, NULL);
    assert_near(test_mean(cone, fabs(acos(p.vy) * 180 / M_PI - 40) <= 5.001), 1, 0);
    assert_near(test_mean(cone, acos(p.vy) * 180 / M_PI), 40, 0.1);
    test_particles fan =
        test_particles_after(effect_with("", "", test_format("%s, 'spread': 60, 'flat': [0, 0, 1]", burst)), 1, NULL);
    assert_near(test_mean(fan, fabs(p.vz)), 0, 0);
    assert_near(test_mean(fan, fabs(atan2(p.vx, p.vy)) * 180 / M_PI), 30, 0.5);
    assert_near(test_mean(fan, p.vx > 0), 0.5, 0.015);
}

static void random_quantities_are_uniform_and_independent(void **state) {
    (void)state;
    const char *emitter = "'bursts': {'b': {'count': 100000}}, 'speed': {'mean': 8, 'var': 2}, 'life': {'mean': 2, "
                          "'var': 1}, 'size': {'mean': 1, 'var': 1}";
    test_particles born = test_particles_after(effect_with("", "", emitter), 1, NULL);
    assert_near(test_mean(born, fabs(p.speed - 8) <= 2 && fabs(p.life - 2) <= 1), 1, 0);
    assert_near(test_mean(born, p.speed < 7), 0.25, 0.006);
    assert_near(test_mean(born, pow(p.life - 2, 2)), 1.0 / 3, 0.005);
    assert_near(test_mean(born, (p.speed - 8) * (p.life - 2)), 0, 0.008);
    assert_near(test_mean(born, (p.size - 1) * (p.life - 2)), 0, 0.004);
}

static void a_particle_lives_exactly_its_life(void **state) {
    (void)state;
    test_world world = test_world_create(
        effect_with("", "", "'bursts': {'b': {'count': 5000}}, 'life': {'mean': 1, 'var': 0.9}"), NULL, NULL);
    test_world_run(&world, 1);
    test_particles born = test_particles_of(&world, NULL);
    for (int tick = 2; tick < 120; tick++) {
        test_world_run(&world, 1);
        assert_int_equal(mote_world_read_stats(world.world).particles,
                         lround(5000 * test_mean(born, p.channel[MOTE_LIFE].number > tick)));
    }
    test_world_destroy(&world);
}

static void a_thrown_particle_is_on_its_exact_parabola(void **state) {
    (void)state;
    const char *gravity = "'operators': {'g': {'type': 'force', 'acceleration': [1, -9.81, 0]}},";
    test_particles all =
        test_particles_after(effect_with("", gravity, "'rate': 777, 'speed': 10, 'life': 3"), 200, NULL);
    assert_int_equal(all.count, 2331);
    for (const test_particle *p = all.at; p < all.at + all.count; p++) {
        assert_near(p->x, p->age * p->age / 2, 1e-4);
        assert_near(p->y, 10 * p->age - 9.81 * p->age * p->age / 2, 2e-4);
        assert_near(p->vy, 10 - 9.81 * p->age, 2e-4);
    }
}

static void drag_decays_speed_exponentially_at_any_rate(void **state) {
    (void)state;
    const double rates[] = {0.001, 0.1, 1, 40, 1000};
    for (size_t i = 0; i < MOTE_COUNT_OF(rates); i++) {
        const char *air = test_format("'operators': {'air': {'type': 'drag', 'rate': %g}},", rates[i]);
        test_particles all =
            test_particles_after(effect_with("", air, "'rate': 500, 'speed': 10, 'life': 3"), 120, NULL);
        for (const test_particle *p = all.at; p < all.at + all.count; p++) {
            assert_near(p->vy, 10 * exp(-rates[i] * p->age), 1e-4);
            assert_near(p->y, -10 * expm1(-rates[i] * p->age) / rates[i], 2e-4);
        }
    }
}

static void births_beyond_capacity_or_budget_are_dropped_and_counted(void **state) {
    (void)state;
    test_world world = test_world_create(effect_with("", "'capacity': 700,", "'rate': 1200, 'life': 10"), NULL, NULL);
    test_world_run(&world, 60);
    mote_world_stats stats = mote_world_read_stats(world.world);
    assert_int_equal(stats.particles, 700);
    assert_int_equal(stats.dropped, 500);
    assert_near(test_particles_of(&world, NULL).at[0].age, 1, 1e-3);
    test_world_destroy(&world);

    world = test_world_create(effect_with("", "", "'life': 10"), &(mote_epoch_start){.budget = 1000}, NULL);
    test_world_request(&world, "POST", "/effects/effect/burst", "{'count': 5000}");
    test_world_run(&world, 1);
    stats = mote_world_read_stats(world.world);
    assert_int_equal(stats.particles, 1000);
    assert_int_equal(stats.dropped, 4000);
    test_world_destroy(&world);
}

static void a_prewarmed_effect_is_in_full_flow_before_its_first_tick(void **state) {
    (void)state;
    const int prewarms[] = {5, 300};
    for (size_t i = 0; i < MOTE_COUNT_OF(prewarms); i++) {
        test_particles all = test_particles_after(
            effect_with(test_format("'prewarm': %d,", prewarms[i]), "", "'rate': 100, 'life': 5"), 0, NULL);
        assert_int_equal(all.count, 500);
        for (uint32_t n = 0; n < all.count; n++)
            assert_near(all.at[n].age, 5 - (n + 0.5) / 100, 1e-4);
    }
}

static void the_fountain_takes_at_most_48_bytes_a_particle(void **state) {
    (void)state;
    test_world world = test_world_create(
        effect_with("", "", "'rate': 50000, 'life': {'mean': 2, 'var': 0.5}, 'size': 0.03"), NULL, NULL);
    test_world_run(&world, 150);
    for (int tick = 0; tick < 120; tick++) {
        test_world_run(&world, 1);
        mote_world_stats stats = mote_world_read_stats(world.world);
        assert_near(stats.particles, 100000, 600);
        assert_true(stats.particle_bytes <= 48 * (size_t)stats.particles);
    }
    test_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_rate_makes_rate_times_time_within_one),
        cmocka_unit_test(bursts_are_neither_lost_nor_doubled_at_a_loop),
        cmocka_unit_test(intensity_multiplies_rates_and_bursts_until_the_duration_ends),
        cmocka_unit_test(a_rate_follows_its_curve_its_cycle_and_its_variance),
        cmocka_unit_test(births_are_spread_evenly_inside_the_tick),
        cmocka_unit_test(spread_is_uniform_by_solid_angle),
        cmocka_unit_test(ejection_makes_a_hollow_cone_and_flat_a_fan),
        cmocka_unit_test(random_quantities_are_uniform_and_independent),
        cmocka_unit_test(a_particle_lives_exactly_its_life),
        cmocka_unit_test(a_thrown_particle_is_on_its_exact_parabola),
        cmocka_unit_test(drag_decays_speed_exponentially_at_any_rate),
        cmocka_unit_test(births_beyond_capacity_or_budget_are_dropped_and_counted),
        cmocka_unit_test(a_prewarmed_effect_is_in_full_flow_before_its_first_tick),
        cmocka_unit_test(the_fountain_takes_at_most_48_bytes_a_particle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
