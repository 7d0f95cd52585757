#include "protocol/document/text.h"
#include "server/net/incoming.h"
#include "tests/fuzz/targets.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ADDRESS(name) &test_##name##_target,
const test_target *const test_targets[] = {TEST_TARGETS(ADDRESS) NULL};

const char test_small_scene[] =
    "{\"effects\": {\"jet\": {\"prewarm\": 0.1, \"systems\": {"
    "\"drops\": {\"emitters\": {\"e\": {\"rate\": 40, \"life\": 0.2, \"spread\": 30}},"
    " \"operators\": {\"floor\": {\"type\": \"collide\"}, \"air\": {\"type\": \"turbulence\"}}},"
    "\"few\": {\"capacity\": 2, \"emitters\": {\"e\": {\"rate\": 50}}}}}}}";

const mote_context test_small_context = {
    .limits = {.particles = 3000, .work = 30000, .effects = 16, .systems = 32, .cues = 16, .bytes = 1 << 16}};

bool test_memory_was_refused, test_hurries;
int test_status;
uint64_t test_digest;

void test_note(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        test_digest = test_digest * 1000003 + ((const uint8_t *)bytes)[i];
}

void test_require(bool holds, const char *rule) {
    if (holds || test_memory_was_refused)
        return;
    fprintf(stderr, "broken rule: %s\n", rule);
    abort();
}

bool test_refusal(const mote_error *error) {
    test_status = error->status;
    test_require(error->status >= 400 && error->status != MOTE_NO_MEMORY, "bad input is the sender's fault");
    if (!error->detail[0] || !mote_is_utf8(error->detail, strlen(error->detail)) ||
        !mote_is_utf8(error->pointer, strlen(error->pointer))) {
        fprintf(stderr, "an error has no readable cause: %d %s: %s\n", error->status, error->pointer, error->detail);
        abort();
    }
    return false;
}

void test_check_stored(const mote_document *document) {
    if (test_hurries)
        return;
    size_t size = 0;
    char *text = mote_json_print(document->json, MOTE_JSON_COMPACT, &size);
    mote_document again = {0};
    mote_error error = {0};
    bool is_read = text && mote_document_read(text, size, NULL, &again, &error);
    test_require(is_read, error.detail);
    /* Reading puts a scene's presets first, so the keys may come in another order. */
    test_require(cJSON_Compare(document->json, again.json, true), "a stored document reads back unchanged");
    free(text);
    mote_document_free(&again);
}

void test_each_file(const char *pattern, test_seed_taker *visit) {
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        static uint8_t bytes[1 << 20];
        FILE *file = fopen(found.gl_pathv[i], "rb");
        if (!file)
            abort();
        size_t size = fread(bytes, 1, sizeof bytes - 1, file);
        fclose(file);
        bytes[size] = 0;
        visit(bytes, size);
    }
    globfree(&found);
}
