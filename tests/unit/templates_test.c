/* Text and image params, in the fields that they fill. */
#include "engine/shapes/mask.h"
#include "protocol/document/baking.h"
#include "tests/support/documents.h"
#include "tests/support/particles.h"

#include <string.h>

#define TEXT "/effects/sign/systems/s/emitters/e/shape/text"
#define SIGN(template)                                                                                                 \
    "'systems': {'s': {'emitters': {'e': {'rate': 6000, 'life': 0.1, 'speed': 0, "                                     \
    "'shape': {'type': 'text', 'text': {'template': '" template "'}}}}}}"
#define WHO(value) "'params': {'who': {'type': 'text', 'max_length': 1000, 'value': '" value "'}}"

static const mote_system *system_of_sign(const mote_document *document) {
    const mote_effect *sign = mote_map_find(&document->scene->effects, "sign")->item.value;
    return sign->systems.entries[0].item.value;
}

static const mote_text_figure *shape_of_sign(const mote_document *document) {
    return ((const mote_emitter *)system_of_sign(document)->emitters.entries[0].item.value)->shape.value;
}

static void a_value_is_put_in_once_and_as_it_is(void **state) {
    (void)state;
    mote_document document =
        test_document("{" WHO("{who} }}") ", 'effects': {'sign': {" SIGN("{{who}} {who} { }") "}}}");
    assert_string_equal(shape_of_sign(&document)->text, "{who} {who} }} { }");
    assert_value(&document, TEXT, "{'template': '{{who}} {who} { }'}");
    mote_document_free(&document);
}

static void a_value_cannot_turn_the_words_round_it(void **state) {
    (void)state;
    mote_document document =
        test_document("{" WHO("\\u2069\\u202eab") ", 'effects': {'sign': {" SIGN("{who}: 5") "}}}");
    assert_string_equal(shape_of_sign(&document)->text, "\xe2\x81\xa8\xe2\x80\xae"
                                                        "ab\xe2\x81\xa9: 5");
    mote_document_free(&document);
}

static void a_filled_text_is_cut_at_a_whole_character(void **state) {
    (void)state;
    mote_document document = test_document("{" WHO("") ", 'effects': {'sign': {" SIGN("{who}{who}{who}") "}}}");
    char value[2004] = "'";
    for (int i = 0; i < 1000; i++)
        memcpy(value + 1 + 2 * (size_t)i, "é'", sizeof "é'");
    test_write(&document, "PUT", "/params/who", value);
    assert_int_equal(strlen(shape_of_sign(&document)->text), MOTE_MAX_TEXT - 2);
    mote_document_free(&document);
}

static void a_name_means_the_nearest_param_as_the_document_changes(void **state) {
    (void)state;
    mote_document document =
        test_document("{" WHO("scene") ", 'effects': {'cart': {'systems': {}}, 'sign': {" SIGN("{who}") "}}}");
    const char *const steps[][4] = {
        {"PUT", "/params/who", "'Ann'", "Ann"},
        {"PATCH", "/effects/cart", "{" WHO("cart") "}", "Ann"},
        {"PUT", "/effects/sign/parent", "'cart'", "cart"},
        {"PUT", "/effects/cart/params/who", "'Bo'", "Bo"},
        {"PATCH", "/effects/sign", "{" WHO("own") "}", "own"},
        {"DELETE", "/effects/sign/params/who", NULL, "Bo"},
        {"PUT", "/effects/cart", "{'systems': {}}", "Ann"},
    };
    for (size_t i = 0; i < MOTE_COUNT_OF(steps); i++) {
        test_write(&document, steps[i][0], steps[i][1], steps[i][2]);
        assert_string_equal(shape_of_sign(&document)->text, steps[i][3]);
    }
    assert_refused(&document, "DELETE", "/params/who", NULL, 422, TEXT "/template", "no text param \"who\"");
    assert_refused(&document, "PUT", "/params/who", "{'value': 1}", 422, TEXT "/template", "has the type \"number\"");
    assert_refused(&document, "PUT", TEXT, "{'template': '{woh}'}", 422, TEXT "/template", "did you mean \"who\"");
    assert_refused(&document, "PUT", TEXT, "{'param': 'who'}", 422, TEXT, "{\"template\"");
    mote_document_free(&document);
}

static void a_texture_follows_its_param_and_is_absent_with_it(void **state) {
    (void)state;
    static const char hash[] = "96ffb2403fd7f55ac322f9fc5b5486f18586b987f745f0cca2d7137db71cb501";
    mote_document document =
        test_document("{'params': {'badge': {'type': 'image'}}, 'effects': {'sign': {'systems': "
                      "{'s': {'emitters': {}, 'look': {'texture': {'param': 'badge'}, 'flipbook': {'rows': 2}}}}}}}");
    assert_null(*mote_texture_of(&system_of_sign(&document)->look));
    test_write(&document, "PUT", "/params/badge", test_format("'%s'", hash));
    assert_string_equal(*mote_texture_of(&system_of_sign(&document)->look), hash);
    mote_document_free(&document);
}

/* "I" is at the middle, and the letters of "I    I" are over a metre from it. */
static void assert_spread(test_world *world, double share) {
    test_world_run(world, 10);
    test_particles all = test_particles_of(world, NULL);
    assert_true(all.count > 100);
    assert_near(test_mean(all, fabs(p.x) > 1), share, 0);
}

static void a_write_and_a_cue_each_reach_a_running_world(void **state) {
    (void)state;
    test_world world = test_world_create(
        "{" WHO("I") ", 'loop': 1, 'cues': {'c': {'at': 0.5, 'method': 'PUT', 'path': '/params/who', 'body': 'I'}}, "
                     "'effects': {'sign': {" SIGN("{who}") "}}}",
        NULL, NULL);
    assert_spread(&world, 0);
    test_world_request(&world, "PUT", "/params/who", "'I    I'");
    assert_spread(&world, 1);
    test_world_run(&world, 15);
    assert_spread(&world, 0);
    test_world_run(&world, 20);
    assert_spread(&world, 1);
    test_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_is_put_in_once_and_as_it_is),
        cmocka_unit_test(a_value_cannot_turn_the_words_round_it),
        cmocka_unit_test(a_filled_text_is_cut_at_a_whole_character),
        cmocka_unit_test(a_name_means_the_nearest_param_as_the_document_changes),
        cmocka_unit_test(a_texture_follows_its_param_and_is_absent_with_it),
        cmocka_unit_test(a_write_and_a_cue_each_reach_a_running_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
