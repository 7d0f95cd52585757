/* What a running scene does in cases that a socket would take minutes to reach, or could not time. */
#include "server/live/parts.h"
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
} seat;

static bool is_ready(void *socket) {
    return !((seat *)socket)->stalled;
}

static void yield(void *socket) {
    (void)socket;
}

static void take(void *socket, mote_message *message) {
    ((seat *)socket)->messages++;
    ((seat *)socket)->hellos += message->payload[0] == MOTE_FRAME_HELLO;
    mote_reader frames = mote_read(message->payload, message->size), payload;
    for (uint8_t type; message->payload[0] < MOTE_FRAME_KEY && mote_frame_next(&frames, &type, &payload);) {
        if (type == MOTE_FRAME_CONFIRM)
            ((seat *)socket)->confirmed = mote_get_varint(&payload);
        else if (type == MOTE_FRAME_EDIT)
            ((seat *)socket)->edited = mote_get_varint(&payload);
    }
}

static bool take_event(void *socket, mote_message *text, size_t limit) {
    (void)text, (void)limit;
    return is_ready(socket);
}

static void note_close(void *socket, uint16_t code, const char *reason) {
    (void)reason;
    ((seat *)socket)->close_code = code;
}

typedef struct {
    mote_theater *theater;
    mote_live *live;
    int epochs, answers, looks;
} stage;

static mote_scene *compile(void *owner) {
    ((stage *)owner)->epochs++;
    return test_scene("{'systems': {'dots': {'emitters': {'one': {'rate': 100}}}}}");
}

static void sit(stage *s, seat *socket, uint32_t events) {
    static const mote_outlet outlet = {is_ready, yield, take, take_event, note_close};
    mote_viewer_terms terms = {.outlet = &outlet, .socket = socket, .events = events, .role = "view"};
    assert_non_null(mote_viewer_join(s->live, &terms));
}

static stage *open_stage(stage *s) {
    mote_theater_options options = {.threads = 2, .sleep_after = 60, .unsent_limit = 1 << 20, .stall_after = 0.1};
    s->theater = mote_theater_create(uv_default_loop(), &options);
    s->live = mote_live_reserve(s->theater);
    mote_live_begin(s->live, &(mote_live_hooks){.compile = compile, .owner = s}, true);
    return s;
}

static void close_stage(stage *s) {
    mote_live_destroy(s->live);
    mote_theater_destroy(s->theater);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

static void stalled_viewers_are_closed_and_the_rest_are_not(void **state) {
    (void)state;
    stage *s = open_stage(&(stage){0});
    seat reader = {0}, stalled = {.stalled = true}, listener = {.stalled = true};
    sit(s, &reader, MOTE_EVENTS_EDITS);
    sit(s, &stalled, 0);
    sit(s, &listener, MOTE_EVENTS_EDITS);
    mote_live_publish(s->live, MOTE_EVENTS_EDITS, "{}", 2);
    assert_int_equal(listener.close_code, MOTE_CLOSE_TOO_SLOW);
    RUN_UNTIL(stalled.close_code && reader.messages > 5);
    assert_int_equal(stalled.close_code, MOTE_CLOSE_TOO_SLOW);
    assert_int_equal(mote_live_viewer_count(s->live), 1);
    close_stage(s);
    assert_int_equal(reader.close_code, MOTE_CLOSE_DELETED);
}

static void world_that_fails_starts_a_new_epoch(void **state) {
    (void)state;
    stage *s = open_stage(&(stage){0});
    seat reader = {0};
    sit(s, &reader, 0);
    RUN_UNTIL(reader.hellos == 1);
    /* To the server, an edit that the world cannot read looks the same as memory running out. */
    mote_live_edit(s->live, (const uint8_t[]){0xff, 0xff}, 2);
    RUN_UNTIL(reader.hellos == 2);
    assert_int_equal(s->epochs, 2);
    close_stage(s);
}

static void an_edit_among_ticks_put_off_falls_on_the_tick_of_its_time(void **state) {
    (void)state;
    stage *s = open_stage(&(stage){0});
    mote_document document = test_document("{'systems': {}}");
    mote_buffer edit = test_edit(&document, "POST", "/clear", NULL);
    seat reader = {0};
    sit(s, &reader, 0);
    for (uint32_t passed = 0; passed < MOTE_SNAPSHOT_TICKS; passed++) {
        RUN_UNTIL(reader.hellos && s->live->stride.put_off == MOTE_SNAPSHOT_TICKS - 1);
        mote_stride stride = s->live->stride;
        uint64_t tick = s->live->tick;
        while (mote_stride_passed(&stride, mote_now()) < passed)
            uv_sleep(1);
        mote_live_edit(s->live, edit.data, edit.size);
        double now = mote_now();
        assert_true(s->live->next_turn <= fmax(now + stride.period, stride.first));
        RUN_UNTIL(reader.edited >= tick && reader.confirmed > reader.edited);
        assert_in_range(reader.edited, tick + passed, tick + mote_stride_passed(&stride, now));
    }
    mote_theater_counters counters = mote_theater_read_counters(s->theater);
    assert_int_equal(counters.lateness.count, counters.ticks);
    close_stage(s);
    mote_buffer_free(&edit);
    mote_document_free(&document);
}

static void no_tick_is_put_off_for_one_who_listens_for_events(void **state) {
    (void)state;
    stage *s = open_stage(&(stage){0});
    RUN_UNTIL(s->live->stride.put_off);
    seat listener = {0};
    sit(s, &listener, MOTE_EVENTS_NOTIFICATIONS);
    RUN_UNTIL(listener.hellos);
    for (uint64_t end = s->live->tick + MOTE_SNAPSHOT_TICKS; s->live->tick < end;
         uv_run(uv_default_loop(), UV_RUN_ONCE))
        assert_int_equal(s->live->stride.put_off, 0);
    close_stage(s);
}

static void no_tick_is_put_off_before_one_has_been_timed(void **state) {
    (void)state;
    stage *s = open_stage(&(stage){0});
    for (; !s->live->tick; uv_run(uv_default_loop(), UV_RUN_ONCE))
        assert_int_equal(s->live->stride.put_off, 0);
    close_stage(s);
}

static void presence_does_not_wait_for_a_turn(void **state) {
    (void)state;
    stage *s = open_stage(&(stage){0});
    seat listener = {0};
    sit(s, &listener, MOTE_EVENTS_PRESENCE);
    RUN_UNTIL(listener.hellos && !s->live->in_turn && s->live->next_turn > mote_now() + 0.01);
    s->live->chores_at = s->live->next_turn - 0.001;
    mote_live_schedule(s->live);
    assert_true(s->live->alarm.at <= s->live->chores_at);
    close_stage(s);
}

static bool all_confirmed(const seat *seats, size_t count, uint64_t tick) {
    while (count && seats[count - 1].confirmed >= tick)
        count--;
    return !count;
}

static void a_crowd_all_get_their_shifts_and_slow_a_small_scenes_confirmations(void **state) {
    (void)state;
    static seat crowd[1003];
    stage *s = open_stage(&(stage){0}), small = {.live = mote_live_reserve(s->theater)};
    mote_live_begin(small.live, &(mote_live_hooks){.compile = compile, .owner = &small}, true);
    for (size_t i = 0; i < MOTE_COUNT_OF(crowd); i++)
        sit(s, &crowd[i], 0);
    seat reader = {0};
    sit(&small, &reader, 0);
    RUN_UNTIL(reader.confirmed && crowd[0].confirmed);
    seat before = reader;
    uint64_t tick = s->live->tick + 20;
    RUN_UNTIL(all_confirmed(crowd, MOTE_COUNT_OF(crowd), tick) && reader.confirmed >= before.confirmed + 24);
    /* Beside one every six ticks, a count of viewers and each hash may have a message of their own. */
    uint64_t ticks = reader.confirmed - before.confirmed;
    if (!mote_theater_read_counters(s->theater).late_ticks)
        assert_in_range(reader.messages - before.messages, 1, ticks / 6 + ticks / MOTE_TICK_RATE + 3);
    mote_live_destroy(small.live);
    close_stage(s);
}

static void nobody_misses_a_shift_while_a_crowd_thins(void **state) {
    (void)state;
    static seat crowd[300];
    stage *s = open_stage(&(stage){0});
    for (size_t i = 0; i < MOTE_COUNT_OF(crowd); i++)
        sit(s, &crowd[i], 0);
    RUN_UNTIL(all_confirmed(crowd, MOTE_COUNT_OF(crowd), 1));
    mote_stream *stream = &s->live->streams[MOTE_SEED_STREAM];
    for (uint64_t tick = 1000; tick < 1100; tick++) {
        mote_viewer_leave(stream->viewers[mote_mix(1, (uint32_t)tick) % stream->viewer_count]);
        mote_buffer frames = {0};
        mote_put_confirm(&frames, tick);
        mote_turn_results made = {.urgent = tick == 1000 || tick % 17 == 0};
        mote_pack_frames(&made.stream[MOTE_SEED_STREAM], &frames);
        mote_stream_deliver(stream, &made, MOTE_SEED_STREAM);
        mote_buffer_free(&frames);
        MOTE_EACH_VIEWER (viewer, stream)
            assert_in_range(((seat *)viewer->terms.socket)->confirmed, tick - mote_stream_shifts(stream), tick);
    }
    close_stage(s);
}

static void look(void *data, const mote_world *world) {
    (void)world;
    stage *s = data;
    s->looks++;
}

static void count_answer(void *data, bool looked) {
    assert_false(looked);
    ((stage *)data)->answers++;
}

static void destroying_a_busy_scene_answers_its_inspections_at_once(void **state) {
    (void)state;
    stage *s = open_stage(&(stage){0});
    mote_live_step(s->live, UINT32_MAX);
    mote_live_inspect(s->live, look, count_answer, s);
    RUN_UNTIL(mote_theater_read_counters(s->theater).ticks > 100);
    mote_live_inspect(s->live, look, count_answer, s);
    close_stage(s);
    assert_int_equal(s->answers, 2);
    assert_int_equal(s->looks, 0);
}

enum { SIMULATING_NODE = 1, RELAYING_NODE };

typedef struct {
    mote_buffer notes; /* on their way: each a node and a block */
    int to_lose;       /* of those for the relaying node */
} post;

static void send_note(void *context, void *owner, uint64_t node, const mote_buffer *note) {
    (void)owner;
    post *p = context;
    if (node == RELAYING_NODE && p->to_lose-- > 0)
        return;
    mote_put_u8(&p->notes, (uint8_t)node);
    mote_put_block(&p->notes, note->data, note->size);
}

static void deliver_notes(post *p, stage *simulating, stage *relaying) {
    mote_buffer notes = p->notes;
    p->notes = (mote_buffer){0};
    for (mote_reader in = mote_read(notes.data, notes.size); mote_remaining(&in);) {
        bool to_relay = mote_get_u8(&in) == RELAYING_NODE;
        mote_live_hear((to_relay ? relaying : simulating)->live, to_relay ? SIMULATING_NODE : RELAYING_NODE, 0,
                       mote_get_block(&in));
    }
    mote_buffer_free(&notes);
}

static void a_relayed_viewer_starts_though_the_first_notes_are_lost(void **state) {
    (void)state;
    post p = {.to_lose = 4};
    stage *simulating = open_stage(&(stage){0}), *relaying = open_stage(&(stage){0});
    mote_theater_link(simulating->theater, SIMULATING_NODE, send_note, &p);
    mote_theater_link(relaying->theater, RELAYING_NODE, send_note, &p);
    mote_live_take_from(relaying->live, SIMULATING_NODE);
    seat reader = {0};
    sit(relaying, &reader, 0);
    RUN_UNTIL((deliver_notes(&p, simulating, relaying), reader.hellos == 1));
    assert_true(p.to_lose < 0);
    mote_live_destroy(relaying->live);
    mote_theater_destroy(relaying->theater);
    close_stage(simulating);
    mote_buffer_free(&p.notes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stalled_viewers_are_closed_and_the_rest_are_not),
        cmocka_unit_test(world_that_fails_starts_a_new_epoch),
        cmocka_unit_test(an_edit_among_ticks_put_off_falls_on_the_tick_of_its_time),
        cmocka_unit_test(no_tick_is_put_off_for_one_who_listens_for_events),
        cmocka_unit_test(no_tick_is_put_off_before_one_has_been_timed),
        cmocka_unit_test(presence_does_not_wait_for_a_turn),
        cmocka_unit_test(nobody_misses_a_shift_while_a_crowd_thins),
        cmocka_unit_test(a_crowd_all_get_their_shifts_and_slow_a_small_scenes_confirmations),
        cmocka_unit_test(destroying_a_busy_scene_answers_its_inspections_at_once),
        cmocka_unit_test(a_relayed_viewer_starts_though_the_first_notes_are_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
