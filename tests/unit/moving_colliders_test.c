/* Colliders that move, turn and grow, against mechanics. sides_test.c tries to get particles through them. */
#include "tests/support/effects.h"

#define LIFT "'lift': {'type': 'box', 'size': [8, 0.2, 8], 'position': [0, -0.1, 0]}"
#define ON_PROPS(surface) "'c': {'type': 'collide', 'shape': {'type': 'props'}, " surface "}"
#define SPREAD "'shape': {'type': 'disc', 'center': [0, 0.2, 0]}, 'speed': 0"
#define TANK "'tank': {'type': 'collide', 'shape': {'type': 'box', 'size': [0.8, 2, 0.8], 'center': [0, 1, 0]}}"
#define POOL BURST(256) "'shape': {'type': 'box', 'size': [0.7, 0.5, 0.7], 'center': [0, 0.3, 0]}, 'speed': 0"

static test_world stage(const char *props, const char *emitter, const char *operators, const char *more) {
    return test_world_create(
        test_format("{'props': {%s}, 'effects': {'fx': {'systems': {'s': {%s 'emitters': {'e': {%s}}, "
                    "'operators': {%s}}}}}}",
                    props, more, emitter, operators),
        NULL, NULL);
}

static test_particles after(test_world *world, uint32_t ticks) {
    test_world_run(world, ticks);
    return test_particles_of(world, NULL);
}

static void a_rising_floor_lifts_what_lies_on_it(void **state) {
    (void)state;
    test_world world = stage(LIFT, BURST(100) SPREAD, GRAVITY "," ON_PROPS("'bounce': 0"), "");
    test_world_run(&world, 60);
    test_world_request(&world, "PUT", "/props/lift/position?over=2", "[0, 0.9, 0]");
    for (int tick = 1; tick <= 120; tick++) {
        test_particles all = after(&world, 1);
        assert_near(test_mean(all, fabs(p.y - tick / 120.0)), 0, 3e-4);
        assert_near(test_mean(all, fabs(p.vy - 0.5)), 0, 1e-3);
    }
    test_particles all = after(&world, 60);
    assert_near(test_mean(all, fabs(p.y - 1) + p.speed), 0, 3e-4);
    test_world_destroy(&world);
}

static void a_floor_that_jumps_lifts_and_gives_no_speed(void **state) {
    (void)state;
    const double heights[] = {0.001, 0.5, 30};
    for (size_t i = 0; i < MOTE_COUNT_OF(heights); i++) {
        test_world world = stage(LIFT, BURST(100) SPREAD, GRAVITY "," ON_PROPS("'bounce': 0.5"), "");
        test_world_run(&world, 120);
        test_world_request(&world, "PUT", "/props/lift/position/1", test_format("%g", heights[i] - 0.1));
        test_particles all = after(&world, 1);
        assert_near(test_mean(all, fabs(p.y - heights[i])), 0, 1e-3);
        assert_near(test_mean(all, p.speed), 0, 0.05);
        test_world_destroy(&world);
    }
}

/* A wall at u that meets a particle at v sends it off at u + e (u - v). */
static void a_bounce_is_relative_to_the_surface(void **state) {
    (void)state;
    const struct {
        const char *prop, *path, *value;
        double speed;
    } walls[] = {
        {"{'type': 'box'}", "position", "[3, 0, 0]", 3},
        {"{'type': 'box', 'size': [0.001, 1, 1]}", "position", "[90, 0, 0]", 90},
        {"{'type': 'box'}", "size", "[7, 1, 1]", 3},
        {"{'type': 'sphere'}", "radius", "4.5", 4},
        {"{'type': 'cylinder'}", "radius", "2.5", 2},
        {"{'type': 'tube'}", "radius", "2.5", 2},
        {"{'type': 'plane', 'rotation': [0, 0, -90]}", "position", "[2, 0, 0]", 2},
    };
    for (size_t i = 0; i < MOTE_COUNT_OF(walls); i++) {
        test_world world =
            stage(test_format("'wall': %s", walls[i].prop),
                  BURST(1) AT(1.5, 0, 0) "'direction': [-1, 0, 0], 'speed': 1", ON_PROPS("'bounce': 0.5"), "");
        test_world_request(&world, "PUT", test_format("/props/wall/%s?over=1", walls[i].path), walls[i].value);
        assert_near(after(&world, 50).at[0].vx, walls[i].speed + 0.5 * (walls[i].speed + 1), 2e-3 * walls[i].speed);
        test_world_destroy(&world);
    }
}

static void a_turning_paddle_strikes_at_the_speed_of_its_face(void **state) {
    (void)state;
    test_world world = stage("'paddle': {'type': 'box', 'size': [6, 0.01, 1], 'rotation': [0, 0, -30]}",
                             BURST(1) AT(2, 0, 0) "'speed': 0", ON_PROPS("'bounce': 1"), "");
    test_world_request(&world, "PUT", "/props/paddle/rotation?over=1", "[0, 0, 30]");
    test_particle struck = after(&world, 35).at[0];
    assert_near(struck.vy, 2 * 2 * M_PI / 3, 0.01);
    assert_near(struck.vx, 0, 0.1);
    test_world_destroy(&world);
}

/* On a belt at speed u, friction gives mu g until the slip ends, u² / 2 mu g behind. */
static void friction_brings_a_particle_up_to_a_belts_speed(void **state) {
    (void)state;
    test_world world =
        stage(LIFT, BURST(1) AT(0, 0.01, 0) "'speed': 0", GRAVITY "," ON_PROPS("'bounce': 0, 'friction': 0.4"), "");
    test_world_run(&world, 30);
    test_world_request(&world, "PUT", "/props/lift/position/0?over=2", "4");
    assert_near(after(&world, 15).at[0].vx, 0.4 * 10 * 0.25, 0.02);
    test_particle carried = after(&world, 75).at[0];
    assert_near(carried.vx, 2, 1e-3);
    assert_near(carried.x, 3 - 0.5, 0.03);
    test_world_destroy(&world);
}

static void a_turntable_carries_within_its_grip_and_throws_off_beyond(void **state) {
    (void)state;
    for (int grips = 0; grips < 2; grips++) {
        test_world world = stage("'table': {'type': 'cylinder', 'radius': 1.5, 'position': [0, -0.5, 0]}",
                                 BURST(1) AT(1, 0.01, 0) "'speed': 0",
                                 grips ? GRAVITY "," ON_PROPS("'bounce': 0, 'friction': 10")
                                       : GRAVITY "," ON_PROPS("'bounce': 0, 'friction': 0.2"),
                                 "");
        test_world_run(&world, 30);
        test_world_request(&world, "PUT", "/props/table/rotation?over=1", "[0, 150, 0]");
        test_particle p = after(&world, 60).at[0];
        if (grips)
            assert_near(hypot(p.x - cos(M_PI * 5 / 6), p.z + sin(M_PI * 5 / 6)), 0, 0.05);
        else
            assert_true(hypot(p.x, p.z) > 1.2);
        test_world_destroy(&world);
    }
}

static void what_is_stuck_goes_with_its_collider(void **state) {
    (void)state;
    const char *const eases[] = {"?over=1", ""};
    for (size_t i = 0; i < MOTE_COUNT_OF(eases); i++) {
        test_world world = stage("'ball': {'type': 'sphere'}, 'other': {'type': 'box', 'position': [0, 0, 9]}",
                                 BURST(1) AT(0, 1, 0) "'speed': 0", GRAVITY "," ON_PROPS("'stick': 1"), "");
        test_world_run(&world, 30);
        test_world_request(
            &world, "PATCH", test_format("/props%s", eases[i]),
            "{'ball': {'position': [3, 0, 0], 'rotation': [0, 0, 90], 'radius': 1}, 'other': {'position': [0, 5, 9]}}");
        test_particle p = after(&world, 90).at[0];
        assert_near(hypot(hypot(p.x - 2, p.y), p.z) + p.speed, 0, 1e-3);
        test_world_destroy(&world);
    }
}

static void a_jump_takes_along_what_a_collider_holds_or_grips(void **state) {
    (void)state;
    const char *const holders[][2] = {
        {LIFT, ON_PROPS("'friction': 1, 'bounce': 0")},
        {"'lift': {'type': 'box', 'size': [8, 2, 8], 'position': [0, 0.9, 0]}", ON_PROPS("'bounce': 0")}};
    for (size_t i = 0; i < MOTE_COUNT_OF(holders); i++) {
        test_world world = stage(holders[i][0], BURST(50) SPREAD, test_format(GRAVITY ", %s", holders[i][1]), "");
        test_particles before = after(&world, 60);
        test_world_request(&world, "PUT", "/props/lift/position/0", "20");
        test_particles moved = after(&world, 5);
        for (uint32_t n = 0; n < moved.count; n++)
            assert_near(hypot(moved.at[n].x - 20 - before.at[n].x, moved.at[n].y - before.at[n].y) + moved.at[n].speed,
                        0, 1e-3);
        test_world_destroy(&world);
    }
}

static void settled_snow_stays_where_it_fell_as_its_effect_moves_on(void **state) {
    (void)state;
    test_world world = test_world_create("{'preset': 'snow', 'prewarm': 15}", NULL, NULL);
    test_world_request(&world, "PATCH", "/effects/effect?over=1", "{'position': [9, 1, 0], 'rotation': [0, 90, 0]}");
    test_particles all = after(&world, 30);
    assert_true(test_mean(all, p.channel[MOTE_STUCK].bits != 0) > 0.05);
    assert_near(test_mean(all, p.channel[MOTE_STUCK].bits ? hypot(p.vx, p.vz) + fabs(p.y - 0.5) : 0), 0, 1e-3);
    test_world_destroy(&world);
}

static void a_local_space_that_sinks_leaves_its_particles_on_the_floor(void **state) {
    (void)state;
    const char *const eases[] = {"?over=1", ""};
    for (size_t i = 0; i < MOTE_COUNT_OF(eases); i++) {
        test_world world = stage(LIFT, BURST(50) SPREAD, GRAVITY "," ON_PROPS("'bounce': 0"), "'space': 'local',");
        test_world_run(&world, 30);
        test_world_request(&world, "PUT", test_format("/effects/fx/position%s", eases[i]), "[0, -2, 0]");
        test_particles all = after(&world, 150);
        assert_near(test_mean(all, fabs(p.y)), 0, 1e-3);
        test_world_destroy(&world);
    }
}

static void births_stay_inside_a_container_that_races_along_with_their_emitter(void **state) {
    (void)state;
    test_world world =
        stage("", "'rate': 600, 'speed': 3, 'spread': 180, 'life': 9",
              "'jar': {'type': 'collide', 'frame': 'effect', 'shape': {'type': 'sphere', 'radius': 0.2}}", "");
    test_world_request(&world, "PUT", "/effects/fx/position?over=1", "[100, 0, 0]");
    test_particles all = after(&world, 54);
    assert_int_equal(all.count, 540);
    assert_near(test_mean(all, hypot(hypot(p.x - 90, p.y), p.z) > 0.2001), 0, 0);
    test_world_destroy(&world);
}

static void splashes_start_on_the_struck_side_of_a_turning_plane(void **state) {
    (void)state;
    test_world world = test_world_create(
        "{'props': {'flap': {'type': 'plane'}}, 'operators': {" ON_PROPS(
            "'bounce': 0") "}, 'effects': {'fx': {'systems': {"
                           "'rain': {'emitters': {'e': {'shape': {'type': 'disc', 'center': [0, 3, 0]}, 'direction': "
                           "[1, -1, 0], 'speed': 30, 'spread': 30, 'rate': 600}},"
                           "'rules': {'r': {'when': {'type': 'collision'}, 'into': 'spray', 'count': 1}}},"
                           "'spray': {'emitters': {'e': {'speed': 0, 'life': 9}}}}}}}",
        NULL, NULL);
    test_world_request(&world, "PUT", "/props/flap/rotation?over=0.5", "[0, 0, 45]");
    test_world_run(&world, 31);
    test_particles spray = test_particles_of(&world, "spray");
    assert_true(spray.count > 100);
    assert_near(test_mean(spray, p.y < p.x), 0, 0);
    test_world_destroy(&world);
}

static void one_sided_holds_for_every_shape(void **state) {
    (void)state;
    const char *const shapes[] = {"'type': 'disc'", "'type': 'model'", "'type': 'props', 'prop': 'ball'",
                                  "'type': 'props', 'prop': 'ground'"};
    for (size_t i = 0; i < MOTE_COUNT_OF(shapes); i++)
        for (int from_above = 0; from_above < 2; from_above++) {
            test_world world =
                stage("'ball': {'type': 'sphere'}, 'ground': {'type': 'plane'}",
                      from_above ? BURST(1) AT(0, 1, 0) "'direction': [0, -1, 0], 'speed': 2"
                                 : BURST(1) AT(0, -0.05, 0) "'speed': 2",
                      test_format("'c': {'type': 'collide', 'one_sided': true, 'shape': {%s}}", shapes[i]), "");
            test_particle p = after(&world, 60).at[0];
            assert_true(from_above ? p.y > 0 : fabs(p.y - 1.95) < 1e-4);
            test_world_destroy(&world);
        }
}

/* In a tank at steady speed, a liquid lies as it does at rest. */
static void a_liquid_rides_in_a_moving_tank(void **state) {
    (void)state;
    test_world world = stage("", POOL, GRAVITY "," TANK, "'interaction': {'type': 'liquid', 'viscosity': 0.05},");
    test_particles resting = after(&world, 120);
    double depth = test_mean(resting, p.y);
    test_world_request(&world, "PUT", "/effects/fx/systems/s/operators/tank/shape/center?over=4", "[4, 3, 0]");
    test_particles moving = after(&world, 180);
    assert_near(test_mean(moving, p.x), 3, 0.01);
    assert_near(test_mean(moving, p.y), 1.5 + depth, 0.01);
    assert_near(test_mean(moving, hypot(p.vx - 1, p.vy - 0.5)), 0, 0.05);
    test_world_destroy(&world);
}

/* The tube is the pool's wall, and stands still. */
static void a_floor_that_jumps_lifts_a_pool_whole(void **state) {
    (void)state;
    const char *const floors[] = {"'type': 'plane'", "'type': 'water', 'radius': 4",
                                  "'type': 'box', 'size': [8, 0.002, 8]"};
    const double heights[] = {0.03, 0.2, 2};
    for (size_t i = 0; i < MOTE_COUNT_OF(floors) * MOTE_COUNT_OF(heights); i++) {
        test_world world =
            stage(test_format("'floor': {%s}, 'wall': {'type': 'tube', 'radius': 0.6, 'height': 20, 'thickness': 0.1}",
                              floors[i / MOTE_COUNT_OF(heights)]),
                  POOL, test_format(GRAVITY "," ON_PROPS("'friction': %zu"), i % 2),
                  "'interaction': {'type': 'liquid', 'viscosity': 0.05},");
        test_particles resting = after(&world, 120);
        double height = heights[i % MOTE_COUNT_OF(heights)], level = test_mean(resting, p.y) + height;
        test_world_request(&world, "PUT", "/props/floor/position/1", test_format("%g", height));
        test_particles lifted = after(&world, 5);
        assert_near(test_mean(lifted, p.y), level, 2e-3);
        assert_near(test_mean(lifted, p.speed), 0, 0.05);
        test_world_destroy(&world);
    }
}

static void the_ground_stays_still_under_a_scaled_effect_that_moves_or_grows(void **state) {
    (void)state;
    const char *const surfaces[] = {"'friction': 1", "'stick': 1"};
    const char *const changes[][2] = {{"/effects/fx/position?over=1", "[4, 0, -3]"},
                                      {"/effects/fx/scale?over=1", "0.5"}};
    for (size_t i = 0; i < 2 * MOTE_COUNT_OF(changes); i++) {
        test_world world =
            stage("", BURST(1) AT(1, 0.1, 0) "'speed': 0",
                  test_format(GRAVITY ", 'c': {'type': 'collide', 'bounce': 0, %s}", surfaces[i % 2]), "");
        test_world_request(&world, "PUT", "/effects/fx/scale", "2");
        test_world_run(&world, 30);
        test_world_request(&world, "PUT", changes[i / 2][0], changes[i / 2][1]);
        test_particle p = after(&world, 55).at[0];
        assert_near(hypot(hypot(p.x - 2, p.y), p.z) + p.speed, 0, 1e-3);
        test_world_destroy(&world);
    }
}

/* No replay reaches these, so they meet the whole of the floor's rise at once. */
static void what_lies_on_a_floor_that_rose_in_a_sleep_wakes_on_it(void **state) {
    (void)state;
    const char *const things[][2] = {{BURST(50) SPREAD, ""},
                                     {POOL, "'interaction': {'type': 'liquid', 'viscosity': 0.05},"},
                                     {BURST(1) AT(0, 0.6, 0) "'speed': 0",
                                      "'interaction': {'type': 'soft', 'columns': 3, 'rows': 3, 'layers': 3},"}};
    for (size_t i = 0; i < MOTE_COUNT_OF(things); i++) {
        test_world world = stage(LIFT, things[i][0], GRAVITY "," ON_PROPS("'bounce': 0, 'friction': 1"), things[i][1]);
        test_particles resting = after(&world, 180);
        test_world_request(&world, "PUT", "/props/lift/position?over=10", "[0, 2.9, 0]");
        assert_true(mote_world_wake(world.world, (uint64_t)600 * MOTE_TICK_RATE, NULL, NULL));
        test_particles woken = after(&world, 5);
        assert_int_equal(woken.count, resting.count);
        assert_near(test_mean(woken, p.y) - test_mean(resting, p.y), 3, 5e-3);
        assert_near(test_mean(woken, p.vy), 0, 0.05);
        test_world_destroy(&world);
    }
}

static void a_platform_carries_walkers_and_bodies(void **state) {
    (void)state;
    const char *const riders[] = {"{'type': 'crowd', 'ground': true, 'speed': 0, 'wander': 0}",
                                  "{'type': 'soft', 'columns': 3, 'rows': 3, 'layers': 3}"};
    for (size_t i = 0; i < MOTE_COUNT_OF(riders); i++) {
        test_world world = stage("'lift': {'type': 'box', 'size': [8, 0.2, 8], 'position': [0, 0.9, 0]}",
                                 BURST(1) AT(0, 1.6, 0) "'speed': 0", GRAVITY "," ON_PROPS("'friction': 2"),
                                 test_format("'interaction': %s,", riders[i]));
        test_particles before = after(&world, 120);
        test_world_request(&world, "PUT", "/props/lift/position?over=4", "[2, 1.9, 0]");
        test_particles moved = after(&world, 180);
        assert_near(test_mean(moved, p.x) - test_mean(before, p.x), 1.5, 0.05);
        assert_near(test_mean(moved, p.y) - test_mean(before, p.y), 0.75, 0.02);
        test_world_destroy(&world);
    }
}

static void particles_that_act_on_each_other_stick_and_lose_energy(void **state) {
    (void)state;
    const char *const solvers[] = {"'type': 'liquid'", "'type': 'rope', 'points': 2, 'length': 0.01",
                                   "'type': 'crowd', 'avoidance': 0, 'speed': 3, 'wander': 0"};
    for (size_t i = 0; i < MOTE_COUNT_OF(solvers); i++) {
        test_world world = stage("", BURST(1) AT(0, 0.5, 0) "'direction': [1, -1, 0], 'speed': 3",
                                 "'c': {'type': 'collide', 'stick': 1, 'energy_loss': 0.75}",
                                 test_format("'interaction': {%s},", solvers[i]));
        test_particles all = after(&world, 60);
        assert_near(test_mean(all, p.x), 0.5, 0.1);
        assert_near(test_mean(all, p.speed), 0, 0);
        assert_near(test_mean(all, p.a), 0.25, 0.005);
        test_world_destroy(&world);
    }
}

static void cloth_hangs_on_a_rail_thinner_than_its_mesh(void **state) {
    (void)state;
    const double radii[] = {0.01, 0.001};
    for (size_t i = 0; i < MOTE_COUNT_OF(radii); i++) {
        test_world world = stage(test_format("'rail': {'type': 'cylinder', 'radius': %g, 'height': 4, 'position': [0, "
                                             "1, 0], 'rotation': [90, 0, 0]}",
                                             radii[i]),
                                 BURST(1) AT(0, 1.3, 0) "'speed': 0", GRAVITY "," ON_PROPS("'friction': 0.5"),
                                 "'interaction': {'type': 'cloth', 'rotation': [90, 0, 0]},");
        test_world_run(&world, 120);
        test_world_request(&world, "PUT", "/props/rail/position/1?over=1", "2");
        test_particles all = after(&world, 120);
        /* Its halves hang half a metre each, so its middle is a quarter of a metre down. */
        assert_near(test_mean(all, p.y), 2 - 0.25, 0.05);
        test_world_destroy(&world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rising_floor_lifts_what_lies_on_it),
        cmocka_unit_test(a_floor_that_jumps_lifts_and_gives_no_speed),
        cmocka_unit_test(a_bounce_is_relative_to_the_surface),
        cmocka_unit_test(a_turning_paddle_strikes_at_the_speed_of_its_face),
        cmocka_unit_test(friction_brings_a_particle_up_to_a_belts_speed),
        cmocka_unit_test(a_turntable_carries_within_its_grip_and_throws_off_beyond),
        cmocka_unit_test(what_is_stuck_goes_with_its_collider),
        cmocka_unit_test(a_jump_takes_along_what_a_collider_holds_or_grips),
        cmocka_unit_test(settled_snow_stays_where_it_fell_as_its_effect_moves_on),
        cmocka_unit_test(a_local_space_that_sinks_leaves_its_particles_on_the_floor),
        cmocka_unit_test(births_stay_inside_a_container_that_races_along_with_their_emitter),
        cmocka_unit_test(splashes_start_on_the_struck_side_of_a_turning_plane),
        cmocka_unit_test(one_sided_holds_for_every_shape),
        cmocka_unit_test(a_liquid_rides_in_a_moving_tank),
        cmocka_unit_test(a_floor_that_jumps_lifts_a_pool_whole),
        cmocka_unit_test(the_ground_stays_still_under_a_scaled_effect_that_moves_or_grows),
        cmocka_unit_test(what_lies_on_a_floor_that_rose_in_a_sleep_wakes_on_it),
        cmocka_unit_test(a_platform_carries_walkers_and_bodies),
        cmocka_unit_test(particles_that_act_on_each_other_stick_and_lose_energy),
        cmocka_unit_test(cloth_hangs_on_a_rail_thinner_than_its_mesh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
