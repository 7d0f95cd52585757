/* Triggers fire where and when physics says, and actions do what they promise. */
#include "tests/support/documents.h"
#include "tests/support/effects.h"

#include <stdio.h>

#define FLOOR "'floor': {'type': 'collide', 'shape': {'type': 'plane'}, 'bounce': 0}"
#define SLAB "'region': {'type': 'box', 'size': [9, 0.002, 9], 'center': [0, 3.001, 0]}"
/* A rule that leaves a mark at each firing. */
#define MARK(when) "'r': {'when': {" when "}, 'into': 'marks'}"

/* System "s" as given, and a system "marks" whose particles stay where they are put. */
static const char *with_rules(const char *emitter, const char *operators, const char *rules) {
    return test_format("{'systems': {'s': {'emitters': {'e': {%s}}, 'operators': {%s}, 'rules': {%s}}, "
                       "'marks': {'emitters': {'e': {'speed': 0, 'life': 1000}}}}}",
                       emitter, operators, rules);
}

static test_particles marks_after(uint32_t ticks, const char *emitter, const char *operators, const char *rules) {
    return test_particles_after(with_rules(emitter, operators, rules), ticks, "marks");
}

/* In 3 s the rule fires once, at this time and height. */
static void assert_fires_once(const char *emitter, const char *operators, const char *rule, double seconds, double y) {
    test_particles marks = marks_after(180, emitter, operators, rule);
    assert_int_equal(marks.count, 1);
    assert_near(3 - marks.at[0].age, seconds, 1e-3);
    assert_near(marks.at[0].y, y, 2e-3);
}

static void timed_triggers_fire_between_ticks(void **state) {
    (void)state;
    const char *thrown = "'bursts': {'b': {}}, 'speed': 10, 'life': 1.23";
    assert_fires_once(thrown, GRAVITY, MARK("'type': 'birth'"), 0, 0);
    assert_fires_once(thrown, GRAVITY, MARK("'type': 'age', 'seconds': 0.51"), 0.51, 5.1 - 5 * 0.51 * 0.51);
    assert_fires_once(thrown, GRAVITY, MARK("'type': 'death'"), 1.23, 12.3 - 5 * 1.23 * 1.23);
    test_particles marks = marks_after(180, thrown, "", MARK("'type': 'every', 'seconds': 0.007"));
    assert_int_equal(marks.count, 175);
    for (uint32_t i = 0; i < marks.count; i++)
        assert_near(marks.at[i].y, 0.07 * (i + 1), 1e-3);
}

static void a_hundred_drops_make_five_hundred_splashes_on_the_floor(void **state) {
    (void)state;
    const char *drops =
        BURST(100) "'speed': 30, 'direction': [0, -1, 0], 'shape': {'type': 'box', 'center': [0, 3, 0]}";
    const char *const whens[] = {"'type': 'collision'", "'type': 'enter', 'region': {'type': 'plane'}"};
    for (int i = 0; i < 2; i++) {
        const char *json = with_rules(
            drops, i ? GRAVITY : GRAVITY ", " FLOOR,
            test_format("'die': {'when': {%s}, 'do': 'kill'}, 'splash': {'into': 'marks', 'count': 5}", whens[i]));
        test_particles all = test_particles_after(json, 60, NULL);
        assert_int_equal(all.count, 500);
        for (uint32_t k = 0; k < all.count; k++)
            assert_near(all.at[k].y, 0, 1e-3);
    }
}

static void speed_fires_as_it_passes_either_limit(void **state) {
    (void)state;
    assert_fires_once(BURST(1) "'speed': 0", GRAVITY, MARK("'type': 'speed', 'above': 7.3"), 0.73, -5 * 0.73 * 0.73);
    /* It is this slow only between two ticks. */
    assert_fires_once(BURST(1) "'speed': 10.08", GRAVITY, MARK("'type': 'speed', 'below': 0.01"), 1.007,
                      10.08 * 10.08 / 20);
    assert_fires_once(BURST(1) "'speed': 5", "", MARK("'type': 'speed', 'above': 1"), 0, 0);
    assert_int_equal(marks_after(120, BURST(1) AT(0, 1, 0) "'speed': -2", "'o': {'type': 'collide', 'bounce': 1}",
                                 MARK("'type': 'speed', 'below': 1"))
                         .count,
                     0);
    assert_int_equal(marks_after(300, BURST(50) "'speed': 0", "'o': {'type': 'kick', 'rate': 5}",
                                 MARK("'type': 'speed', 'above': 0"))
                         .count,
                     50);
}

static void no_speed_skips_a_thin_region(void **state) {
    (void)state;
    assert_fires_once(BURST(1) "'speed': 500", "", MARK("'type': 'enter', " SLAB), 0.006, 3);
    assert_int_equal(marks_after(180, BURST(1) "'speed': 10", GRAVITY, MARK("'type': 'enter', " SLAB)).count, 2);
}

static void birth_counts_as_entering_or_leaving(void **state) {
    (void)state;
    assert_fires_once(BURST(1) "'speed': 0.7", "", MARK("'type': 'enter', 'region': {'type': 'sphere'}"), 0, 0);
    assert_fires_once(BURST(1) "'speed': 0.7", "", MARK("'type': 'leave', 'region': {'type': 'sphere'}"), 1 / 0.7, 1);
    assert_fires_once(BURST(1) AT(0, 5, 0) "'speed': 1", "", MARK("'type': 'leave', 'region': {'type': 'sphere'}"), 0,
                      5);
    const char *json = with_rules(BURST(8000) "'speed': 0, 'shape': {'type': 'sphere', 'radius': 2}", "",
                                  "'r': {'when': {'type': 'leave', 'region': {'type': 'sphere'}}, 'do': 'kill'}");
    assert_near(test_particles_after(json, 1, "s").count, 1000, 90);
}

static void a_region_that_moves_over_still_particles_fires_once_for_each(void **state) {
    (void)state;
    test_world world =
        test_world_create(with_rules(BURST(100) "'speed': 0, 'shape': {'type': 'box'}", "",
                                     MARK("'type': 'enter', 'region': {'type': 'sphere', 'center': [-4, 0, 0]}")),
                          NULL, NULL);
    test_world_run(&world, 10);
    test_world_request(&world, "PUT", "/effects/effect/systems/s/rules/r/when/region/center?over=1", "[4, 0, 0]");
    test_world_run(&world, 70);
    assert_int_equal(test_particles_of(&world, "marks").count, 100);
    test_world_destroy(&world);
}

static void distance_is_measured_along_the_path_and_rules_share_it(void **state) {
    (void)state;
    const char *rules = MARK(
        "'type': 'distance', 'meters': 8.2") ", 'far': {'when': {'type': 'distance', 'meters': 999}, 'do': 'kill'}";
    assert_fires_once(BURST(1) "'speed': 10", GRAVITY, rules, 1.8, 1.8);
    test_particles marks =
        marks_after(60, BURST(1) "'speed': 20.05", "", MARK("'type': 'distance', 'meters': 0.1, 'repeat': true"));
    assert_int_equal(marks.count, 200);
    for (uint32_t i = 0; i < marks.count; i++)
        assert_near(marks.at[i].y, 0.1 * (i + 1), 1e-3);
}

static void each_rest_rule_keeps_its_own_clock(void **state) {
    (void)state;
    test_particles marks =
        marks_after(300, BURST(1) "'speed': 10", "'o': {'type': 'drag', 'rate': 2}",
                    "'a': {'when': {'type': 'rest', 'speed': 1, 'seconds': 2}, 'into': 'marks'}, "
                    "'b': {'when': {'type': 'rest', 'speed': 0.1, 'seconds': 0.5}, 'into': 'marks'}");
    assert_int_equal(marks.count, 2);
    assert_near(5 - marks.at[0].age, log(100) / 2 + 0.5, 1.0 / 60);
    assert_near(5 - marks.at[1].age, log(10) / 2 + 2, 1.0 / 60);
}

static void the_top_of_a_throw_is_not_rest_but_the_floor_is(void **state) {
    (void)state;
    test_particles marks = marks_after(180, BURST(1) AT(0, 0.001, 0) "'speed': 10", GRAVITY ", " FLOOR,
                                       MARK("'type': 'rest', 'speed': 0.5"));
    assert_int_equal(marks.count, 1);
    assert_near(3 - marks.at[0].age, 2.25, 0.02);
    assert_near(marks.at[0].y, 0, 1e-3);
}

static void fade_watches_energy_or_heat(void **state) {
    (void)state;
    assert_fires_once(BURST(1) "'speed': 1", "'o': {'type': 'fade', 'rate': 0.5}",
                      MARK("'type': 'fade', 'below': 0.251"), 1.5, 1.5);
    assert_fires_once(BURST(1) "'heat': 1", "'o': {'type': 'heat', 'rate': 1}",
                      MARK("'type': 'fade', 'of': 'heat', 'below': 0.368"), 1, 1);
}

static void seeds_rest_until_the_scenes_wind_takes_them(void **state) {
    (void)state;
    test_world world =
        test_world_create("{'operators': {'air': {'type': 'wind'}}, 'effects': {'x': {'systems': {"
                          "'head': {'emitters': {'e': {" BURST(
                              4000) "'speed': 0}}, 'operators': {'hold': {'type': 'speed_limit', 'max': 0}}, "
                                    "'rules': {'r': {'when': {'type': 'wind', 'above': {'mean': 4, 'var': 2}}, 'do': "
                                    "'move', 'into': 'flying'}}}, "
                                    "'flying': {'emitters': {'e': {'life': 99}}}}}}}",
                          NULL, NULL);
    test_world_run(&world, 60);
    assert_int_equal(test_particles_of(&world, "flying").count, 0);
    test_world_request(&world, "PUT", "/operators/air/velocity", "[3, 0, 0]");
    test_world_run(&world, 60);
    test_particles head = test_particles_of(&world, "head"), flying = test_particles_of(&world, "flying");
    assert_int_equal(head.count + flying.count, 4000);
    assert_near(flying.count, 1000, 90);
    assert_near(test_mean(head, fabs(p.x)), 0, 0);
    assert_near(test_mean(flying, p.vx), 3 * (1 - exp(-1)), 0.02);
    test_world_destroy(&world);
}

#define RED_BALL BURST(1) "'speed': 4, 'size': 0.6, 'color': '#ff0000', 'spin': 90"
#define AT_ONE "'when': {'type': 'age', 'seconds': 1}, "
#define MARK_DEATHS ", 'dead': {'into': 'marks', 'count': 100}"

static void move_hands_over_the_particle_itself_and_is_no_death(void **state) {
    (void)state;
    test_particle before = test_particles_after(with_rules(RED_BALL, "", ""), 90, NULL).at[0];
    test_particles all = test_particles_after(
        with_rules(RED_BALL, "", "'r': {" AT_ONE "'do': 'move', 'into': 'marks'}" MARK_DEATHS), 90, NULL);
    assert_int_equal(all.count, 1);
    assert_int_equal(all.at[0].id, before.id);
    assert_near(all.at[0].age, 0.5, 1e-4);
    assert_near(all.at[0].y, 6, 1e-4);
    assert_near(all.at[0].size + all.at[0].g, 0.6, 1e-6);
    assert_near(all.at[0].angle, before.angle, 1e-4);
}

static void split_keeps_volume_place_and_velocity(void **state) {
    (void)state;
    const char *json = "{'systems': {'s': {'emitters': {'e': {" RED_BALL "}}, 'rules': {'r': {" AT_ONE
                       "'do': 'split', 'into': 'bits', 'count': 27}}}, "
                       "'bits': {'emitters': {'e': {" AT(9, 9, 9) "'direction': [1, 0, 0], 'speed': 2}}}}}";
    test_particles all = test_particles_after(json, 90, NULL);
    assert_int_equal(all.count, 27);
    assert_near(test_mean(all, p.size + p.g), 0.2, 1e-6);
    assert_near(test_mean(all, p.y), 6, 1e-4);
    assert_near(test_mean(all, p.x), 1, 1e-4);
}

static void children_inherit_shares_of_velocity_colour_and_size(void **state) {
    (void)state;
    test_particle child =
        marks_after(90, RED_BALL, "",
                    "'r': {" AT_ONE "'into': 'marks', 'inherit': {'velocity': 0.5, 'color': 0.6, 'size': 0.2}}")
            .at[0];
    assert_near(child.y, 4 + 2 * 0.5, 1e-4);
    assert_near(child.g, 0.4, 0.003);
    assert_near(child.size, 0.2, 1e-6);
}

static void chance_is_drawn_once_for_each_event(void **state) {
    (void)state;
    const char *crowd = BURST(10000) "'speed': 1";
    assert_near(marks_after(90, crowd, "", "'r': {" AT_ONE "'into': 'marks', 'chance': 0.3}").count, 3000, 150);
    const char *json =
        with_rules(crowd, "", "'r': {'when': {'type': 'every', 'seconds': 0.01}, 'do': 'kill', 'chance': 0.02}");
    assert_near(test_particles_after(json, 30, "s").count, 10000 * pow(0.98, 50), 200);
    json = with_rules(crowd, "",
                      "'r': {'when': {'type': 'leave', 'region': {'type': 'box'}}, 'do': 'kill', 'chance': 0.3}");
    assert_near(test_particles_after(json, 90, "s").count, 7000, 150);
}

static void notify_gives_the_place_and_the_time(void **state) {
    (void)state;
    test_world world = test_world_create(
        "{'position': [5, 0, 0], 'scale': 2, 'systems': {'s': {'space': 'local', 'emitters': {'e': {" RED_BALL
        "}}, 'rules': {'ping': {'when': {'type': 'age', 'seconds': 0.51}, 'do': 'notify'}}}}}",
        NULL, NULL);
    test_world_run(&world, 31);
    uint32_t count;
    const mote_notification *notice = mote_world_notifications(world.world, &count);
    assert_int_equal(count, 1);
    assert_string_equal(notice->rule, "ping");
    assert_near(notice->tick, 30.6, 1e-3);
    assert_near(notice->position.x, 5, 1e-4);
    assert_near(notice->position.y, 2 * 4 * 0.51, 1e-4);
    assert_int_equal(test_particles_of(&world, "s").count, 1);
    test_world_destroy(&world);
}

static void assert_system_refused(const char *fields, const char *pointer, const char *phrase) {
    assert_refused(NULL, "PUT", "", test_format("{'effects': {'x': {'systems': {'s': {%s}}}}}", fields), 422, pointer,
                   phrase);
}

#define DOUBLING                                                                                                       \
    "'emitters': {'e': {'bursts': {'b': {}}}}, 'rules': {'r': {'when': {'type': 'age', 'seconds': 0.1}, 'do': "        \
    "'split', 'count': 2}}"

static void a_runaway_cycle_is_refused_or_capped(void **state) {
    (void)state;
    assert_system_refused(DOUBLING, "/effects/x/systems/s", "capacity");
    const char *capped = "{'systems': {'s': {'capacity': 1000, " DOUBLING "}}}";
    assert_int_equal(test_particles_after(capped, 33, NULL).count, 32);
    assert_int_equal(test_particles_after(capped, 183, NULL).count, 1000);
    const char *at_once = "{'systems': {'s': {'capacity': 1000, 'emitters': {'e': {'bursts': {'b': {}}}}, "
                          "'rules': {'r': {'when': {'type': 'birth'}, 'into': 's', 'count': 9}}}}}";
    assert_int_equal(test_particles_after(at_once, 2, NULL).count, 1000);
}

static void a_cycle_of_moves_is_refused_only_if_it_can_multiply(void **state) {
    (void)state;
    const char *one = "'emitters': {'e': {'bursts': {'b': {}}}}, 'rules': {'a': {'do': 'move', 'into': 's'}";
    assert_int_equal(test_particles_after(test_format("{'systems': {'s': {%s}}}}", one), 200, NULL).count, 1);
    assert_system_refused(test_format("%s, 'b': {'do': 'move', 'into': 's'}}", one), "/effects/x/systems/s",
                          "capacity");
}

static void capacity_bounds_a_cycle_whose_children_never_outlive_their_tick(void **state) {
    (void)state;
    test_world world =
        test_world_create("{'systems': {'s': {'capacity': 100, 'emitters': {'e': {'bursts': {'b': {}}}}, "
                          "'rules': {'r': {'when': {'type': 'birth'}, 'do': 'split', 'count': 7}}}}}",
                          NULL, NULL);
    test_world_run(&world, 1);
    assert_int_equal(mote_world_read_stats(world.world).emitted, 1 + 100);
    test_world_destroy(&world);
}

static const char *rules_of_type(const char *type, int count) {
    const char *rules = "'emitters': {'e': {}}, 'rules': {";
    for (int i = 1; i <= count; i++)
        rules = test_format("%s 'r%02d': {'when': {'type': '%s'}, 'do': 'notify'}%s", rules, i, type,
                            i < count ? "," : "}");
    return rules;
}

static void more_rules_than_a_particle_can_remember_are_refused(void **state) {
    (void)state;
    assert_system_refused(rules_of_type("rest", 5), "/effects/x/systems/s/rules/r05", "at most 4");
    assert_system_refused(rules_of_type("fade", 33), "/effects/x/systems/s/rules/r33", "at most 32");
}

static void the_rocket_leaves_a_tail_and_bursts_into_stars(void **state) {
    (void)state;
    char json[4096] = {0};
    FILE *file = fopen("tests/scenes/rocket.json", "r");
    assert_true(file && fread(json, 1, sizeof json - 1, file) > 0 && fclose(file) == 0);
    test_world world = test_world_create(json, NULL, NULL);
    test_world_run(&world, 90);
    test_particle rocket = test_only_particle(&world, "rocket");
    assert_near(test_particles_of(&world, "tail").count, 2 / 0.02 * 0.5, 8);
    test_world_run(&world, 7);
    test_particles stars = test_particles_of(&world, "stars");
    assert_int_equal(stars.count, 300);
    assert_int_equal(test_particles_of(&world, "rocket").count, 0);
    assert_near(test_mean(stars, p.y), rocket.y + (rocket.vy - 9.81 * 0.05) * 0.1, 0.06);
    assert_near(test_mean(stars, p.vy), 0.3 * (rocket.vy - 9.81 * 0.1), 0.9);
    test_world_destroy(&world);
}

/* 60 m in steps of a centimetre, and an endless chain of births in one tick. */
static void births_past_a_ticks_limits_are_counted_as_dropped(void **state) {
    (void)state;
    test_world world = test_world_create(
        "{'systems': {'a': {'emitters': {'e': {'bursts': {'b': {}}, 'speed': 60, 'life': 9}}, 'rules': {'r': {'when': "
        "{'type': 'distance', 'meters': 0.01, 'repeat': true}, 'into': 'b', 'count': 1}}}, 'b': {'emitters': {'e': "
        "{'life': 9}}}}}",
        NULL, NULL);
    test_world_run(&world, 60);
    assert_near(test_particles_of(&world, "b").count + (double)mote_world_read_stats(world.world).dropped, 6000, 1);
    test_world_destroy(&world);

    world = test_world_create("{'systems': {'a': {'capacity': 99, 'emitters': {'e': {'bursts': {'b': {}}}}, 'rules': "
                              "{'r': {'when': {'type': 'birth'}, 'into': 'a', 'count': 1}}}}}",
                              NULL, NULL);
    test_world_run(&world, 1);
    assert_int_equal(mote_world_read_stats(world.world).particles, 17);
    assert_int_equal(mote_world_read_stats(world.world).dropped, 1);
    test_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timed_triggers_fire_between_ticks),
        cmocka_unit_test(a_hundred_drops_make_five_hundred_splashes_on_the_floor),
        cmocka_unit_test(speed_fires_as_it_passes_either_limit),
        cmocka_unit_test(no_speed_skips_a_thin_region),
        cmocka_unit_test(birth_counts_as_entering_or_leaving),
        cmocka_unit_test(a_region_that_moves_over_still_particles_fires_once_for_each),
        cmocka_unit_test(distance_is_measured_along_the_path_and_rules_share_it),
        cmocka_unit_test(each_rest_rule_keeps_its_own_clock),
        cmocka_unit_test(the_top_of_a_throw_is_not_rest_but_the_floor_is),
        cmocka_unit_test(fade_watches_energy_or_heat),
        cmocka_unit_test(seeds_rest_until_the_scenes_wind_takes_them),
        cmocka_unit_test(move_hands_over_the_particle_itself_and_is_no_death),
        cmocka_unit_test(split_keeps_volume_place_and_velocity),
        cmocka_unit_test(children_inherit_shares_of_velocity_colour_and_size),
        cmocka_unit_test(chance_is_drawn_once_for_each_event),
        cmocka_unit_test(notify_gives_the_place_and_the_time),
        cmocka_unit_test(a_runaway_cycle_is_refused_or_capped),
        cmocka_unit_test(a_cycle_of_moves_is_refused_only_if_it_can_multiply),
        cmocka_unit_test(capacity_bounds_a_cycle_whose_children_never_outlive_their_tick),
        cmocka_unit_test(more_rules_than_a_particle_can_remember_are_refused),
        cmocka_unit_test(the_rocket_leaves_a_tail_and_bursts_into_stars),
        cmocka_unit_test(births_past_a_ticks_limits_are_counted_as_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
