/* Liquids against known answers. */
#include "tests/support/particles.h"

#define SPACING 0.1
#define GRAVITY 9.81

/* An emitter that fills a box at once. */
#define FILL                                                                                                           \
    "{'shape': {'type': 'box', 'size': [%g, %g, %g], 'center': [%g, %g, 0]}, 'life': 99, 'bursts': {'all': {'count': " \
    "%ld}}, %s}"
#define STILL "'speed': 0"
#define FALL "'gravity': {'type': 'force', 'acceleration': [0, -9.81, 0]}"
#define FLOOR "'floor': {'type': 'collide', 'shape': {'type': 'plane'}, 'friction': 1}"

/* As many particles as fill it at rest. A `depth` of 0 is for two dimensions. */
static const char *block(double x, double y, double width, double height, double depth, const char *more) {
    long count = lround(width * height * (depth > 0 ? depth / SPACING : 1) / (SPACING * SPACING));
    return test_format(FILL, width - SPACING / 2, height - SPACING / 2, fmax(depth - SPACING / 2, 0), x, y, count,
                       more);
}

static test_world pour(const char *settings, const char *first, const char *second, const char *operators) {
    return test_world_create(test_format("{'systems': {'water': {'interaction': {'type': 'liquid', %s}, "
                                         "'emitters': {'a': %s, 'b': %s}, 'operators': {%s}}}}",
                                         settings, first, second ? second : "{}", operators),
                             NULL, NULL);
}

static test_particles after(test_world *world, uint32_t ticks) {
    test_world_run(world, ticks);
    return test_particles_of(world, NULL);
}

static void change(test_world *world, const char *patch) {
    test_world_request(world, "PATCH", "/effects/effect/systems/water", patch);
}

static double distance(const test_particle *a, const test_particle *b) {
    return hypot(hypot(a->x - b->x, a->y - b->y), a->z - b->z);
}

static double heat_of(test_particle p) {
    return p.channel[MOTE_HEAT].number;
}

/* A level pool's centre of mass is at half its depth, and its depth is its volume over the tank's floor. */
static void a_pool_rests_at_its_density_and_none_leaks(void **state) {
    (void)state;
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        test_world world = pour(
            test_format("'dimensions': %d", dimensions), block(0, 0.5, 0.8, 1, dimensions == 3 ? 0.8 : 0, STILL), NULL,
            FALL ", 'tank': {'type': 'collide', 'shape': {'type': 'box', 'size': [0.8, 4, 0.8], 'center': [0, 2, 0]}}");
        test_particles pool = after(&world, 300);
        print_message("%dD: density %.3f of that at rest\n", dimensions, 0.5 / test_mean(pool, p.y));
        assert_int_equal(pool.count, dimensions == 3 ? 640 : 80);
        assert_near(test_mean(pool, fabs(p.x) < 0.4 && fabs(p.z) < 0.4 && p.y > 0), 1, 0);
        assert_near(0.5 / test_mean(pool, p.y), 1, 0.03);
        assert_near(test_mean(pool, p.speed), 0, 0.05);
        assert_true(dimensions == 3 || test_mean(pool, p.z == 0) == 1);
        test_world_destroy(&world);
    }
}

/* Martin and Moyce (1952), Phil. Trans. R. Soc. A 244, figure 3, a column twice as high as its width a = 2.25 in, as
 * tabulated in PySPH's pysph/examples/db_exp_data.py: time × √(2g / a), and the front's distance over a. */
static const double surge[][2] = {{0.832, 1.217}, {1.219, 1.474}, {1.997, 2.292}, {2.547, 2.995},
                                  {3.345, 4.134}, {4.034, 4.944}, {4.418, 5.881}, {5.091, 6.980},
                                  {5.685, 7.945}, {6.306, 8.966}, {6.822, 9.986}};

/* The mean over the channel's lanes, each a particle wide, of how far the water reaches. */
static double front_of(test_particles water, int lanes) {
    double sum = 0;
    for (int lane = 0; lane < lanes; lane++) {
        double front = 0;
        for (const test_particle *p = water.at; p < water.at + water.count; p++)
            if ((int)(p->z / SPACING + lanes / 2.0) == lane)
                front = fmax(front, p->x + SPACING / 2);
        sum += front;
    }
    return sum / lanes;
}

static void a_dam_break_front_follows_martin_and_moyce(void **state) {
    (void)state;
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        /* Water's tension over its density is 7.3e-5, and scales with the square of the model's size. */
        const double width = 1, tension = 7.3e-5 * pow(width / (2.25 * 0.0254), 2);
        int lanes = dimensions == 3 ? 4 : 1;
        test_world world = pour(
            test_format("'dimensions': %d, 'substeps': 8, 'tension': %g", dimensions, tension),
            block(width / 2, width, width, 2 * width, dimensions == 3 ? 0.4 : 0, STILL), NULL,
            FALL
            ", " FLOOR
            ", 'dam': {'type': 'collide', 'shape': {'type': 'plane', 'normal': [1, 0, 0], 'center': [1, 0, 0]}}, "
            "'channel': {'type': 'collide', 'shape': {'type': 'box', 'size': [40, 10, 0.4], 'center': [20, 0, 0]}}");
        double before = front_of(after(&world, 60), lanes), now = before, worst = 0;
        change(&world, "{'operators': {'dam': null}}");
        for (size_t row = 0, tick = 0; row < MOTE_COUNT_OF(surge); row++) {
            double due = surge[row][0] / sqrt(2 * GRAVITY / width) * MOTE_TICK_RATE;
            for (; (double)tick < due; tick++) {
                before = now;
                now = front_of(after(&world, 1), lanes);
            }
            double error = (now + (before - now) * ((double)tick - due)) / (surge[row][1] * width) - 1;
            worst = fmax(worst, fabs(error));
        }
        print_message("%dD: the front is within %.1f%%\n", dimensions, 100 * worst);
        assert_near(worst, 0, 0.15);
        test_world_destroy(&world);
    }
}

/* Nusselt's film: under a pull g along a floor, a layer of depth h flows at a mean speed of g h² / 3ν. */
static void a_film_flows_as_its_viscosity_says(void **state) {
    (void)state;
    for (int tenths = 1; tenths <= 2; tenths++) {
        double viscosity = tenths / 10.0;
        test_world world =
            pour(test_format("'dimensions': 2, 'viscosity': %g", viscosity), block(0, 0.3, 12, 0.6, 0, STILL), NULL,
                 "'pull': {'type': 'force', 'acceleration': [1, -1, 0]}, 'floor': {'type': 'collide', 'shape': "
                 "{'type': 'plane'}, 'friction': 1}");
        test_particles film = after(&world, 200);
        double middle = test_mean(film, fabs(p.x - 1) < 2), depth = middle * film.count * SPACING * SPACING / 4;
        double seconds = 200.0 / MOTE_TICK_RATE,
               lag = 0.9855 * exp(-M_PI * M_PI / 4 * viscosity * seconds / (depth * depth));
        double expected = depth * depth / (3 * viscosity) * (1 - lag);
        assert_near(test_mean(film, fabs(p.x - 1) < 2 ? p.vx : 0) / middle, expected, 0.15 * expected);
        test_world_destroy(&world);
    }
}

static void colliding_drops_keep_their_momentum(void **state) {
    (void)state;
    test_world world = pour("'tension': 0.05", block(-0.5, 0.1, 0.5, 0.5, 0.4, "'speed': 3, 'direction': [1, 0, 0]"),
                            block(0.5, 0, 0.5, 0.5, 0.8, STILL), "");
    test_particles drops = after(&world, 40);
    assert_near(test_mean(drops, p.vx), 1, 0.002);
    assert_near(test_mean(drops, p.vy), 0, 0.002);
    assert_near(test_mean(drops, pow(p.vx - 1, 2)), 0, 0.5);
    test_world_destroy(&world);
}

/* A ball of radius R has a mean square of R² / 5 along each axis, and a disc R² / 4. */
static void tension_rounds_a_weightless_drop(void **state) {
    (void)state;
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        test_world world = pour(test_format("'dimensions': %d, 'tension': 0.1, 'viscosity': 0.05", dimensions),
                                block(0, 0, 1.2, 0.5, dimensions == 3 ? 0.5 : 0, STILL), NULL, "");
        test_particles drop = after(&world, 240);
        double spread = dimensions == 3 ? cbrt(0.3 * 3 / (4 * M_PI)) / sqrt(5) : sqrt(0.6 / M_PI) / 2;
        double x = test_mean(drop, p.x), y = test_mean(drop, p.y);
        assert_near(sqrt(test_mean(drop, pow(p.x - x, 2))), spread, 0.1 * spread);
        assert_near(sqrt(test_mean(drop, pow(p.y - y, 2))), spread, 0.1 * spread);
        test_world_destroy(&world);
    }
}

static double puddle_depth(double wetting) {
    test_world world = pour(test_format("'tension': 0.2, 'viscosity': 0.05, 'wetting': %g", wetting),
                            block(0, 0.15, 1.4, 0.3, 1.4, STILL), NULL, FALL ", " FLOOR);
    test_particles puddle = after(&world, 120);
    test_world_destroy(&world);
    return 2 * test_mean(puddle, p.y);
}

/* A puddle that does not wet its floor is twice the capillary length deep. */
static void tension_holds_a_puddle_at_its_depth(void **state) {
    (void)state;
    double beaded = puddle_depth(0), expected = 2 * sqrt(0.2 / GRAVITY);
    assert_near(beaded, expected, 0.15 * expected);
    assert_true(puddle_depth(1) < 0.85 * beaded);
}

/* Between two long bars at heats 0 and 1, √(D t / π) passes through each unit of the joint. */
static void heat_spreads_at_its_diffusivity_and_is_kept(void **state) {
    (void)state;
    test_world world =
        pour("'viscosity': 1", block(-0.5, 0, 1, 0.6, 0.6, STILL ", 'heat': 1"), block(0.5, 0, 1, 0.6, 0.6, STILL),
             "'pipe': {'type': 'collide', 'shape': {'type': 'box', 'size': [2, 0.6, 0.6]}}");
    test_world_run(&world, 20);
    change(&world, "{'interaction': {'conduction': 0.08}}");
    test_particles bar = after(&world, 60);
    double expected = sqrt(0.08 / M_PI);
    assert_near(test_mean(bar, heat_of(p)), 0.5, 1e-4);
    assert_near(2 * test_mean(bar, p.x > 0 ? heat_of(p) : 0), expected, 0.1 * expected);
    test_world_destroy(&world);
}

static void a_solid_falls_whole_and_melts_from_outside(void **state) {
    (void)state;
    test_world world =
        pour("'melting_point': 0.5, 'ambient': 1", block(0, 1.5, 0.6, 0.6, 0.6, STILL), NULL, FALL ", " FLOOR);
    test_particles born = after(&world, 12), landed = after(&world, 80);
    assert_near(test_mean(landed, p.y), 0.33, 0.08);
    assert_near(test_mean(landed, p.speed), 0, 0.02);
    for (uint32_t i = 1; i < born.count; i++)
        assert_near(distance(&landed.at[i], &landed.at[i - 1]), distance(&born.at[i], &born.at[i - 1]), 0.01);

    change(&world, "{'interaction': {'exposure': 1}}");
    test_particles warmed = after(&world, 12);
    double core = test_mean(warmed, hypot(hypot(p.x, p.y - 0.33), p.z) < 0.17 ? heat_of(p) : 0) /
                  test_mean(warmed, hypot(hypot(p.x, p.y - 0.33), p.z) < 0.17);
    assert_true(core < 0.25 * test_mean(warmed, heat_of(p)));
    test_particles melted = after(&world, 180);
    assert_near(test_mean(melted, heat_of(p) >= 0.5), 1, 0);
    assert_near(test_mean(melted, p.y), 0, SPACING);
    test_world_destroy(&world);
}

static void liquid_on_a_collider_fires_collision_rules(void **state) {
    (void)state;
    test_world world = pour("'substeps': 2", block(0, 1, 0.3, 0.3, 0.3, STILL), NULL, FALL ", " FLOOR);
    change(&world, "{'rules': {'soak': {'when': {'type': 'collision'}, 'do': 'kill'}}}");
    assert_int_equal(after(&world, 20).count, 27);
    assert_int_equal(after(&world, 40).count, 0);
    test_world_destroy(&world);
}

static void a_scaled_effect_keeps_its_shape_and_timing(void **state) {
    (void)state;
    double height[2];
    for (int i = 0; i < 2; i++) {
        test_world world =
            pour("'dimensions': 2, 'tension': 0.1", block(0, 0.5, 1, 1, 0, STILL), NULL, FALL ", " FLOOR);
        test_world_request(&world, "PUT", "/effects/effect/scale", i ? "4" : "1");
        test_particles water = after(&world, 25);
        height[i] = test_mean(water, p.y);
        test_world_destroy(&world);
    }
    assert_near(height[1] / height[0], 4, 0.1);
}

static void a_crush_stays_finite_and_inside(void **state) {
    (void)state;
    const char *const settings[] = {
        "'substeps': 1", "'spacing': 1000, 'tension': 1e4, 'viscosity': 1e4, 'conduction': 1e4",
        "'spacing': 0.001, 'dimensions': 2, 'viscosity': 0", "'melting_point': 0.5, 'exposure': 1000"};
    for (size_t i = 0; i < 2 * MOTE_COUNT_OF(settings); i++) {
        test_world world = pour(
            settings[i / 2],
            test_format(
                "{'bursts': {'all': {'count': 500}}, 'spread': 180, 'speed': %g, 'heat': {'mean': 0.5, 'var': 0.5}}",
                i % 2 ? 1e6 : 0),
            NULL,
            test_format("'crush': {'type': 'force', 'acceleration': [0, %g, 0]}, 'jar': {'type': 'collide', 'shape': "
                        "{'type': 'sphere', 'radius': 0.1}}",
                        i % 2 ? -1e6 : 0));
        test_particles crowd = after(&world, 12);
        assert_int_equal(crowd.count, 500);
        assert_near(test_mean(crowd, hypot(hypot(p.x, p.y), p.z) < 0.1001 && isfinite(p.speed + heat_of(p))), 1, 0);
        test_world_destroy(&world);
    }
}

static void particles_born_at_one_point_part(void **state) {
    (void)state;
    test_world world = pour("'substeps': 4", "{'bursts': {'all': {'count': 30}}, 'speed': 0}", NULL, "");
    test_particles drop = after(&world, 20);
    for (uint32_t i = 0; i < drop.count; i++)
        for (uint32_t j = 0; j < i; j++)
            assert_true(distance(&drop.at[i], &drop.at[j]) > SPACING / 4);
    assert_near(test_mean(drop, p.speed), 0, 0.5);
    test_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_rests_at_its_density_and_none_leaks),
        cmocka_unit_test(a_dam_break_front_follows_martin_and_moyce),
        cmocka_unit_test(a_film_flows_as_its_viscosity_says),
        cmocka_unit_test(colliding_drops_keep_their_momentum),
        cmocka_unit_test(tension_rounds_a_weightless_drop),
        cmocka_unit_test(tension_holds_a_puddle_at_its_depth),
        cmocka_unit_test(heat_spreads_at_its_diffusivity_and_is_kept),
        cmocka_unit_test(a_solid_falls_whole_and_melts_from_outside),
        cmocka_unit_test(liquid_on_a_collider_fires_collision_rules),
        cmocka_unit_test(a_scaled_effect_keeps_its_shape_and_timing),
        cmocka_unit_test(a_crush_stays_finite_and_inside),
        cmocka_unit_test(particles_born_at_one_point_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
