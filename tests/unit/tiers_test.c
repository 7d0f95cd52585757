/* Thinner snapshot streams, and viewers that ask for them. */
#include "protocol/replica/overload.h"
#include "tests/support/broadcast.h"
#include "tests/support/particles.h"
#include "tests/support/snapshots.h"

#include <math.h>
#include <stdlib.h>

static const char *const smoke =
    "{'systems': {'many': {'emitters': {'e': {'rate': 8000, 'spread': 40, 'speed': 3, 'life': 1}},"
    "                      'operators': {'t': {'type': 'turbulence'}}},"
    "             'some': {'emitters': {'e': {'rate': 100, 'life': 1}}}}}";

/* The share of a system that the viewer has. Each one seen must be the world's, in order and within `error`. */
static double share_seen(test_stream *stream, uint32_t system, float error) {
    mote_view actual = mote_world_view(stream->source.world, system);
    mote_view view = mote_snapshot_view(stream->decoder, system, (double)mote_snapshot_tick(stream->decoder));
    uint32_t living, seen, match = 0;
    test_channels *real = test_view_channels(&actual, &living), *sent = test_view_channels(&view, &seen);
    for (uint32_t i = 0; i < seen; i++) {
        while (match < living && real[match].channel[MOTE_ID].bits != sent[i].channel[MOTE_ID].bits)
            match++;
        assert_true(match < living);
        for (uint32_t axis = MOTE_X; axis <= MOTE_Z; axis++)
            assert_true(fabsf(real[match].channel[axis].number - sent[i].channel[axis].number) <= error);
    }
    free(real);
    free(sent);
    return (double)seen / living;
}

static void each_tier_keeps_its_bound_and_share_and_costs_less(void **state) {
    (void)state;
    const struct {
        uint32_t ticks;
        float error;
        double share;
    } promised[MOTE_TIERS] = {{3, 0.001f, 1}, {6, 0.004f, 1}, {6, 0.008f, 0.25}, {12, 0.016f, 0.0625}};
    size_t dearer = SIZE_MAX;
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++) {
        test_stream stream = test_stream_create(smoke);
        mote_snapshot_encoder_set_tier(stream.encoder, tier);
        size_t bytes = 0;
        for (uint32_t tick = 0; tick < 120; tick += promised[tier].ticks) {
            test_stream_send(&stream, promised[tier].ticks);
            bytes += test_bytes_on_the_wire(&stream.frame);
            double share = share_seen(&stream, 0, promised[tier].error);
            assert_true(tick < 60 || fabs(share / promised[tier].share - 1) < 0.15);
            assert_true(share_seen(&stream, 1, promised[tier].error) == 1);
        }
        assert_true(bytes < dearer / 3 * 2);
        dearer = bytes;
        test_stream_destroy(&stream);
    }
}

static void a_share_of_the_particles_stands_for_all_even_for_a_late_joiner(void **state) {
    (void)state;
    test_stream stream = test_stream_create(smoke);
    mote_snapshot_encoder_set_tier(stream.encoder, 3);
    for (int snapshot = 0; snapshot < 10; snapshot++)
        test_stream_send(&stream, 12);
    mote_buffer key = {0};
    mote_snapshot_put_key(stream.encoder, &key);
    mote_snapshot_decoder *decoders[] = {stream.decoder, mote_snapshot_decoder_create()};
    assert_true(mote_snapshot_read_key(decoders[1], test_frame_payload(&key)));
    for (int i = 0; i < 2; i++) {
        mote_picture_builder builder = {0};
        mote_picture_input input = mote_snapshot_picture_input(decoders[i], 120);
        const mote_picture *picture =
            mote_build_picture(&builder, &input, &(mote_detail_limit){.store = {.id = 1, .max_rows = 2048}});
        for (uint32_t system = 0; system < 2; system++) {
            double living = mote_world_view(stream.source.world, system).live;
            assert_near(picture->stored[system].drawn * picture->stored[system].gain, living, living * 0.15);
            assert_near(picture->batches[system].live, living, living * 0.15);
        }
        assert_true(picture->stored[0].gain == 16 && picture->stored[1].gain == 1);
        mote_picture_builder_free(&builder);
    }
    mote_snapshot_decoder_destroy(decoders[1]);
    mote_buffer_free(&key);
    test_stream_destroy(&stream);
}

static void a_capture_gives_the_same_bytes_however_far_the_world_has_gone_on(void **state) {
    (void)state;
    mote_scene *scene = test_scene("{'systems': {'s': {'emitters': {'e': {'rate': 9000, 'speed': 4, 'spread': 180, "
                                   "'life': {'mean': 0.3, 'var': 0.29}}}, "
                                   "'operators': {'floor': {'type': 'collide', 'shape': {'type': 'plane'}}}}}}");
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++) {
        mote_world *world = mote_world_create(scene, NULL, NULL);
        mote_snapshot_encoder *prompt = mote_snapshot_encoder_create(), *late = mote_snapshot_encoder_create();
        mote_snapshot_encoder_set_tier(prompt, tier);
        mote_snapshot_encoder_set_tier(late, tier);
        mote_buffer expected = {0}, found = {0};
        for (uint32_t round = 0; round < 12; round++) {
            mote_snapshot_encode(prompt, world, &expected);
            mote_snapshot_put_key(prompt, &expected);
            mote_snapshot_capture(late, world);
            for (uint32_t tick = 0; tick < 3 + round; tick++) {
                mote_snapshot_observe(prompt, world);
                mote_snapshot_observe(late, world);
                assert_true(mote_world_step(world));
            }
            mote_snapshot_encode_capture(late, &found);
            mote_snapshot_put_key(late, &found);
        }
        assert_true(!found.failed && found.size == expected.size && found.size > 10000);
        assert_memory_equal(found.data, expected.data, found.size);
        mote_buffer_free(&expected);
        mote_buffer_free(&found);
        mote_snapshot_encoder_destroy(prompt);
        mote_snapshot_encoder_destroy(late);
        mote_world_destroy(world);
    }
    mote_record_destroy(&mote_scene_type, scene);
}

static bool asks_for_snapshots(mote_replica *viewer, double now) {
    uint32_t size;
    const uint8_t *message = mote_replica_outgoing(viewer, now, &size);
    mote_reader frames = mote_read(message, size), payload;
    for (uint8_t type; size && mote_frame_next(&frames, &type, &payload);)
        if (type == MOTE_FRAME_ASK_TIER)
            return mote_get_u8(&payload) == MOTE_TIER_AUTO;
    return false;
}

/* The second at which a viewer that manages `ticks` ticks in every four of the server's gives up, or 0. */
static double gives_up_at(uint32_t ticks, uint32_t frozen_until) {
    test_broadcast broadcast =
        test_broadcast_create(test_document("{'systems': {'s': {'emitters': {'e': {'rate': 10}}}}}"), NULL);
    mote_replica *viewer = test_broadcast_join(&broadcast);
    mote_buffer frames = {0};
    double at = 0;
    for (uint32_t tick = 4; tick < 30 * MOTE_TICK_RATE && at == 0; tick += 4, mote_buffer_clear(&frames)) {
        double now = (double)tick / MOTE_TICK_RATE;
        mote_put_confirm(&frames, tick);
        assert_true(mote_replica_receive(viewer, frames.data, frames.size, now));
        assert_true(tick < frozen_until || mote_replica_advance(viewer, now, ticks));
        at = asks_for_snapshots(viewer, now) ? now : 0;
    }
    mote_buffer_free(&frames);
    test_broadcast_destroy(&broadcast);
    return at;
}

static void only_a_viewer_too_slow_to_simulate_asks_for_snapshots(void **state) {
    (void)state;
    assert_true(gives_up_at(4, 0) == 0);
    assert_true(gives_up_at(6, 240) == 0);
    assert_true(gives_up_at(6, 600) == 0);
    for (uint32_t ticks = 1; ticks < 4; ticks++) {
        double at = gives_up_at(ticks, 0);
        assert_true(at > 3 && at < 4.5);
    }
}

static void a_device_that_barely_gains_is_too_slow(void **state) {
    (void)state;
    mote_overload overload = {0};
    int second = 0;
    while (second < 100 && !mote_overload_note(&overload, 200 - second, second))
        second++;
    assert_in_range(second, 20, 23);
}

static void a_device_that_is_set_back_while_it_gains_is_not_too_slow(void **state) {
    (void)state;
    mote_overload overload = {0};
    /* It gains 20 ticks a second, and loses 65 at once just before it is first judged. */
    for (int tenth = 0; tenth < 100; tenth++)
        assert_false(mote_overload_note(&overload, 120 - 2 * tenth + 65 * (tenth >= 29), tenth * 0.1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_tier_keeps_its_bound_and_share_and_costs_less),
        cmocka_unit_test(a_share_of_the_particles_stands_for_all_even_for_a_late_joiner),
        cmocka_unit_test(a_capture_gives_the_same_bytes_however_far_the_world_has_gone_on),
        cmocka_unit_test(only_a_viewer_too_slow_to_simulate_asks_for_snapshots),
        cmocka_unit_test(a_device_that_barely_gains_is_too_slow),
        cmocka_unit_test(a_device_that_is_set_back_while_it_gains_is_not_too_slow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
