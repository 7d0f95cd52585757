#include "tests/support/documents.h"

#include <stdlib.h>
#include <string.h>

void test_write(mote_document *document, const char *method, const char *path, const char *body) {
    mote_buffer edit = test_edit(document, method, path, body);
    mote_buffer_free(&edit);
}

static void assert_same_json(const cJSON *actual, cJSON *expected) {
    char *actual_text = mote_json_print(actual, MOTE_JSON_COMPACT, NULL);
    char *expected_text = mote_json_print(expected, MOTE_JSON_COMPACT, NULL);
    assert_string_equal(actual_text, expected_text);
    free(actual_text);
    free(expected_text);
    cJSON_Delete(expected);
}

void assert_value(const mote_document *document, const char *pointer, const char *expected) {
    mote_error error;
    cJSON *actual = mote_document_get(document, pointer, &error);
    if (!actual)
        fail_msg("GET %s: %s", pointer, error.detail);
    assert_same_json(actual, test_json(expected));
    cJSON_Delete(actual);
}

void assert_error(const mote_error *error, int status, const char *pointer, const char *phrase) {
    if (error->status != status || strcmp(error->pointer, pointer) != 0 || !strstr(error->detail, phrase))
        fail_msg("expected %d %s: ...%s...\nbut got  %d %s: %s", status, pointer, phrase, error->status, error->pointer,
                 error->detail);
}

void assert_refused(const mote_document *document, const char *method, const char *path, const char *body, int status,
                    const char *pointer, const char *phrase) {
    cJSON *before = document ? cJSON_Duplicate(document->json, true) : NULL;
    mote_context context = {.limits = mote_default_limits};
    mote_change change;
    mote_error error;
    if (test_request(document, method, path, body, &context, &change, &error))
        fail_msg("%s %s %s was accepted", method, path, body ? body : "");
    assert_error(&error, status, pointer, phrase);
    assert_true(!change.document.json && !change.document.scene && !change.text && !change.edit.data);
    if (document)
        assert_same_json(document->json, before);
}
