/* Viscosity and conduction beyond one pass, against known answers. */
#include "tests/support/particles.h"

#define SPACING 0.1

static const char *block(double x, double y, double width, double height, double depth, const char *more) {
    long count = lround(width * height * (depth > 0 ? depth / SPACING : 1) / (SPACING * SPACING));
    return test_format("{'shape': {'type': 'box', 'size': [%g, %g, %g], 'center': [%g, %g, 0]}, 'life': 99, "
                       "'bursts': {'all': {'count': %ld}}, %s}",
                       width - SPACING / 2, height - SPACING / 2, fmax(depth - SPACING / 2, 0), x, y, count, more);
}

static test_world pour(const char *settings, const char *first, const char *second, const char *operators) {
    return test_world_create(test_format("{'systems': {'water': {'interaction': {'type': 'liquid', %s}, "
                                         "'emitters': {'a': %s, 'b': %s}, 'operators': {%s}}}}",
                                         settings, first, second ? second : "{'rate': 0}", operators),
                             NULL, NULL);
}

static test_particles after(test_world *world, const char *patch, uint32_t ticks) {
    test_world_request(world, "PATCH", "/effects/effect/systems/water", patch);
    test_world_run(world, ticks);
    return test_particles_of(world, NULL);
}

/* Nusselt's film: under a pull g along a floor, a layer of depth h flows at a mean speed of g h² / 3ν. */
static void a_thick_film_creeps_as_its_viscosity_says(void **state) {
    (void)state;
    const double viscosities[] = {1, 4, 16};
    for (size_t i = 0; i < MOTE_COUNT_OF(viscosities); i++) {
        test_world world =
            pour(test_format("'dimensions': 2, 'viscosity': 0.1, 'substeps': %d", viscosities[i] > 10 ? 8 : 4),
                 block(0, 0.3, 12, 0.6, 0, "'speed': 0"), NULL,
                 "'pull': {'type': 'force', 'acceleration': [0, -1, 0]}, 'floor': {'type': 'collide', "
                 "'shape': {'type': 'plane'}, 'friction': 1}");
        test_world_run(&world, 90);
        test_particles film = after(&world,
                                    test_format("{'interaction': {'viscosity': %g}, 'operators': {'pull': "
                                                "{'acceleration': [1, -1, 0]}}}",
                                                viscosities[i]),
                                    60);
        double middle = test_mean(film, fabs(p.x) < 2), depth = middle * film.count * SPACING * SPACING / 4;
        double ratio = test_mean(film, fabs(p.x) < 2 ? p.vx : 0) / middle / (depth * depth / (3 * viscosities[i]));
        print_message("viscosity %g: %.3f of Nusselt's speed\n", viscosities[i], ratio);
        assert_near(ratio, 1, 0.15);
        test_world_destroy(&world);
    }
}

static void a_sliding_floor_carries_a_thick_film(void **state) {
    (void)state;
    test_world world = pour("'dimensions': 2, 'viscosity': 4", block(0, 0.3, 3, 0.6, 0, "'speed': 0"), NULL,
                            "'pull': {'type': 'force', 'acceleration': [0, -1, 0]}, 'floor': {'type': 'collide', "
                            "'shape': {'type': 'plane'}, 'friction': 1}");
    test_world_run(&world, 30);
    test_world_request(&world, "PUT", "/effects/effect/systems/water/operators/floor/shape/center?over=2", "[2, 0, 0]");
    test_particles film = after(&world, "{}", 125);
    assert_near(test_mean(film, p.x), 2, 0.1);
    test_world_destroy(&world);
}

static void thick_drops_keep_their_momentum_and_move_as_one(void **state) {
    (void)state;
    test_world world = pour("'viscosity': 15", block(-0.5, 0, 0.5, 0.5, 0.4, "'speed': 3, 'direction': [1, 0, 0]"),
                            block(0.5, 0, 0.5, 0.5, 0.8, "'speed': 0"), "");
    test_particles drops = after(&world, "{}", 40);
    assert_near(test_mean(drops, p.vx), 1, 0.02);
    assert_near(test_mean(drops, pow(p.vx - 1, 2)), 0, 0.002);
    test_world_destroy(&world);
}

/* Between two long bars at heats 0 and 1, √(D t / π) passes through each unit of the joint. */
static void heat_spreads_at_a_high_diffusivity_and_is_kept(void **state) {
    (void)state;
    const double diffusivities[] = {0.4, 4};
    for (size_t i = 0; i < MOTE_COUNT_OF(diffusivities); i++) {
        test_world world = pour("'viscosity': 0.3", block(-1, 0, 2, 0.6, 0.6, "'speed': 0, 'heat': 1"),
                                block(1, 0, 2, 0.6, 0.6, "'speed': 0"),
                                "'pipe': {'type': 'collide', 'shape': {'type': 'box', 'size': [4, 0.6, 0.6]}}");
        test_world_run(&world, 20);
        test_particles bar = after(&world, test_format("{'interaction': {'conduction': %g}}", diffusivities[i]),
                                   (uint32_t)lround(0.4 / diffusivities[i] * MOTE_TICK_RATE));
        double ratio = 4 * test_mean(bar, p.x > 0 ? p.channel[MOTE_HEAT].number : 0) / sqrt(0.4 / M_PI);
        print_message("conduction %g: %.3f of the heat expected\n", diffusivities[i], ratio);
        assert_near(ratio, 1, 0.1);
        assert_near(test_mean(bar, p.channel[MOTE_HEAT].number), 0.5, 1e-3);
        test_world_destroy(&world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thick_film_creeps_as_its_viscosity_says),
        cmocka_unit_test(a_sliding_floor_carries_a_thick_film),
        cmocka_unit_test(thick_drops_keep_their_momentum_and_move_as_one),
        cmocka_unit_test(heat_spreads_at_a_high_diffusivity_and_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
