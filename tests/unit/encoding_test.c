/* A running scene's snapshots under its budgets for time and memory, at one node and through a relay. */
#include "server/live/instance_state.h"
#include "tests/support/scenes.h"

#include <setjmp.h>
#include <stdarg.h>
#include <zstd.h>

#include <cmocka.h>

#define PARTICLES 4000
#define RUN_UNTIL(condition)                                                                                           \
    for (double give_up = mote_server_time() + 60; !(condition); turn_loop())                                          \
    assert_true(mote_server_time() < give_up)

enum { UPSTREAM = 1, DOWNSTREAM };

typedef struct {
    mote_viewer *viewer;
    mote_snapshot_decoder *decoder;
    mote_buffer pieces;
    uint32_t tier, keys, snapshots, messages, close_code;
    uint32_t stalls_after; /* messages, unless 0 */
    float delay;
} watcher;

static struct {
    mote_scheduler *schedulers[DOWNSTREAM + 1];
    mote_instance *instances[DOWNSTREAM + 1];
    mote_buffer packets;
    uint32_t epochs;
} nodes;

static void read_frames(watcher *w, mote_reader frames) {
    mote_reader payload;
    for (uint8_t type; mote_frame_next(&frames, &type, &payload);) {
        if (type == MOTE_FRAME_HELLO) {
            w->tier = 0;
            mote_buffer_clear(&w->pieces);
        } else if (type == MOTE_FRAME_TIER) {
            w->tier = mote_get_u8(&payload);
        } else if (type == MOTE_FRAME_CLOCK) {
            payload.at = payload.end - sizeof(float);
            w->delay = mote_get_f32(&payload);
        } else if (type == MOTE_FRAME_KEY) {
            w->keys++;
            assert_true(mote_snapshot_read_key(w->decoder, payload));
        } else if (type == MOTE_FRAME_SNAPSHOT) {
            w->snapshots++;
            assert_true(mote_snapshot_read(w->decoder, payload));
        } else if (type == MOTE_FRAME_PIECE) {
            bool is_last = mote_get_u8(&payload) & 1;
            mote_put_bytes(&w->pieces, payload.at, mote_remaining(&payload));
            if (is_last) {
                read_frames(w, mote_read(w->pieces.data, w->pieces.size));
                mote_buffer_clear(&w->pieces);
            }
        }
    }
}

static void take(void *socket, mote_message *message) {
    static uint8_t plain[MOTE_MAX_MESSAGE];
    ((watcher *)socket)->messages++;
    read_frames(socket, message->payload[0] == 0x28
                            ? mote_read(plain, ZSTD_decompress(plain, sizeof plain, message->payload, message->size))
                            : mote_read(message->payload, message->size));
}

static bool is_ready(void *socket) {
    const watcher *w = socket;
    return !w->stalls_after || w->messages < w->stalls_after;
}

/* The next message or housekeeping resumes it. */
static void yield(void *socket) {
    (void)socket;
}

static void note_close(void *socket, uint16_t code, const char *reason) {
    (void)reason;
    ((watcher *)socket)->close_code = code;
}

static void join(watcher *w, uint64_t node, uint32_t tier) {
    static const mote_socket_ops socket_ops = {.ready = is_ready, .yield = yield, .write = take, .close = note_close};
    mote_viewer_settings settings = {&socket_ops, w, MOTE_MODE_SNAPSHOT, .role = "view", .tier = tier};
    w->decoder = mote_snapshot_decoder_create();
    assert_non_null(w->viewer = mote_viewer_join(nodes.instances[node], &settings));
}

static void send_packet(void *context, void *owner, uint64_t node, const mote_buffer *packet) {
    (void)context, (void)owner;
    mote_put_u8(&nodes.packets, (uint8_t)node);
    mote_put_block(&nodes.packets, packet->data, packet->size);
}

static void turn_loop(void) {
    uv_run(uv_default_loop(), UV_RUN_ONCE);
    mote_buffer packets = nodes.packets;
    nodes.packets = (mote_buffer){0};
    for (mote_reader in = mote_read(packets.data, packets.size); mote_remaining(&in);) {
        uint8_t to = mote_get_u8(&in);
        mote_instance_receive_packet(nodes.instances[to], UPSTREAM + DOWNSTREAM - to, 0, mote_get_block(&in));
    }
    mote_buffer_free(&packets);
}

static mote_scene *compile(void *owner) {
    (void)owner;
    nodes.epochs++;
    return test_scene("{'systems': {'s': {'emitters': {'e': {'bursts': {'b': {'count': 4000}}, 'life': 999, "
                      "'speed': 1, 'spread': 180}}, 'operators': {'t': {'type': 'turbulence'}}}}}");
}

static int start_nodes(void **state) {
    (void)state;
    mote_scheduler_options options = {.threads = 1, .sleep_after = 60, .unsent_limit = 64 << 20};
    nodes.epochs = 0;
    for (uint64_t node = UPSTREAM; node <= DOWNSTREAM; node++) {
        nodes.schedulers[node] = mote_scheduler_create(uv_default_loop(), &options);
        mote_scheduler_join_cluster(nodes.schedulers[node], node, send_packet, NULL);
        nodes.instances[node] = mote_instance_reserve(nodes.schedulers[node]);
        mote_instance_begin(nodes.instances[node], &(mote_instance_hooks){.copy_scene = compile}, node == UPSTREAM);
    }
    mote_instance_set_source(nodes.instances[DOWNSTREAM], UPSTREAM);
    return 0;
}

static void stop_nodes(watcher *watchers, size_t count) {
    for (uint64_t node = UPSTREAM; node <= DOWNSTREAM; node++) {
        mote_instance_destroy(nodes.instances[node]);
        mote_scheduler_destroy(nodes.schedulers[node]);
    }
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    mote_buffer_free(&nodes.packets);
    for (size_t i = 0; i < count; i++) {
        mote_snapshot_decoder_destroy(watchers[i].decoder);
        mote_buffer_free(&watchers[i].pieces);
    }
    assert_int_equal(mote_memory_charged(MOTE_MEMORY_ENCODERS) + mote_memory_charged(MOTE_MEMORY_BASELINES), 0);
    assert_int_equal(nodes.epochs, 1);
}

static void a_tight_budget_lowers_a_plain_viewers_rate_and_another_viewers_tier(void **state) {
    (void)state;
    watcher w[2] = {0}, *plain = &w[0], *automatic = &w[1];
    RUN_UNTIL(nodes.instances[UPSTREAM]->particles == PARTICLES);
    join(plain, UPSTREAM, 0);
    RUN_UNTIL(plain->snapshots > 5);
    mote_encoder_budget *budget = &nodes.schedulers[UPSTREAM]->encoder_budget;
    budget->cores = nodes.instances[UPSTREAM]->encoders.tiers[0]->demand.cores / 12;
    RUN_UNTIL(mote_snapshot_span(plain->decoder) >= 4 * MOTE_SNAPSHOT_TICKS && plain->delay > 0.3f);
    join(automatic, DOWNSTREAM, MOTE_TIER_AUTO);
    RUN_UNTIL(automatic->snapshots > 2);
    uint32_t first_tier = automatic->tier, stretched_span = mote_snapshot_span(plain->decoder);
    assert_true(first_tier >= 2);
    assert_false(nodes.instances[DOWNSTREAM]->audience.forecast.tiers[0].is_affordable);
    assert_int_equal(mote_snapshot_particles(plain->decoder), PARTICLES);
    assert_true(plain->tier == 0 && plain->keys == 1);

    budget->cores = 1;
    RUN_UNTIL(mote_snapshot_span(plain->decoder) <= stretched_span / 2 && automatic->tier < first_tier);
    stop_nodes(w, 2);
}

static void a_tier_that_memory_cannot_hold_is_refused_and_the_scene_goes_on(void **state) {
    (void)state;
    watcher w[3] = {0};
    size_t limit = mote_memory_limit();
    mote_memory_set_limit(1 << 20);
    RUN_UNTIL(nodes.instances[UPSTREAM]->particles == PARTICLES);
    join(&w[0], UPSTREAM, 0);
    join(&w[1], DOWNSTREAM, 0);
    join(&w[2], UPSTREAM, MOTE_TIER_AUTO);
    RUN_UNTIL(w[0].close_code && w[1].close_code && w[2].snapshots);
    assert_true(w[0].close_code == MOTE_CLOSE_SERVER_ERROR && w[1].close_code == MOTE_CLOSE_SERVER_ERROR);
    assert_int_equal(w[2].close_code, 0);
    stop_nodes(w, 3);
    mote_memory_set_limit(limit);
}

static void offer_large_baseline(mote_stream *stream) {
    mote_stream_output output = {0};
    mote_put_hello(&output.hello, MOTE_MODE_SNAPSHOT, 1);
    uint32_t frame = mote_frame_begin(&output.state, MOTE_FRAME_SEEK);
    for (uint32_t i = 0; i < 5 << 18; i++)
        mote_put_u32(&output.state, mote_mix(7, i));
    mote_frame_end(&output.state, frame);
    mote_stream_deliver(stream, &output, 1);
    mote_stream_output_clear(&output);
}

/* The relaying node's streams get only what the test offers, since its packets are never delivered. */
static void stalled_joiners_hold_two_key_frames_at_most_and_then_none(void **state) {
    (void)state;
    watcher w[12] = {0};
    mote_stream *stream = &nodes.instances[DOWNSTREAM]->audience.streams[MOTE_FIRST_TIER_STREAM];
    for (size_t i = 0; i < MOTE_COUNT_OF(w); i++) {
        w[i].stalls_after = 3;
        join(&w[i], DOWNSTREAM, 0);
        for (offer_large_baseline(stream); !w[i].messages;)
            uv_run(uv_default_loop(), UV_RUN_ONCE);
        assert_in_range(mote_memory_charged(MOTE_MEMORY_BASELINES), 5 << 20, 11 << 20);
    }
    mote_stream_housekeep(stream, mote_server_time() + 5);
    assert_int_equal(mote_memory_charged(MOTE_MEMORY_BASELINES), 0);
    for (size_t i = 0; i < MOTE_COUNT_OF(w); i++)
        assert_int_equal(w[i].close_code, 0);
    RUN_UNTIL(nodes.epochs);
    stop_nodes(w, MOTE_COUNT_OF(w));
}

static void a_tier_that_nobody_reads_has_no_encoder_until_somebody_does(void **state) {
    (void)state;
    watcher w[2] = {0};
    for (uint64_t node = UPSTREAM; node <= DOWNSTREAM; node++) {
        watcher *stalled = &w[node - UPSTREAM];
        mote_stream *stream = &nodes.instances[node]->audience.streams[MOTE_FIRST_TIER_STREAM];
        join(stalled, node, 0);
        RUN_UNTIL(stalled->snapshots);
        stalled->stalls_after = stalled->messages;
        RUN_UNTIL(stalled->viewer->blocked_since > 0);
        mote_viewer_drop_cursor(stalled->viewer);
        mote_stream_housekeep(stream, mote_server_time() + 5);
        RUN_UNTIL(!mote_memory_charged(MOTE_MEMORY_ENCODERS));
        uint32_t snapshots = stalled->snapshots;
        stalled->stalls_after = 0;
        RUN_UNTIL(stalled->keys == 2 && stalled->snapshots > snapshots);
        mote_viewer_leave(stalled->viewer);
    }
    stop_nodes(w, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_tight_budget_lowers_a_plain_viewers_rate_and_another_viewers_tier, start_nodes),
        cmocka_unit_test_setup(a_tier_that_memory_cannot_hold_is_refused_and_the_scene_goes_on, start_nodes),
        cmocka_unit_test_setup(stalled_joiners_hold_two_key_frames_at_most_and_then_none, start_nodes),
        cmocka_unit_test_setup(a_tier_that_nobody_reads_has_no_encoder_until_somebody_does, start_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
