/* GET, PUT, PATCH and DELETE at any depth, and presets. */
#include "tests/support/documents.h"

#include "engine/world/edit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define JET "/effects/jet"
#define WATER JET "/systems/water"
#define NOZZLE WATER "/emitters/nozzle"

static int set_up(void **state) {
    static mote_document document;
    document =
        test_document("{'presets': {'puff': {'duration': 2, 'systems': {'p': {'emitters': {'e': {'rate': 5}}}}}},"
                      "'effects': {'jet': {'position': [1, 2, 3], 'systems': {'water': {'emitters': {'nozzle': "
                      "{'speed': 8, 'shape': {'type': 'sphere', 'radius': 2, 'surface': true}}}}}}}}");
    *state = &document;
    return 0;
}

static int tear_down(void **state) {
    mote_document_free(*state);
    return 0;
}

static void assert_missing(const mote_document *document, const char *pointer, const char *at, const char *phrase) {
    mote_error error;
    assert_null(mote_document_get(document, pointer, &error));
    assert_error(&error, 404, at, phrase);
}

static void an_unset_field_reads_as_its_default(void **state) {
    assert_value(*state, NOZZLE "/size", "0.1");
    assert_value(*state, NOZZLE "/Direction/", "[0, 1, 0]");
    assert_value(*state, NOZZLE "/direction/1", "1");
    assert_value(*state, NOZZLE "/color", "'#ffffff'");
    assert_value(*state, NOZZLE "/speed/MEAN", "8");
    assert_value(*state, NOZZLE "/speed/var", "0");
    assert_value(*state, NOZZLE "/cycle", "{'on': 1, 'off': 0, 'offset': 0}");
    assert_value(*state, NOZZLE "/shape/type", "'sphere'");
    assert_value(*state, WATER "/look", "{'type': 'sprite'}");
    assert_value(*state, WATER "/look/type", "'sprite'");
    assert_value(*state, WATER "/look/blink/duty", "0.5");
    assert_value(*state, WATER "/rules", "{}");
    assert_value(*state, JET "/playing", "true");
    assert_value(*state, JET "/duration", "null");
    assert_value(*state, "/precision", "0.001");
    assert_value(*state, "/presets/puff/scale", "1");
}

static void what_is_not_there_is_not_found(void **state) {
    assert_missing(*state, "/effects/Jet/position", "/effects/Jet", "did you mean \"jet\"?");
    assert_missing(*state, JET "/postion", JET "/postion", "did you mean \"position\"?");
    assert_missing(*state, JET "/position/3", JET "/position/3", "no value");
    assert_missing(*state, JET "/scale/0", JET "/scale/0", "no value");
    assert_missing(*state, "/operators/wind", "/operators/wind", "nothing here is named");
    assert_refused(*state, "PUT", "/effects/jte/scale", "2", 404, "/effects/jte", "\"jet\"");
    assert_refused(*state, "PATCH", "/effects/jte", "{'scale': 2}", 404, "/effects/jte", "\"jet\"");
    assert_refused(*state, "PATCH", WATER "/emitters/nozle", "{'rate': 2}", 404, WATER "/emitters/nozle", "nozzle");
    assert_refused(*state, "DELETE", "/effects/jte", NULL, 404, "/effects/jte", "\"jet\"");
    assert_refused(*state, "PUT", JET "/scael", "2", 422, JET "/scael", "\"scale\"");
}

static void a_mistyped_name_makes_no_empty_effect_or_system(void **state) {
    assert_refused(*state, "PUT", "/effects/jte", "{'scale': 2}", 422, "/effects/jte", "\"preset\" or \"systems\"");
    assert_refused(*state, "PATCH", "", "{'effects': {'jte': {'scale': 2}}}", 422, "/effects/jte", "needs");
    assert_refused(*state, "PATCH", JET, "{'systems': {'w': {'capacity': 2}}}", 422, JET "/systems/w", "\"emitters\"");
    assert_refused(*state, "DELETE", JET "/systems", NULL, 422, JET, "\"systems\"");
    assert_refused(*state, "PUT", JET, "null", 422, JET, "expected an object");
}

static void writes_reach_inside_values(void **state) {
    test_write(*state, "PUT", JET "/Position/0", "'5'");
    test_write(*state, "PUT", JET "/rotation/1", "90");
    test_write(*state, "PUT", NOZZLE "/speed/var", "2");
    test_write(*state, "PUT", WATER "/look/size", "[[0, 1], [0.5, 2]]");
    test_write(*state, "PUT", WATER "/look/size/-", "[1, 0]");
    test_write(*state, "PATCH", WATER "/look/size/1/1", "3");
    test_write(*state, "DELETE", WATER "/look/size/0", NULL);
    assert_value(*state, JET "/position", "[5, 2, 3]");
    assert_value(*state, JET "/rotation", "[0, 90, 0]");
    assert_value(*state, NOZZLE "/speed", "{'mean': 8, 'var': 2}");
    assert_value(*state, WATER "/look", "{'type': 'sprite', 'size': [[0.5, 3], [1, 0]]}");
    assert_refused(*state, "PUT", JET "/position/1", "1e7", 422, JET "/position/1", "largest");
    assert_refused(*state, "DELETE", JET "/position/1", NULL, 422, JET "/position", "[x, y, z]");
    assert_refused(*state, "PUT", NOZZLE "/speed/max", "1", 422, NOZZLE "/speed/max", "unknown field");
}

static void put_replaces_and_patch_merges(void **state) {
    test_write(*state, "PATCH", NOZZLE, "{'rate': 3, 'shape': {'surface': null}, 'speed': {'mean': 2, 'var': 1}}");
    test_write(*state, "PATCH", NOZZLE "/speed", "{'mean': 4}");
    assert_value(*state, NOZZLE,
                 "{'speed': {'mean': 4, 'var': 1}, 'shape': {'type': 'sphere', 'radius': 2}, 'rate': 3}");
    test_write(*state, "PUT", NOZZLE, "{'life': 2}");
    test_write(*state, "DELETE", NOZZLE "/cycle/on", NULL);
    assert_value(*state, NOZZLE, "{'life': 2}");
    test_write(*state, "DELETE", JET "/position", NULL);
    assert_value(*state, JET "/position", "[0, 0, 0]");
    test_write(*state, "PUT", "", "{'seed': 1}");
    assert_value(*state, "", "{'seed': 1}");
}

static void changing_a_type_drops_the_fields_that_the_new_one_lacks(void **state) {
    test_write(*state, "PUT", NOZZLE "/shape/type", "'ring'");
    assert_value(*state, NOZZLE "/shape", "{'type': 'ring', 'radius': 2}");
    test_write(*state, "PATCH", NOZZLE "/shape", "{'radius': null, 'type': 'box', 'size': [1, 1, 2]}");
    assert_value(*state, NOZZLE "/shape", "{'type': 'box', 'size': [1, 1, 2]}");
    assert_refused(*state, "PATCH", NOZZLE "/shape", "{'type': 'disc', 'size': 1}", 422, NOZZLE "/shape/size", "disc");
    assert_refused(*state, "DELETE", NOZZLE "/shape/type", NULL, 422, NOZZLE "/shape/type", "needs a \"type\"");
}

static bool creates(const mote_document *document, const char *method, const char *path, const char *body) {
    mote_change change;
    mote_error error;
    assert_true(test_request(document, method, path, body, NULL, &change, &error));
    bool created = change.created;
    mote_change_free(&change);
    return created;
}

static void only_a_new_name_counts_as_created(void **state) {
    assert_true(creates(NULL, "PUT", "", "{}"));
    assert_true(creates(*state, "PUT", "/operators/air", "{'type': 'drag'}"));
    assert_true(creates(*state, "PATCH", "/effects/b", "{'preset': 'puff'}"));
    assert_false(creates(*state, "PUT", "", "{}"));
    assert_false(creates(*state, "PUT", NOZZLE, "{}"));
    assert_false(creates(*state, "PUT", JET "/scale", "2"));
}

static void a_preset_is_copied_when_written(void **state) {
    test_write(*state, "PUT", "/effects/b",
               "{'systems': {'p': {'emitters': {'e': {'life': 3}}}}, 'Preset': ' PUFF', 'duration': null}");
    test_write(*state, "PATCH", JET, "{'preset': 'puff', 'scale': 2}");
    test_write(*state, "PUT", "/presets/puff/systems/p/emitters/e/rate", "99");
    assert_value(*state, "/effects/b", "{'systems': {'p': {'emitters': {'e': {'rate': 5, 'life': 3}}}}}");
    assert_value(*state, JET,
                 "{'position': [1, 2, 3], 'systems': {'p': {'emitters': {'e': {'rate': 5}}}}, 'duration': 2, "
                 "'scale': 2}");
    test_write(*state, "PUT", JET "/preset", "'puff'");
    assert_value(*state, JET "/systems/p/emitters/e/rate", "99");
    assert_refused(*state, "PUT", JET "/preset", "'village'", 422, JET "/preset", "a whole scene");
}

static void own_presets_come_first_in_any_order(void **state) {
    test_write(*state, "PUT", "",
               "{'effects': {'a': {'preset': 'big'}}, 'presets': {'big': {'preset': 'flame', 'intensity': 0.5}, "
               "'flame': {'preset': 'flame', 'scale': 3}}}");
    assert_value(*state, "/effects/a/scale", "3");
    assert_value(*state, "/effects/a/intensity", "0.5");
    assert_refused(*state, "PUT", "/presets", "{'x': {'preset': 'y'}, 'y': {'preset': 'x'}}", 422, "/presets/y/preset",
                   "unknown preset");
    test_write(*state, "PUT", "", "{'preset': 'village', 'seed': 12}");
    assert_true(((mote_document *)*state)->scene->effects.count >= 5);
    assert_value(*state, "/seed", "12");
}

static void presets_cannot_multiply_a_request_without_bound(void **state) {
    static char body[200000];
    int size = snprintf(body, sizeof body, "{'presets': {'p': {'systems': {'s': {'emitters': {'e': {}");
    for (int i = 0; i < 250; i++)
        size += snprintf(body + size, 64, ", 'e%d': {'direction': [1, 1, 1]}", i);
    size += snprintf(body + size, 64, "}}}}}, 'effects': {'a': {'preset': 'p'}");
    for (int i = 0; i < 4000; i++)
        size += snprintf(body + size, 64, ", 'a%d': {'preset': 'p'}", i);
    snprintf(body + size, 64, "}}");
    mote_context context = {.limits = mote_default_limits};
    mote_change change;
    mote_error error;
    assert_false(test_request(*state, "PUT", "", body, &context, &change, &error));
    assert_int_equal(error.status, 413);
    assert_non_null(strstr(error.detail, "expand"));
}

/* The edit sets exactly `pointers`, which ends with NULL. */
static void assert_sets(const mote_document *document, const char *method, const char *path, const char *body,
                        float over, const char *const *pointers) {
    mote_change change;
    mote_error error;
    assert_true(test_request(document, method, path, body, NULL, &change, &error));
    mote_buffer expected = {0};
    for (; *pointers; pointers++)
        mote_edit_set(&expected, document->scene, change.document.scene, *pointers, over);
    assert_int_equal(change.edit.size, expected.size);
    assert_true(mote_same_bytes(change.edit.data, expected.data, expected.size));
    mote_buffer_free(&expected);
    mote_change_free(&change);
}

#define POINTERS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void an_edit_holds_what_the_request_touched(void **state) {
    /* Even a value that does not change is sent: a cue or an ease may have moved the running one. */
    assert_sets(*state, "PUT", JET "/position/0?over=2", "1", 2, POINTERS(JET "/position"));
    assert_sets(*state, "PATCH", JET, "{'scale': 2, 'systems': {'water': {'look': {'size': 2}, 'rules': {}}}}", 0,
                POINTERS(JET "/scale", WATER "/look/size"));
    assert_sets(*state, "PATCH", NOZZLE, "{'shape': {'type': 'sphere', 'radius': 1}}", 0,
                POINTERS(NOZZLE "/shape/radius"));
    assert_sets(*state, "PATCH", NOZZLE, "{'shape': {'type': 'disc', 'radius': 1}}", 0, POINTERS(NOZZLE "/shape"));
    assert_sets(*state, "PATCH", "/effects", "{'b': {'preset': 'puff', 'scale': 2}}", 0, POINTERS("/effects/b"));
    assert_sets(*state, "PUT", JET "/preset", "'puff'", 0, POINTERS(JET "/duration", JET "/systems"));
    assert_sets(*state, "PATCH", "", "{'presets': {'puff': null}, 'effects': {'jet': {'title': 'x'}}}", 0,
                POINTERS(NULL));
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(an_unset_field_reads_as_its_default),
        TEST(what_is_not_there_is_not_found),
        TEST(a_mistyped_name_makes_no_empty_effect_or_system),
        TEST(writes_reach_inside_values),
        TEST(put_replaces_and_patch_merges),
        TEST(changing_a_type_drops_the_fields_that_the_new_one_lacks),
        TEST(only_a_new_name_counts_as_created),
        TEST(a_preset_is_copied_when_written),
        TEST(own_presets_come_first_in_any_order),
        TEST(presets_cannot_multiply_a_request_without_bound),
        TEST(an_edit_holds_what_the_request_touched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
