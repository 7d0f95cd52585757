/* Image and text shapes, against the areas and lengths of what they show. */
#include "tests/support/births.h"
#include "tests/support/documents.h"

#include <string.h>

#define BIRTHS 40000
#define SHARE 0.01
#define SHAPE "/effects/effect/systems/s/emitters/e/shape"

/* 64 × 32 pixels, so at this size each is 0.1 m. An opaque red disc of radius 1.2 is at (1.6, 0), and a cyan square of
 * side 1.6, one third opaque, at (-2, 0.4). */
#define PICTURE "'image', 'size': 6.4, 'image': '96ffb2403fd7f55ac322f9fc5b5486f18586b987f745f0cca2d7137db71cb501'"
#define DISC_AREA (M_PI * 1.2 * 1.2)
#define SQUARE_AREA (1.6 * 1.6)
#define FROM_DISC(p) hypot((p).x - 1.6, (p).y)
#define IN_SQUARE(p) (fmax(fabs((p).x + 2), fabs((p).y - 0.4)) < 0.801)

static test_particles born_in(const char *shape) {
    return test_born_with(shape, "'direction': 'outward'", BIRTHS);
}

static void an_image_emits_by_area_times_its_measure(void **state) {
    (void)state;
    /* Red has 0.2126 of white's luminance, and cyan the rest. */
    const struct {
        const char *by;
        double disc, square;
    } cases[] = {{"alpha", 1, 1.0 / 3}, {"brightness", 0.2126, 0.7874 / 3}, {"darkness", 0.7874, 0.2126 / 3}};
    for (size_t i = 0; i < MOTE_COUNT_OF(cases); i++) {
        test_particles all = born_in(test_format(PICTURE ", 'by': '%s'", cases[i].by));
        double square = SQUARE_AREA * cases[i].square, share = square / (square + DISC_AREA * cases[i].disc);
        assert_all(all, (IN_SQUARE(p) || FROM_DISC(p) < 1.28) && fabs(p.z) < 1e-6 && p.vz == 1);
        /* Weights have 31 levels. */
        assert_near(test_mean(all, IN_SQUARE(p)), share, 2 * SHARE);
        assert_near(test_mean(all, FROM_DISC(p) < 0.6) / test_mean(all, p.x > 0), 0.25, SHARE);
    }
}

static void an_outline_is_even_by_length_and_throws_across_it(void **state) {
    (void)state;
    test_particles all = born_in(PICTURE ", 'outline': true");
    assert_all(all, fabs(FROM_DISC(p) - 1.2) < 0.08 && p.vz == 0);
    assert_all(all, (p.x - 1.6) * p.vx + p.y * p.vy > 0);
    assert_near(test_mean(all, p.y > 0.6), 1.0 / 3, 2 * SHARE);
}

static void particles_take_the_colour_where_they_are_born(void **state) {
    (void)state;
    test_particles all = test_born_with(PICTURE ", 'colors': true", "'color': '#80ff80'", 2000);
    assert_all(all,
               p.x > 0 ? fabs(p.r - 0.5) < 0.01 && p.g + p.b == 0 : p.r == 0 && p.g == 1 && fabs(p.b - 0.5) < 0.01);
}

static void a_capital_is_as_tall_as_the_size_and_evenly_filled(void **state) {
    (void)state;
    test_particles all = born_in("'text', 'text': 'I', 'size': 2");
    assert_near(test_mean(all, p.x), 0, SHARE);
    assert_near(test_mean(all, p.y * p.y), 1.0 / 3, SHARE);
    assert_all(all, fabs(p.y) < 1.02);

    /* The letter is a rectangle, whose half width follows from the spread across it. */
    double half = sqrt(3 * test_mean(all, p.x * p.x));
    all = born_in("'text', 'text': 'I', 'size': 2, 'outline': true");
    assert_near(test_mean(all, p.vy == 1 && fabs(p.y - 1) < 0.002), half / (2 * half + 2), SHARE);
    assert_near(test_mean(all, p.vx == -1 && fabs(p.x + half) < 0.005), 1 / (2 * half + 2), SHARE);
}

static void a_letter_keeps_its_hole(void **state) {
    (void)state;
    test_particles all = born_in("'text', 'text': 'O'");
    assert_all(all, hypot(p.x, p.y) > 0.2 && hypot(p.x, p.y) < 0.58);
}

static void lines_share_births_by_their_ink_and_align(void **state) {
    (void)state;
    const char *const aligns[] = {"left", "center", "right"};
    double left = 0;
    for (int i = 0; i < 3; i++) {
        test_particles all = born_in(test_format("'text', 'text': 'I\\nIII', 'align': '%s'", aligns[i]));
        assert_near(test_mean(all, p.y > 0), 0.25, SHARE);
        double lone = test_mean(all, p.y > 0 ? p.x : 0) / test_mean(all, p.y > 0);
        left = i ? left : lone;
        assert_true(left < -0.4);
        assert_near(lone, left * (1 - i), SHARE);
    }
}

static void text_means_the_same_however_it_was_typed(void **state) {
    (void)state;
    test_particles clean = test_born_with("'text', 'text': 'Caf\\u00e9\\nZ'", "'size': 1", 500);
    test_particles typed = test_born_with("'text', 'text': '\\ufeffCafe\\u0301  \\r\\nZ\\r\\n'", "'size': 1", 500);
    for (uint32_t i = 0; i < clean.count; i++)
        assert_true(clean.at[i].x == typed.at[i].x && clean.at[i].y == typed.at[i].y);
}

static void new_text_reaches_a_running_world(void **state) {
    (void)state;
    test_world world = test_world_create("{'systems': {'s': {'emitters': {'e': {'rate': 6000, 'life': 0.1, 'speed': 0, "
                                         "'shape': {'type': 'text', 'text': 'I'}}}}}}",
                                         NULL, NULL);
    test_world_run(&world, 10);
    test_world_request(&world, "PUT", SHAPE "/text", "'I    I'");
    test_world_run(&world, 10);
    test_particles all = test_particles_of(&world, NULL);
    assert_all(all, fabs(p.x) > 1);
    test_world_destroy(&world);
}

static void with_no_converter_what_the_font_lacks_is_left_out(void **state) {
    (void)state;
    test_particles clean = test_born_with("'text', 'text': 'ab'", "'size': 1", 500);
    test_particles typed = test_born_with("'text', 'text': 'a\\u6f22\\u0007b'", "'size': 1", 500);
    for (uint32_t i = 0; i < clean.count; i++)
        assert_true(clean.at[i].x == typed.at[i].x && clean.at[i].y == typed.at[i].y);
}

static void the_longest_text_keeps_its_holes_within_its_max_width(void **state) {
    (void)state;
    char many[4001] = "";
    memset(many, 'O', 4000);
    test_particles all = born_in(test_format("'text', 'text': '%s', 'max_width': 4000", many));
    assert_all(all, fabs(p.x) <= 2000);
    /* Each letter has a metre, and a hole 0.2 m in radius. The margins at the two ends move it by up to 0.06 m. */
    assert_all(all, hypot(p.x - floor(p.x) - 0.5, p.y) > 0.12);
}

static void a_shape_whose_asset_is_not_at_hand_is_named(void **state) {
    (void)state;
    mote_document document = test_document("{'systems': {'s': {'emitters': {'e': {'shape': {'type': 'text'}}}}}}");
    assert_refused(&document, "PUT", SHAPE, "{'type': " PICTURE "}", 422, SHAPE "/image", "--assets");
    mote_document_free(&document);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_image_emits_by_area_times_its_measure),
        cmocka_unit_test(an_outline_is_even_by_length_and_throws_across_it),
        cmocka_unit_test(particles_take_the_colour_where_they_are_born),
        cmocka_unit_test(a_capital_is_as_tall_as_the_size_and_evenly_filled),
        cmocka_unit_test(a_letter_keeps_its_hole),
        cmocka_unit_test(lines_share_births_by_their_ink_and_align),
        cmocka_unit_test(text_means_the_same_however_it_was_typed),
        cmocka_unit_test(new_text_reaches_a_running_world),
        cmocka_unit_test(with_no_converter_what_the_font_lacks_is_left_out),
        cmocka_unit_test(the_longest_text_keeps_its_holes_within_its_max_width),
        cmocka_unit_test(a_shape_whose_asset_is_not_at_hand_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
