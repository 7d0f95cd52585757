/* Reading a document: cleaning, compiling and the checks. */
#include "tests/support/documents.h"

#include "protocol/document/merge.h"
#include "protocol/document/presets.h"
#include "protocol/document/tables.h"
#include "protocol/document/type_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EMITTER(fields) "{'systems': {'s': {'emitters': {'e': {" fields "}}}}}"
#define SYSTEM(fields) "{'systems': {'s': {'emitters': {'e': {'rate': 10}}, " fields "}}}"
#define AT_EMITTER "/systems/s/emitters/e"
#define HASH "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

static void *entry(const mote_map *map, const char *name) {
    return mote_map_find(map, name)->item.value;
}

static void assert_invalid(const char *file, const char *pointer, const char *phrase) {
    assert_refused(NULL, "PUT", "", file, 422, pointer, phrase);
}

static void untidy_input_is_stored_clean(void **state) {
    (void)state;
    mote_document document = test_document(
        "{'$schema': 'x', ' SEED ': '7', 'Effects': {' Jet ': {'Position': '0, 2,-0', 'PLAYING': ' False', "
        "'tint': 'FF8800', 'duration': null, 'title': ' as typed ', 'Systems': {'s': {'Space': 'LOCAL ', "
        "'emitters': {'e': {'Shape': {'Radius': '2', 'TYPE': ' Sphere'}, 'direction': 'OutWard', "
        "'speed': {'Mean': '8', 'VAR': 1}}}, 'look': {'color': [['0', 'FFFFFF80'], [1, '#000000']], "
        "'size': '2'}}}}}}");
    assert_value(&document, "",
                 "{'seed': 7, 'effects': {'Jet': {'position': [0, 2, 0], 'playing': false, 'tint': '#ff8800', "
                 "'title': ' as typed ', 'systems': {'s': {'space': 'local', 'emitters': {'e': {'shape': {'type': "
                 "'sphere', 'radius': 2}, 'direction': 'outward', 'speed': {'mean': 8, 'var': 1}}}, 'look': {'type': "
                 "'sprite', 'color': [[0, '#ffffff80'], [1, '#000000']], 'size': 2}}}}}}");
    mote_document_free(&document);
}

static void values_reach_the_engine(void **state) {
    (void)state;
    mote_scene *scene = test_scene(
        "{'seed': 4294967295, 'title': 'T', 'effects': {'a': {'position': [1, 2, 3], 'tint': '#ff003380', 'systems': {"
        "'s': {'capacity': 9, 'space': 'local', 'emitters': {'e': {'direction': 'inward', 'life': {'var': 0.5}, "
        "'speed': 3, 'rate_curve': [[0, 1], [5, 2]], 'bursts': {'b': {'count': 4}}}, 'f': {'rate_curve': 3}}}}}}}");
    const mote_effect *effect = entry(&scene->effects, "a");
    const mote_system *system = entry(&effect->systems, "s");
    const mote_emitter *emitter = entry(&system->emitters, "e"), *other = entry(&system->emitters, "f");
    assert_true(scene->seed == UINT32_MAX && strcmp(scene->title, "T") == 0);
    assert_memory_equal(&effect->position, ((float[]){1, 2, 3}), sizeof(mote_vec3));
    assert_memory_equal(&effect->tint, ((float[]){1, 0, 0.2f, 128.0f / 255}), sizeof(mote_color));
    assert_true(effect->playing && !mote_is_set(effect->duration));
    assert_true(system->capacity == 9 && system->space == MOTE_SPACE_LOCAL);
    assert_int_equal(emitter->direction.word, MOTE_DIRECTION_INWARD);
    assert_true(emitter->life.mean == 1 && emitter->life.var == 0.5f && emitter->speed.mean == 3);
    assert_memory_equal(emitter->rate_curve.rows, ((float[]){0, 1, 5, 2}), 4 * sizeof(float));
    assert_true(other->rate_curve.count == 1 && other->rate_curve.rows[1] == 3);
    assert_int_equal(((const mote_burst *)entry(&emitter->bursts, "b"))->count, 4);
    mote_scene_destroy(scene);
}

static void bad_values_name_their_place_and_cause(void **state) {
    (void)state;
    assert_invalid(EMITTER("'spread': 270"), AT_EMITTER "/spread", "270 is above the largest allowed, 180");
    assert_invalid(EMITTER("'rate': -1"), AT_EMITTER "/rate", "below the smallest allowed, 0");
    assert_invalid(EMITTER("'rate': 1e999"), AT_EMITTER "/rate", "too large");
    assert_invalid(EMITTER("'rate': '1,500'"), AT_EMITTER "/rate", "1,500");
    assert_invalid(EMITTER("'life': {'mean': 0}"), AT_EMITTER "/life/mean", "below the smallest");
    assert_invalid(EMITTER("'life': {'var': -1}"), AT_EMITTER "/life/var", "below the smallest");
    assert_invalid(EMITTER("'direction': [0, 0, 0]"), AT_EMITTER "/direction", "cannot be zero");
    assert_invalid(EMITTER("'direction': [0, 1]"), AT_EMITTER "/direction", "found a list of 2");
    assert_invalid(EMITTER("'direction': [0, 'up', 0]"), AT_EMITTER "/direction/1", "expected a number");
    assert_invalid(EMITTER("'color': '#12345'"), AT_EMITTER "/color", "#rrggbb");
    assert_invalid(EMITTER("'bursts': [{'count': 1}]"), AT_EMITTER "/bursts", "keyed by name");
    assert_invalid(EMITTER("'bursts': {'b': {'count': 1.5}}"), AT_EMITTER "/bursts/b/count", "whole number");
    assert_invalid(EMITTER("'bursts': {'a/b': {}}"), AT_EMITTER "/bursts/a~1b", "cannot be a name");
    assert_invalid(SYSTEM("'look': {'size': [[0.5, 1], [0.2, 1]]}"), "/systems/s/look/size/1/0", "order of time");
    assert_invalid(SYSTEM("'look': {'size': [[0, 1], [2, 1]]}"), "/systems/s/look/size/1/0", "largest allowed, 1");
    assert_invalid(SYSTEM("'look': {'size': []}"), "/systems/s/look/size", "[t, value]");
    assert_invalid(SYSTEM("'operators': {'g': {}}"), "/systems/s/operators/g/type", "needs a \"type\"");
    assert_invalid(EMITTER("'shape': {'type': 'plane'}"), AT_EMITTER "/shape/type", "cannot be used here");
    assert_invalid("{'seed': 4294967296}", "/seed", "4294967295");
    assert_invalid("{'novelty': 1, 'version': 2}", "/version", "upgrade Mote");
    assert_invalid("[]", "", "expected an object");
}

static void what_is_unknown_names_the_nearest(void **state) {
    (void)state;
    assert_invalid(EMITTER("'sped': 1"), AT_EMITTER "/sped", "did you mean \"speed\"?");
    assert_invalid(EMITTER("'lifetime': 1"), AT_EMITTER "/lifetime", "did you mean \"life\"?");
    assert_invalid(EMITTER("'colour': null"), AT_EMITTER "/colour", "did you mean \"color\"?");
    assert_invalid(EMITTER("'size': {'maen': 1}"), AT_EMITTER "/size/maen", "did you mean \"mean\"?");
    assert_invalid(EMITTER("'shape': {'type': 'disk'}"), AT_EMITTER "/shape/type", "did you mean \"disc\"?");
    assert_invalid(SYSTEM("'space': 'locale'"), "/systems/s/space", "did you mean \"local\"?");
    assert_invalid("{'preset': 'flames'}", "/preset", "did you mean \"flame\"?");
    assert_invalid("{'cues': {'c': {'edit': ''}}}", "/cues/c/edit", "unknown field");
}

static void keys_that_clean_to_the_same_are_given_twice(void **state) {
    (void)state;
    assert_invalid(EMITTER("'rate': 1, 'Rate': 2"), AT_EMITTER "/rate", "given twice");
    assert_invalid(EMITTER("'shape': {'type': 'box', 'TYPE': 'disc'}"), AT_EMITTER "/shape/TYPE", "given twice");
    assert_invalid(EMITTER("'bursts': {'b ': {}, 'b': {}}"), AT_EMITTER "/bursts/b", "given twice");
    assert_invalid("{'preset': 'flame', 'Preset': 'smoke'}", "/Preset", "given twice");
    mote_scene *scene = test_scene("{'effects': {'a': {'systems': {}}, 'A': {'systems': {}}}}");
    assert_int_equal(scene->effects.count, 2);
    mote_scene_destroy(scene);
}

static void names_must_resolve(void **state) {
    (void)state;
    assert_invalid(SYSTEM("'rules': {'r': {'do': 'move'}}"), "/systems/s/rules/r/into", "needs \"into\"");
    assert_invalid(SYSTEM("'rules': {'r': {'into': 'S'}}"), "/systems/s/rules/r/into", "did you mean \"s\"?");
    assert_invalid("{'presets': {'p': " SYSTEM("'rules': {'r': {'into': 'x'}}") "}}",
                   "/presets/p/systems/s/rules/r/into", "no system");
    assert_invalid("{'effects': {'a': {'systems': {}, 'parent': 'b'}}}", "/effects/a/parent", "no effect named");
    assert_invalid("{'effects': {'a': {'systems': {}, 'parent': 'b'}, 'b': {'systems': {}, 'parent': 'a'}}}",
                   "/effects/a/parent", "loop");
    mote_document document = test_document("{'effects': {'a': {'systems': {}}, 'b': {'systems': {}, 'parent': 'a'}, "
                                           "'c': {'systems': {}, 'parent': 'a'}}}");
    assert_refused(&document, "DELETE", "/effects/a", NULL, 409, "/effects/a", "parent of: b, c");
    test_write(&document, "PATCH", "/effects", "{'a': null, 'b': null, 'c': {'parent': null}}");
    mote_document_free(&document);
}

static void the_budget_holds(void **state) {
    (void)state;
    assert_invalid(EMITTER("'rate': 1000000, 'life': 5"), "", "over the budget of 4000000");
    assert_invalid(SYSTEM("'rules': {'r': {'into': 's', 'count': 2}}"), "/systems/s", "capacity");
    mote_scene_destroy(test_scene(SYSTEM("'capacity': 100, 'rules': {'r': {'do': 'split', 'count': 2}}")));

    mote_document document = test_document(EMITTER("'rate': 1000000, 'life': 3"));
    assert_refused(&document, "PUT", "/effects/effect/intensity", "2", 422, "/effects/effect", "budget");
    assert_refused(&document, "POST", "/effects", EMITTER("'rate': 1000000, 'life': 2"), 422, "", "budget");
    assert_refused(&document, "POST", "/effects/effect/burst?count=2000000", NULL, 422, "/count", "budget");
    const struct {
        mote_limits limits;
        int status;
        const char *pointer, *phrase;
    } cases[] = {
        {{1e9, 1e3, 9, 9, 9, 999}, 422, "/effects/effect", "work"},
        {{1e9, 1e9, 1, 9, 9, 999}, 422, "/effects", "2 effects"},
        {{1e9, 1e9, 9, 1, 9, 999}, 422, "/effects", "2 systems"},
        {{1e9, 1e9, 9, 9, 9, 99}, 413, "", "bytes"},
    };
    for (size_t i = 0; i < MOTE_COUNT_OF(cases); i++) {
        mote_context context = {.limits = cases[i].limits};
        mote_change change;
        mote_error error;
        assert_false(test_request(&document, "PUT", "/effects/b", EMITTER(""), &context, &change, &error));
        assert_error(&error, cases[i].status, cases[i].pointer, cases[i].phrase);
    }
    mote_document_free(&document);
}

static bool has_asset(void *owner, const char *hash) {
    return *(bool *)owner && strcmp(hash, HASH) == 0;
}

static void count_asset(void *count, const char *hash) {
    *(int *)count += strcmp(hash, HASH) == 0;
}

static void an_asset_must_have_been_uploaded(void **state) {
    (void)state;
    const char *file =
        SYSTEM("'look': {'texture': '0123456789ABCDEF0123456789abcdef0123456789abcdef0123456789abcdef '}");
    bool uploaded = false;
    mote_context context = {.limits = mote_default_limits, .has_asset = has_asset, .owner = &uploaded};
    mote_change change;
    mote_error error;
    assert_false(test_request(NULL, "PUT", "", file, &context, &change, &error));
    assert_error(&error, 422, "/systems/s/look/texture", "upload it first");
    uploaded = true;
    assert_true(test_request(NULL, "PUT", "", file, &context, &change, &error));
    int uses = 0;
    mote_document_assets(&change.document, count_asset, &uses);
    assert_int_equal(uses, 1);
    mote_change_free(&change);
    assert_invalid(SYSTEM("'look': {'texture': 'cat.png'}"), "/systems/s/look/texture", "asset's hash");
}

static void assert_defaults_are_valid(const mote_type *type) {
    mote_error error;
    mote_walk walk = {.error = &error};
    mote_field record = {.kind = MOTE_FIELD_RECORD, .type = type};
    cJSON *defaults = mote_default_json(&record), *clean = mote_clean_record(&walk, &record, defaults);
    if (!clean)
        fail_msg("%s%s: %s", type->name, error.pointer, error.detail);
    cJSON_Delete(defaults);
    cJSON_Delete(clean);
    for (uint32_t i = 0; i < type->field_count; i++) {
        const mote_field *field = &type->fields[i];
        bool has_range = field->kind == MOTE_FIELD_COUNT || field->kind == MOTE_FIELD_NUMBER ||
                         field->kind == MOTE_FIELD_VECTOR || field->kind == MOTE_FIELD_RANDOM;
        if (!*field->help || (has_range && field->max == 0 && field->min == 0) ||
            mote_type_field(type, field->name) != field)
            fail_msg("%s/%s needs help, a range and a name of its own", type->name, field->name);
    }
}

static void every_table_accepts_its_own_defaults(void **state) {
    (void)state;
    mote_type_list types;
    mote_list_types(&types);
    for (size_t i = 0; i < types.count; i++) {
        const mote_family *family = types.entries[i].family;
        for (uint32_t kind = 0; kind < (family ? family->count : 1); kind++)
            assert_defaults_are_valid(family ? family->types[kind] : types.entries[i].record);
    }
}

static void every_preset_is_valid_and_survives_a_download(void **state) {
    (void)state;
    mote_context context = {.limits = mote_default_limits};
    mote_preset preset;
    uint32_t count = 0;
    for (; mote_preset_at(count, &preset); count++) {
        mote_document first, second;
        mote_error error;
        if (!mote_preset_document(&preset, &context, &first, &error))
            fail_msg("%s: %s: %s", preset.name, error.pointer, error.detail);
        char *text = mote_json_print(first.json, MOTE_JSON_READABLE, NULL);
        assert_true(mote_document_read(text, strlen(text), &context, &second, &error));
        assert_true(cJSON_Compare(first.json, second.json, true));
        free(text);
        mote_document_free(&first);
        mote_document_free(&second);
    }
    assert_true(count >= 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(untidy_input_is_stored_clean),
        cmocka_unit_test(values_reach_the_engine),
        cmocka_unit_test(bad_values_name_their_place_and_cause),
        cmocka_unit_test(what_is_unknown_names_the_nearest),
        cmocka_unit_test(keys_that_clean_to_the_same_are_given_twice),
        cmocka_unit_test(names_must_resolve),
        cmocka_unit_test(the_budget_holds),
        cmocka_unit_test(an_asset_must_have_been_uploaded),
        cmocka_unit_test(every_table_accepts_its_own_defaults),
        cmocka_unit_test(every_preset_is_valid_and_survives_a_download),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
