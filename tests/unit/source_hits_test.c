/* What libmote tells a game of a hit, in a scene with no server. */
#include "native/include/mote.h"
#include "tests/support/documents.h"

#include <cjson/cJSON.h>
#include <string.h>
#include <unistd.h>

static const char scene[] =
    "{\"props\": {\"table\": {\"type\": \"box\", \"position\": [0, -1, 0]},"
    "             \"shelf\": {\"type\": \"box\", \"position\": [5, -1, 0]}},"
    " \"effects\": {\"ball\": {\"systems\": {\"s\": {"
    "   \"emitters\": {\"e\": {\"speed\": 0, \"life\": 100, \"bursts\": {\"b\": {\"count\": 1}}}},"
    "   \"operators\": {\"g\": {\"type\": \"force\"}, \"solid\": {\"type\": \"collide\", \"shape\": {\"type\": "
    "\"props\"}}},"
    "   \"rules\": {\"r\": {\"when\": {\"type\": \"collision\"}, \"do\": \"notify\"}}}}}}}";

static void a_source_tells_of_a_hit_and_names_the_prop(void **state) {
    (void)state;
    mote_source *source = mote_source_open_bytes(
        scene, strlen(scene), &(mote_source_options){.size = sizeof(mote_source_options), .events = "notifications"});
    const mote_source_event *event = NULL;
    for (int updates = 0; updates < 5000 && !event; updates++) {
        usleep(2000);
        mote_source_update(source);
        event = mote_source_next_event(source);
    }
    assert_non_null(event);
    assert_string_equal(event->name, "notification");
    cJSON *told = cJSON_Parse(event->json),
          *expected = cJSON_Parse("{\"effect\": \"ball\", \"normal\": [0, 1, 0],"
                                  " \"hit\": {\"collider\": \"solid\", \"prop\": \"table\"}}");
    for (const cJSON *field = expected->child; field; field = field->next)
        if (!cJSON_Compare(field, cJSON_GetObjectItem(told, field->string), true))
            fail_msg("%s", event->json);
    assert_true(cJSON_IsNumber(cJSON_GetObjectItem(told, "particle")));
    cJSON_Delete(told);
    cJSON_Delete(expected);
    mote_source_close(source);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_source_tells_of_a_hit_and_names_the_prop)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
