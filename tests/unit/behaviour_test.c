/* The operators `seek`, `morph` and `field`, births in order, and a ribbon's strands. */
#include "picture/builder.h"
#include "tests/support/births.h"
#include "tests/support/broadcast.h"
#include "tests/support/documents.h"
#include "tests/support/effects.h"
#include "tests/support/snapshots.h"

#define TARGET(name) "'" name "': {'type': 'target', 'value': '" name "'}"
#define SEEK(fields) "'o': {'type': 'seek', " fields "}"
#define MORPH(fields) "'o': {'type': 'morph', " fields "}"
#define OPERATOR "/effects/effect/systems/s/operators/o"
/* Its vector at (x, y, z) is (-z, 0.5 - y, x), in a box of 4 by 3 by 5 with cells of 1. */
#define WHIRL "'o': {'type': 'field', 'file': '34c9cc3a4259bc5b4ca98823dcbb68fe305c21e2581d37740bebbf06afbdbcf0'"

/* Missiles leave in all directions, and each hit leaves a mark. */
static void missiles_hit_a_target_that_circles_at_half_their_speed(void **state) {
    (void)state;
    const double radii[] = {4, 8, 20}, turns[] = {90, 180, 720};
    for (size_t i = 0; i < 9; i++) {
        double radius = radii[i / 3];
        test_world world = test_world_create(
            test_format(
                "{'params': {" TARGET(
                    "lure") "}, 'effects': {"
                            "'lure': {'position': '=%g * vec3(cos(time * %g), 0, sin(time * %g))', 'systems': {}},"
                            "'fx': {'systems': {'marks': {'emitters': {'e': {'life': 99}}},"
                            "'s': {'emitters': {'e': {" BURST(32)
                                AT(1, 3, 0) "'spread': 180, 'speed': 10}},"
                                            "'operators': {" SEEK("'target': '=lure', 'speed': 10, 'turn': "
                                                                  "%g") "},"
                                                                        "'rules': {'hit': {'when': {'type': "
                                                                        "'enter', 'region': {'type': "
                                                                        "'sphere', 'center': '=lure',"
                                                                        "'radius': 0.25}}, 'do': 'move', "
                                                                        "'into': 'marks'}}}}}}}",
                radius, 5 / radius, 5 / radius, turns[i % 3]),
            NULL, NULL);
        test_world_run(&world, 20 * 60);
        assert_int_equal(test_particles_of(&world, "marks").count, 32);
        test_world_destroy(&world);
    }
}

static void a_seeker_turns_no_faster_than_it_may_and_comes_to_rest(void **state) {
    (void)state;
    test_world world = test_world_create(
        test_effect(BURST(1) "'speed': 5", SEEK("'target': [0, -6, 0], 'turn': 120, 'arrive': 1")), NULL, NULL);
    test_particle last = {.vy = 5, .speed = 5}, p;
    double fastest = 0;
    for (int tick = 0; tick < 300; tick++, last = p) {
        test_world_run(&world, 1);
        p = test_only_particle(&world, NULL);
        if (p.speed > 0.01)
            fastest =
                fmax(fastest, acos(fmin((p.vx * last.vx + p.vy * last.vy + p.vz * last.vz) / p.speed / last.speed, 1)));
        assert_true(p.speed < 5.001);
    }
    assert_near(fastest * 180 / M_PI * 60, 120, 0.5);
    assert_near(hypot(hypot(p.x, p.y + 6), p.z) + p.speed, 0, 1e-3);
    test_world_destroy(&world);
}

static void a_morph_ends_on_each_shape_in_turn_and_takes_its_colour(void **state) {
    (void)state;
    test_broadcast show = test_broadcast_create(
        test_document(
            "{'params': {'word': {'type': 'text', 'value': 'I'}}, 'systems': {'s': {"
            "'emitters': {'e': {" BURST(
                500) "'spread': 180, 'speed': 5}},"
                     "'attributes': {'paint': '=#0000ff'}, 'look': {'color': '=paint'}, 'operators': {" MORPH(
                         "'seconds': 1, 'color_into': 'paint', 'shape': {'type': 'text', 'text': {'template': "
                         "'{word}'}, 'color': '#ff0000'}") "}}}}"),
        NULL);
    test_broadcast_join(&show);
    test_broadcast_run(&show, 70);
    /* DejaVu Sans Bold's I is a bar, 385 units wide and 1493 tall. */
    test_particles all = test_particles_of(&show.scene, NULL);
    assert_all(all, fabs(p.x) < 0.5 * 385 / 1493 + 0.01 && fabs(p.y) < 0.51 && fabs(p.z) < 0.01);
    assert_near(test_mean(all, p.y * p.y), 1.0 / 12, 0.01);
    assert_all(all, p.r > 0.98 && p.b < 0.02);
    test_broadcast_request(&show, "PUT", "/effects/effect/params/word", "'IIIIII'");
    test_broadcast_run(&show, 60);
    all = test_particles_of(&show.scene, NULL);
    assert_near(test_mean(all, fabs(p.x) > 1.02), 1.0 / 3, 0.07);
    test_broadcast_request(&show, "PUT", OPERATOR "/shape", "{'type': 'sphere', 'radius': 3, 'surface': true}");
    test_broadcast_run(&show, 30);
    test_broadcast_join(&show);
    test_broadcast_run(&show, 30);
    all = test_particles_of(&show.scene, NULL);
    assert_all(all, fabs(hypot(hypot(p.x, p.y), p.z) - 3) < 0.01 && p.b > 0.98);
    test_broadcast_destroy(&show);
}

static void a_morph_is_a_critically_damped_spring(void **state) {
    (void)state;
    test_particle p =
        test_one_after(30, BURST(1) "'speed': 0", MORPH("'shape': {'type': 'point', 'center': [1, 0, 0]}"));
    double x = 9.233 / 2 * 0.5;
    assert_near(p.x, 1 - (1 + x) * exp(-x), 1e-4);
}

static void a_morph_refuses_what_it_cannot_do(void **state) {
    (void)state;
    assert_refused(NULL, "PUT", "", test_effect("", MORPH("'color_into': 'paint'")), 422,
                   "/systems/s/operators/o/color_into", "attribute");
    assert_refused(NULL, "PUT", "", test_effect("", MORPH("'shape': {'type': 'formula', 'position': '=vec3(index)'}")),
                   422, "/systems/s/operators/o/shape", "at birth");
}

static void bursts_and_flows_are_born_in_order(void **state) {
    (void)state;
    test_particles all = test_many_after(
        1, BURST(1001) "'speed': 0, 'shape': {'type': 'line', 'from': [1, 2, 3], 'to': [11, 2, -2], 'ordered': true}",
        "");
    for (uint32_t i = 0; i <= 1000; i++)
        assert_near(fabs(all.at[i].x - (1 + i / 100.0)) + fabs(all.at[i].z - (3 - i / 200.0)), 0, 1e-5);
    all = test_many_after(
        60, "'rate': 12, 'life': 9, 'speed': 0, 'shape': {'type': 'line', 'length': 4, 'ordered': true, 'steps': 5}",
        "");
    assert_in_range(all.count, 11, 12);
    for (uint32_t i = 0; i < all.count; i++)
        assert_near(all.at[i].x, i % 5 - 2.0, 1e-6);
    /* A tent along X, stretched to twice its width and laid along Z, keeps its height. */
    all = test_many_after(1,
                          BURST(5) "'speed': 0, 'shape': {'type': 'curve', 'points': [[0, 0, 0], [1, 1, 0], [2, 0, 0]],"
                                   "'from': [5, 0, 0], 'to': [5, 0, 4], 'ordered': true}",
                          "");
    for (uint32_t i = 0; i < 5; i++)
        assert_near(fabs(all.at[i].x - 5) + fabs(all.at[i].y - (1 - fabs(i / 2.0 - 1))) + fabs(all.at[i].z - i), 0,
                    1e-5);
}

static void a_beam_stays_between_two_moving_effects(void **state) {
    (void)state;
    test_broadcast show = test_broadcast_create(
        test_document("{'params': {" TARGET("a") "," TARGET(
            "b") "}, 'effects': {"
                 "'a': {'position': '=vec3(5 * sin(3 * time), 1, 0)', 'systems': {}},"
                 "'b': {'position': '=vec3(0, 20 * time, 4)', 'systems': {}},"
                 "'beam': {'position': [3, 1, 2], 'rotation': [0, '=90 * time', 10], 'systems': {'s': {"
                 "'emitters': {'e': {" BURST(21) "'size': 0.1}}, 'operators': {" MORPH(
                     "'seconds': 0, 'shape': {'type': 'line', 'from': '=a', 'to': '=b', 'ordered': true, 'zigzag': "
                     "0.5}") "}}}}}}"),
        NULL);
    for (int tick = 1; tick <= 120; tick++) {
        test_broadcast_run(&show, 1);
        test_particles all = test_particles_of(&show.scene, NULL);
        assert_near(hypot(hypot(all.at[0].x - 5 * sin(tick / 20.0), all.at[0].y - 1), all.at[0].z), 0, 1e-3);
        assert_near(hypot(hypot(all.at[20].x, all.at[20].y - tick / 3.0), all.at[20].z - 4), 0, 1e-3);
        double astray = fabs(all.at[10].z - 2) + fabs(all.at[10].x - all.at[0].x / 2);
        assert_true(astray > 1e-3 && astray < 1);
        if (tick == 70)
            test_broadcast_join(&show);
    }
    test_broadcast_destroy(&show);
}

/* Each strand of these ribbons has an x of its own. Returns how many the system has. */
static uint32_t count_strands(const mote_picture_input *input, uint32_t system) {
    mote_picture_builder builder = {0};
    const mote_picture *picture = mote_build_picture(&builder, input, NULL);
    const mote_sprite *sprites = picture->sprites + picture->batches[system].first;
    uint32_t strands = 1;
    for (uint32_t i = 1; i < picture->batches[system].count; i++) {
        assert_true((sprites[i].aspect == sprites[i - 1].aspect) == (fabsf(sprites[i].x - sprites[i - 1].x) < 0.05f));
        strands += sprites[i].aspect != sprites[i - 1].aspect;
    }
    mote_picture_builder_free(&builder);
    return strands;
}

static void each_emitter_burst_and_parent_makes_a_strand(void **state) {
    (void)state;
    test_stream stream = test_stream_create(
        "{'systems': {"
        "'a': {'look': {'type': 'ribbon'}, 'emitters': {'l': {'rate': 90, 'life': 9, 'size': 9},"
        "'r': {" AT(
            1, 0,
            0) "'rate': 50, 'life': 9, 'size': 9},"
               "'bolts': {'shape': {'type': 'point', 'center': ['=2 + 5 * time', 0, 0]}, 'life': 9, 'size': 9,"
               "'speed': {'mean': 1, 'var': 1}, 'bursts': {'b': {'count': 8, 'every': 0.2}}}}},"
               "'b': {'look': {'type': 'ribbon'}, 'emitters': {'e': {'life': 9, 'size': 9}}},"
               "'c': {'emitters': {'e': {" BURST(
                   7) "'shape': {'type': 'line', 'length': 6, 'ordered': true}}},"
                      "'rules': {'fork': {'when': {'type': 'birth'}, 'do': 'spawn', 'into': 'b', 'count': 5}}}}}");
    for (int i = 0; i < 5; i++)
        test_stream_send(&stream, 6);
    mote_picture_input inputs[2] = {mote_world_picture_input(stream.source.world),
                                    mote_snapshot_picture_input(stream.decoder, 30)};
    for (int i = 0; i < 2; i++) {
        assert_int_equal(count_strands(&inputs[i], 0), 2 + 3);
        assert_int_equal(count_strands(&inputs[i], 1), 7);
    }
    test_stream_destroy(&stream);
}

static void a_field_reproduces_an_analytic_one(void **state) {
    (void)state;
    const char *cloud = BURST(300) "'speed': 0, 'shape': {'type': 'box', 'size': [2.9, 1.9, 3.9]}";
    test_particles all = test_many_after(1, cloud, WHIRL ", 'strength': 0.5}");
    assert_all(all, fabs(120 * p.vx + p.z) + fabs(120 * p.vy - 0.5 + p.y) + fabs(120 * p.vz - p.x) < 1e-3);
    /* Twice the size, moved along X, and with the file's Z up. */
    all = test_many_after(1, cloud, WHIRL ", 'size': [8, 10, 6], 'center': [1, 0, 0], 'up': 'z'}");
    assert_all(all,
               fabs(60 * p.vx + p.y / 2) + fabs(60 * p.vz - 0.5 + p.z / 2) + fabs(60 * p.vy - (p.x - 1) / 2) < 1e-3);
    assert_near(test_one_after(9, BURST(1) AT(2.01, 0, 0) "'speed': 0", WHIRL "}").speed, 0, 0);
    /* As a flow it turns at a radian a second, and draws toward y = 0.5. */
    test_particle p = test_one_after(120, BURST(1) AT(1, 0, 0) "'speed': 0", WHIRL ", 'as': 'velocity', 'rate': 1000}");
    assert_near(hypot(p.x - cos(2), p.z - sin(2)), 0, 0.01);
    assert_near(p.y, 0.5 - 0.5 * exp(-2), 0.002);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missiles_hit_a_target_that_circles_at_half_their_speed),
        cmocka_unit_test(a_seeker_turns_no_faster_than_it_may_and_comes_to_rest),
        cmocka_unit_test(a_morph_ends_on_each_shape_in_turn_and_takes_its_colour),
        cmocka_unit_test(a_morph_is_a_critically_damped_spring),
        cmocka_unit_test(a_morph_refuses_what_it_cannot_do),
        cmocka_unit_test(bursts_and_flows_are_born_in_order),
        cmocka_unit_test(a_beam_stays_between_two_moving_effects),
        cmocka_unit_test(each_emitter_burst_and_parent_makes_a_strand),
        cmocka_unit_test(a_field_reproduces_an_analytic_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
