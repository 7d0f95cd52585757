/* Each behaviour of a crowd, against a closed form or against the same crowd without it. */
#include "tests/support/broadcast.h"
#include "tests/support/effects.h"
#include "tests/support/snapshots.h"

/* A crowd's fields with every urge switched off but those that a test adds as goals. */
#define LONERS "'separation': 0, 'alignment': 0, 'cohesion': 0, 'wander': 0"
#define SCATTERED(count, edge)                                                                                         \
    BURST(count) "'spread': 180, 'shape': {'type': 'box', 'size': [" #edge "," #edge "," #edge "]}"
#define ALONG_X BURST(1) "'direction': [1, 0, 0]"
#define OBSTACLE(shape) "'o': {'type': 'collide', 'shape': {" shape "}}"

static const char *crowd_of(const char *emitter, const char *crowd, const char *operators) {
    return test_format("{'systems': {'s': {'emitters': {'e': {%s}}, 'interaction': {'type': 'crowd', %s}, "
                       "'operators': {%s}}}}",
                       emitter, crowd, operators);
}

static test_particles crowd_after(uint32_t ticks, const char *emitter, const char *crowd, const char *operators) {
    return test_particles_after(crowd_of(emitter, crowd, operators), ticks, NULL);
}

static double distance_to(test_particle p, double x, double y, double z) {
    return sqrt(pow(p.x - x, 2) + pow(p.y - y, 2) + pow(p.z - z, 2));
}

/* The length of the mean heading: 1 when all go one way, and about 1 / sqrt(count) when they go any way. */
static double polarisation(test_particles all) {
    return sqrt(pow(test_mean(all, p.vx / p.speed), 2) + pow(test_mean(all, p.vy / p.speed), 2) +
                pow(test_mean(all, p.vz / p.speed), 2));
}

static double mean_gap(test_particles all) {
    double sum = 0;
    for (const test_particle *p = all.at; p < all.at + all.count; p++) {
        double least = INFINITY;
        for (const test_particle *other = all.at; other < all.at + all.count; other++)
            least = other == p ? least : fmin(least, distance_to(*other, p->x, p->y, p->z));
        sum += least;
    }
    return sum / all.count;
}

static double spread_of(test_particles all) {
    double x = test_mean(all, p.x), y = test_mean(all, p.y), z = test_mean(all, p.z);
    return test_mean(all, distance_to(p, x, y, z));
}

static void a_scattered_shoal_aligns(void **state) {
    (void)state;
    assert_true(polarisation(crowd_after(1, SCATTERED(200, 2), "'sight': 1.5", "")) < 0.2);
    assert_true(polarisation(crowd_after(480, SCATTERED(200, 2), "'sight': 1.5", "")) > 0.95);
    assert_true(polarisation(crowd_after(480, SCATTERED(200, 2), "'sight': 1.5, 'alignment': 0", "")) < 0.4);
}

static void separation_keeps_room_and_cohesion_keeps_company(void **state) {
    (void)state;
    const char *packed = BURST(60) "'shape': {'type': 'sphere', 'radius': 0.1}";
    assert_true(mean_gap(crowd_after(300, packed, "'spacing': 0.3", "")) > 0.25);
    assert_true(mean_gap(crowd_after(300, packed, "'spacing': 0.3, 'separation': 0", "")) < 0.1);
    assert_true(spread_of(crowd_after(300, SCATTERED(60, 1), "'sight': 3, 'alignment': 0, 'cohesion': 4", "")) < 1);
    assert_true(spread_of(crowd_after(300, SCATTERED(60, 1), "'sight': 3, 'alignment': 0, 'cohesion': 0", "")) > 4);
}

static void a_member_does_not_follow_what_is_behind_its_view(void **state) {
    (void)state;
    const char *pair = ALONG_X "}, 'f': {" AT(-0.5, 0, 0.1) ALONG_X;
    test_particles all = crowd_after(2, pair, "'sight': 1, 'wander': 0, 'view': 90", "");
    assert_true(all.at[0].vz == 0 && all.at[1].vz < 0);
    assert_true(crowd_after(2, pair, "'sight': 1, 'wander': 0, 'view': 180", "").at[0].vz > 0);
}

static void members_cruise_at_their_own_speeds_and_meander(void **state) {
    (void)state;
    test_particles all = crowd_after(180, BURST(500) "'speed': 0", LONERS ", 'speed': {'mean': 2, 'var': 1}", "");
    assert_near(test_mean(all, p.speed), 2, 0.08);
    assert_near(test_mean(all, p.speed < 1.5), 0.25, 0.06);
    assert_true(polarisation(all) < 0.15);
    assert_near(polarisation(crowd_after(120, BURST(50) "'speed': 1", LONERS, "")), 1, 1e-6);
    all = crowd_after(120, BURST(50) "'speed': 1", "'separation': 0, 'alignment': 0, 'cohesion': 0, 'wander': 1", "");
    assert_true(polarisation(all) < 0.8);
    assert_near(crowd_after(120, BURST(1) "'direction': [1, 1, 0]", LONERS ", 'level': 1", "").at[0].vy, 0, 0.01);
}

static void the_tightest_turn_has_radius_speed_squared_over_agility(void **state) {
    (void)state;
    test_particle p = crowd_after(95, ALONG_X ", 'speed': 2",
                                  LONERS ", 'speed': 2, 'agility': 2, "
                                         "'goals': {'g': {'type': 'seek', 'target': [-1000, 0, 0.1], 'weight': 9}}",
                                  "")
                          .at[0];
    assert_near(distance_to(p, 0, 0, 2), 2, 0.02);
    assert_near(atan2(p.vz, p.vx), M_PI / 2, 0.02);
    assert_near(p.speed, 2, 1e-4);
}

static void seekers_stop_at_a_target_or_roam_near_it(void **state) {
    (void)state;
    test_particles all = crowd_after(
        900, SCATTERED(20, 4), LONERS ", 'goals': {'g': {'type': 'seek', 'target': [3, 1, 0], 'stop': true}}", "");
    assert_near(test_mean(all, distance_to(p, 3, 1, 0) + p.speed), 0, 0.01);
    all = crowd_after(900, SCATTERED(100, 1), LONERS ", 'goals': {'g': {'type': 'seek', 'radius': 3}}", "");
    assert_near(test_mean(all, distance_to(p, 0, 0, 0) < 4 && fabs(p.speed - 1) < 1e-3), 1, 0);
    assert_true(spread_of(all) > 1.5);
}

static void members_sprint_from_a_threat_and_those_far_off_ignore_it(void **state) {
    (void)state;
    const char *afraid = LONERS ", 'goals': {'g': {'type': 'flee', 'radius': 9, 'sprint': 3}}";
    test_particles all = crowd_after(120, SCATTERED(50, 1), afraid, "");
    assert_near(test_mean(all, p.speed), 3, 0.05);
    assert_true(test_mean(all, (p.x * p.vx + p.y * p.vy + p.z * p.vz) / distance_to(p, 0, 0, 0) / p.speed) > 0.9);
    assert_near(distance_to(crowd_after(60, AT(0, 10, 0) ALONG_X, afraid, "").at[0], 1, 10, 0), 0, 1e-4);
}

static void a_goal_is_heeded_only_in_its_region(void **state) {
    (void)state;
    const char *crowd = LONERS ", 'goals': {'g': {'type': 'seek', 'target': [2, 999, 0], "
                               "'region': {'type': 'plane', 'center': [2, 0, 0], 'normal': [-1, 0, 0]}}}";
    assert_near(crowd_after(119, ALONG_X, crowd, "").at[0].vy, 0, 0);
    assert_near(crowd_after(240, ALONG_X, crowd, "").at[0].vy, 1, 0.01);
}

static void followers_lap_a_path_that_crosses_itself_and_stop_at_an_open_end(void **state) {
    (void)state;
    const char *eight = LONERS ", 'goals': {'g': {'type': 'follow', 'radius': 0.3, 'closed': true, "
                               "'points': [[-2, 0, -2], [2, 0, 2], [2, 0, -2], [-2, 0, 2]]}}";
    test_world world = test_world_create(crowd_of(BURST(1) "'direction': [1, 0, 1]", eight, ""), NULL, NULL);
    const double corners[][2] = {{2, 2}, {2, -2}, {-2, 2}, {-2, -2}}, lap = 8 + 8 * M_SQRT2;
    uint32_t reached = 0;
    for (int tick = 0; tick < 2 * lap * 60; tick++) {
        test_world_run(&world, 1);
        test_particle p = test_only_particle(&world, NULL);
        assert_true(fmin(fabs(fabs(p.x) - 2), fabs(fabs(p.x) - fabs(p.z)) / M_SQRT2) < 0.45);
        reached += distance_to(p, corners[reached % 4][0], 0, corners[reached % 4][1]) < 0.6;
    }
    assert_in_range(reached, 8, 9);
    test_world_destroy(&world);
    test_particles all =
        crowd_after(1200, SCATTERED(20, 1),
                    LONERS ", 'goals': {'g': {'type': 'follow', 'points': [[0, 0, 0], [4, 0, 0], [4, 3, 0]]}}", "");
    assert_near(test_mean(all, distance_to(p, 4, 3, 0) + p.speed), 0, 0.02);
}

/* Whether a ball of radius 1 round (x, 0, 0) stands between the particle and (0, 0, 6). */
static bool is_screened(test_particle p, double x) {
    double length = distance_to(p, 0, 0, 6), along = (x * p.x - 6 * (p.z - 6)) / length;
    return along < length && x * x + 36 - along * along < 1;
}

static void members_hide_behind_the_nearest_obstacle(void **state) {
    (void)state;
    const char *hiding = "'spacing': 0.15, 'cohesion': 0, 'goals': {'g': {'type': 'hide', 'from': [0, 0, 6]}}";
    const char *members = BURST(40) "'spread': 180, 'shape': {'type': 'box', 'size': [8, 1, 1], 'center': [0, 0, 3]}";
    test_particles all = crowd_after(900, members, hiding,
                                     "'a': {'type': 'collide', 'shape': {'type': 'sphere', 'center': [-3, 0, 0]}}, "
                                     "'b': {'type': 'collide', 'shape': {'type': 'sphere', 'center': [3, 0, 0]}}, "
                                     "'tank': {'type': 'collide', 'shape': {'type': 'box', 'size': [30, 30, 30]}}, "
                                     "'floor': {'type': 'collide', 'shape': {'type': 'plane', 'center': [0, -5, 0]}}");
    assert_near(test_mean(all, is_screened(p, -3) || is_screened(p, 3)), 1, 0);
    assert_near(test_mean(all, p.x > 0), 0.5, 0.25);
    assert_true(test_mean(crowd_after(300, members, hiding, ""), distance_to(p, 0, 0, 6)) > 7);
}

static uint32_t collisions_on_the_way(const char *fields) {
    test_world world = test_world_create(
        test_format("{'systems': {'s': {'emitters': {'e': {" BURST(
                        50) "'direction': [1, 0, 0], 'shape': {'type': "
                            "'sphere', 'radius': 0.6}}, 'head-on': {" ALONG_X
                            "}}, 'interaction': {'type': 'crowd', " LONERS ", %s, "
                            "'goals': {'g': {'type': 'seek', 'target': [100, 0, 0]}}}, "
                            "'operators': {" OBSTACLE(
                                "'type': 'sphere', 'center': [4, 0, 0]") "}, "
                                                                         "'rules': {'r': {'when': {'type': "
                                                                         "'collision'}, 'do': 'kill'}}}}}",
                    fields),
        NULL, NULL);
    test_world_run(&world, 540);
    test_particles all = test_particles_of(&world, NULL);
    for (uint32_t i = 0; i < all.count; i++)
        assert_true(all.at[i].x > 6);
    test_world_destroy(&world);
    return 51 - all.count;
}

static void members_steer_round_an_obstacle_and_rules_see_those_that_do_not(void **state) {
    (void)state;
    assert_int_equal(collisions_on_the_way("'ground': false"), 0);
    assert_int_equal(collisions_on_the_way("'ground': true"), 0);
    assert_int_equal(collisions_on_the_way("'avoidance': 0"), 51);
}

static void walkers_keep_to_the_ground_and_go_over_a_hill(void **state) {
    (void)state;
    test_particles all = crowd_after(90, SCATTERED(100, 4), "'ground': true", GRAVITY);
    assert_near(test_mean(all, fabs(p.y) + fabs(p.vy)), 0, 1e-3);
    const char *land =
        OBSTACLE("'type': 'cone', 'radius': 2, 'height': 1, 'center': [3, 0.5, 0]") ", "
                                                                                    "'floor': {'type': 'collide', "
                                                                                    "'shape': {'type': 'plane'}}";
    test_world world = test_world_create(crowd_of(AT(0, 0, 0.5) ALONG_X, LONERS ", 'ground': true", land), NULL, NULL);
    for (int tick = 1; tick <= 360; tick++) {
        test_world_run(&world, 1);
        test_particle p = test_only_particle(&world, NULL);
        double out = hypot(p.x - 3, p.z);
        assert_near(p.x, tick / 60.0, 1e-3);
        assert_near(p.y, fmax(1 - out / 2, 0), 1e-3);
        if (out < 1.9)
            assert_near(p.vy, -0.5 * (p.x - 3) / out, 0.02);
    }
    test_world_destroy(&world);
}

static void a_scenes_force_pushes_a_crowd(void **state) {
    (void)state;
    test_world world = test_world_create(crowd_of(ALONG_X, LONERS ", 'agility': 0", ""), NULL, NULL);
    test_world_run(&world, 1);
    test_world_request(&world, "PUT", "/operators/fan", "{'type': 'wind', 'velocity': [0, 0, 2]}");
    test_world_run(&world, 60);
    assert_near(test_only_particle(&world, NULL).vz, 2 * (1 - exp(-1)), 0.01);
    assert_near(test_only_particle(&world, NULL).vx, exp(-1), 0.01);
    test_world_destroy(&world);
}

#define BUSY                                                                                                           \
    "'systems': {'s': {'space': '%s', 'emitters': {'e': {'rate': 150, 'life': {'mean': 1, 'var': 0.5}, 'spread': "     \
    "180, "                                                                                                            \
    "'shape': {'type': 'sphere', 'center': [0, 1, 0]}}}, 'interaction': {'type': 'crowd', 'ground': %s, 'goals': {"    \
    "'a': {'type': 'flee', 'from': [1, 0, 0], 'frame': 'effect'}, "                                                    \
    "'b': {'type': 'follow', 'points': [[0, 0, 0], [2, 1, 0], [0, 0, 2]], 'frame': 'effect'}}}}}"

static void a_moved_turned_and_scaled_crowd_keeps_its_shape(void **state) {
    (void)state;
    for (int variant = 0; variant < 4; variant++) {
        const char *space = variant % 2 ? "local" : "world", *ground = variant / 2 ? "true" : "false";
        test_particles plain = test_particles_after(test_format("{" BUSY "}", space, ground), 20, NULL);
        test_particles moved = test_particles_after(
            test_format("{'scale': 4, 'position': [4, 0, 0], 'rotation': [0, 0, 90], " BUSY "}", space, ground), 20,
            NULL);
        for (uint32_t i = 0; i < plain.count; i++) {
            test_particle p = plain.at[i];
            assert_near(distance_to(moved.at[i], 4 - 4 * p.y, 4 * p.x, 4 * p.z), 0, 0.02);
        }
    }
}

static void a_crowd_travels_in_both_streams(void **state) {
    (void)state;
    test_broadcast broadcast = test_broadcast_create(test_document(test_format("{" BUSY "}", "world", "false")), NULL);
    test_broadcast_run(&broadcast, 100);
    test_broadcast_request(&broadcast, "PUT", "/effects/effect/systems/s/interaction/goals/a/from?over=1", "[0, 1, 0]");
    test_broadcast_run(&broadcast, 10);
    mote_replica *viewer = test_broadcast_join(&broadcast);
    test_broadcast_request(&broadcast, "DELETE", "/effects/effect/systems/s/interaction/goals/b", NULL);
    test_broadcast_run(&broadcast, 60);
    assert_true(mote_replica_read_stats(viewer)->hash_checks == 61 && mote_replica_read_stats(viewer)->particles > 100);
    test_broadcast_destroy(&broadcast);

    test_stream stream = test_stream_create(test_format("{" BUSY "}", "world", "true"));
    test_stream_follow(&stream, 40);
    test_stream_destroy(&stream);
}

static void a_crowd_born_at_one_point_stays_finite_and_parts(void **state) {
    (void)state;
    test_particles all = crowd_after(15, BURST(3000) "'speed': 0",
                                     "'sight': 10000, 'spacing': 10000, 'separation': 100, 'agility': 1000000", "");
    assert_int_equal(all.count, 3000);
    assert_near(test_mean(all, p.speed > 0 && p.speed <= 1.5), 1, 0);
    assert_true(spread_of(all) > 0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scattered_shoal_aligns),
        cmocka_unit_test(separation_keeps_room_and_cohesion_keeps_company),
        cmocka_unit_test(a_member_does_not_follow_what_is_behind_its_view),
        cmocka_unit_test(members_cruise_at_their_own_speeds_and_meander),
        cmocka_unit_test(the_tightest_turn_has_radius_speed_squared_over_agility),
        cmocka_unit_test(seekers_stop_at_a_target_or_roam_near_it),
        cmocka_unit_test(members_sprint_from_a_threat_and_those_far_off_ignore_it),
        cmocka_unit_test(a_goal_is_heeded_only_in_its_region),
        cmocka_unit_test(followers_lap_a_path_that_crosses_itself_and_stop_at_an_open_end),
        cmocka_unit_test(members_hide_behind_the_nearest_obstacle),
        cmocka_unit_test(members_steer_round_an_obstacle_and_rules_see_those_that_do_not),
        cmocka_unit_test(walkers_keep_to_the_ground_and_go_over_a_hill),
        cmocka_unit_test(a_scenes_force_pushes_a_crowd),
        cmocka_unit_test(a_moved_turned_and_scaled_crowd_keeps_its_shape),
        cmocka_unit_test(a_crowd_travels_in_both_streams),
        cmocka_unit_test(a_crowd_born_at_one_point_stays_finite_and_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
