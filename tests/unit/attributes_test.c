/* What particles are made of, what changes it, and how looks show it. */
#include "tests/support/effects.h"

static test_particles drawn_after(uint32_t ticks, const char *effect, const char *emitter, const char *look) {
    return test_particles_after(
        test_format("{%s 'systems': {'s': {'emitters': {'e': {%s}}, 'look': {'type': 'sprite', %s}}}}", effect, emitter,
                    look),
        ticks, NULL);
}

#define PLAIN "'blend': 'alpha'"

static double heat_after(uint32_t ticks, double start, const char *fields) {
    return test_one_after(ticks, test_format("'bursts': {'b': {}}, 'life': 2, 'heat': %g", start),
                          test_format("'o': {'type': 'heat', %s}", fields))
        .channel[MOTE_HEAT]
        .number;
}

static void heat_follows_newtons_law_and_the_area_under_its_curves(void **state) {
    (void)state;
    assert_near(heat_after(60, 1, "'rate': 2, 'ambient': 0.2"), 0.2 + 0.8 * exp(-2), 1e-5);
    assert_near(heat_after(2, 1, "'rate': 60"), exp(-2), 1e-3);
    assert_near(heat_after(60, 0, "'heating': [[0, 1], [0.5, 0]]"), 0.5, 1e-5);
    assert_near(heat_after(90, 0.5, "'heating': [[0, 1], [0.5, 0]], 'cooling': [[0.5, 0], [1, 2]]"), 0.75, 1e-4);
    assert_near(heat_after(60, 0, "'heating': [[0, 9]]"), 1, 0);
    assert_near(heat_after(60, 1, "'cooling': [[0, 9]]"), 0, 0);
}

static void heat_picks_a_colour(void **state) {
    (void)state;
    test_particles all = drawn_after(1, "", BURST(200) "'heat': {'mean': 0.5, 'var': 0.5}",
                                     "'heat_color': [[0, '#000000'], [0.5, '#ff0000'], [1, '#ffff00']]");
    for (uint32_t i = 0; i < all.count; i++) {
        double heat = all.at[i].channel[MOTE_HEAT].number;
        assert_near(all.at[i].r, fmin(2 * heat, 1), 0.003);
        assert_near(all.at[i].g, fmax(2 * heat - 1, 0), 0.003);
    }
    assert_near(test_mean(all, p.g > 0), 0.5, 0.1);
}

static void each_particle_fades_at_its_own_rate(void **state) {
    (void)state;
    const char *fade = "'o': {'type': 'fade', 'rate': {'mean': 0.5, 'var': 0.25}}";
    test_particles one = test_many_after(60, BURST(4000) "'speed': 0", fade),
                   two = test_many_after(120, BURST(4000) "'speed': 0", fade);
    assert_near(test_mean(one, p.a), 0.5, 0.01);
    assert_near(test_mean(one, p.a < 0.375), 0.25, 0.03);
    for (uint32_t i = 0; i < one.count; i++)
        assert_near(two.at[i].a, fmax(2 * one.at[i].a - 1, 0), 0.007);
}

static void random_masses_are_each_blown_by_their_own(void **state) {
    (void)state;
    test_particles all =
        test_many_after(60, BURST(2000) "'speed': 0, 'mass': {'mean': 2, 'var': 1}", "'o': {'type': 'wind'}");
    for (uint32_t i = 0; i < all.count; i++)
        assert_near(all.at[i].vx, 1 - expf(-all.at[i].channel[MOTE_INVERSE_MASS].number), 1e-4);
    assert_near(test_mean(all, -1 / log(1 - p.vx)), 2, 0.05);
}

static void spin_turns_from_the_angle_at_birth_and_aspect_is_kept(void **state) {
    (void)state;
    test_particle p = test_one_after(90, BURST(1) "'angle': 30, 'spin': -100, 'aspect': 2.5", "");
    assert_near(p.angle, -120 * M_PI / 180, 1e-4);
    assert_near(p.aspect, 2.5, 1.0 / 256);
}

static void colour_varies_by_channel_and_by_hue(void **state) {
    (void)state;
    test_particles all = drawn_after(1, "", BURST(8000) "'color': '#808080', 'color_var': '#400040'", PLAIN);
    assert_near(test_mean(all, pow(p.r - 128.0 / 255, 2)), pow(64.0 / 255, 2) / 3, 1e-3);
    assert_near(test_mean(all, (p.r - 0.5) * (p.b - 0.5)), 0, 1e-3);
    assert_near(test_mean(all, fabs(p.g - 128.0 / 255) + 1 - p.a), 0, 1e-6);
    test_particle green = drawn_after(1, "", BURST(1) "'color': '#ff0000', 'hue': 120", PLAIN).at[0];
    assert_near(green.r + 1 - green.g + green.b, 0, 1e-6);
    all = drawn_after(1, "", BURST(8000) "'color': '#ff0000', 'hue': {'mean': 0, 'var': 180}", PLAIN);
    assert_near(test_mean(all, p.b > p.r && p.b > p.g), 1.0 / 3, 0.02);
    assert_near(test_mean(all, fmax(p.r, fmax(p.g, p.b)) - fmin(p.r, fmin(p.g, p.b))), 1, 1e-6);
}

static void particles_blink_at_their_own_phases(void **state) {
    (void)state;
    const char *blink = "'blink': {'rate': 2, 'duty': 0.25, 'depth': 0.8}";
    test_particles now = drawn_after(10, "", BURST(4000) "'speed': 0", blink);
    test_particles opposite = drawn_after(25, "", BURST(4000) "'speed': 0", blink),
                   again = drawn_after(40, "", BURST(4000) "'speed': 0", blink);
    assert_near(test_mean(now, p.a == 1), 0.25, 0.02);
    assert_near(test_mean(now, p.a), 0.25 + 0.75 * 0.2, 0.02);
    for (uint32_t i = 0; i < now.count; i++) {
        assert_near(again.at[i].a, now.at[i].a, 0.3);
        assert_true(now.at[i].a + opposite.at[i].a < 1.21);
    }
}

static void each_particle_keeps_its_own_blend_of_two_curves(void **state) {
    (void)state;
    const char *look = "'size': [[0, 1], [1, 1]], 'size_alt': [[0, 1], [1, 5]], 'color_alt': [[0, '#000000']]";
    const char *emitter = "'bursts': {'b': {'count': 4000}}, 'life': 2, 'size': 1";
    test_particles early = drawn_after(30, "", emitter, look), late = drawn_after(60, "", emitter, look);
    assert_near(test_mean(late, p.size), 2, 0.03);
    assert_near(test_mean(late, p.size < 1.5), 0.25, 0.03);
    assert_near(test_mean(late, p.r), 0.5, 0.02);
    for (uint32_t i = 0; i < late.count; i++)
        assert_near(late.at[i].size - 1, 2 * (early.at[i].size - 1), 1e-4);
}

static void tint_replaces_hue_and_keeps_brightness_and_alpha(void **state) {
    (void)state;
    test_particle p = drawn_after(1, "'tint': '#004080',", BURST(1) "'color': '#cc330066'", PLAIN).at[0];
    assert_near(p.r, 0, 0);
    assert_near(p.g, 0.4, 0.003);
    assert_near(p.b, 0.8, 0.003);
    assert_near(p.a, 0.4, 0.003);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heat_follows_newtons_law_and_the_area_under_its_curves),
        cmocka_unit_test(heat_picks_a_colour),
        cmocka_unit_test(each_particle_fades_at_its_own_rate),
        cmocka_unit_test(random_masses_are_each_blown_by_their_own),
        cmocka_unit_test(spin_turns_from_the_angle_at_birth_and_aspect_is_kept),
        cmocka_unit_test(colour_varies_by_channel_and_by_hue),
        cmocka_unit_test(particles_blink_at_their_own_phases),
        cmocka_unit_test(each_particle_keeps_its_own_blend_of_two_curves),
        cmocka_unit_test(tint_replaces_hue_and_keeps_brightness_and_alpha),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
