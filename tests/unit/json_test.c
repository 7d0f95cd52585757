#include "tests/support/documents.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT(literal) (literal), sizeof(literal) - 1

static mote_error refusal(const char *text, size_t size) {
    /* An exact copy, so that a sanitizer sees any read past the end. */
    char *copy = malloc(size + !size);
    memcpy(copy, text, size);
    mote_error error;
    if (mote_json_parse(copy, size, &error))
        fail_msg("accepted %.*s", (int)size, text);
    free(copy);
    return error;
}

static void assert_prints(const char *text, mote_json_style style, const char *expected) {
    mote_error error;
    cJSON *json = mote_json_parse(text, strlen(text), &error);
    assert_non_null(json);
    size_t size;
    char *printed = mote_json_print(json, style, &size);
    assert_string_equal(printed, expected);
    assert_int_equal(size, strlen(expected));
    free(printed);
    cJSON_Delete(json);
}

static void what_is_not_json_is_refused_at_its_place(void **state) {
    (void)state;
    static const struct {
        const char *text;
        size_t size;
        uint32_t line, column;
        const char *phrase;
    } cases[] = {
        {TEXT(""), 1, 1, "the text ends"},
        {TEXT("{} junk"), 1, 4, "the end of the text"},
        {TEXT("{}{}"), 1, 3, "the end of the text"},
        {TEXT("{\r\n \"a\": 1,\r\n}"), 2, 8, "no comma after the last"},
        {TEXT("[1,\r2\r3]"), 3, 1, "a comma or ]"},
        {TEXT("\xef\xbb\xbf{a: 1}"), 1, 2, "double quotes"},
        {TEXT("[\"é€\", x]"), 1, 8, "a value"},
        {TEXT("[01]"), 1, 3, "spare 0"},
        {TEXT("[1.]"), 1, 4, "a digit"},
        {TEXT("[-.5]"), 1, 3, "a digit"},
        {TEXT("[NaN]"), 1, 2, "a value"},
        {TEXT("[\x01 1]"), 1, 2, "U+0001"},
        {TEXT("{ // why\n}"), 1, 3, "no comments"},
        {TEXT("\"a\nb\""), 1, 3, "inside a string"},
        {TEXT("\"a\0b\""), 1, 3, "UTF-8"},
        {TEXT("{\"id\\u0000x\": 1}"), 1, 5, "\\u0000"},
        {TEXT("\"\\uZZZZ\""), 1, 4, "hex digits"},
        {TEXT("\"\\ud83d \""), 1, 2, "surrogate"},
        {TEXT("\"\\ude00\""), 1, 2, "surrogate"},
        {TEXT("\"\\x\""), 1, 3, "after \\"},
        {TEXT("\"caf\xe9\""), 1, 5, "UTF-8"},
        {TEXT("\"\xc0\xaf\""), 1, 2, "UTF-8"},
        {TEXT("\"\xed\xa0\x80\""), 1, 2, "UTF-8"},
        {TEXT("\xff\xfe{\0}\0"), 1, 1, "UTF-8"},
    };
    for (size_t i = 0; i < MOTE_COUNT_OF(cases); i++) {
        mote_error error = refusal(cases[i].text, cases[i].size);
        assert_error(&error, 400, "", cases[i].phrase);
        assert_int_equal(error.line, cases[i].line);
        assert_int_equal(error.column, cases[i].column);
    }
}

static void every_truncation_is_refused(void **state) {
    (void)state;
    const char text[] = "{\"a\": [1.5e-3, true, null, \"\\u00e9\\ud83d\\ude00€\\n\"], \"b\": {\"c\": false}}";
    for (size_t size = 0; size < strlen(text); size++)
        assert_int_equal(refusal(text, size).status, 400);
    assert_prints(text, MOTE_JSON_COMPACT, "{\"a\":[0.0015,true,null,\"é😀€\\n\"],\"b\":{\"c\":false}}");
}

static void a_key_given_twice_is_found_however_it_is_escaped(void **state) {
    (void)state;
    mote_error error = refusal(TEXT("{\"z\": {\"a\": 1}, \"x/y\": [0, {\"a\": {\"q\": 1},\n \"\\u0061\": 2}]}"));
    assert_error(&error, 400, "/x~1y/1/a", "given twice");
    assert_int_equal(error.line, 2);
    assert_int_equal(error.column, 2);
    assert_prints("{\"a\": 1, \"A\": 2}", MOTE_JSON_COMPACT, "{\"a\":1,\"A\":2}");
}

static void depth_and_keys_are_limited(void **state) {
    (void)state;
    static char text[1 << 20];
    memset(text, '[', sizeof text);
    assert_int_equal(refusal(text, sizeof text).column, MOTE_JSON_DEPTH + 1);
    memset(text + MOTE_JSON_DEPTH, ']', MOTE_JSON_DEPTH);
    text[(size_t)2 * MOTE_JSON_DEPTH] = '\0';
    assert_prints(text, MOTE_JSON_COMPACT, text);

    int size = 0;
    for (int i = 0; i < MOTE_JSON_KEYS; i++)
        size += snprintf(text + size, 32, "%c\"k%d\":0", i ? ',' : '{', i);
    snprintf(text + size, 32, "}");
    assert_prints(text, MOTE_JSON_COMPACT, text);
    snprintf(text + size, 32, ",\"more\":0}");
    assert_int_equal(refusal(text, strlen(text)).status, 413);
}

static void numbers_print_short_and_read_back_exactly(void **state) {
    (void)state;
    assert_prints("[0.1, -9.81, 1.0, 1e3, 0.000001, 4294967295, 9007199254740991, 0.30000000000000004, 1e-9, -0.5]",
                  MOTE_JSON_COMPACT,
                  "[0.1,-9.81,1,1000,0.000001,4294967295,9007199254740991,0.30000000000000004,1e-09,-0.5]");
    assert_true(mote_json_float(0.1f) == 0.1 && mote_json_float(16777216.0f) == 16777216);
    for (uint32_t i = 0; i < 20000; i++) {
        uint64_t bits = (uint64_t)mote_mix(1, i) << 32 | mote_mix(2, i);
        cJSON number = {.type = cJSON_Number, .valuedouble = (double)(int32_t)bits / pow(10, i % 9)};
        if (i % 2)
            memcpy(&number.valuedouble, &bits, sizeof bits);
        char *text = mote_json_print(&number, MOTE_JSON_COMPACT, NULL);
        assert_true(!isfinite(number.valuedouble) || strtod(text, NULL) == number.valuedouble);
        free(text);
    }
}

static void readable_json_keeps_short_values_on_one_line(void **state) {
    (void)state;
    assert_prints("{\"title\":\"\\\"q\\\"\\u0001\",\"position\":[0,1,2],\"none\":{},"
                  "\"speed\":{\"mean\":8,\"var\":1},\"size\":[[0,1],[1,2]]}",
                  MOTE_JSON_READABLE,
                  "{\n  \"title\": \"\\\"q\\\"\\u0001\",\n  \"position\": [0, 1, 2],\n  \"none\": {},\n"
                  "  \"speed\": { \"mean\": 8, \"var\": 1 },\n  \"size\": [[0, 1], [1, 2]]\n}\n");
}

static void only_decimals_are_numbers_in_text(void **state) {
    (void)state;
    double value;
    assert_true(mote_text_number(" +1.5e2\u00a0", &value) && value == 150);
    const char *const others[] = {"", " ", "nan", "inf", "0x10", "1e999", "1,5", "1 2", "5m", "-", "1e"};
    for (size_t i = 0; i < MOTE_COUNT_OF(others); i++)
        assert_false(mote_text_number(others[i], &value));
}

static void messages_hold_no_control_characters_or_broken_text(void **state) {
    (void)state;
    mote_error error;
    mote_fail(&error, 422, "/\xff", "%.4s", "\x1b[é€");
    assert_error(&error, 422, "/?", "?[é");
    mote_fail(&error, 422, NULL, "%.2s", "€");
    assert_string_equal(error.detail, "??");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_not_json_is_refused_at_its_place),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(a_key_given_twice_is_found_however_it_is_escaped),
        cmocka_unit_test(depth_and_keys_are_limited),
        cmocka_unit_test(numbers_print_short_and_read_back_exactly),
        cmocka_unit_test(readable_json_keeps_short_values_on_one_line),
        cmocka_unit_test(only_decimals_are_numbers_in_text),
        cmocka_unit_test(messages_hold_no_control_characters_or_broken_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
