/* Once a flow is steady, neither a tick nor its snapshot allocates. */
#include "tests/support/counting_allocator.h"
#include "tests/support/particles.h"
#include "tests/support/snapshots.h"

#define JET "'emitters': {'jet': {'rate': 5000, 'spread': 15, 'speed': 3, 'life': {'mean': 1, 'var': 0.3}}}"
#define WEIGHT "'weight': {'type': 'force', 'acceleration': [0, -9.81, 0]}"
#define FLOOR "'floor': {'type': 'collide', 'shape': {'type': 'plane'}, 'bounce': 0.5}"
#define FEW(count) "'emitters': {'all': {'shape': {'type': 'box'}, 'bursts': {'b': {'count': " #count "}}, 'life': 99}}"

static const char *const systems[] = {
    "'a': {" JET ", 'operators': {" WEIGHT "}}",
    "'a': {" JET ", 'operators': {" WEIGHT ", " FLOOR ", 'swirl': {'type': 'turbulence'}}}",
    "'a': {" JET ", 'rules': {'pop': {'when': {'type': 'death'}, 'do': 'spawn', 'into': 'b', 'count': 1}}},"
    " 'b': {'emitters': {'spark': {'life': 0.3}}}",
    "'a': {" FEW(1) ", 'interaction': {'type': 'cloth', 'columns': 6, 'rows': 6}}",
    "'a': {" FEW(40) ", 'interaction': {'type': 'crowd'}}",
    "'a': {" FEW(40) ", 'interaction': {'type': 'liquid'}}",
};

static unsigned allocations_in(test_stream *stream, int snapshots) {
    allocations = 0;
    for (int i = 0; i < snapshots; i++) {
        test_stream_run(stream, MOTE_SNAPSHOT_TICKS);
        mote_buffer_clear(&stream->frame);
        mote_snapshot_encode(stream->encoder, stream->source.world, &stream->frame);
    }
    return allocations;
}

static void a_steady_tick_allocates_nothing(void **state) {
    (void)state;
    for (size_t i = 0; i < MOTE_COUNT_OF(systems); i++) {
        test_stream stream = test_stream_create(test_format("{'systems': {%s}}", systems[i]));
        assert_true(allocations_in(&stream, 150) > 0);
        unsigned later = allocations_in(&stream, 80);
        if (later)
            fail_msg("%u allocations in %s", later, systems[i]);
        assert_true(mote_world_read_stats(stream.source.world).particles > 0);
        test_stream_destroy(&stream);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_steady_tick_allocates_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
