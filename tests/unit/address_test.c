#include "native/client/address.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static mote_address parse(const char *url) {
    mote_address address;
    mote_error error;
    assert_true(mote_address_parse(url, &address, &error));
    return address;
}

static void link_behind_a_proxy_keeps_its_prefix_mode_and_token(void **state) {
    (void)state;
    mote_address address = parse(" HTTPS://example.org/apps/mote/s/lobby/?edit&mode=Snapshot#token=a%2Bb\r\n");
    assert_true(address.secure);
    assert_int_equal(address.port, 443);
    assert_string_equal(address.authority, "example.org");
    assert_string_equal(address.stream_path, "/apps/mote/v1/scenes/lobby/stream");
    assert_string_equal(address.token, "a+b");
    assert_int_equal(address.mode, MOTE_MODE_SNAPSHOT);
}

static void ipv6_host_loses_its_brackets(void **state) {
    (void)state;
    mote_address address = parse("http://[::1]:7420/s/village");
    assert_string_equal(address.host, "::1");
    assert_string_equal(address.authority, "[::1]:7420");
    assert_int_equal(address.port, 7420);
}

static void scenes_may_be_named_like_parts_of_the_path(void **state) {
    (void)state;
    assert_string_equal(parse("http://h/s/stream").stream_path, "/v1/scenes/stream/stream");
    assert_string_equal(parse("http://h/s/s").stream_path, "/v1/scenes/s/stream");
    assert_string_equal(parse("ws://h/v1/scenes/s/stream").stream_path, "/v1/scenes/s/stream");
}

static void other_urls_are_refused(void **state) {
    (void)state;
    const char *urls[] = {"",
                          "village",
                          "http://h",
                          "http://h/s/",
                          "ftp://h/s/a",
                          "http:///s/a",
                          "http://h/a",
                          "http://h:99999/s/a",
                          "http://h/s/a b"};
    for (size_t i = 0; i < MOTE_COUNT_OF(urls); i++)
        assert_false(mote_address_parse(urls[i], &(mote_address){0}, &(mote_error){0}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(link_behind_a_proxy_keeps_its_prefix_mode_and_token),
        cmocka_unit_test(ipv6_host_loses_its_brackets),
        cmocka_unit_test(scenes_may_be_named_like_parts_of_the_path),
        cmocka_unit_test(other_urls_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
