/* GET, PUT, PATCH and DELETE at any depth, and presets. */
#include "tests/support/documents.h"

#include "engine/schema/binary.h"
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

static void a_patch_takes_a_plain_number_for_the_mean(void **state) {
    const char *const patches[][2] = {
        {NOZZLE, "{'speed': {'var': 1}}"},
        {NOZZLE "/speed", "{'VAR': 1}"},
        {"", "{'effects': {'jet': {'systems': {'water': {'emitters': {'nozzle': {'speed': {'var': 1}}}}}}}}"}};
    for (size_t i = 0; i < MOTE_COUNT_OF(patches); i++) {
        test_write(*state, "PUT", NOZZLE "/speed", "8");
        test_write(*state, "PATCH", patches[i][0], patches[i][1]);
        assert_value(*state, NOZZLE "/speed", "{'mean': 8, 'var': 1}");
    }
    test_write(*state, "PUT", NOZZLE "/speed", "8");
    test_write(*state, "PATCH", NOZZLE "/speed", "{'var': null}");
    assert_value(*state, NOZZLE "/speed/mean", "8");
    test_write(*state, "PUT", NOZZLE "/speed", "8");
    test_write(*state, "PUT", NOZZLE "/speed", "{'var': 1}");
    assert_value(*state, NOZZLE "/speed", "{'var': 1}");

    test_write(*state, "PUT", "/presets/puff/systems/p/emitters/e/life", "7");
    test_write(*state, "PUT", "/effects/other",
               "{'preset': 'puff', 'systems': {'p': {'emitters': {'e': {'life': {'var': 2}}}}}}");
    assert_value(*state, "/effects/other/systems/p/emitters/e/life", "{'mean': 7, 'var': 2}");
}

static void a_cue_patches_a_plain_number_in_the_same_way(void **state) {
    (void)state;
    test_world world = test_world_create(
        "{'effects': {'jet': {'systems': {'water': {'emitters': {'nozzle': {'speed': 8}}}}}}, 'cues': {'c': {'at': 0, "
        "'method': 'PATCH', 'path': '" NOZZLE "', 'body': {'speed': {'var': 1}}}}}",
        NULL, NULL);
    test_world_run(&world, 2);
    const mote_effect *jet = mote_world_scene(world.world)->effects.entries[0].item.value;
    const mote_system *water = jet->systems.entries[0].item.value;
    const mote_emitter *nozzle = water->emitters.entries[0].item.value;
    assert_true(nozzle->speed.mean == 8 && nozzle->speed.var == 1);
    test_world_destroy(&world);
}

static void the_body_of_a_cue_is_patched_as_plain_json(void **state) {
    test_write(*state, "PUT", "/cues/c",
               "{'method': 'PATCH', 'path': '/effects/jet', 'body': {'tint': null, 'Scale': 2}}");
    test_write(*state, "PATCH", "/cues/c", "{'body': {'Scale': null, 'path': {'loop': true, 'smooth': null}}}");
    test_write(*state, "PUT", "/cues/c/body/duration", "null");
    assert_value(*state, "/cues/c/body", "{'tint': null, 'path': {'loop': true}, 'duration': null}");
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
    for (int i = 0; i < 999; i++)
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

static void assert_same_scene(const mote_scene *a, const mote_scene *b) {
    mote_buffer first = {0}, second = {0};
    mote_encode_record(&first, &mote_scene_type, a, MOTE_WITH_DEFAULTS);
    mote_encode_record(&second, &mote_scene_type, b, MOTE_WITH_DEFAULTS);
    assert_int_equal(first.size, second.size);
    assert_memory_equal(first.data, second.data, first.size);
    mote_buffer_free(&first);
    mote_buffer_free(&second);
}

static void revisions_share_memory_yet_stay_apart(void **state) {
    static const char *const requests[][3] = {
        {"PATCH", "", "{'cameras': {'c': {}}, 'effects': {'b': {'preset': 'puff'}, 'c': {'preset': 'flame'}}}"},
        {"PUT", "/cues", "{'shot': {'path': '/effects?preset=puff'}, 'stop': {'path': '/effects/b/stop'}}"},
        {"PUT", JET "/position/1", "9"},
        {"POST", "/effects/c/stop", NULL},
        {"PUT", "/presets/puff/duration", "3"},
        {"DELETE", JET, NULL},
        {"POST", "/clear?stop", NULL},
        {"PATCH", "", "{'cameras': {'c': {'title': 'x'}}, 'cues': {'shot': {'body': {'scale': 2}}}}"},
        {"PUT", "/effects", "{'c': {'preset': 'smoke'}, 'b': {'preset': 'puff'}}"},
        {"PATCH", "", "{'preset': 'village', 'cues': null}"},
    };
    mote_change changes[MOTE_COUNT_OF(requests)];
    mote_error error;
    for (size_t i = 0; i < MOTE_COUNT_OF(requests); i++) {
        const mote_document *last = i ? &changes[i - 1].document : *state;
        assert_true(test_request(last, requests[i][0], requests[i][1], requests[i][2], NULL, &changes[i], &error));
    }
    mote_document_free(*state);
    for (size_t i = 0; i < MOTE_COUNT_OF(requests); i++) {
        char *text = mote_json_print(changes[i].document.json, MOTE_JSON_COMPACT, NULL);
        assert_string_equal(text, changes[i].text);
        mote_document afresh;
        assert_true(mote_document_read(text, changes[i].text_size, NULL, &afresh, &error));
        assert_same_scene(afresh.scene, changes[i].document.scene);
        mote_document_free(&afresh);
        mote_change_free(&changes[i]);
        free(text);
    }
}

static const char *pick(const char *const *choices, size_t count, uint32_t round, uint32_t draw) {
    return choices[mote_mix(round, draw) % count];
}

#define PICK(choices, draw) pick(choices, MOTE_COUNT_OF(choices), round, draw)

static void whatever_a_write_leaves_can_be_read_back(void **state) {
    static const char *const methods[] = {"PUT", "PUT", "PATCH", "PATCH", "DELETE"};
    static const char *const places[] = {
        "", JET, WATER, NOZZLE, "/presets/puff", "/cues/c", WATER "/rules/r", WATER "/operators/o", "/lights/l"};
    static const char *const steps[] = {"",      "",      "",       "",          "/",      "/type", "/preset", "/shape",
                                        "/look", "/size", "/speed", "/var",      "/0",     "/1",    "/-",      "/body",
                                        "/path", "/keys", "/when",  "/position", "/title", "/~1"};
    static const char *const bodies[] = {"null",
                                         "1",
                                         "'1,2,3'",
                                         "[]",
                                         "[1, 2, 3]",
                                         "[[0, 1], [1, 2]]",
                                         "[1, [1, 2, 3]]",
                                         "{}",
                                         "'sphere'",
                                         "'puff'",
                                         "{'type': 'collide'}",
                                         "{'type': 'point'}",
                                         "{'var': 1}",
                                         "{'preset': 'puff'}",
                                         "{'emitters': {'nozzle': {}}}",
                                         "{'do': 'kill'}",
                                         "{'path': '/effects?preset=puff', 'body': {'scale': null}}",
                                         "{'method': 'PATCH', 'path': '/effects/jet', 'body': {}}"};
    mote_document *document = *state;
    mote_context context = {.limits = mote_default_limits};
    uint32_t accepted = 0;
    for (uint32_t round = 0; round < 20000; round++) {
        if (round % 50 == 0) {
            tear_down(state);
            set_up(state);
        }
        char path[256];
        snprintf(path, sizeof path, "%s%s%s", PICK(places, 0), PICK(steps, 1), round % 4 ? "" : PICK(steps, 2));
        const char *method = PICK(methods, 3), *body = method[0] == 'D' ? NULL : PICK(bodies, 4);
        mote_change change;
        mote_error error;
        cJSON_Delete(mote_document_get(document, path, &error));
        if (!test_request(document, method, path, body, &context, &change, &error)) {
            assert_in_range(error.status, 404, 422);
            continue;
        }
        accepted++;
        mote_document_free(document);
        if (!mote_document_read(change.text, change.text_size, &context, document, &error))
            fail_msg("after %s %s: %s: %s", method, path, error.pointer, error.detail);
        assert_true(cJSON_Compare(document->json, change.document.json, true));
        assert_same_scene(document->scene, change.document.scene);
        mote_change_free(&change);
    }
    assert_true(accepted > 300);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(an_unset_field_reads_as_its_default),
        TEST(what_is_not_there_is_not_found),
        TEST(a_mistyped_name_makes_no_empty_effect_or_system),
        TEST(writes_reach_inside_values),
        TEST(put_replaces_and_patch_merges),
        TEST(a_patch_takes_a_plain_number_for_the_mean),
        TEST(a_cue_patches_a_plain_number_in_the_same_way),
        TEST(the_body_of_a_cue_is_patched_as_plain_json),
        TEST(changing_a_type_drops_the_fields_that_the_new_one_lacks),
        TEST(only_a_new_name_counts_as_created),
        TEST(a_preset_is_copied_when_written),
        TEST(own_presets_come_first_in_any_order),
        TEST(presets_cannot_multiply_a_request_without_bound),
        TEST(an_edit_holds_what_the_request_touched),
        TEST(revisions_share_memory_yet_stay_apart),
        TEST(whatever_a_write_leaves_can_be_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
