/* Joining late, keeping time, and surviving a bad stream. */
#include "picture/thinning.h"
#include "protocol/replica/playout.h"
#include "tests/support/broadcast.h"
#include "tests/support/particles.h"
#include "tests/support/random_scenes.h"

#include <stdlib.h>
#include <string.h>

static const char *const rockets = "{'systems': {'rocket': {'emitters': {'e': {'rate': 20, 'spread': 20, 'speed': 20, "
                                   "'life': 1.5}}, 'operators': {'g': {'type': 'force'}},"
                                   "   'rules': {'pop': {'when': {'type': 'death'}, 'into': 'stars', 'count': 900}}},"
                                   " 'stars': {'emitters': {'e': {'spread': 180, 'life': {'mean': 2, 'var': 0.5}}}, "
                                   "'operators': {'t': {'type': 'turbulence'}}}}}";

static test_broadcast broadcast_of(const char *json) {
    return test_broadcast_create(test_document(json), NULL);
}

static void a_joiner_replays_history_instead_of_downloading_it(void **state) {
    (void)state;
    test_broadcast broadcast = broadcast_of("{'systems': {'smoke': {'emitters': {'e': {'rate': 1000, 'life': 10}}}}}");
    test_broadcast_run(&broadcast, 55 * 60);
    test_broadcast_request(&broadcast, "PUT", "/operators/wind?over=8", "{'type': 'force', 'acceleration': [1, 0, 0]}");
    test_broadcast_request(&broadcast, "PUT", "/effects/effect/systems/smoke/emitters/e/life?over=20", "1");
    test_broadcast_run(&broadcast, 4 * 60);
    test_broadcast_request(&broadcast, "POST", "/effects", rockets);
    test_broadcast_run(&broadcast, 150);
    mote_replica *viewer = test_broadcast_join(&broadcast);
    assert_true(broadcast.last_join_size < 2000 && mote_replica_read_stats(viewer)->particles > 20000);
    test_broadcast_run(&broadcast, 60);
    assert_int_equal(mote_replica_read_stats(viewer)->hash_checks, 61);
    test_broadcast_destroy(&broadcast);
}

static void run_backwards(void *context, mote_job *job, void *data, uint32_t count) {
    *(uint32_t *)context += count;
    while (count-- > 0)
        job(data, count);
}

static void the_order_of_jobs_never_shows(void **state) {
    (void)state;
    uint32_t jobs = 0;
    test_world plain = test_world_create(rockets, NULL, NULL);
    test_world split =
        test_world_create(rockets, NULL, &(mote_world_options){.run_jobs = run_backwards, .jobs_context = &jobs});
    const char *rule = "{'when': {'type': 'age', 'seconds': 1.2}, 'do': 'move', 'into': 'ash'}";
    for (test_world *world = &plain; world; world = world == &plain ? &split : NULL) {
        test_world_request(world, "PUT", "/effects/effect/systems/ash", "{'capacity': 2000, 'emitters': {'e': {}}}");
        test_world_request(world, "PUT", "/effects/effect/systems/stars/rules/r", rule);
        test_world_run(world, 240);
    }
    assert_true(jobs > 300);
    assert_int_equal(mote_world_hash(plain.world), mote_world_hash(split.world));
    test_world_destroy(&plain);
    test_world_destroy(&split);
}

static bool asks_resync(mote_replica *viewer, double now, mote_resync_reason reason) {
    uint32_t size;
    const uint8_t *message = mote_replica_outgoing(viewer, now, &size);
    mote_reader frames = mote_read(message, size), payload;
    for (uint8_t type; mote_frame_next(&frames, &type, &payload);)
        if (type == MOTE_FRAME_ASK_RESYNC)
            return mote_get_u8(&payload) == reason;
    return false;
}

static void a_viewer_that_differs_or_falls_behind_asks_once_for_a_baseline(void **state) {
    (void)state;
    test_broadcast broadcast = broadcast_of("{'systems': {'s': {'emitters': {'e': {'rate': 100}}}}}");
    mote_replica *wrong = test_broadcast_join(&broadcast), *late = test_broadcast_join(&broadcast);
    mote_buffer frames = {0};
    mote_put_hash(&frames, 10, 1234);
    mote_put_hash(&frames, 20, 1234);
    assert_true(mote_replica_receive(wrong, frames.data, frames.size, 1) && mote_replica_advance(wrong, 1, 100));
    assert_int_equal(mote_replica_read_stats(wrong)->hash_mismatches, 1);
    assert_true(asks_resync(wrong, 1, MOTE_RESYNC_MISMATCH));
    assert_false(asks_resync(wrong, 2, MOTE_RESYNC_MISMATCH));

    mote_buffer_clear(&frames);
    mote_put_confirm(&frames, 36000);
    assert_true(mote_replica_receive(late, frames.data, frames.size, 600) && mote_replica_advance(late, 600, 100));
    assert_true(asks_resync(late, 600, MOTE_RESYNC_BEHIND));
    assert_true(mote_replica_read_stats(late)->tick == 0 && mote_replica_read_stats(late)->hash_mismatches == 0);
    mote_buffer_free(&frames);
    test_broadcast_destroy(&broadcast);
}

static void a_viewer_draws_the_delay_behind_and_never_past_what_is_confirmed(void **state) {
    (void)state;
    test_broadcast broadcast =
        broadcast_of("{'systems': {'s': {'emitters': {'e': {'bursts': {'b': {}}, 'life': 9}}}}}");
    broadcast.delay = 0.25f;
    mote_replica *viewer = test_broadcast_join(&broadcast);
    test_broadcast_run(&broadcast, 120);
    const mote_picture *picture = mote_replica_draw(viewer, 2, NULL);
    assert_true(picture->tick == 105 && picture->sprite_count == 1 && picture->batch_count == 1);
    assert_near(picture->sprites[0].y, 1.75, 1e-5);
    assert_true(picture->batches[0].low.y < 1.71f && picture->batches[0].high.y > 1.79f);
    assert_null(mote_replica_draw(viewer, 2, NULL));
    assert_true(mote_replica_advance(viewer, 3, 1000));
    assert_true(mote_replica_draw(viewer, 3, NULL)->tick == 120);
    test_broadcast_destroy(&broadcast);
}

static void viewers_with_unrelated_clocks_and_jitter_agree_within_a_tick(void **state) {
    (void)state;
    for (uint32_t seed = 0; seed < 20; seed++) {
        test_dice dice = {.seed = seed};
        mote_playout playout = {0};
        double skew = test_roll(&dice, 100000), drift = 1 + 5e-5, last = 0, asked = -1, answered = 0, arrives = 0;
        mote_playout_note_clock(&playout, &(mote_clock){0, 0, 1, 0.3f}, skew);
        for (int frame = 240; frame < 240 * 120; frame++) {
            double time = frame / 240.0, now = skew + time * drift;
            if (asked >= 0 && time >= arrives)
                mote_playout_note_time(&playout, asked, answered, now), asked = -1;
            if (asked < 0 && mote_playout_wants_time(&playout, now)) {
                asked = now;
                answered = time + 0.02 + test_roll(&dice, 131) / 1000.0;
                arrives = answered + 0.02 + test_roll(&dice, 131) / 1000.0;
            }
            double tick = mote_playout_tick(&playout, now);
            if (time > 2)
                assert_near(tick - last, 0.25, 0.25 * 0.041);
            if (time > 40)
                assert_near(tick, (time - 0.3) * 60, 1);
            last = tick;
        }
    }
}

static void a_pause_takes_effect_when_the_picture_reaches_it(void **state) {
    (void)state;
    mote_playout playout = {0};
    mote_playout_note_time(&playout, 0, 100, 0);
    mote_playout_note_clock(&playout, &(mote_clock){0, 100, 1, 0.5f}, 0);
    mote_playout_note_clock(&playout, &(mote_clock){120, 102, 0, 0.5f}, 2);
    assert_near(mote_playout_tick(&playout, 2.25), 105, 1e-6);
    assert_near(mote_playout_tick(&playout, 9), 120, 0);
    mote_playout_note_clock(&playout, &(mote_clock){120, 110, 0.5f, 0.5f}, 10);
    assert_near(mote_playout_tick(&playout, 10.25), 120, 0);
    assert_near(mote_playout_tick(&playout, 12.5), 180, 1e-6);
}

/* A viewer whose confirmations come `apart` ticks apart, each `one_way` and up to `jitter` seconds late. */
typedef struct {
    mote_playout playout;
    test_dice dice;
    uint64_t frame, confirmed;
    double arrives;
    uint32_t starved; /* frames that wanted a tick that had not come */
} timed_viewer;

enum { FRAMES_A_SECOND = 600 };

/* Returns how many ticks behind the server it ends. */
static double watch_for(timed_viewer *viewer, double seconds, uint32_t apart, double one_way, double jitter) {
    mote_playout *playout = &viewer->playout;
    if (!viewer->frame) {
        mote_playout_note_time(playout, 0, 0, 0);
        mote_playout_note_clock(playout, &(mote_clock){0, 0, 1, 0}, 0);
    }
    double now = 0;
    viewer->starved = 0;
    for (uint32_t i = 0; i < seconds * FRAMES_A_SECOND; i++) {
        now = (double)++viewer->frame / FRAMES_A_SECOND;
        while (viewer->arrives <= now) {
            mote_playout_note_progress(playout, viewer->confirmed, viewer->confirmed + apart, now);
            viewer->confirmed += apart;
            viewer->arrives =
                (double)(viewer->confirmed + apart) / 60 + one_way + jitter * test_roll(&viewer->dice, 1001) / 1000;
        }
        viewer->starved += mote_playout_tick(playout, now + playout->lead) > (double)viewer->confirmed + 0.5;
    }
    return now * 60 - mote_playout_tick(playout, now);
}

static void the_lag_is_what_the_link_needs_and_no_more(void **state) {
    (void)state;
    /* A tick is first drawn half a tick before its time. */
    timed_viewer near = {0}, sparse = {0}, leading = {.playout.lead = 1.0 / 60}, far = {0};
    assert_near(watch_for(&near, 2, 1, 0.001, 0), 0.5 + 0.06, 0.4);
    assert_near(watch_for(&sparse, 2, 3, 0.001, 0), 2.5 + 0.06, 0.4);
    assert_near(watch_for(&leading, 2, 1, 0.001, 0), 1.5 + 0.06, 0.4);
    assert_near(watch_for(&far, 5, 1, 0.075, 0.03), 0.5 + 4.5 + 1.8, 0.6);
    watch_for(&far, 10, 1, 0.075, 0.03);
    assert_true(far.starved < 10 * FRAMES_A_SECOND / 50);

    assert_near(watch_for(&near, 10, 1, 0.3, 0), 0.5 + 18, 0.4);
    assert_near(watch_for(&near, 15, 1, 0.001, 0), 0.5 + 0.06, 0.4);
}

static void short_confirmations_may_be_skipped_between_hashes(void **state) {
    (void)state;
    test_broadcast broadcast = broadcast_of("{}");
    mote_replica *viewer = test_broadcast_join(&broadcast);
    mote_buffer frames = {0};
    for (uint64_t tick = 1; tick < 200; tick += tick % 5 ? 1 : 59, mote_buffer_clear(&frames)) {
        mote_put_short_confirm(&frames, tick);
        assert_int_equal(frames.size, 2);
        assert_true(mote_replica_receive(viewer, frames.data, frames.size, (double)tick / 60));
        assert_true(mote_replica_advance(viewer, (double)tick / 60 + 1, 100));
        assert_true(mote_replica_read_stats(viewer)->tick == (double)tick);
    }
    mote_buffer_free(&frames);
    test_broadcast_destroy(&broadcast);
}

static void thinning_follows_area_on_screen_and_keeps_the_same_sprites(void **state) {
    (void)state;
    enum { EACH = 20000 };
    mote_sprite *sprites = calloc(2 * (size_t)EACH, sizeof *sprites);
    bool *was_kept = calloc(2 * (size_t)EACH, sizeof *was_kept);
    for (uint32_t most = 10000; most >= 5000; most /= 2) {
        for (uint32_t i = 0; i < 2 * EACH; i++)
            sprites[i].id = i;
        mote_batch batches[] = {{1, 0, EACH, EACH, {-1, -1, 19}, {1, 1, 21}},
                                {2, EACH, EACH, EACH, {-1, -1, 39}, {1, 1, 41}}};
        uint32_t kept = mote_thin(
            batches, 2, sprites,
            &(mote_detail_limit){.pixels_per_radian = 1000, .sprites_per_pixel = 4, .max_sprites = (float)most});
        assert_near(kept, most, 20);
        assert_near((double)batches[0].count / batches[1].count, 4, 0.05);
        assert_int_equal(batches[1].first, batches[0].count);
        for (uint32_t i = 0; i < kept; i++) {
            assert_true(most == 10000 || was_kept[sprites[i].id]);
            was_kept[sprites[i].id] = true;
        }
    }
    free(sprites);
    free(was_kept);
}

/* Whether it is accepted does not matter here; the sanitizers are the judges. */
static bool survives(const uint8_t *frames, size_t size) {
    mote_replica *viewer = mote_replica_create();
    uint8_t *exact = malloc(size + 1);
    memcpy(exact, frames, size);
    bool accepted = mote_replica_receive(viewer, exact, size, 0) && mote_replica_advance(viewer, 0, 100);
    mote_replica_draw(viewer, 0, NULL);
    accepted &= mote_replica_read_stats(viewer)->hash_checks > mote_replica_read_stats(viewer)->hash_mismatches;
    mote_replica_destroy(viewer);
    free(exact);
    return accepted;
}

static void a_cut_or_damaged_stream_never_crashes_a_viewer(void **state) {
    (void)state;
    const char *scene = "{'effects': {'key': {'systems': {'s': {'capacity': 3, 'emitters': {'e': {'rate': 50}}}}},"
                        " 'run': {'systems': {'s': {'emitters': {'e': {'rate': 50, 'life': 0.2}}, 'operators': "
                        "{'floor': {'type': 'collide'}}}}}}}";
    test_broadcast broadcast = test_broadcast_create(test_document(scene), &(mote_epoch_start){.budget = 100});
    test_broadcast_request(&broadcast, "PUT", "/effects/run/position?over=9", "[1, 2, 3]");
    test_broadcast_run(&broadcast, 65);
    test_broadcast_request(&broadcast, "PATCH", "/effects/run", "{'tint': '#ff0000', 'parent': 'key'}");
    test_broadcast_run(&broadcast, 10);
    mote_buffer frames = test_baseline(&broadcast);
    assert_true(survives(frames.data, frames.size));
    for (uint32_t size = 0; size < frames.size; size++)
        assert_false(survives(frames.data, size));
    test_dice dice = {0};
    for (uint32_t round = 0; round < 4 * frames.size; round++) {
        uint8_t *byte = &frames.data[round / 4], original = *byte;
        *byte = (uint8_t)test_roll(&dice, 256);
        survives(frames.data, frames.size);
        *byte = original;
    }
    mote_buffer_free(&frames);
    test_broadcast_destroy(&broadcast);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_joiner_replays_history_instead_of_downloading_it),
        cmocka_unit_test(the_order_of_jobs_never_shows),
        cmocka_unit_test(a_viewer_that_differs_or_falls_behind_asks_once_for_a_baseline),
        cmocka_unit_test(a_viewer_draws_the_delay_behind_and_never_past_what_is_confirmed),
        cmocka_unit_test(viewers_with_unrelated_clocks_and_jitter_agree_within_a_tick),
        cmocka_unit_test(a_pause_takes_effect_when_the_picture_reaches_it),
        cmocka_unit_test(the_lag_is_what_the_link_needs_and_no_more),
        cmocka_unit_test(short_confirmations_may_be_skipped_between_hashes),
        cmocka_unit_test(thinning_follows_area_on_screen_and_keeps_the_same_sprites),
        cmocka_unit_test(a_cut_or_damaged_stream_never_crashes_a_viewer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
