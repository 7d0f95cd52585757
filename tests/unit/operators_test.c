/* Each operator that moves particles, against its closed form or a statistic. */
#include "tests/support/effects.h"

#include <string.h>

#define STILL BURST(1) "'speed': 0"
#define ALONG_X(speed) "'direction': [1, 0, 0], 'speed': " #speed

static void forces_and_drags_add_up(void **state) {
    (void)state;
    test_particle p = test_one_after(
        120, BURST(1) ALONG_X(10),
        GRAVITY ", 'lift': {'type': 'force', 'acceleration': [0, 6, 0]}, 'a': {'type': 'drag', 'rate': 0.25}, "
                "'b': {'type': 'drag', 'rate': 0.75, 'region': {'type': 'sphere', 'radius': 100}}");
    assert_near(p.vx, 1.353, 1e-3);
    assert_near(p.x, 8.647, 1e-3);
    assert_near(p.vy, -4 * (1 - exp(-2)), 1e-3);
}

static void wind_couples_by_response_over_mass(void **state) {
    (void)state;
    const char *wind = "'o': {'type': 'wind', 'velocity': [4, 0, 0], 'rate': 2}";
    test_particle p = test_one_after(60, STILL ", 'mass': 4, 'wind_response': 3", wind);
    assert_near(p.vx, 4 * (1 - exp(-1.5)), 1e-4);
    assert_near(p.x, 4 - 4 * (1 - exp(-1.5)) / 1.5, 1e-4);
    assert_near(test_one_after(60, BURST(1) "'wind_response': 0", wind).speed, 1, 1e-6);
    assert_near(test_one_after(2, STILL ", 'mass': 0.001, 'wind_response': 100", wind).vx, 4, 1e-4);
}

/* Particles that are held in place and take up the air's velocity at once would show nothing, so each is new. */
static double wind_at(double x, uint64_t tick) {
    const char *json = test_effect(test_format(STILL ", 'shape': {'type': 'point', 'center': [%g, 0, 0]}", x),
                                   "'o': {'type': 'wind', 'velocity': [2, 0, 0], 'rate': 1000, 'gust': 0.5, "
                                   "'gust_frequency': 0.5, 'gust_length': 12}");
    test_world world = test_world_create(json, &(mote_epoch_start){.tick = tick}, NULL);
    test_world_run(&world, 1);
    double speed = test_only_particle(&world, NULL).vx;
    test_world_destroy(&world);
    return speed;
}

static void gusts_are_bounded_smooth_and_travel_downwind_even_after_a_month(void **state) {
    (void)state;
    for (uint64_t start = 0; start <= 30ULL * 86400 * 60; start += 30ULL * 86400 * 60) {
        double sum = 0, square = 0;
        for (uint64_t i = 0; i < 200; i++) {
            uint64_t tick = start + 17 * i;
            double speed = wind_at(0, tick);
            assert_near(speed, 2, 1.0001);
            assert_near(wind_at(0, tick + 1), speed, 0.06);
            assert_near(wind_at(6, tick + 60), speed, 1e-3); /* 0.5 Hz × 12 m is 6 m/s */
            sum += speed;
            square += (speed - 2) * (speed - 2);
        }
        assert_near(sum / 200, 2, 0.03);
        assert_near(sqrt(square / 200), 0.43, 0.05);
    }
}

static void buoyancy_is_excess_heat_over_mass(void **state) {
    (void)state;
    const char *lift = "'o': {'type': 'buoyancy', 'acceleration': [0, 8, 0], 'ambient': 0.25}";
    assert_near(test_one_after(60, STILL ", 'heat': 0.75, 'mass': 2", lift).y, 1, 1e-4);
    assert_near(test_one_after(60, STILL, lift).vy, -2, 1e-4);
}

static void an_attractor_keeps_a_kepler_orbit_for_a_minute(void **state) {
    (void)state;
    test_particle p =
        test_one_after(3600, BURST(1) AT(0, 0, 5) ALONG_X(2),
                       "'o': {'type': 'attract', 'center': [0, 0, 1], 'strength': 16, 'softness': 0.001}");
    assert_near(p.x, 4 * sin(30), 0.01);
    assert_near(p.z, 1 + 4 * cos(30), 0.01);
}

static void an_attractor_can_be_a_spring_or_a_constant_push(void **state) {
    (void)state;
    test_particle p =
        test_one_after(600, AT(1, 0, 0) STILL, "'o': {'type': 'attract', 'strength': 4, 'falloff': 'spring'}");
    assert_near(p.x, cos(20), 2e-3);
    p = test_one_after(60, AT(0, 9, 0) STILL, "'o': {'type': 'attract', 'strength': -2, 'falloff': 'constant'}");
    assert_near(p.y, 10, 1e-3);
}

static void a_vortex_whirls_lifts_and_pulls(void **state) {
    (void)state;
    test_particle p = test_one_after(300, AT(4, 0, 0) BURST(1) "'direction': [0, 0, -1], 'speed': 4",
                                     "'o': {'type': 'vortex', 'speed': 5, 'radius': 2, 'lift': 10, 'rate': 4}");
    assert_near(p.x, 4 * cos(5), 0.02); /* at twice the radius: 4/5 of the speed, 1/5 of the lift */
    assert_near(p.z, -4 * sin(5), 0.02);
    assert_near(p.vy, 2, 0.01);
    p = test_one_after(6, AT(2, 0, 0) STILL,
                       "'o': {'type': 'vortex', 'speed': 0, 'radius': 2, 'pull': 0.5, 'rate': 200}");
    assert_near(p.vx, -0.5, 1e-3);
}

static void an_orbit_keeps_its_radius_and_leaves_other_motion_alone(void **state) {
    (void)state;
    const char *orbit = "'o': {'type': 'orbit', 'center': [1, 0, 0], 'rate': 90}";
    test_particle p = test_one_after(60 * 101, AT(3, 0, 0) BURST(1) "'speed': 0.01", orbit);
    assert_near(p.x, 1, 2e-3);
    assert_near(p.z, -2, 2e-3);
    assert_near(p.y, 1.01, 1e-3);
    assert_near(p.vx, -M_PI, 2e-3);
    p = test_one_after(120, AT(1, 0, 0) BURST(1) ALONG_X(1), orbit);
    assert_near(hypot(p.x - 1, p.z), 2, 1e-3);
    p = test_one_after(240, AT(4, 0, 0) STILL, "'o': {'type': 'orbit', 'rate': 90, 'radius': 1}");
    assert_near(p.z, -4, 1e-3);
    assert_near(p.speed, M_PI / 2, 1e-3);
}

static void each_particle_turns_at_its_own_fixed_rate_and_keeps_its_speed(void **state) {
    (void)state;
    const char *turn = "'o': {'type': 'turn', 'axis': [0, 0, 1], 'rate': {'mean': 20, 'var': 60}}";
    test_particles one = test_many_after(60, BURST(4000) ALONG_X(3), turn);
    test_particles two = test_many_after(120, BURST(4000) ALONG_X(3), turn);
    for (uint32_t i = 0; i < one.count; i++) {
        assert_near(two.at[i].speed, 3, 1e-4);
        assert_near(atan2(two.at[i].vy, two.at[i].vx), 2 * atan2(one.at[i].vy, one.at[i].vx), 1e-4);
    }
    assert_near(test_mean(one, atan2(p.vy, p.vx)) * 180 / M_PI, 20, 2);
    assert_near(test_mean(one, p.vy < 0), 1.0 / 3, 0.03);
}

static const char *const noises[] = {
    "'o': {'type': 'turbulence', 'strength': 3}",
    "'o': {'type': 'curl_noise', 'strength': 3, 'octaves': 1}",
    "'o': {'type': 'curl_noise', 'strength': 3, 'octaves': 3, 'roughness': 0.7}",
};

#define CLOUD BURST(20000) "'speed': 0, 'shape': {'type': 'box', 'size': [60, 60, 60]}"

static test_particles cloud_at(const char *noise, uint64_t tick) {
    test_world world = test_world_create(test_effect(CLOUD, noise), &(mote_epoch_start){.tick = tick}, NULL);
    test_world_run(&world, 1);
    test_particles cloud = test_particles_of(&world, NULL);
    test_world_destroy(&world);
    return cloud;
}

static double likeness(test_particles a, test_particles b) {
    double sum = 0;
    for (uint32_t i = 0; i < a.count; i++)
        sum += a.at[i].vx * b.at[i].vx + a.at[i].vy * b.at[i].vy + a.at[i].vz * b.at[i].vz;
    return sum / a.count / sqrt(test_mean(a, p.speed * p.speed) * test_mean(b, p.speed * p.speed));
}

static void noise_has_its_strength_as_rms_and_evolves_smoothly_even_after_a_month(void **state) {
    (void)state;
    for (size_t n = 0; n < MOTE_COUNT_OF(noises); n++)
        for (uint64_t tick = 0; tick <= 30ULL * 86400 * 60; tick += 30ULL * 86400 * 60) {
            test_particles now = cloud_at(noises[n], tick);
            assert_near(sqrt(test_mean(now, pow(p.speed / p.age, 2))), 3, 0.06);
            assert_near(test_mean(now, p.vy / p.age), 0, 0.06);
            double next = likeness(now, cloud_at(noises[n], tick + 1));
            assert_true(next > 0.999 && next < 0.999999);
            assert_true(likeness(now, cloud_at(noises[n], tick + 600)) < 0.5);
        }
}

static double push_at(const char *noise, const double place[3], int axis, double offset) {
    double at[] = {place[0], place[1], place[2]};
    at[axis] += offset;
    test_particle p = test_one_after(
        1, test_format(STILL ", 'shape': {'type': 'point', 'center': [%f, %f, %f]}", at[0], at[1], at[2]), noise);
    return (double[]){p.vx, p.vy, p.vz}[axis];
}

static void noise_has_no_divergence(void **state) {
    (void)state;
    for (size_t n = 0; n < MOTE_COUNT_OF(noises); n++) {
        double divergence = 0, terms = 0;
        for (int i = 0; i < 30; i++) {
            double place[] = {3 * sin(i), 3 * sin(2.3 * i), 3 * cos(3.7 * i)}, sum = 0;
            for (int axis = 0; axis < 3; axis++) {
                double slope = push_at(noises[n], place, axis, 0.001) - push_at(noises[n], place, axis, -0.001);
                sum += slope;
                terms += fabs(slope);
            }
            divergence += fabs(sum);
        }
        assert_near(divergence / terms, 0, 0.005);
    }
}

static test_particles curl_shifted(int seed, double x, double y, double z) {
    return test_particles_after(
        test_format(
            "{'seed': %d, 'effects': {'x': {'position': [%g, %g, %g], 'systems': {'s': {'emitters': {'e': {" CLOUD
            "}}, 'operators': {'o': {'type': 'curl_noise', 'wavelength': 2, 'octaves': 1}}}}}}}",
            seed, x, y, z),
        1, NULL);
}

/* Corners that are independent make places unrelated once they share none, which is two cells apart. */
static void curl_noise_favours_no_direction_and_does_not_repeat(void **state) {
    (void)state;
    for (int seed = 0; seed < 3; seed++) {
        test_particles here = curl_shifted(seed, 0, 0, 0);
        double power = test_mean(here, p.speed * p.speed);
        assert_near(test_mean(here, p.vx * p.vx) / power, 1.0 / 3, 0.02);
        assert_near(test_mean(here, p.vy * p.vy) / power, 1.0 / 3, 0.02);
        assert_near(test_mean(here, p.vx * p.vy + p.vy * p.vz + p.vz * p.vx) / power, 0, 0.03);
        assert_true(likeness(here, curl_shifted(seed, 0.05, 0, 0)) > 0.98);
        for (int axis = 0; axis < 3; axis++)
            assert_near(likeness(here, curl_shifted(seed, 4 * (axis == 0), 4 * (axis == 1), 4 * (axis == 2))), 0, 0.03);
    }
}

/* Alone, it makes the move itself. */
static void turbulence_acts_the_same_beside_an_idle_operator(void **state) {
    (void)state;
    const char *scene =
        "{'effects': {'x': {'rotation': [0, %d, 0], 'systems': {'s': {'emitters': {'e': {'rate': 900, "
        "'spread': 180}}, 'operators': {" GRAVITY ", 'o': {'type': 'turbulence', 'frame': 'effect'}%s}}}}}}";
    for (int degrees = 0; degrees <= 40; degrees += 40) {
        test_particles alone = test_particles_after(test_format(scene, degrees, ""), 50, NULL);
        test_particles beside = test_particles_after(
            test_format(scene, degrees, ", 'idle': {'type': 'turbulence', 'strength': 0}"), 50, NULL);
        assert_true(alone.count > MOTE_CHUNK_SIZE && alone.count == beside.count);
        for (uint32_t i = 0; i < alone.count; i++)
            assert_memory_equal(alone.at[i].channel, beside.at[i].channel, MOTE_FIRST_LAZY * sizeof(mote_word));
    }
}

static void wobble_sways_at_its_amplitude_and_frequency_without_drift(void **state) {
    (void)state;
    const char *wobble = "'o': {'type': 'wobble', 'amplitude': [0.3, 0, 0.1], 'frequency': 0.5}";
    test_particles half = test_many_after(60, BURST(4000) "'speed': 0", wobble);
    /* Half a period takes a particle from a sin(phase) to the opposite, so its mean square way is 2a². */
    assert_near(test_mean(half, p.x * p.x), 2 * 0.09, 0.008);
    assert_near(test_mean(half, p.z * p.z), 2 * 0.01, 0.001);
    assert_near(test_mean(half, p.x * p.z), 0, 0.004);
    test_particles whole = test_many_after(1200, BURST(100) "'speed': 0", wobble);
    assert_near(test_mean(whole, fabs(p.x) + fabs(p.y) + fabs(p.z)), 0, 1e-3);
}

static void kicks_make_a_random_walk_of_velocity(void **state) {
    (void)state;
    test_particles all = test_many_after(60, BURST(20000) "'speed': 0", "'o': {'type': 'kick', 'rate': 3, 'speed': 2}");
    assert_near(test_mean(all, p.speed * p.speed), 3 * 4, 0.4);
    assert_near(test_mean(all, p.vy * p.vy), 4, 0.2);
    assert_near(test_mean(all, p.vx), 0, 0.05);
    assert_near(test_mean(all, p.speed == 0), exp(-3), 0.01);
    all = test_many_after(60, BURST(100) "'speed': 0", "'o': {'type': 'kick', 'axes': [1, 0, 1]}");
    assert_true(test_mean(all, fabs(p.y)) == 0 && test_mean(all, fabs(p.x)) > 0);
}

static void a_speed_limit_bounds_speed_and_distance(void **state) {
    (void)state;
    test_particle p = test_one_after(60, STILL, GRAVITY ", 'o': {'type': 'speed_limit', 'max': 2}");
    assert_near(p.vy, -2, 1e-5);
    assert_near(p.y, -0.2 - 0.8 * 2, 1e-3);
    assert_near(test_one_after(60, BURST(1) "'speed': 1", "'o': {'type': 'speed_limit', 'min': 3}").y, 3, 1e-4);
    assert_near(test_one_after(60, BURST(1) "'speed': 9", GRAVITY ", 'o': {'type': 'speed_limit', 'max': 0}").y, 0, 0);
}

static void a_fall_follows_the_hyperbolic_tangent_to_its_terminal_velocity(void **state) {
    (void)state;
    const double speeds[] = {0.01, 0.3, 5, 50};
    for (size_t i = 0; i < MOTE_COUNT_OF(speeds); i++) {
        double most = speeds[i];
        const char *air = test_format(GRAVITY ", 'o': {'type': 'terminal_velocity', 'speed': %g, 'gravity': 10}", most);
        assert_near(test_one_after(30, STILL, air).vy, -most * tanh(5 / most), 0.002 * most);
    }
}

static void an_operator_acts_only_inside_its_region(void **state) {
    (void)state;
    test_particle p = test_one_after(
        180, BURST(1) ALONG_X(1),
        "'o': {'type': 'force', 'acceleration': [0, 2, 0], 'region': {'type': 'box', 'size': [1, 9, 9], 'center': "
        "[1.505, 0, 0]}}, "
        "'f': {'type': 'fade', 'rate': 0.5, 'region': {'type': 'box', 'size': [1, 9, 9], 'center': [1.505, 0, 0]}}, "
        "'t': {'type': 'turn', 'region': {'type': 'sphere', 'center': [0, -5, 0]}}");
    assert_near(p.vy, 2, 1e-3);
    assert_near(p.x, 3, 1e-3);
    assert_near(p.channel[MOTE_ENERGY].number, 0.5, 1e-3);
}

/* Each type with its fields of the kind that scale multiplies, none at zero. */
static const char *const placed_operators[] = {
    "'type': 'force'",
    "'type': 'drag', 'region': {'type': 'plane', 'center': [0, 0.2, 0]}",
    "'type': 'turbulence'",
    "'type': 'wind', 'gust': 1, 'veer': 1, 'gust_length': 2",
    "'type': 'buoyancy', 'ambient': 0.5",
    "'type': 'attract', 'center': [1, 1, 0], 'softness': 0.5",
    "'type': 'vortex', 'center': [1, 0, 0], 'pull': 1, 'lift': 1",
    "'type': 'orbit', 'center': [2, 0, 0], 'radius': 1.5",
    "'type': 'turn'",
    "'type': 'swirl', 'center': [1, 0, 0], 'radial': {'mean': 1, 'var': 1}",
    "'type': 'curl_noise'",
    "'type': 'wobble'",
    "'type': 'kick', 'rate': 10",
    "'type': 'speed_limit', 'max': 0.5",
    "'type': 'terminal_velocity', 'speed': 1",
};

static test_particles placed(const char *effect, const char *space, const char *scene_operator, const char *own) {
    return test_particles_after(test_format("{'operators': {%s}, 'effects': {'x': {%s 'systems': {'s': {'space': '%s', "
                                            "'emitters': {'e': {" BURST(20) "'spread': 180}}, 'operators': {%s}}}}}}",
                                            scene_operator, effect, space, own),
                                40, NULL);
}

static void a_moved_turned_and_scaled_effect_keeps_its_shape(void **state) {
    (void)state;
    for (size_t n = 0; n < MOTE_COUNT_OF(placed_operators); n++)
        for (int variant = 0; variant < 6; variant++) {
            double scale = (double[]){1e-4, 3, 1e4}[variant / 2];
            const char *own = test_format("'o': {'frame': 'effect', %s}", placed_operators[n]);
            const char *pose =
                test_format("'scale': %g, 'position': [%g, 0, 0], 'rotation': [0, 0, 90],", scale, scale);
            test_particles plain = placed("", "world", "", own),
                           moved = placed(pose, variant % 2 ? "local" : "world", "", own);
            for (uint32_t i = 0; i < plain.count; i++) {
                assert_near(moved.at[i].x / scale, 1 - plain.at[i].y, 1e-3);
                assert_near(moved.at[i].y / scale, plain.at[i].x, 1e-3);
                assert_near(moved.at[i].z / scale, plain.at[i].z, 1e-3);
            }
        }
}

static void a_scenes_operator_acts_alike_on_world_and_local_systems(void **state) {
    (void)state;
    const char *pose = "'scale': 2, 'position': [0.5, 0, 0], 'rotation': [20, 30, 40],";
    for (size_t n = 0; n < MOTE_COUNT_OF(placed_operators); n++) {
        const char *shared = test_format("'o': {%s}", placed_operators[n]);
        test_particles world = placed(pose, "world", shared, ""), local = placed(pose, "local", shared, "");
        test_particles free = placed(pose, "world", "", "");
        assert_true(fabs(test_mean(world, p.x + p.y * p.y) - test_mean(free, p.x + p.y * p.y)) > 1e-3);
        for (uint32_t i = 0; i < world.count; i++)
            assert_near(hypot(world.at[i].x - local.at[i].x, world.at[i].y - local.at[i].y), 0, 1e-3);
    }
}

/* Two clouds 20 m apart, with the operator in the system or in the scene. */
static test_particles two_clouds(const char *fields, bool in_scene) {
    const char *entry = fields ? test_format("'o': {%s}", fields) : "";
    return test_particles_after(
        test_format("{'operators': {%s}, 'effects': {'x': {'systems': {'s': {'operators': {%s}, 'emitters': {"
                    "'a': {" BURST(20) "'spread': 180}, 'b': {" BURST(20) AT(20, 0, 0) "'spread': 180}}}}}}}",
                    in_scene ? entry : "", in_scene ? "" : entry),
        40, NULL);
}

static void assert_region_limits(const char *fields) {
    for (int in_scene = 0; in_scene < 2; in_scene++) {
        test_particles none = two_clouds(NULL, in_scene), everywhere = two_clouds(fields, in_scene);
        test_particles limited =
            two_clouds(test_format("%s, 'region': {'type': 'sphere', 'radius': 10}", fields), in_scene);
        double change = 0;
        for (uint32_t i = 0; i < limited.count; i++) {
            const test_particle *expected = none.at[i].x < 10 ? &everywhere.at[i] : &none.at[i];
            for (mote_channel c = 0; c <= MOTE_ENERGY; c++) {
                if (c == MOTE_ID || c == MOTE_COLOR)
                    continue;
                assert_near(limited.at[i].channel[c].number, expected->channel[c].number, 1e-3);
                change += fabsf(limited.at[i].channel[c].number - none.at[i].channel[c].number);
            }
        }
        assert_true(change > 0.1);
    }
}

static void every_operator_acts_in_full_inside_its_region_and_not_at_all_outside(void **state) {
    (void)state;
    const char *const others[] = {"'type': 'drag'", "'type': 'fade'", "'type': 'heat', 'heating': 1",
                                  "'type': 'collide', 'shape': {'type': 'plane', 'center': [0, -0.1, 0]}"};
    for (size_t n = 0; n < MOTE_COUNT_OF(others); n++)
        assert_region_limits(others[n]);
    for (size_t n = 0; n < MOTE_COUNT_OF(placed_operators); n++)
        if (!strstr(placed_operators[n], "region"))
            assert_region_limits(placed_operators[n]);
}

static void one_fan_bends_the_smoke_of_every_effect(void **state) {
    (void)state;
    const char *smoke = test_effect(STILL, "");
    test_world world = test_world_create(test_format("{'effects': {'a': %s, 'b': %s}}", smoke, smoke), NULL, NULL);
    test_world_run(&world, 30);
    test_world_request(&world, "PUT", "/operators/fan", "{'type': 'wind', 'velocity': [3, 0, 0]}");
    test_world_run(&world, 60);
    test_particles all = test_particles_of(&world, NULL);
    assert_int_equal(all.count, 2);
    assert_near(all.at[0].x, 3 * exp(-1), 1e-3);
    assert_near(all.at[1].x, 3 * exp(-1), 1e-3);
    test_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forces_and_drags_add_up),
        cmocka_unit_test(wind_couples_by_response_over_mass),
        cmocka_unit_test(gusts_are_bounded_smooth_and_travel_downwind_even_after_a_month),
        cmocka_unit_test(buoyancy_is_excess_heat_over_mass),
        cmocka_unit_test(an_attractor_keeps_a_kepler_orbit_for_a_minute),
        cmocka_unit_test(an_attractor_can_be_a_spring_or_a_constant_push),
        cmocka_unit_test(a_vortex_whirls_lifts_and_pulls),
        cmocka_unit_test(an_orbit_keeps_its_radius_and_leaves_other_motion_alone),
        cmocka_unit_test(each_particle_turns_at_its_own_fixed_rate_and_keeps_its_speed),
        cmocka_unit_test(noise_has_its_strength_as_rms_and_evolves_smoothly_even_after_a_month),
        cmocka_unit_test(noise_has_no_divergence),
        cmocka_unit_test(curl_noise_favours_no_direction_and_does_not_repeat),
        cmocka_unit_test(turbulence_acts_the_same_beside_an_idle_operator),
        cmocka_unit_test(wobble_sways_at_its_amplitude_and_frequency_without_drift),
        cmocka_unit_test(kicks_make_a_random_walk_of_velocity),
        cmocka_unit_test(a_speed_limit_bounds_speed_and_distance),
        cmocka_unit_test(a_fall_follows_the_hyperbolic_tangent_to_its_terminal_velocity),
        cmocka_unit_test(an_operator_acts_only_inside_its_region),
        cmocka_unit_test(a_moved_turned_and_scaled_effect_keeps_its_shape),
        cmocka_unit_test(a_scenes_operator_acts_alike_on_world_and_local_systems),
        cmocka_unit_test(every_operator_acts_in_full_inside_its_region_and_not_at_all_outside),
        cmocka_unit_test(one_fan_bends_the_smoke_of_every_effect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
