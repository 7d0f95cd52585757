/* What a running scene does in cases that a socket would take minutes to reach, or could not time. */
#include "server/live/instance_state.h"
#include "tests/support/scenes.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define RUN_UNTIL(condition)                                                                                           \
    for (uint64_t give_up = uv_hrtime() + 30000000000u; !(condition); uv_run(uv_default_loop(), UV_RUN_ONCE))          \
    assert_true(uv_hrtime() < give_up)

typedef struct {
    bool stalled;
    int hellos, messages, close_code;
    uint64_t confirmed, edited; /* ticks */
} test_socket;

static bool is_ready(void *socket) {
    return !((test_socket *)socket)->stalled;
}

static void yield(void *socket) {
    (void)socket;
}

static void take(void *socket, mote_message *message) {
    ((test_socket *)socket)->messages++;
    ((test_socket *)socket)->hellos += message->payload[0] == MOTE_FRAME_HELLO;
    mote_reader frames = mote_read(message->payload, message->size), payload;
    for (uint8_t type; message->payload[0] < MOTE_FRAME_KEY && mote_frame_next(&frames, &type, &payload);) {
        if (type == MOTE_FRAME_CONFIRM)
            ((test_socket *)socket)->confirmed = mote_get_varint(&payload);
        else if (type == MOTE_FRAME_EDIT)
            ((test_socket *)socket)->edited = mote_get_varint(&payload);
    }
}

static bool take_event(void *socket, mote_message *text, size_t limit) {
    (void)text, (void)limit;
    return is_ready(socket);
}

static void note_close(void *socket, uint16_t code, const char *reason) {
    (void)reason;
    ((test_socket *)socket)->close_code = code;
}

typedef struct {
    mote_scheduler *scheduler;
    mote_instance *instance;
    int epochs, answers, reads;
} fixture;

static mote_scene *compile(void *owner) {
    ((fixture *)owner)->epochs++;
    return test_scene("{'systems': {'dots': {'emitters': {'one': {'rate': 100}}}}}");
}

static void join(fixture *s, test_socket *socket, uint32_t events) {
    static const mote_socket_ops socket_ops = {
        .ready = is_ready, .yield = yield, .write = take, .send_event = take_event, .close = note_close};
    mote_viewer_settings settings = {.socket_ops = &socket_ops, .socket = socket, .events = events, .role = "view"};
    assert_non_null(mote_viewer_join(s->instance, &settings));
}

static fixture *open_fixture(fixture *s) {
    mote_scheduler_options options = {.threads = 2, .sleep_after = 60, .unsent_limit = 1 << 20, .stall_after = 0.1};
    s->scheduler = mote_scheduler_create(uv_default_loop(), &options);
    s->instance = mote_instance_reserve(s->scheduler);
    mote_instance_begin(s->instance, &(mote_instance_hooks){.copy_scene = compile, .owner = s}, true);
    return s;
}

static void close_fixture(fixture *s) {
    mote_instance_destroy(s->instance);
    mote_scheduler_destroy(s->scheduler);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

static void stalled_viewers_are_closed_and_the_rest_are_not(void **state) {
    (void)state;
    fixture *s = open_fixture(&(fixture){0});
    test_socket reader = {0}, stalled = {.stalled = true}, listener = {.stalled = true};
    join(s, &reader, MOTE_EVENTS_EDITS);
    join(s, &stalled, 0);
    join(s, &listener, MOTE_EVENTS_EDITS);
    mote_instance_publish(s->instance, MOTE_EVENTS_EDITS, "{}", 2);
    assert_int_equal(listener.close_code, MOTE_CLOSE_TOO_SLOW);
    RUN_UNTIL(stalled.close_code && reader.messages > 5);
    assert_int_equal(stalled.close_code, MOTE_CLOSE_TOO_SLOW);
    assert_int_equal(mote_instance_read_stats(s->instance).viewers, 1);
    close_fixture(s);
    assert_int_equal(reader.close_code, MOTE_CLOSE_DELETED);
}

static void world_that_fails_starts_a_new_epoch(void **state) {
    (void)state;
    fixture *s = open_fixture(&(fixture){0});
    test_socket reader = {0};
    join(s, &reader, 0);
    RUN_UNTIL(reader.hellos == 1);
    /* To the server, an edit that the world cannot read looks the same as memory running out. */
    mote_instance_edit(s->instance, (const uint8_t[]){0xff, 0xff}, 2);
    RUN_UNTIL(reader.hellos == 2);
    assert_int_equal(s->epochs, 2);
    close_fixture(s);
}

static void an_edit_among_deferred_ticks_falls_on_the_tick_of_its_time(void **state) {
    (void)state;
    fixture *s = open_fixture(&(fixture){0});
    mote_document document = test_document("{'systems': {}}");
    mote_buffer edit = test_edit(&document, "POST", "/clear", NULL);
    test_socket reader = {0};
    join(s, &reader, 0);
    for (uint32_t passed = 0; passed < MOTE_SNAPSHOT_TICKS; passed++) {
        RUN_UNTIL(reader.hellos && s->instance->deferral.deferred_ticks == MOTE_SNAPSHOT_TICKS - 1);
        mote_deferral deferral = s->instance->deferral;
        uint64_t tick = s->instance->tick;
        while (mote_deferral_passed(&deferral, mote_server_time()) < passed)
            uv_sleep(1);
        mote_instance_edit(s->instance, edit.data, edit.size);
        double now = mote_server_time();
        assert_true(s->instance->next_task_at <= fmax(now + deferral.period, deferral.first));
        RUN_UNTIL(reader.edited >= tick && reader.confirmed > reader.edited);
        assert_in_range(reader.edited, tick + passed, tick + mote_deferral_passed(&deferral, now));
    }
    mote_scheduler_counters counters = s->scheduler->counters;
    assert_int_equal(counters.lateness.count, counters.ticks);
    close_fixture(s);
    mote_buffer_free(&edit);
    mote_document_free(&document);
}

static void no_tick_is_deferred_for_one_who_listens_for_events(void **state) {
    (void)state;
    fixture *s = open_fixture(&(fixture){0});
    RUN_UNTIL(s->instance->deferral.deferred_ticks);
    test_socket listener = {0};
    join(s, &listener, MOTE_EVENTS_NOTIFICATIONS);
    RUN_UNTIL(listener.hellos);
    for (uint64_t end = s->instance->tick + MOTE_SNAPSHOT_TICKS; s->instance->tick < end;
         uv_run(uv_default_loop(), UV_RUN_ONCE))
        assert_int_equal(s->instance->deferral.deferred_ticks, 0);
    close_fixture(s);
}

static void no_tick_is_deferred_before_one_has_been_timed(void **state) {
    (void)state;
    fixture *s = open_fixture(&(fixture){0});
    for (; !s->instance->tick; uv_run(uv_default_loop(), UV_RUN_ONCE))
        assert_int_equal(s->instance->deferral.deferred_ticks, 0);
    close_fixture(s);
}

static void presence_does_not_wait_for_a_task(void **state) {
    (void)state;
    fixture *s = open_fixture(&(fixture){0});
    test_socket listener = {0};
    join(s, &listener, MOTE_EVENTS_PRESENCE);
    RUN_UNTIL(listener.hellos && !mote_instance_has_task(s->instance) &&
              s->instance->next_task_at > mote_server_time() + 0.01);
    s->instance->housekeeping_at = s->instance->next_task_at - 0.001;
    mote_instance_schedule(s->instance);
    assert_true(s->instance->wakeup.alarm.at <= s->instance->housekeeping_at);
    close_fixture(s);
}

static bool all_confirmed(const test_socket *sockets, size_t count, uint64_t tick) {
    while (count && sockets[count - 1].confirmed >= tick)
        count--;
    return !count;
}

static void a_large_audience_is_all_served_and_slows_a_small_scenes_confirmations(void **state) {
    (void)state;
    static test_socket audience[1003];
    fixture *s = open_fixture(&(fixture){0}), small = {.instance = mote_instance_reserve(s->scheduler)};
    mote_instance_begin(small.instance, &(mote_instance_hooks){.copy_scene = compile, .owner = &small}, true);
    for (size_t i = 0; i < MOTE_COUNT_OF(audience); i++)
        join(s, &audience[i], 0);
    test_socket reader = {0};
    join(&small, &reader, 0);
    RUN_UNTIL(reader.confirmed && audience[0].confirmed);
    test_socket before = reader;
    uint64_t tick = s->instance->tick + 20;
    RUN_UNTIL(all_confirmed(audience, MOTE_COUNT_OF(audience), tick) && reader.confirmed >= before.confirmed + 24);
    /* Beside one every six ticks, a count of viewers and each hash may have a message of their own. */
    uint64_t ticks = reader.confirmed - before.confirmed;
    if (!s->scheduler->counters.late_ticks)
        assert_in_range(reader.messages - before.messages, 1, ticks / 6 + ticks / MOTE_TICK_RATE + 3);
    mote_instance_destroy(small.instance);
    close_fixture(s);
}

static void no_group_is_passed_over_while_an_audience_shrinks(void **state) {
    (void)state;
    static test_socket audience[300];
    fixture *s = open_fixture(&(fixture){0});
    for (size_t i = 0; i < MOTE_COUNT_OF(audience); i++)
        join(s, &audience[i], 0);
    RUN_UNTIL(all_confirmed(audience, MOTE_COUNT_OF(audience), 1));
    mote_stream *stream = &s->instance->audience.streams[MOTE_SEED_STREAM];
    for (uint64_t tick = 1000; tick < 1100; tick++) {
        mote_viewer_leave(stream->viewers[mote_mix(1, (uint32_t)tick) % stream->viewer_count]);
        mote_buffer frames = {0};
        mote_put_confirm(&frames, tick);
        mote_stream_output output = {0};
        bool urgent = tick == 1000 || tick % 17 == 0;
        mote_pack_frames(&output.messages, &frames);
        mote_stream_deliver(stream, &output, mote_instance_viewer_groups(s->instance, MOTE_SEED_STREAM, urgent));
        mote_buffer_free(&frames);
        MOTE_EACH_VIEWER (viewer, stream)
            assert_in_range(((test_socket *)viewer->settings.socket)->confirmed,
                            tick - mote_instance_viewer_groups(s->instance, MOTE_SEED_STREAM, false), tick);
    }
    close_fixture(s);
}

static void read_world(void *data, mote_world *world, const mote_history *history) {
    assert_non_null(history);
    (void)world;
    fixture *s = data;
    s->reads++;
}

static void count_answer(void *data, bool was_read) {
    assert_false(was_read);
    ((fixture *)data)->answers++;
}

static void destroying_a_busy_scene_answers_its_inspections_at_once(void **state) {
    (void)state;
    fixture *s = open_fixture(&(fixture){0});
    mote_instance_step(s->instance, UINT32_MAX);
    mote_instance_inspect(s->instance, read_world, count_answer, s, false);
    RUN_UNTIL(s->scheduler->counters.ticks > 100);
    mote_instance_inspect(s->instance, read_world, count_answer, s, false);
    close_fixture(s);
    assert_int_equal(s->answers, 2);
    assert_int_equal(s->reads, 0);
}

enum { SIMULATING_NODE = 1, RELAYING_NODE };

typedef struct {
    mote_buffer packets; /* on their way: each a node and a block */
    int to_lose;         /* of those for the relaying node */
} packet_queue;

static void send_packet(void *context, void *owner, uint64_t node, const mote_buffer *packet) {
    (void)owner;
    packet_queue *p = context;
    if (node == RELAYING_NODE && p->to_lose-- > 0)
        return;
    mote_put_u8(&p->packets, (uint8_t)node);
    mote_put_block(&p->packets, packet->data, packet->size);
}

static void deliver_packets(packet_queue *p, fixture *simulating, fixture *relaying) {
    mote_buffer packets = p->packets;
    p->packets = (mote_buffer){0};
    for (mote_reader in = mote_read(packets.data, packets.size); mote_remaining(&in);) {
        bool to_relay = mote_get_u8(&in) == RELAYING_NODE;
        mote_instance_receive_packet((to_relay ? relaying : simulating)->instance,
                                     to_relay ? SIMULATING_NODE : RELAYING_NODE, 0, mote_get_block(&in));
    }
    mote_buffer_free(&packets);
}

static void a_relayed_viewer_starts_though_the_first_packets_are_lost(void **state) {
    (void)state;
    packet_queue p = {.to_lose = 4};
    fixture *simulating = open_fixture(&(fixture){0}), *relaying = open_fixture(&(fixture){0});
    mote_scheduler_join_cluster(simulating->scheduler, SIMULATING_NODE, send_packet, &p);
    mote_scheduler_join_cluster(relaying->scheduler, RELAYING_NODE, send_packet, &p);
    mote_instance_set_source(relaying->instance, SIMULATING_NODE);
    test_socket reader = {0};
    join(relaying, &reader, 0);
    RUN_UNTIL((deliver_packets(&p, simulating, relaying), reader.hellos == 1));
    assert_true(p.to_lose < 0);
    mote_instance_destroy(relaying->instance);
    mote_scheduler_destroy(relaying->scheduler);
    close_fixture(simulating);
    mote_buffer_free(&p.packets);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stalled_viewers_are_closed_and_the_rest_are_not),
        cmocka_unit_test(world_that_fails_starts_a_new_epoch),
        cmocka_unit_test(an_edit_among_deferred_ticks_falls_on_the_tick_of_its_time),
        cmocka_unit_test(no_tick_is_deferred_for_one_who_listens_for_events),
        cmocka_unit_test(no_tick_is_deferred_before_one_has_been_timed),
        cmocka_unit_test(presence_does_not_wait_for_a_task),
        cmocka_unit_test(no_group_is_passed_over_while_an_audience_shrinks),
        cmocka_unit_test(a_large_audience_is_all_served_and_slows_a_small_scenes_confirmations),
        cmocka_unit_test(destroying_a_busy_scene_answers_its_inspections_at_once),
        cmocka_unit_test(a_relayed_viewer_starts_though_the_first_packets_are_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
