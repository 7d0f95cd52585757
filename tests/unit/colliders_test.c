/* Colliders against mechanics, and against any way of getting through them. */
#include "engine/estimate/estimate.h"
#include "tests/support/particles.h"

#include <stdio.h>

#define G 9.81
#define DEGREES (M_PI / 180)
#define GROUND "'shape': {'type': 'plane'}"

/* `stage` goes among the members of the scene. */
static const char *scene_of(const char *emitter, uint32_t count, double gravity, const char *collide,
                            const char *stage) {
    return test_format("{%s 'effects': {'effect': {'systems': {'s': {'emitters': {'e': {%s, 'life': 1000, 'rate': 0, "
                       "'bursts': {'b': {'count': %u}}}}, 'operators': {'wall': {'type': 'collide', %s}, "
                       "'gravity': {'type': 'force', 'acceleration': [0, %g, 0]}}}}}}}",
                       stage, emitter, count, collide, -gravity);
}

static const char *dropped_from(double x, double y, double z) {
    return test_format("'shape': {'type': 'point', 'center': [%.9g, %.9g, %.9g]}, 'speed': 0", x, y, z);
}

static test_particle particle_after(const char *scene, uint32_t ticks) {
    test_particles all = test_particles_after(scene, ticks, NULL);
    assert_int_equal(all.count, 1);
    return all.at[0];
}

/* Each has a level top, or a floor inside, at (0, 0, 0). */
static const struct {
    const char *shape, *prop;
} floors[] = {
    {"{'type': 'plane'}", NULL},
    {"{'type': 'disc'}", NULL},
    {"{'type': 'box', 'center': [0, -0.5, 0]}", NULL},
    {"{'type': 'box', 'size': [1, 0, 1]}", NULL},
    {"{'type': 'box', 'size': [4, 1, 1], 'center': [0, 2, 0], 'rotation': [0, 0, 90]}", NULL},
    {"{'type': 'sphere', 'center': [0, -1, 0]}", NULL},
    {"{'type': 'sphere', 'radius': 3, 'center': [0, 3, 0]}", NULL},
    {"{'type': 'cylinder', 'center': [0, -0.5, 0]}", NULL},
    {"{'type': 'cylinder', 'radius': 3, 'center': [0, 3, 0], 'rotation': [90, 0, 0]}", NULL},
    {"{'type': 'cone', 'center': [0, -0.5, 0], 'rotation': [180, 0, 0]}", NULL},
    {"{'type': 'cone', 'height': 6, 'center': [0, 3, 0]}", NULL},
    {NULL, "{'type': 'plane'}"},
    {NULL, "{'type': 'water'}"},
    {NULL, "{'type': 'box', 'position': [0, -0.5, 0]}"},
    {NULL, "{'type': 'sphere', 'position': [0, -0.5, 0]}"},
    {NULL, "{'type': 'cylinder', 'position': [0, -0.5, 0]}"},
    {NULL, "{'type': 'cone', 'position': [0, -0.5, 0], 'rotation': [180, 0, 0]}"},
    {NULL, "{'type': 'roof', 'position': [0, -0.5, 0], 'rotation': [180, 0, 0]}"},
    {NULL, "{'type': 'tube', 'position': [0.45, -0.5, 0]}"},
    {NULL, "{'type': 'tube', 'radius': 3.1, 'position': [0, 3, 0], 'rotation': [90, 0, 0]}"},
};

static const char *drop_on_floor(size_t floor, uint32_t count, const char *surface) {
    const char *shape = floors[floor].shape, *prop = floors[floor].prop;
    return scene_of(dropped_from(0, 2, 0), count, G,
                    test_format("'shape': %s, %s", shape ? shape : "{'type': 'props'}", surface),
                    prop ? test_format("'props': {'p': %s},", prop) : "");
}

static void bounce_heights_follow_bounce_squared_and_end_in_calm(void **state) {
    (void)state;
    for (size_t floor = 0; floor < MOTE_COUNT_OF(floors); floor++) {
        test_world world = test_world_create(drop_on_floor(floor, 1, "'bounce': 0.7, 'energy_loss': 0.25"), NULL, NULL);
        double height = 2, energy = 1, rising = 0;
        for (int bounces = 0, tick = 0; bounces < 3; tick++) {
            assert_true(tick < 300);
            test_world_run(&world, 1);
            test_particle p = test_only_particle(&world, NULL);
            if (rising > 0 && p.vy <= 0) {
                assert_near(p.y + p.vy * p.vy / (2 * G), height *= 0.49, 1e-3);
                assert_near(p.a, energy *= 0.75, 0.005);
                bounces++;
            }
            rising = p.vy;
        }
        test_world_run(&world, 240);
        test_particle rested = test_only_particle(&world, NULL);
        for (int tick = 0; tick < 30; tick++) {
            test_world_run(&world, 1);
            test_particle p = test_only_particle(&world, NULL);
            assert_near(p.y, 1e-4, 1e-4);
            assert_near(p.speed, 0, 1e-4);
            assert_near(p.a, rested.a, 0);
        }
        test_world_destroy(&world);
    }
}

static void shares_stick_and_pass(void **state) {
    (void)state;
    for (size_t floor = 0; floor < MOTE_COUNT_OF(floors); floor++) {
        test_particles all = test_particles_after(drop_on_floor(floor, 4000, "'stick': 0.3, 'pass': 0.2"), 45, NULL);
        assert_near(test_mean(all, p.y < 0), 0.2, 0.03);
        assert_near(test_mean(all, p.speed == 0 && fabs(p.y) < 1e-3), 0.8 * 0.3, 0.03);
        assert_near(test_mean(all, p.vy > 0), 0.8 * 0.7, 0.03);
    }
}

static void lying_on_a_surface_is_no_further_chance_to_stick(void **state) {
    (void)state;
    const char *scene = scene_of("'direction': [1, 0, 0], 'speed': 1", 4000, G, GROUND ", 'stick': 0.25", "");
    test_particles all = test_particles_after(scene, 120, NULL);
    assert_near(test_mean(all, p.speed == 0), 0.25, 0.03);
}

static void friction_stops_a_slide_where_coulomb_says(void **state) {
    (void)state;
    static const char *const grounds[] = {"'plane'", "'disc', 'radius': 9",
                                          "'box', 'size': [20, 1, 20], 'center': [0, -0.5, 0]",
                                          "'cylinder', 'radius': 9, 'center': [0, -0.5, 0]"};
    for (size_t i = 0; i < MOTE_COUNT_OF(grounds); i++) {
        const char *collide = test_format("'shape': {'type': %s}, 'friction': 0.4", grounds[i]);
        test_particle p = particle_after(scene_of("'direction': [1, 0, 0], 'speed': 5", 1, G, collide, ""), 120);
        assert_near(p.x, 5 * 5 / (2 * 0.4 * G), 0.01);
        assert_near(p.speed, 0, 1e-5);
    }
}

static void a_slope_holds_or_slides_by_its_angle(void **state) {
    (void)state;
    /* Each falls toward +Z at 30°, and passes through (0, 0, 0). */
    static const char *const slopes[] = {
        "{'type': 'plane', 'rotation': [30, 0, 0]}",
        "{'type': 'cone', 'radius': 34.641016, 'height': 20, 'position': [0, 0, -17.320508]}",
        "{'type': 'roof', 'size': [1, 20, 69.282032], 'position': [0, 0, -17.320508]}",
    };
    for (size_t i = 0; i < MOTE_COUNT_OF(slopes); i++)
        for (int tenths = 0; tenths <= 6; tenths += 3) {
            const char *scene = scene_of(dropped_from(0, 5e-5, 0), 1, G,
                                         test_format("'shape': {'type': 'props'}, 'friction': 0.%d", tenths),
                                         test_format("'props': {'p': %s},", slopes[i]));
            test_particle p = particle_after(scene, 120);
            double acceleration = fmax(0, G * (sin(30 * DEGREES) - tenths / 10.0 * cos(30 * DEGREES)));
            assert_near(p.speed, acceleration * p.age, 0.005);
            assert_near(hypot(p.y, p.z), acceleration * p.age * p.age / 2, acceleration > 0 ? 0.02 : 2e-4);
            assert_near(p.y, -p.z * tan(30 * DEGREES), 5e-4);
        }
}

static void a_particle_slides_round_a_drum_without_stalling(void **state) {
    (void)state;
    const char *emitter = "'shape': {'type': 'point', 'center': [4.9999, 0, 0]}, 'direction': [0, 0, 1], 'speed': 10";
    const char *drum = "'shape': {'type': 'cylinder', 'radius': 5}, 'bounce': 0";
    test_particle p = particle_after(scene_of(emitter, 1, 0, drum, ""), 60);
    assert_near(hypot(p.x, p.z), 5, 0.005);
    assert_near(p.speed, 10, 0.3);
    assert_near(5 * atan2(p.z, p.x), 10 * p.age, 0.3);
}

static void particles_settle_in_corners_and_far_out(void **state) {
    (void)state;
    static const char *const pits[] = {"'box', 'size': [2, 2, 2], 'rotation': [40, 0, 35]",
                                       "'cone', 'height': 4, 'rotation': [180, 0, 0]"};
    for (size_t i = 0; i < MOTE_COUNT_OF(pits); i++) {
        const char *collide = test_format("'shape': {'type': %s}, 'friction': 0.1, 'bounce': 0.3", pits[i]);
        test_particles all = test_particles_after(scene_of("'spread': 180, 'speed': 1", 64, G, collide, ""), 900, NULL);
        assert_near(test_mean(all, p.y < -1.7 && p.y > -2 && p.speed < 0.01), 1, 0);
    }
    assert_near(particle_after(scene_of(dropped_from(5e5, 1, -5e5), 1, G, GROUND, ""), 300).y, 1e-4, 1e-4);
}

static void props_ignore_the_effects_place_and_scale(void **state) {
    (void)state;
    for (int local = 0; local < 2; local++)
        for (int named = 0; named < 2; named++) {
            const char *scene =
                scene_of(dropped_from(0, 1, 0), 1, G,
                         named ? "'shape': {'type': 'props', 'prop': 'low'}" : "'shape': {'type': 'props'}",
                         "'props': {'low': {'type': 'plane', 'position': [0, 1, 0]}, "
                         "'high': {'type': 'box', 'position': [7, 2, 0]}},");
            mote_document document = test_document(scene);
            mote_buffer edit =
                test_edit(&document, "PATCH", "/effects/effect",
                          test_format("{'position': [7, 3, 0], 'scale': 3, 'systems': {'s': {'space': '%s'}}}",
                                      local ? "local" : "world"));
            char *text = cJSON_PrintUnformatted(document.json);
            assert_near(particle_after(text, 300).y, named ? 1 : 2.5, 1e-3);
            cJSON_free(text);
            mote_buffer_free(&edit);
            mote_document_free(&document);
        }
}

static void rebounds_meet_props_far_from_the_first_path(void **state) {
    (void)state;
    const char *props = "'props': {'mirror': {'type': 'box', 'size': [1, 0.01, 1], 'position': [1, 0, 0], "
                        "'rotation': [0, 0, 45]}, 'lid': {'type': 'box', 'position': [1, 5.5, 0]}},";
    const char *scene =
        scene_of("'direction': [1, 0, 0], 'speed': 420", 1, 0, "'shape': {'type': 'props'}, 'bounce': 1", props);
    test_particle p = particle_after(scene, 1);
    assert_near(p.y, 4, 0.05);
    assert_near(p.vy, -420, 0.01);
}

static void the_estimate_counts_props(void **state) {
    (void)state;
    double work[2];
    for (int i = 0; i < 2; i++) {
        mote_scene *scene = test_scene(scene_of("'speed': 1", 1000, G, "'shape': {'type': 'props'}",
                                                i ? "'props': {'a': {'type': 'box'}, 'b': {'type': 'box'}}," : ""));
        work[i] = mote_estimate_effect(scene, scene->effects.entries[0].item.value).work;
        mote_scene_destroy(scene);
    }
    assert_true(work[1] > work[0]);
}

enum { BOX, SPHERE, CYLINDER, CONE, ROOF, TUBE, SOLIDS };

/* Below 1 inside a solid whose half sizes are 1, and above 1 outside. */
static double gauge(int solid, double x, double y, double z) {
    double round = hypot(x, z);
    const double gauges[] = {fmax(fabs(x), fmax(fabs(y), fabs(z))),
                             hypot(round, y),
                             fmax(round, fabs(y)),
                             fmax(2 * round + y, -y),
                             fmax(fabs(x), fmax(2 * fabs(z) + y, -y)),
                             fmax(fmax(round, 1.5 - round), fabs(y))};
    return gauges[solid];
}

static double pick(uint32_t *draws, double low, double high) {
    return low + (high - low) * mote_unit_random(4, (*draws)++);
}

/* A solid stands in a closed room, with particles born inside it or beside it. Bounces keep them coming. */
static void run_trial(int solid, bool inside, uint32_t *draws) {
    static const char *const names[] = {"box", "sphere", "cylinder", "cone", "roof", "tube"};
    double half = pow(10, pick(draws, -2, 2)), far = half * pow(10, pick(draws, -1, 3.5));
    double speed = pow(10, pick(draws, 0, 6)), tall = solid == SPHERE ? half : half * pow(10, pick(draws, -1, 0));
    mote_vec3 turn = {(float)pick(draws, 0, 360), (float)pick(draws, 0, 360), (float)pick(draws, 0, 360)};
    mote_frame frame = mote_frame_from((mote_vec3){(float)far, (float)-far, (float)far / 2}, turn, 1);
    mote_vec3 at = frame.origin;
    mote_vec3 born =
        mote_frame_point(&frame, (mote_vec3){(float)(half * (inside ? solid == TUBE ? 0.75 : 0 : 1.3)), 0, 0});
    char sizes[128], stage[512];
    if (solid == BOX || solid == ROOF)
        snprintf(sizes, sizeof sizes, "'size': [%.9g, %.9g, %.9g]", 2 * half, 2 * tall, 2 * half);
    else
        snprintf(sizes, sizeof sizes, "'radius': %.9g%s%s", half,
                 solid == SPHERE ? "" : test_format(", 'height': %.9g", 2 * tall),
                 solid == TUBE ? test_format(", 'thickness': %.9g", half / 2) : "");
    snprintf(stage, sizeof stage,
             "'props': {'room': {'type': 'sphere', 'radius': %.9g, 'position': [%.9g, %.9g, %.9g]}, 'solid': {'type': "
             "'%s', %s, 'position': [%.9g, %.9g, %.9g], 'rotation': [%.9g, %.9g, %.9g]}},",
             2 * half, at.x, at.y, at.z, names[solid], sizes, at.x, at.y, at.z, turn.x, turn.y, turn.z);
    const char *emitter =
        test_format("'shape': {'type': 'point', 'center': [%.9g, %.9g, %.9g]}, 'spread': 180, 'speed': %g", born.x,
                    born.y, born.z, speed);
    const char *collide = test_format("'shape': {'type': 'props'}, 'bounce': %g, 'friction': %g",
                                      fmin(pick(draws, 0, 1.5), 1), fmax(pick(draws, -0.5, 0.5), 0));
    test_world world = test_world_create(scene_of(emitter, 64, pow(10, pick(draws, 0, 3)), collide, stage), NULL, NULL);
    for (int look = 0; look < 20; look++) {
        test_world_run(&world, 3);
        test_particles all = test_particles_of(&world, NULL);
        assert_int_equal(all.count, 64);
        for (uint32_t i = 0; i < all.count; i++) {
            mote_vec3 p = {(float)(all.at[i].x - at.x), (float)(all.at[i].y - at.y), (float)(all.at[i].z - at.z)};
            double size = gauge(solid, mote_dot(p, frame.axis[0]) / half, mote_dot(p, frame.axis[1]) / tall,
                                mote_dot(p, frame.axis[2]) / half);
            if (!(inside ? size < 1.0001 : size > 0.9999 && mote_length(p) < 2.0001 * half))
                fail_msg("gauge %g at %g m/s, born %s: %s", size, speed, inside ? "inside" : "outside", stage);
        }
    }
    test_world_destroy(&world);
}

static void nothing_carries_a_particle_through(void **state) {
    (void)state;
    uint32_t draws = 0;
    for (int trial = 0; trial < 480; trial++)
        run_trial(trial % SOLIDS, trial / SOLIDS % 2, &draws);
}

/* A jump clean over a solid would leave a particle outside it too, so here every one is aimed and must be stopped. */
static void small_targets_stop_the_fastest_particles(void **state) {
    (void)state;
    static const char *const targets[] = {"'sphere', 'radius': 0.002",
                                          "'disc', 'radius': 0.002",
                                          "'box', 'size': [0.004, 0, 0.004]",
                                          "'cylinder', 'radius': 0.002, 'height': 0",
                                          "'cylinder', 'radius': 0.002, 'rotation': [90, 0, 0]",
                                          "'cone', 'radius': 0.002, 'height': 0",
                                          "'cone', 'radius': 0.002, 'height': 0.004",
                                          "'cone', 'radius': 0.004, 'height': 0.004, 'rotation': [90, 0, 0]"};
    for (size_t i = 0; i < MOTE_COUNT_OF(targets); i++)
        for (int way = -1; way <= 1; way += 2) {
            const char *emitter = test_format("'shape': {'type': 'disc', 'radius': 0.0008, 'center': [0, %d, 0]}, "
                                              "'direction': [0, %d, 0], 'speed': {'mean': 500500, 'var': 499500}",
                                              -100 * way, way);
            const char *collide = test_format("'shape': {'type': %s}, 'stick': 1", targets[i]);
            test_particles all = test_particles_after(scene_of(emitter, 500, 0, collide, ""), 10, NULL);
            assert_near(test_mean(all, p.speed == 0 && fabs(p.y) < 0.003), 1, 0);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounce_heights_follow_bounce_squared_and_end_in_calm),
        cmocka_unit_test(shares_stick_and_pass),
        cmocka_unit_test(lying_on_a_surface_is_no_further_chance_to_stick),
        cmocka_unit_test(friction_stops_a_slide_where_coulomb_says),
        cmocka_unit_test(a_slope_holds_or_slides_by_its_angle),
        cmocka_unit_test(a_particle_slides_round_a_drum_without_stalling),
        cmocka_unit_test(particles_settle_in_corners_and_far_out),
        cmocka_unit_test(props_ignore_the_effects_place_and_scale),
        cmocka_unit_test(rebounds_meet_props_far_from_the_first_path),
        cmocka_unit_test(the_estimate_counts_props),
        cmocka_unit_test(nothing_carries_a_particle_through),
        cmocka_unit_test(small_targets_stop_the_fastest_particles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
