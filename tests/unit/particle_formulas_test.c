/* Formulas on particles: the operator against closed forms, births, attributes, the trigger, and what is refused. */
#include "engine/estimate/estimate.h"
#include "tests/support/effects.h"

#include <string.h>

#define STILL BURST(1) "'speed': 0"
#define FORMULA(fields) "'o': {'type': 'formula', " fields "}"

static const char *system_with(const char *emitter, const char *rest) {
    return test_format("{'systems': {'s': {'emitters': {'e': {%s}}, %s}}}", emitter, rest);
}

static void a_spring_keeps_its_cosine(void **state) {
    (void)state;
    test_world world =
        test_world_create(test_effect(AT(1, 0, 0) STILL, FORMULA("'acceleration': '=-4 * position'")), NULL, NULL);
    for (int tick = 1; tick <= 300; tick++) {
        test_world_run(&world, 1);
        assert_near(test_only_particle(&world, NULL).x, cos(2.0 * tick / 60), 0.001);
    }
    test_world_destroy(&world);
}

static void a_circular_flow_keeps_its_radius(void **state) {
    (void)state;
    test_world world = test_world_create(
        test_effect(AT(2, 0, 0) STILL, FORMULA("'velocity': '=pi * vec3(-position.z, 0, position.x)'")), NULL, NULL);
    test_particle p;
    for (int tick = 1; tick <= 120; tick++) {
        test_world_run(&world, 1);
        p = test_only_particle(&world, NULL);
        assert_near(hypot(p.x, p.z), 2, 2 * 2e-4);
    }
    assert_near(p.z, 0, 0.01);
    test_world_destroy(&world);
}

static void lorenz(const double *at, const double *slope, double by, double *to) {
    double x = at[0] + by * slope[0], y = at[1] + by * slope[1], z = at[2] + by * slope[2];
    to[0] = 10 * (y - x), to[1] = x * (28 - z) - y, to[2] = x * y - 8.0 / 3 * z;
}

static void lorenz_follows_runge_kutta(void **state) {
    (void)state;
    const double h = 1.0 / 6000;
    double at[3] = {1, 1, 1}, k[5][3] = {0}, worst = 0;
    test_world world = test_world_create(
        test_effect(AT(1, 1, 1) STILL, FORMULA("'velocity': '=let p = position; vec3(10 * (p.y - p.x), p.x * (28 - "
                                               "p.z) - p.y, p.x * p.y - 8 / 3 * p.z)'")),
        NULL, NULL);
    for (int tick = 1; tick <= 60; tick++) {
        for (int step = 0; step < 100; step++) {
            for (int n = 0; n < 4; n++)
                lorenz(at, k[n], n == 3 ? h : h / 2, k[n + 1]);
            for (int c = 0; c < 3; c++)
                at[c] += h / 6 * (k[1][c] + 2 * k[2][c] + 2 * k[3][c] + k[4][c]);
        }
        test_world_run(&world, 1);
        test_particle p = test_only_particle(&world, NULL);
        worst = fmax(worst, hypot(hypot(p.x - at[0], p.y - at[1]), p.z - at[2]));
    }
    assert_true(worst < 1);
    test_world_destroy(&world);
}

/* To first order, each of these would be out by about 0.01 or more. */
static void time_age_and_velocity_are_second_order(void **state) {
    (void)state;
    test_particle p = test_one_after(120, STILL, FORMULA("'acceleration': '=vec3(cos(time), 0, 0)'"));
    assert_near(p.vx, sin(2), 1e-4);
    assert_near(test_one_after(120, STILL, FORMULA("'velocity': '=vec3(age, time, 0)'")).x, 2, 1e-4);
    p = test_one_after(60, STILL, GRAVITY ", 'a': {'type': 'formula', 'acceleration': '=-0.4 * speed * velocity'}");
    assert_near(p.vy, -5 * tanh(2), 1e-3);
    assert_near(p.y, -2.5 * log(cosh(2)), 1e-3);
}

static void a_formula_gives_what_the_built_in_attract_does(void **state) {
    (void)state;
    const char *emitter = BURST(1) AT(2, 0, 0) "'direction': [0, 0, 1]";
    test_particle built_in =
        test_one_after(90, emitter, "'o': {'type': 'attract', 'center': [0, 1, 0], 'strength': 3}");
    test_particle own = test_one_after(
        90, emitter, FORMULA("'acceleration': '=let d = vec3(0, 1, 0) - position; d * 3 / (dot(d, d) + 0.01)^1.5'"));
    assert_near(hypot(hypot(own.x - built_in.x, own.y - built_in.y), own.z - built_in.z), 0, 1e-4);
}

static void a_lone_formula_moves_as_it_does_beside_other_operators(void **state) {
    (void)state;
    const char *own =
        GRAVITY ", 'd': {'type': 'drag', 'rate': 2}, " FORMULA("'acceleration': '=age * cross(velocity, position)'");
    test_particle lone = test_one_after(50, AT(1, 2, 3) BURST(1) "'spread': 90", own);
    test_particle beside =
        test_one_after(50, AT(1, 2, 3) BURST(1) "'spread': 90", test_format("%s, 'f': {'type': 'fade'}", own));
    assert_memory_equal(lone.channel, beside.channel, MOTE_AGE * sizeof(mote_word));
}

static void a_position_sets_the_velocity_only_where_it_dictates(void **state) {
    (void)state;
    test_particle p = test_one_after(90, BURST(1) "'direction': [1, 0, 0]",
                                     GRAVITY ", " FORMULA("'position': '=vec3(mod(position.x, 1), sin(time), 3)'"));
    assert_near(p.x, 0.5, 1e-4);
    assert_near(p.vx, 1, 1e-6);
    assert_near(p.y, sin(1.5), 1e-6);
    assert_near(p.vy, cos(1.5), 0.01);
    assert_near(p.z, 3, 0);
    assert_near(test_one_after(1, STILL, FORMULA("'position': [0, 500, 0]")).speed, 0, 0);
}

static void frames_scales_and_regions_apply(void **state) {
    (void)state;
    const char *effect =
        "{'position': [3000, 0, 0], 'rotation': [0, 0, 90], 'scale': 2, 'systems': {'s': {'emitters': {'e': {" AT(
            1, 0, 0) STILL "}}, %s}}}";
    test_particle p =
        test_particles_after(
            test_format(effect, "'operators': {" FORMULA("'frame': 'effect', 'acceleration': '=-4 * position'") "}"),
            60, NULL)
            .at[0];
    assert_near(p.x, 3000, 1e-3);
    assert_near(p.y, 2 * cos(2), 2e-3);
    p = test_particles_after(test_format(effect, "'attributes': {'home': '=position'}, 'operators': {" FORMULA(
                                                     "'position': '=home + vec3(0, 0, 1)'") "}"),
                             2, NULL)
            .at[0];
    assert_near(hypot(hypot(p.x - 3000, p.y - 2), p.z - 2), 0, 1e-3);
    p = test_one_after(120, BURST(1) "'speed': 1",
                       FORMULA("'velocity': '=vec3(0, 2 + 0 * age, 0)', 'region': {'type': 'box', 'center': [0, 6, 0], "
                               "'size': [1, 10, 1]}"));
    assert_near(p.y, 3, 0.02);
}

static void births_know_their_index_count_and_time(void **state) {
    (void)state;
    test_particles ring =
        test_many_after(1,
                        BURST(1300) "'direction': 'outward', 'speed': '=count / 1300', 'size': '=index', "
                                    "'shape': {'type': 'formula', 'center': [0, 5, 0], 'position': '=let a = 2 * pi * "
                                    "index / count; vec3(cos(a), 0, sin(a))'}",
                        "");
    assert_int_equal(ring.count, 1300);
    for (uint32_t i = 0; i < ring.count; i++) {
        assert_near(ring.at[i].size, i, 0);
        assert_near(ring.at[i].x, cos(2 * M_PI * i / 1300) * (1 + 1.0 / 60), 1e-5);
        assert_near(ring.at[i].vz, sin(2 * M_PI * i / 1300), 1e-5);
        assert_near(ring.at[i].y, 5, 0);
    }
    const char *flow =
        "'rate': 700, 'life': 1, 'speed': 0, 'shape': {'type': 'formula', 'position': '=vec3(index, count, time)'}";
    test_particles line = test_particles_after(
        test_format("{'prewarm': 100, 'systems': {'s': {'emitters': {'e': {%s}}}}}", flow), 30, NULL);
    for (uint32_t i = 0; i < line.count; i++) {
        assert_near(line.at[i].x, 700 * 99.5 + i, 0);
        assert_near(line.at[i].y, 1, 0);
        assert_near(line.at[i].z, 100.5 - line.at[i].age, 2e-5);
    }
}

static void every_field_of_a_birth_may_vary(void **state) {
    (void)state;
    test_particles all = test_many_after(1,
                                         "'bursts': {'b': {'count': 2}}, 'life': '=2 + min(index, 1)', 'direction': "
                                         "'=vec3(index, 1 - index, 0)', 'spread': '=0 * index', "
                                         "'speed': '=1 / index', 'color': '=rgb(index, 0, 0, 0.2 + 0.2 * index)', "
                                         "'hue': '=120 * index', 'aspect': '=1000 * index', 'angle': '=90 * index', "
                                         "'mass': '=1 + index', 'heat': '=index / 4'",
                                         "");
    const test_particle first = all.at[0], second = all.at[1];
    assert_near(first.speed, 0, 0);
    assert_near(first.aspect, 0.01, 0.004);
    assert_near(second.aspect, 100, 0);
    assert_near(second.life, 3, 1e-6);
    assert_near(second.vx, 1, 1e-6);
    assert_near(second.g - second.r + second.a, 1.4, 0.005);
    assert_near(second.angle, M_PI / 2, 1e-5);
    assert_near(second.channel[MOTE_INVERSE_MASS].number + second.channel[MOTE_HEAT].number, 0.75, 0);
    all = test_many_after(1,
                          BURST(4000) "'size': '=random()', 'speed': {'mean': '=2 + random()', 'var': 0.5}, "
                                      "'ejection': '=mod(index, 2) * 90'",
                          "");
    assert_near(test_mean(all, p.size), 0.5, 0.02);
    assert_near(test_mean(all, (p.size - 0.5) * (p.speed - 2.5)), 0, 0.01);
    assert_near(test_mean(all, pow(p.speed - 2.5, 2)), 1.0 / 6, 0.01);
    assert_near(test_mean(all, p.vy / p.speed), 0.5, 1e-4);
}

static void attributes_stay_with_their_particles(void **state) {
    (void)state;
    /* Most die, so blocks are compacted and joined. */
    test_world world = test_world_create(
        system_with("'bursts': {'b': {'count': 3000}}, 'life': '=0.1 + 2 * random()^4', 'size': '=index'",
                    "'attributes': {'n': '=index', 'pair': '=vec2(1, 0)'}, 'operators': {" FORMULA(
                        "'position': '=vec3(n, pair)', 'set': {'pair': '=vec2(pair.y, pair.x) + 1'}") "}"),
        NULL, NULL);
    test_world_run(&world, 20);
    test_world_request(&world, "PUT", "/effects/effect/systems/s/attributes/a", "'=velocity'");
    test_world_request(&world, "PUT", "/effects/effect/systems/s/operators/fade", "{'type': 'fade', 'rate': 0.1}");
    test_world_run(&world, 21);
    test_particles all = test_particles_of(&world, NULL);
    assert_in_range(all.count, 600, 1000);
    for (uint32_t i = 0; i < all.count; i++)
        assert_true(all.at[i].x == all.at[i].size && all.at[i].y == 41 && all.at[i].z == 40);
    test_world_destroy(&world);
}

static void a_reader_follows_an_attribute_that_changes_type_or_hides_a_param(void **state) {
    (void)state;
    test_world world = test_world_create(
        "{'params': {'k': {'value': 0.5}}, 'systems': {'s': {'emitters': {'e': {'rate': 60}}, 'operators': {" FORMULA(
            "'position': '=vec3(k)'") "}}}}",
        NULL, NULL);
    static const char *const values[] = {"2", "[3, 4, 5]", "null"};
    for (int i = 0; i < 3; i++) {
        test_world_request(&world, "PATCH", "/effects/effect/systems/s",
                           test_format("{'attributes': {'k': %s}}", values[i]));
        test_world_run(&world, 2);
        test_particles all = test_particles_of(&world, NULL);
        assert_near(all.at[all.count - 1].z, ((const double[]){2, 5, 0.5})[i], 0);
    }
    test_world_destroy(&world);
}

static void children_are_numbered_and_moves_keep_attributes(void **state) {
    (void)state;
    const char *effect = "{'systems': {'a': {'emitters': {'e': {" BURST(
        3) "'speed': 0}}, 'attributes': {'k': '=index + 10', 'own': '=1'},"
           "'rules': {'r': {'when': {'type': 'age', 'seconds': 0.1}, 'do': '%s', 'into': 'b', 'count': 2}}},"
           "'b': {'emitters': {'e': {'life': 9}}, 'attributes': {'aa': '=index + 10 * count', 'k': '=-1'}, "
           "'operators': {" FORMULA("'position': '=vec3(k, aa, 0)'") "}}}}";
    test_particles pieces = test_particles_after(test_format(effect, "split"), 20, "b"),
                   spawned = test_particles_after(test_format(effect, "spawn"), 20, "b");
    assert_int_equal(pieces.count + spawned.count, 12);
    for (uint32_t i = 0; i < 6; i++) {
        assert_near(pieces.at[i].x, 10 + (i >> 1), 0);
        assert_near(spawned.at[i].x, -1, 0);
        assert_near(spawned.at[i].y, 20 + i % 2, 0);
    }
}

static void each_point_of_a_body_has_its_own_attributes(void **state) {
    (void)state;
    test_particles rope = test_particles_after(
        system_with(
            BURST(1) "'speed': 0, 'direction': '=vec3(1 + index, 0, 0)'",
            "'interaction': {'type': 'rope', 'length': 2}, 'attributes': {'home': '=position'}, 'operators': {" FORMULA(
                "'position': '=home + vec3(0, time, 0)'") "}"),
        30, NULL);
    assert_near(rope.at[rope.count - 1].x - rope.at[0].x, 2, 1e-4);
    assert_near(test_mean(rope, p.y), 0.5, 1e-5);
}

static void a_condition_fires_each_time_it_begins_to_hold(void **state) {
    (void)state;
    const char *effect = "{'systems': {'a': {'emitters': {'e': {" BURST(
        600) "'speed': '=mod(index, 2)'}}, 'rules': {"
             "'blink': {'when': {'type': 'formula', 'condition': '=fract(position.y) > 0.49'}, 'do': 'spawn', 'into': "
             "'b'},"
             "'end': {'when': {'type': 'formula', 'condition': '=speed == 0 && time > 1'}, 'do': 'kill'}}},"
             "'b': {'emitters': {'e': {'life': 9, 'speed': 0}}}}}";
    assert_int_equal(test_particles_after(effect, 60, "a").count, 600);
    assert_int_equal(test_particles_after(effect, 61, "a").count, 300);
    test_particles marks = test_particles_after(effect, 170, "b");
    assert_int_equal(marks.count, 900);
    assert_near(test_mean(marks, fabs(fmod(p.y, 1) - 0.5)), 0, 1e-3);
}

static void params_and_the_scene_reach_particles(void **state) {
    (void)state;
    test_world world = test_world_create(
        "{'params': {'k': {'value': 1, 'max': 9}}, 'operators': {" FORMULA(
            "'velocity': '=vec3(k, 0, heat)'") "},"
                                               "'effects': {'fx': {'params': {'k': {'value': 0.5}}, 'systems': {'s': "
                                               "{'emitters': {'e': {" BURST(1) "'heat': '=k + index'}}}}}}}",
        NULL, NULL);
    test_world_run(&world, 60);
    test_world_request(&world, "PUT", "/params/k", "3");
    test_world_run(&world, 60);
    assert_near(test_only_particle(&world, NULL).x, 4, 1e-4);
    assert_near(test_only_particle(&world, NULL).z, 1, 1e-4);
    test_world_destroy(&world);
}

static void wild_values_do_no_harm(void **state) {
    (void)state;
    static const char *const fields[] = {"acceleration", "velocity", "position"};
    for (int f = 0; f < 3; f++) {
        test_particles all = test_many_after(40, BURST(50) "'spread': 180",
                                             test_format(FORMULA("'%s': '=vec3(1 / (age - age), exp(speed) * 1e30, "
                                                                 "position.z^9 * 1e20)'") ", 'c': {'type': 'collide'}",
                                                         fields[f]));
        assert_int_equal(all.count, 50);
        assert_true(test_mean(all, isfinite(p.x + p.y + p.z + p.speed)) == 1);
    }
}

static void mistakes_are_refused_at_their_place(void **state) {
    (void)state;
    static const struct {
        const char *path, *body, *pointer, *cause;
    } cases[] = {
        {"/attributes/speed", "'=1'", "/attributes/speed", "built-in"},
        {"/attributes/a-b", "'=1'", "/attributes/a-b", "letters, digits"},
        {"/attributes/z", "'=age'", "/attributes/z", "for each particle"},
        {"/attributes/z", "'=home'", "/attributes/z", "for each particle"},
        {"/attributes",
         "{'home': '=position', 'a': '=#ffffffff', 'b': '=#ffffffff', 'c': '=#ffffffff', 'd': '=vec2(1)'}",
         "/attributes", "17 numbers"},
        {"/attributes", "{'hone': '=position'}", "/operators/o/acceleration", "did you mean \"hone\""},
        {"/attributes/home", "'=vec2(1)'", "/operators/o/acceleration", "cannot mix"},
        {"/operators/o/velocity", "[1, 0, 0]", "/operators/o", "only one of"},
        {"/operators/o/set/hom", "'=position'", "/operators/o/set/hom", "did you mean \"home\""},
        {"/operators/o/set/home", "'=1'", "/operators/o/set/home", "a vec3"},
        {"/operators/o/acceleration", "'=vec3(random())'", "/operators/o/acceleration", "at birth"},
        {"/emitters/e/life", "'=index'", "", "capacity"},
    };
    mote_document document =
        test_document(system_with("'rate': 5", "'attributes': {'home': '=position'}, 'operators': {" FORMULA(
                                                   "'acceleration': '=home - position'") "}"));
    for (size_t i = 0; i < MOTE_COUNT_OF(cases); i++) {
        mote_change change;
        mote_error error = {0};
        const char *system = "/effects/effect/systems/s";
        if (test_request(&document, "PUT", test_format("%s%s", system, cases[i].path), cases[i].body,
                         &(mote_context){.limits = mote_no_limits}, &change, &error) ||
            error.status != MOTE_INVALID || !strstr(error.pointer, test_format("%s%s", system, cases[i].pointer)) ||
            !strstr(error.detail, cases[i].cause))
            fail_msg("%s %s: %s: %s", cases[i].path, cases[i].body, error.pointer, error.detail);
    }
    mote_document_free(&document);
}

static mote_estimate estimate_of(const char *emitter, const char *rest) {
    mote_scene *scene = test_scene(system_with(test_format("'rate': 100000, %s", emitter), rest));
    mote_estimate estimate = mote_estimate_effect(scene, scene->effects.entries[0].item.value);
    mote_scene_destroy(scene);
    return estimate;
}

static void formulas_and_attributes_count_in_the_budgets(void **state) {
    (void)state;
    mote_estimate plain = estimate_of("'life': 1", "'operators': {}");
    assert_near(estimate_of("'life': '=1 + 2 * random()'", "'operators': {}").particles, 3 * plain.particles, 1);
    assert_near(estimate_of("'life': 1", "'attributes': {'a': '=position'}").bytes - plain.bytes, 12e5, 2e5);
    assert_near(estimate_of("'size': '=random()'", "'operators': {}").bytes - plain.bytes, 4e5, 1e5);
    assert_true(estimate_of("'life': 1", "'operators': {" FORMULA("'velocity': '=curl(position)'") "}").work >
                plain.work + 2e6);
    assert_true(
        estimate_of("'life': 1",
                    "'rules': {'r': {'when': {'type': 'formula', 'condition': '=noise(position)'}, 'do': 'kill'}}")
            .work > plain.work + 1e6);
    assert_true(estimate_of("'speed': '=noise(index) + noise(index + 1)'", "'operators': {}").work > plain.work + 3e4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spring_keeps_its_cosine),
        cmocka_unit_test(a_circular_flow_keeps_its_radius),
        cmocka_unit_test(lorenz_follows_runge_kutta),
        cmocka_unit_test(time_age_and_velocity_are_second_order),
        cmocka_unit_test(a_formula_gives_what_the_built_in_attract_does),
        cmocka_unit_test(a_lone_formula_moves_as_it_does_beside_other_operators),
        cmocka_unit_test(a_position_sets_the_velocity_only_where_it_dictates),
        cmocka_unit_test(frames_scales_and_regions_apply),
        cmocka_unit_test(births_know_their_index_count_and_time),
        cmocka_unit_test(every_field_of_a_birth_may_vary),
        cmocka_unit_test(attributes_stay_with_their_particles),
        cmocka_unit_test(a_reader_follows_an_attribute_that_changes_type_or_hides_a_param),
        cmocka_unit_test(children_are_numbered_and_moves_keep_attributes),
        cmocka_unit_test(each_point_of_a_body_has_its_own_attributes),
        cmocka_unit_test(a_condition_fires_each_time_it_begins_to_hold),
        cmocka_unit_test(params_and_the_scene_reach_particles),
        cmocka_unit_test(wild_values_do_no_harm),
        cmocka_unit_test(mistakes_are_refused_at_their_place),
        cmocka_unit_test(formulas_and_attributes_count_in_the_budgets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
