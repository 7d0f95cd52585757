/* Emission shapes against the moments of the uniform distribution on each. */
#include "tests/support/births.h"

#define DEGREES (M_PI / 180)
/* Four standard errors of a share among this many births. */
#define BIRTHS 100000
#define SHARE 0.0064
#define EXACT 1e-5

#define ROUND(p) hypot((p).x, (p).z)
#define REACH(p) hypot(ROUND(p), (p).y)

static test_particles born_in(const char *shape) {
    return test_born_with(shape, "'direction': 'outward'", BIRTHS);
}

static void assert_even_round_y(test_particles all) {
    for (int sector = 0; sector < 6; sector++)
        assert_near(test_mean(all, floor(3 + 3 * atan2(p.vz, p.vx) / M_PI) == sector), 1.0 / 6, SHARE);
}

static void a_point_throws_every_way(void **state) {
    (void)state;
    test_particles all = born_in("'point', 'center': [1, 2, 3]");
    assert_all(all, fabs(p.x - 1) + fabs(p.y - 2) + fabs(p.z - 3) < EXACT);
    assert_near(test_mean(all, p.vy > 0.5), 0.25, SHARE);
    assert_even_round_y(all);
}

static void a_box_fills_its_volume_or_its_faces(void **state) {
    (void)state;
    test_particles all = born_in("'box', 'size': [2, 4, 6]");
    assert_all(all, fmax(fabs(p.x), fmax(fabs(p.y) / 2, fabs(p.z) / 3)) < 1 + EXACT);
    assert_near(test_mean(all, p.x > 0 && p.y > 1 && p.z < 1), 0.5 * 0.25 * 2 / 3, SHARE);
    all = born_in("'box', 'size': [2, 4, 6], 'surface': true");
    assert_near(test_mean(all, p.vx == 1 && fabs(p.x - 1) < EXACT), 24.0 / 88, SHARE);
    assert_near(test_mean(all, p.vy == -1 && fabs(p.y + 2) < EXACT), 12.0 / 88, SHARE);
    assert_near(test_mean(all, p.vz == 1 && fabs(p.z - 3) < EXACT && p.y > 0), 4.0 / 88, SHARE);
}

static void balls_do_not_crowd_their_middles(void **state) {
    (void)state;
    for (int half = 0; half < 2; half++) {
        const char *name = half ? "'hemisphere'" : "'sphere'";
        test_particles all = born_in(name);
        assert_near(test_mean(all, REACH(p) < 0.5), 0.125, SHARE);
        assert_near(test_mean(all, p.y), half ? 3.0 / 8 : 0, SHARE);
        assert_even_round_y(all);
        all = born_in(test_format("%s, 'radius': 2, 'surface': true", name));
        assert_all(all, fabs(p.x - 2 * p.vx) + fabs(p.y - 2 * p.vy) + fabs(p.z - 2 * p.vz) < EXACT);
        assert_near(test_mean(all, p.y > 1), half ? 0.5 : 0.25, SHARE);
    }
}

static void discs_and_rings_lie_flat(void **state) {
    (void)state;
    test_particles all = born_in("'disc', 'radius': 2");
    assert_near(test_mean(all, ROUND(p) < 1), 0.25, SHARE);
    assert_all(all, p.y == 0 && fabs(p.x * p.vx + p.z * p.vz - ROUND(p)) < EXACT);
    assert_even_round_y(all);
    all = born_in("'ring', 'radius': 2");
    assert_all(all, p.y == 0 && fabs(ROUND(p) - 2) < EXACT);
    assert_even_round_y(all);
    all = test_born_with("'ring', 'points': 5", "'direction': 'outward'", 1000);
    for (int nozzle = 0; nozzle < 5; nozzle++)
        assert_near(test_mean(all, hypot(p.x - cos(nozzle * 72 * DEGREES), p.z - sin(nozzle * 72 * DEGREES)) < EXACT),
                    0.2, 1e-9);
}

static void inward_tilt_center_and_rotation(void **state) {
    (void)state;
    test_particles all = test_born_with("'ring'", "'direction': 'inward', 'tilt': 30", 100);
    assert_all(all, fabs(p.vy - 0.5) < EXACT && fabs(p.x * p.vx + p.z * p.vz + cos(30 * DEGREES)) < EXACT);
    all = test_born_with("'ring', 'center': [0, 5, 7], 'rotation': [90, 0, 0]", "'direction': 'outward'", 100);
    assert_all(all, fabs(p.z - 7) + fabs(p.x - p.vx) + fabs(p.y - 5 - p.vy) < EXACT);
    all = test_born_with("'line', 'rotation': [0, 0, 30]", "'direction': [0, 1, 0]", 100);
    assert_all(all, fabs(p.y - p.x * tan(30 * DEGREES)) < EXACT && p.vy == 1);
}

static void a_line_is_even(void **state) {
    (void)state;
    test_particles all = born_in("'line', 'length': 4");
    assert_all(all, fabs(p.x) <= 2 && hypot(p.y, p.z) < EXACT && p.vx == 0);
    assert_near(test_mean(all, p.x > 1), 0.25, SHARE);
    assert_near(test_mean(all, p.vy > 0.5), 1.0 / 3, SHARE);
}

static void a_cylinder_by_volume_and_area(void **state) {
    (void)state;
    test_particles all = born_in("'cylinder', 'radius': 2, 'height': 6");
    assert_all(all, ROUND(p) < 2 + EXACT && fabs(p.y) <= 3 && p.vy == 0);
    assert_near(test_mean(all, ROUND(p) < 1 && p.y > -1), 0.25 * 2 / 3, SHARE);
    assert_even_round_y(all);
    all = born_in("'cylinder', 'radius': 2, 'height': 6, 'surface': true");
    assert_all(all, p.vy == 0 ? fabs(ROUND(p) - 2) < EXACT : fabs(p.y - 3 * p.vy) < EXACT);
    assert_near(test_mean(all, p.vy == 1), 4.0 / 32, SHARE);
    assert_near(test_mean(all, ROUND(p) < 1), 2.0 / 32, SHARE);
    all = born_in("'cylinder', 'surface': true, 'caps': false");
    assert_all(all, fabs(ROUND(p) - 1) < EXACT);
}

static void a_cone_by_volume_and_area(void **state) {
    (void)state;
    test_particles all = born_in("'cone', 'radius': 3, 'height': 4");
    assert_all(all, ROUND(p) < 0.75 * (2 - p.y) + EXACT && p.y > -2 - EXACT);
    assert_near(test_mean(all, p.y > 0), 0.125, SHARE);
    assert_near(test_mean(all, ROUND(p) < 0.375 * (2 - p.y)), 0.25, SHARE);
    assert_even_round_y(all);
    all = born_in("'cone', 'radius': 3, 'height': 4, 'surface': true");
    assert_near(test_mean(all, p.vy == -1 && fabs(p.y + 2) < EXACT), 9.0 / 24, SHARE);
    assert_near(test_mean(all, p.y > 0), 15.0 / 24 / 4, SHARE);
    all = born_in("'cone', 'radius': 3, 'height': 4, 'surface': true, 'caps': false");
    assert_all(all, fabs(ROUND(p) - 0.75 * (2 - p.y)) + fabs(p.vy - 0.6) < EXACT);
}

/* By Pappus: the outer half's share is its centroid's distance from the axis over twice the core's. */
static void a_torus_has_more_on_its_outer_side(void **state) {
    (void)state;
    test_particles all = born_in("'torus', 'radius': 2, 'tube_radius': 1.5");
    assert_near(test_mean(all, ROUND(p) > 2), (2 + 4 * 1.5 / (3 * M_PI)) / 4, SHARE);
    assert_near(test_mean(all, hypot(ROUND(p) - 2, p.y) < 0.75), 0.25, SHARE);
    assert_even_round_y(all);
    all = born_in("'torus', 'radius': 2, 'tube_radius': 1.5, 'surface': true");
    assert_near(test_mean(all, ROUND(p) > 2), (2 + 2 * 1.5 / M_PI) / 4, SHARE);
    assert_all(all, fabs(hypot(p.x - 1.5 * p.vx, p.z - 1.5 * p.vz) - 2) + fabs(p.y - 1.5 * p.vy) < EXACT);
}

/* By Pappus, the part of the section between the axis and the core, and the half beyond it, sweep these measures. */
static void a_torus_with_a_wider_tube_closes_its_hole(void **state) {
    (void)state;
    const double core = 0.1, tube = 0.25, angle = asin(core / tube), high = tube * cos(angle);
    double outer = core * M_PI * tube * tube / 2 + 2 * pow(tube, 3) / 3;
    double inner = core * (core * high + tube * tube * angle) - 2 * (pow(tube, 3) - pow(high, 3)) / 3;
    test_particles all = born_in("'torus', 'radius': 0.1");
    assert_near(test_mean(all, ROUND(p) > core), outer / (outer + inner), SHARE);
    assert_all(all, hypot(ROUND(p) - core, p.y) < tube + EXACT);
    assert_true(test_mean(all, p.x > 0.34) > 0);
    all = born_in("'torus', 'radius': 0.1, 'surface': true");
    outer = core * M_PI / 2 + tube;
    inner = core * angle - (tube - high);
    assert_near(test_mean(all, ROUND(p) > core), outer / (outer + inner), SHARE);
    assert_all(all, fabs(hypot(ROUND(p) - core, p.y) - tube) < EXACT);
    all = born_in("'torus', 'radius': 0, 'tube_radius': 1");
    assert_near(test_mean(all, REACH(p) < 0.8), 0.512, SHARE);
}

static void a_curve_is_even_by_length(void **state) {
    (void)state;
    test_particles all = born_in("'curve', 'points': [[0, 0, 0], [3, 0, 0], [3, 0, 0], [3, 4, 0]]");
    assert_near(test_mean(all, fabs(p.y) < EXACT && p.vx == 0), 3.0 / 7, SHARE);
    assert_near(test_mean(all, fabs(p.x - 3) < EXACT && p.y > 3), 1.0 / 7, SHARE);
    all = born_in("'curve', 'points': [[0, 0, 0], [3, 0, 0], [3, 4, 0]], 'closed': true");
    assert_near(test_mean(all, fabs(4 * p.x - 3 * p.y) < 1e-4 && fabs(3 * p.vx + 4 * p.vy) < 1e-4), 5.0 / 12, SHARE);
    all = born_in("'curve', 'points': [[0, 0, 0], [2, 0, 0], [8, 0, 0], [10, 0, 0]], 'smooth': true");
    for (int x = 0; x < 10; x++)
        assert_near(test_mean(all, floor(p.x) == x), 0.1, SHARE);
    /* Through the corners of a square, the spline is 0.625 √2 from the middle halfway between them. */
    all = born_in("'curve', 'points': [[1, 0, 0], [0, 0, 1], [-1, 0, 0], [0, 0, -1]], 'smooth': true, 'closed': true");
    assert_all(all, ROUND(p) > 0.625 * M_SQRT2 - EXACT && ROUND(p) < 1 + EXACT);
    assert_near(test_mean(all, p.x > p.z && p.z > 0), 0.125, SHARE);
}

static void shapes_with_no_size_are_points(void **state) {
    (void)state;
    static const char *const shapes[] = {
        "'box', 'size': [0, 0, 0]",
        "'box', 'size': [0, 0, 0], 'surface': true",
        "'sphere', 'radius': 0",
        "'hemisphere', 'radius': 0",
        "'disc', 'radius': 0",
        "'ring', 'radius': 0",
        "'line', 'length': 0",
        "'torus', 'radius': 0, 'tube_radius': 0",
        "'cylinder', 'radius': 0, 'height': 0, 'surface': true",
        "'cone', 'radius': 0, 'height': 0, 'surface': true",
        "'curve'",
        "'curve', 'points': [[0, 0, 0]], 'smooth': true",
        "'curve', 'points': [[0, 0, 0], [0, 0, 0]], 'smooth': true, 'closed': true",
    };
    for (size_t i = 0; i < MOTE_COUNT_OF(shapes); i++) {
        test_particles all = test_born_with(shapes[i], "'direction': 'outward'", 100);
        assert_all(all, REACH(p) < EXACT);
    }
}

static void regions_hold_their_volumes(void **state) {
    (void)state;
    static const struct {
        const char *shape;
        double volume, height;
    } regions[] = {
        {"'box'", 1, 0},
        {"'sphere'", 4 * M_PI / 3, 0},
        {"'hemisphere'", 2 * M_PI / 3, 3.0 / 8},
        {"'cylinder'", M_PI, 0},
        {"'cone', 'height': 2", 2 * M_PI / 3, -0.5},
        {"'torus', 'radius': 0.6, 'tube_radius': 0.4", 2 * M_PI * M_PI * 0.6 * 0.16, 0},
        {"'torus', 'radius': 0, 'tube_radius': 0.9", 4 * M_PI * 0.729 / 3, 0},
    };
    for (size_t i = 0; i < MOTE_COUNT_OF(regions); i++) {
        test_particles all = test_particles_after(
            test_format(
                "{'systems': {'s': {'emitters': {'e': {'shape': {'type': 'box', 'size': [2, 2, 2]}, 'speed': 0, "
                "'rate': 0, 'bursts': {'b': {'count': %d}}}}, 'operators': {'push': {'type': 'force', "
                "'acceleration': [1, 0, 0], 'region': {'type': %s}}}}}}",
                BIRTHS, regions[i].shape),
            1, NULL);
        assert_near(test_mean(all, p.vx > 0), regions[i].volume / 8, SHARE);
        assert_near(test_mean(all, p.vx > 0 ? p.y : 0), regions[i].height * regions[i].volume / 8, SHARE);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_point_throws_every_way),
        cmocka_unit_test(a_box_fills_its_volume_or_its_faces),
        cmocka_unit_test(balls_do_not_crowd_their_middles),
        cmocka_unit_test(discs_and_rings_lie_flat),
        cmocka_unit_test(inward_tilt_center_and_rotation),
        cmocka_unit_test(a_line_is_even),
        cmocka_unit_test(a_cylinder_by_volume_and_area),
        cmocka_unit_test(a_cone_by_volume_and_area),
        cmocka_unit_test(a_torus_has_more_on_its_outer_side),
        cmocka_unit_test(a_torus_with_a_wider_tube_closes_its_hole),
        cmocka_unit_test(a_curve_is_even_by_length),
        cmocka_unit_test(shapes_with_no_size_are_points),
        cmocka_unit_test(regions_hold_their_volumes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
