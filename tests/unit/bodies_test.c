/* Ropes, cloth and soft bodies against mechanics. */
#include "engine/bodies/topology.h"
#include "engine/estimate/estimate.h"
#include "tests/support/particles.h"

#define G 9.81
#define GRAVITY "'gravity': {'type': 'force', 'acceleration': [0, -9.81, 0]}"
#define CALM(rate) ", 'air': {'type': 'drag', 'rate': " #rate "}"
#define HUNG "'pins': {'top': {}}"
#define DOWN "'direction': [0, -1, 0]"
#define LEVEL "'direction': [1, 0, 0]"
#define SYSTEM "/effects/effect/systems/body"

static const char *system_of(const char *interaction, const char *emitter, const char *operators) {
    return test_format("{'emitters': {'one': {'bursts': {'b': {}}, 'speed': 0, 'life': 1000, %s}},"
                       " 'interaction': {%s}, 'operators': {%s}}",
                       emitter, interaction, operators);
}

static test_world body(const char *interaction, const char *emitter, const char *operators) {
    return test_world_create(test_format("{'systems': {'body': %s}}", system_of(interaction, emitter, operators)), NULL,
                             NULL);
}

static test_particles after(test_world *world, uint32_t ticks) {
    test_world_run(world, ticks);
    return test_particles_of(world, "body");
}

static test_particle tip_after(test_world *world, uint32_t ticks) {
    test_particles all = after(world, ticks);
    return all.at[all.count - 1];
}

static uint32_t bonds_in(const test_world *world) {
    mote_topology topology = mote_world_view(world->world, 0).topology;
    uint32_t bonds = 0;
    for (uint32_t i = 0; i < topology.count; i++)
        bonds += (uint32_t)__builtin_popcount(topology.site[i] & ~MOTE_SITE_BITS);
    return bonds;
}

static void set_gravity(test_world *world, double g, double over) {
    test_world_request(world, "PUT", test_format(SYSTEM "/operators/gravity/acceleration?over=%g", over),
                       test_format("[0, %g, 0]", -g));
}

static void a_hanging_chain_is_a_catenary(void **state) {
    (void)state;
    test_world world = body("'type': 'rope', 'length': 2, 'points': 25, 'stiffness': 1e9, 'substeps': 24,"
                            " 'pins': {'left': {}, 'right': {'from': [1, 0, 0]}}",
                            LEVEL, GRAVITY CALM(6));
    test_world_request(&world, "PUT", SYSTEM "/interaction/pins/right/offset?over=1", "[-0.5, 0, 0]");
    /* Its length is 2a sinh(span / 2a). */
    double a = 0.5;
    for (int i = 0; i < 200; i++)
        a = 0.75 / asinh(1 / a);
    double sag = a * (cosh(0.75 / a) - 1), worst = 0;
    test_particles chain = after(&world, 200);
    assert_int_equal(chain.count, 25);
    for (uint32_t i = 0; i < chain.count; i++) {
        double x = a * asinh((i / 12.0 - 1) / a), y = a * (cosh(x / a) - 1) - sag;
        worst = fmax(worst, hypot(chain.at[i].x - 0.75 - x, chain.at[i].y - y));
    }
    print_message("furthest from the catenary: %.3f%% of its sag\n", 100 * worst / sag);
    assert_true(worst < 0.02 * sag);
    test_world_destroy(&world);
}

static void a_pendulum_keeps_its_period_far_from_the_origin_too(void **state) {
    (void)state;
    for (int height = 0; height <= 100; height += 100) {
        test_world world =
            body("'type': 'rope', 'length': 0.5, 'points': 2, " HUNG, "'direction': [0.1, -1, 0]", GRAVITY);
        test_world_request(&world, "PUT", "/effects/effect/position", test_format("[0, %d, 0]", height));
        double crossings[5], last = 1, widest = 0;
        for (uint32_t tick = 1, seen = 0; seen < 5; tick++) {
            assert_in_range(tick, 0, 400);
            double x = tip_after(&world, 1).x;
            if (x * last < 0)
                crossings[seen++] = (tick - x / (x - last)) / 60;
            widest = seen < 4 ? 0 : fmax(widest, x);
            last = x;
        }
        double period = (crossings[4] - crossings[0]) / 2, expected = 2 * M_PI * sqrt(0.5 / G);
        print_message("period: %.3f%% off\n", 100 * (period / expected - 1));
        assert_near(period, expected, 0.02 * expected);
        /* docs/bodies.md: the swing decays by g h / 2L a second, where h is a substep. */
        assert_near(widest, 0.5 * sin(atan(0.1)) * exp(-G / 480 * 2 * expected), 0.0005);
        test_world_destroy(&world);
    }
}

static void stiffness_and_bending_are_in_newtons_a_metre(void **state) {
    (void)state;
    test_world spring =
        body("'type': 'rope', 'points': 2, 'stiffness': 200, 'damping': 20, " HUNG, DOWN ", 'mass': 2", GRAVITY);
    assert_near(tip_after(&spring, 90).y, -1 - 2 * G / 200, 0.001);
    test_world_destroy(&spring);
    test_world beam =
        body("'type': 'rope', 'length': 2, 'points': 3, 'bending': 400, 'pins': {'clamp': {'to': [0.5, 0, 0]}}", LEVEL,
             GRAVITY CALM(10));
    assert_near(tip_after(&beam, 120).y, -G / 400, 0.0005);
    test_world_destroy(&beam);
}

static void the_top_bond_breaks_at_its_stated_load(void **state) {
    (void)state;
    /* Five points of 2 kg hang from it, so 150 N is reached at 15 m/s². */
    test_world world = body("'type': 'rope', 'points': 6, 'strength': 150, " HUNG, DOWN ", 'mass': 2",
                            "'gravity': {'type': 'force', 'acceleration': [0, 0, 0]}");
    set_gravity(&world, 20, 4);
    uint32_t tick = 0;
    do {
        assert_in_range(tick++, 0, 240);
        test_world_run(&world, 1);
    } while (bonds_in(&world) == 5);
    print_message("broke at %.1f N\n", 10 * 20 * tick / 240.0);
    assert_near(10 * 20 * tick / 240.0, 150, 1.5);
    test_particles rope = after(&world, 60);
    assert_int_equal(bonds_in(&world), 4);
    assert_near(rope.at[0].y, 0, 1e-6);
    assert_true(rope.at[1].y < -5);
    assert_near(rope.at[1].y - rope.at[5].y, 0.8, 0.001);
    test_world_destroy(&world);
}

/* Where the tip ends after a load has come and gone. */
static test_particle after_loading(const char *interaction, const char *emitter, double g) {
    test_world world = body(interaction, emitter, GRAVITY CALM(40));
    set_gravity(&world, g, 0);
    test_world_run(&world, 600);
    set_gravity(&world, 0, 0);
    test_particle tip = tip_after(&world, 150);
    test_world_destroy(&world);
    return tip;
}

static void a_wire_stays_bent_only_past_its_yield(void **state) {
    (void)state;
    const char *wire = "'type': 'rope', 'length': 2, 'points': 3, 'bending': 400, 'bend_yield': 10,"
                       " 'pins': {'clamp': {'to': [0.5, 0, 0]}}";
    /* It holds 400 sin 10° = 69 N. Under 200 N it folds until the load's lever is that short, then springs back by
     * the elastic part of its span, which is 2 sin(angle / 2). */
    assert_near(after_loading(wire, LEVEL, 50).y, 0, 0.001);
    double elastic = 2 * sin(5 * M_PI / 180), loaded = 1;
    for (int i = 0; i < 50; i++)
        loaded = acos(400 * elastic * cos(loaded / 2) / 200);
    test_particle bent = after_loading(wire, LEVEL, 200);
    assert_near(atan2(-bent.y, bent.x - 1), 2 * asin(sin(loaded / 2) - elastic / 2), 0.03);
}

static void a_bond_stays_stretched_only_past_its_yield(void **state) {
    (void)state;
    const char *spring = "'type': 'rope', 'points': 2, 'stiffness': 400, 'yield': 0.1, " HUNG;
    assert_near(after_loading(spring, DOWN, 30).y, -1, 0.001);
    /* It grows until a tenth of its length bears the load. */
    assert_near(after_loading(spring, DOWN, 44).y, -1.1, 0.01);
}

static void pins_follow_their_effects_until_they_let_go(void **state) {
    (void)state;
    const char *rope =
        system_of("'type': 'rope', 'points': 5, 'pins': {'near': {}, 'far': {'from': [1, 0, 0], 'effect': 'hook'}}",
                  LEVEL, GRAVITY CALM(8));
    test_world world = test_world_create(test_format("{'effects': {'effect': {'systems': {'body': %s}},"
                                                     " 'hook': {'position': [0.9, 0, 0], 'systems': {}}}}",
                                                     rope),
                                         NULL, NULL);
    test_world_run(&world, 1);
    test_world_request(&world, "PUT", "/effects/effect/position?over=1", "[0, 3, 0]");
    test_world_request(&world, "PUT", "/effects/hook/position?over=1", "[0, 3, 0.6]");
    test_particles moving = after(&world, 30);
    assert_near(hypot(moving.at[0].x, moving.at[0].y - 1.5), 0, 1e-4);
    assert_near(moving.at[0].vy, 3, 0.01);
    assert_near(hypot(moving.at[4].x - 0.45, moving.at[4].z - 0.3), 0, 1e-4);
    test_world_run(&world, 30);

    mote_change change;
    mote_error error;
    assert_false(test_request(&world.document, "PUT", SYSTEM "/interaction/pins/far/effect", "'hok'",
                              &(mote_context){0}, &change, &error));
    test_world_request(&world, "DELETE", SYSTEM "/interaction/pins/far", NULL);
    test_particle free_end = tip_after(&world, 240);
    assert_near(hypot(free_end.y - 2, free_end.z), 0, 0.01);
    test_world_request(&world, "PUT", SYSTEM "/interaction/pins/nail", "{'from': [1, 0, 0], 'still': true}");
    test_world_request(&world, "PUT", "/effects/effect/position", "[0.5, 2.5, 0]");
    assert_near(tip_after(&world, 10).y, free_end.y, 0);
    test_world_destroy(&world);
}

static void a_sheet_falls_at_the_speed_that_its_sail_allows(void **state) {
    (void)state;
    const char *sheet = "'type': 'cloth', 'columns': 3, 'rows': 3, 'sail': 2, 'substeps': 2, 'rotation': [%d, 0, 0]";
    test_world flat = body(test_format(sheet, 90), LEVEL, GRAVITY),
               edge_on = body(test_format(sheet, 0), LEVEL, GRAVITY);
    assert_near(tip_after(&flat, 60).vy, -sqrt(G / 2), 0.05 * sqrt(G / 2));
    assert_near(tip_after(&edge_on, 60).vy, -G, 0.01);
    test_world_destroy(&flat);
    test_world_destroy(&edge_on);
}

static void a_soft_block_lands_and_regains_its_shape(void **state) {
    (void)state;
    test_world world =
        body("'type': 'soft', 'columns': 3, 'rows': 3, 'layers': 3, 'stiffness': 2e4, 'damping': 60, 'substeps': 4",
             "'shape': {'type': 'point', 'center': [0, 1, 0]}", "");
    test_world_request(
        &world, "PUT", "/operators",
        "{" GRAVITY CALM(3) ", 'floor': {'type': 'collide', 'shape': {'type': 'plane'}, 'friction': 1}}");
    test_particles block = after(&world, 150);
    assert_true(block.count == 27 && test_mean(block, p.y >= 0) == 1);
    assert_near(test_mean(block, p.y), 0.5, 0.01);
    assert_near(test_mean(block, hypot(p.x, p.z)), (4 * 0.5 + 4 * sqrt(0.5)) / 9, 0.01);
    test_world_destroy(&world);
}

static void a_moving_collider_pushes_cloth_and_never_swallows_it(void **state) {
    (void)state;
    test_world world = body(
        "'type': 'cloth', 'columns': 7, 'rows': 7, 'substeps': 3", LEVEL,
        "'ball': {'type': 'collide', 'friction': 1, 'shape': {'type': 'sphere', 'radius': 0.4, 'center': [0, 0, -1]}}");
    test_world_request(&world, "PUT", SYSTEM "/operators/ball/shape/center?over=1", "[0, 0, 2]");
    for (int tick = 1; tick <= 60; tick++) {
        test_particles cloth = after(&world, 1);
        assert_true(test_mean(cloth, hypot(hypot(p.x, p.y), p.z + 1 - tick / 20.0) > 0.399) == 1);
    }
    assert_true(test_particles_of(&world, NULL).at[24].z > 2.39);
    test_world_destroy(&world);
}

static void rules_cut_bodies_and_make_them(void **state) {
    (void)state;
    test_world world = body("'type': 'rope', 'points': 5, " HUNG, DOWN, GRAVITY);
    test_world_request(&world, "PUT", "/effects/effect/systems/scrap",
                       "{'emitters': {'one': {'life': 9}}, 'interaction': {'type': 'cloth', 'columns': 3, 'rows': 2}}");
    test_world_run(&world, 10);
    test_world_request(&world, "PUT", SYSTEM "/rules",
                       "{'cut': {'do': 'kill', 'when': {'type': 'enter', 'region': {'type': 'sphere', 'radius': 0.1, "
                       "'center': [0, -0.5, 0]}}},"
                       " 'shed': {'when': {'type': 'death'}, 'do': 'spawn', 'into': 'scrap'}}");
    test_particles rope = after(&world, 31);
    assert_true(rope.count == 4 && bonds_in(&world) == 2 && test_particles_of(&world, "scrap").count == 6);
    assert_near(rope.at[1].y, -0.25, 0.001);
    assert_near(rope.at[2].y, -0.75 - G / 8, 0.02);
    test_world_destroy(&world);
}

static void a_body_counts_as_all_its_points(void **state) {
    (void)state;
    test_world world = body("'type': 'cloth', 'columns': 30, 'rows': 20, 'substeps': 1", "'rate': 240", "");
    const mote_scene *scene = mote_world_scene(world.world);
    assert_true(mote_estimate_effect(scene, scene->effects.entries[0].item.value).particles >= 600.0 * 240 * 1000);
    test_world_request(&world, "PUT", SYSTEM "/capacity", "1799");
    assert_int_equal(after(&world, 2).count, 1200);
    assert_int_equal(bonds_in(&world), 2 * (29 * 20 + 30 * 19));
    test_world_destroy(&world);
}

static void extremes_stay_finite(void **state) {
    (void)state;
    const char *const bodies[] = {
        "'type': 'rope', 'length': 0.001, 'points': 9, 'stiffness': 1e12, 'bending': 1e12, 'substeps': 1, 'yield': 0",
        "'type': 'cloth', 'columns': 4, 'rows': 4, 'stiffness': 1e12, 'bending': 1e12, 'sail': 1000, 'substeps': 64",
        "'type': 'cloth', 'columns': 4, 'rows': 4, 'width': 1e4, 'stiffness': 0.001, 'sail': 1000, 'strength': 0",
        "'type': 'soft', 'columns': 3, 'rows': 3, 'layers': 2, 'stiffness': 1e12, 'damping': 1e4, 'bend_yield': 0",
    };
    for (size_t i = 0; i < 2 * MOTE_COUNT_OF(bodies); i++) {
        test_world world = body(
            test_format("%s, 'pins': {'a': {}, 'b': {'from': [1, 1, 1], 'offset': [1e6, -1e6, 0]}}", bodies[i / 2]),
            i % 2 ? "'mass': 0.001, 'wind_response': 100" : "'mass': 1e6",
            "'gale': {'type': 'wind', 'velocity': [1e6, 0, 1e6], 'rate': 1000, 'gust': 10},"
            " 'floor': {'type': 'collide', 'frame': 'effect', 'shape': {'type': 'plane'}}");
        for (int round = 0; round < 4; round++) {
            test_particles all = after(&world, 4);
            assert_true(all.count && test_mean(all, isfinite(p.x + p.y + p.z + p.speed)) == 1);
            test_world_request(&world, "PUT", "/effects/effect/scale", round % 2 ? "0.0001" : "10000");
        }
        test_world_destroy(&world);
    }
}

/* So many are solved in several groups. */
static void each_of_many_ropes_falls_as_one_does_alone(void **state) {
    (void)state;
    const char *rope = "'type': 'rope', 'length': 1, 'points': 21, " HUNG;
    const char *floor = GRAVITY ", 'floor': {'type': 'collide', 'shape': {'type': 'plane', 'center': [0, -0.3, 0]}}";
    test_world alone = body(rope, LEVEL, floor), many = body(rope, LEVEL, floor);
    test_world_request(&many, "PUT", SYSTEM "/emitters/one/bursts/b/count", "450");
    test_particles one = after(&alone, 25), all = after(&many, 25);
    assert_int_equal(all.count, 450 * one.count);
    assert_near(one.at[one.count - 1].y, -0.3, 0.01);
    for (uint32_t i = 0; i < all.count; i++)
        assert_memory_equal(all.at[i].channel, one.at[i % one.count].channel, MOTE_AGE * sizeof(mote_word));
    test_world_destroy(&alone);
    test_world_destroy(&many);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hanging_chain_is_a_catenary),
        cmocka_unit_test(a_pendulum_keeps_its_period_far_from_the_origin_too),
        cmocka_unit_test(stiffness_and_bending_are_in_newtons_a_metre),
        cmocka_unit_test(the_top_bond_breaks_at_its_stated_load),
        cmocka_unit_test(a_wire_stays_bent_only_past_its_yield),
        cmocka_unit_test(a_bond_stays_stretched_only_past_its_yield),
        cmocka_unit_test(pins_follow_their_effects_until_they_let_go),
        cmocka_unit_test(a_sheet_falls_at_the_speed_that_its_sail_allows),
        cmocka_unit_test(a_soft_block_lands_and_regains_its_shape),
        cmocka_unit_test(a_moving_collider_pushes_cloth_and_never_swallows_it),
        cmocka_unit_test(rules_cut_bodies_and_make_them),
        cmocka_unit_test(a_body_counts_as_all_its_points),
        cmocka_unit_test(extremes_stay_finite),
        cmocka_unit_test(each_of_many_ropes_falls_as_one_does_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
