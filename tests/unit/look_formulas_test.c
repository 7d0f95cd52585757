/* A look's size and colour as formulas for each particle. */
#include "picture/builder.h"
#include "tests/support/effects.h"

#define LEVEL (0.51 / 255)
#define SPRAY "'rate': 900, 'speed': {'mean': 4, 'var': 3}, 'spread': 180, 'size': 0.5, 'life': {'mean': 2, 'var': 1}"

static const char *effect_with(const char *fields, const char *system) {
    return test_format("{%s 'params': {'k': {'value': 0.5}, 'aim': {'type': 'target', 'value': [1, 2, 3]}}, "
                       "'systems': {'s': {'emitters': {'e': {" SPRAY "}}, %s}}}",
                       fields, system);
}

/* The formula for a hue that Wikipedia's "HSL and HSV" gives, with n of 5, 3 and 1 for red, green and blue. */
static double hue_part(double turns, double n) {
    double k = fmod(n + 6 * (turns - floor(turns)), 6);
    return 1 - fmax(0, fmin(fmin(k, 4 - k), 1));
}

static void they_read_the_particle_its_params_and_the_time(void **state) {
    (void)state;
    test_particles all = test_particles_after(
        effect_with("", "'operators': {" GRAVITY "}, 'look': {'size': '=k * progress + life + time * energy + heat', "
                        "'color': '=hsv(speed / 10, 1, 1, age / 3)'}"),
        90, NULL);
    assert_true(all.count > 1000);
    for (const test_particle *p = all.at; p < all.at + all.count; p++) {
        assert_near(p->size, 0.5 * (0.5 * p->age / p->life + p->life + 1.5 + p->channel[MOTE_HEAT].number), 1e-5);
        assert_near(p->r, hue_part(p->speed / 10, 5), LEVEL);
        assert_near(p->g, hue_part(p->speed / 10, 3), LEVEL);
        assert_near(p->b, hue_part(p->speed / 10, 1), LEVEL);
        assert_near(p->a, p->age / 3, LEVEL);
    }
}

static void positions_targets_and_attributes_share_a_frame(void **state) {
    (void)state;
    const char *const spaces[] = {"world", "local"};
    for (int local = 0; local < 2; local++) {
        test_particles all = test_particles_after(
            effect_with("'position': [5000, 0, 7], 'rotation': [0, 90, 0],",
                        test_format("'space': '%s', 'attributes': {'home': '=position'}, 'look': {'size': "
                                    "'=length(position - aim)', 'color': '=length(position - home) / 8 * vec3(1)'}",
                                    spaces[local])),
            30, NULL);
        for (const test_particle *p = all.at; p < all.at + all.count; p++) {
            assert_near(p->size, 0.5 * hypot(hypot(p->x - 1, p->y - 2), p->z - 3), 2e-3);
            assert_near(p->r, p->speed * p->age / 8, 2 * LEVEL);
        }
    }
}

static void results_are_kept_in_range_and_blend_with_the_alternatives(void **state) {
    (void)state;
    test_particles all = test_particles_after(
        effect_with("",
                    "'look': {'size': '=position.x > 0 ? -1 : 1 / (age - age)', 'color': '=vec3(9, -9, 9) * life'}"),
        20, NULL);
    assert_near(test_mean(all, p.size == 0 && p.r == 1 && p.g == 0 && p.a == 1), 1, 0);
    all = test_particles_after(effect_with("", "'look': {'size': '=min(life, 1) * 2', 'size_alt': 4}"), 60, NULL);
    assert_near(test_mean(all, p.size), 1.5, 0.04);
    assert_near(test_mean(all, p.size >= 1 && p.size <= 2), 1, 0);
}

static void every_kind_of_look_takes_them(void **state) {
    (void)state;
    const char *const body = "'interaction': {'type': 'cloth'},";
    const char *const kinds[][2] = {{"sprite', 'trail': {'seconds': 0.2}", ""},
                                    {"solid'", ""},
                                    {"ribbon'", ""},
                                    {"liquid'", ""},
                                    {"model'", ""},
                                    {"strands'", body},
                                    {"surface'", body}};
    for (size_t i = 0; i < MOTE_COUNT_OF(kinds); i++) {
        test_world world =
            test_world_create(test_format("{'systems': {'s': {'emitters': {'e': {" BURST(
                                              3) "'speed': 1}}, %s 'attributes': {'c': "
                                                 "'=rgb(1, 0, 0.2)'}, 'look': {'color': '=c', 'type': '%s}}}}",
                                          kinds[i][1], kinds[i][0]),
                              NULL, NULL);
        test_world_run(&world, 20);
        mote_picture_builder builder = {0};
        mote_picture_input input = mote_world_picture_input(world.world);
        const mote_picture *picture = mote_build_picture(&builder, &input, NULL);
        assert_true(picture->sprite_count >= 3);
        for (uint32_t n = 0; n < picture->sprite_count; n++)
            assert_int_equal(picture->sprites[n].color & 0xffffff, 0x3300ff);
        mote_picture_builder_free(&builder);
        test_world_destroy(&world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_read_the_particle_its_params_and_the_time),
        cmocka_unit_test(positions_targets_and_attributes_share_a_frame),
        cmocka_unit_test(results_are_kept_in_range_and_blend_with_the_alternatives),
        cmocka_unit_test(every_kind_of_look_takes_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
