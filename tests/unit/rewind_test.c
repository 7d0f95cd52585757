/* Looking back: every tick in reach is the world that the server had then. */
#include "protocol/replica/probe.h"
#include "tests/support/broadcast.h"
#include "tests/support/particles.h"

#define SECOND MOTE_TICK_RATE

static const char *const rockets =
    "{'systems': {'rocket': {'emitters': {'e': {'rate': 4, 'spread': 20, 'speed': 20, 'life': 1.5}},"
    "   'rules': {'pop': {'when': {'type': 'death'}, 'into': 'stars', 'count': 40}}},"
    " 'stars': {'emitters': {'e': {'spread': 180, 'life': {'mean': 2, 'var': 0.5}}},"
    "   'operators': {'t': {'type': 'turbulence'}}}}}";

static uint64_t hashes[40 * SECOND];

static void run_noting_hashes(test_broadcast *broadcast, uint32_t ticks) {
    while (ticks--) {
        test_broadcast_run(broadcast, 1);
        hashes[mote_world_tick(broadcast->scene.world)] = mote_world_hash(broadcast->scene.world);
    }
}

static void assert_shows(mote_replica *viewer, mote_rewind *past, uint64_t asked, uint64_t tick) {
    while (!mote_rewind_seek(past, asked, 7)) {
    }
    assert_int_equal(mote_rewind_read_reach(past)->shown, tick);
    assert_int_equal(mote_world_hash(mote_replica_world_on_show(viewer)), hashes[tick]);
}

static void any_tick_of_the_last_thirty_seconds_is_as_it_was(void **state) {
    (void)state;
    test_broadcast broadcast = test_broadcast_create(test_document(rockets), NULL);
    mote_replica *viewer = test_broadcast_join(&broadcast);
    mote_rewind *past = mote_replica_keep_past(viewer, 256U << 20);
    for (int i = 0; i < 35; i++) {
        /* Edits fall on the ticks of key frames, and between them. */
        run_noting_hashes(&broadcast, 1);
        test_broadcast_request(&broadcast, "PUT", "/effects/effect/position?over=1.5", test_format("[%d, 0, 0]", i));
        run_noting_hashes(&broadcast, 20);
        if (i % 5 == 0)
            test_broadcast_request(&broadcast, "POST", "/effects", rockets);
        run_noting_hashes(&broadcast, SECOND - 21);
    }
    mote_rewind_reach reach = *mote_rewind_read_reach(past);
    assert_true(reach.oldest == 5 * SECOND && reach.newest == 35 * SECOND && reach.shown == -1);
    for (uint64_t tick = 35 * SECOND; tick >= 5 * SECOND + 97; tick -= 97)
        assert_shows(viewer, past, tick, tick);
    for (uint64_t tick = 590; tick < 730; tick++)
        assert_shows(viewer, past, tick, tick);
    assert_shows(viewer, past, 99999, 35 * SECOND);
    assert_shows(viewer, past, 0, 5 * SECOND);

    /* The present goes on behind the picture, and still matches the server. */
    run_noting_hashes(&broadcast, SECOND);
    assert_true(mote_replica_draw(viewer, test_broadcast_now(&broadcast), NULL)->tick == 5 * SECOND);
    mote_rewind_leave(past);
    assert_true(mote_replica_draw(viewer, test_broadcast_now(&broadcast), NULL)->tick == 36 * SECOND);
    mote_replica_connected(viewer);
    assert_true(mote_rewind_read_reach(past)->newest == -1);
    test_broadcast_destroy(&broadcast);
}

static void the_past_is_right_after_a_join_that_replayed_dropped_births(void **state) {
    (void)state;
    test_broadcast broadcast = test_broadcast_create(
        test_document("{'systems': {'s': {'capacity': 5000, 'emitters': {'e': {'rate': 600, 'spread': 90, 'life': "
                      "{'mean': 20, 'var': 4}}}}}}"),
        NULL);
    test_broadcast_run(&broadcast, 30 * SECOND);
    mote_replica *viewer = test_broadcast_join(&broadcast);
    assert_true(broadcast.last_join_size < 10000);
    mote_rewind *past = mote_replica_keep_past(viewer, 256U << 20);
    run_noting_hashes(&broadcast, 4 * SECOND);
    for (uint64_t tick = 34 * SECOND; tick > 30 * SECOND; tick -= 17)
        assert_shows(viewer, past, tick, tick);
    test_broadcast_destroy(&broadcast);
}

static void a_small_budget_spaces_key_frames_out_and_then_shortens_the_reach(void **state) {
    (void)state;
    test_broadcast broadcast = test_broadcast_create(
        test_document("{'prewarm': 1, 'systems': {'s': {'emitters': {'e': {'rate': 4000, 'spread': 90}}}}}"), NULL);
    /* 4,000 particles take about 180 kB, so thirty key frames fit in none of these. */
    const size_t budgets[] = {3000000, 1750000, 1200000};
    mote_replica *viewers[3];
    mote_rewind *pasts[3];
    for (int i = 0; i < 3; i++)
        pasts[i] = mote_replica_keep_past(viewers[i] = test_broadcast_join(&broadcast), budgets[i]);
    for (int second = 0; second < 36; second++) {
        run_noting_hashes(&broadcast, SECOND);
        for (int i = 0; i < 3; i++)
            assert_true(mote_rewind_read_reach(pasts[i])->bytes <= (double)budgets[i]);
    }
    assert_shows(viewers[0], pasts[0], 0, 6 * SECOND);
    uint64_t oldest = (uint64_t)mote_rewind_read_reach(pasts[1])->oldest;
    assert_in_range(oldest, 7 * SECOND, 35 * SECOND);
    assert_shows(viewers[1], pasts[1], oldest + 50, oldest + 50);
    assert_true(mote_rewind_seek(pasts[2], 35 * SECOND, 1) && !mote_rewind_world(pasts[2]));
    test_broadcast_destroy(&broadcast);
}

static void a_probed_particle_is_on_its_parabola_until_it_dies(void **state) {
    (void)state;
    test_broadcast broadcast = test_broadcast_create(
        test_document("{'systems': {'s': {'emitters': {'e': {'rate': 700, 'speed': 10, 'mass': 4, 'heat': 0.5,"
                      "'life': {'mean': 1.5, 'var': 0.5}}}, 'operators': {'g': {'type': 'force'}}}}}"),
        NULL);
    mote_replica *viewer = test_broadcast_join(&broadcast);
    test_broadcast_run(&broadcast, 2 * SECOND);
    const mote_picture *picture = mote_replica_draw(viewer, test_broadcast_now(&broadcast), NULL);
    mote_sprite chosen = picture->sprites[picture->sprite_count - 100];
    mote_probe probe = {0};
    for (int ticks = 0; mote_probe_particle(mote_replica_world_on_show(viewer), 0, chosen.id, &probe); ticks++) {
        float age = chosen.age + (float)ticks / SECOND;
        assert_float_equal(probe.drawn.y, 10 * age - 9.81f * age * age / 2, 1e-3f);
        assert_true(probe.mass == 4 && probe.heat == 0.5f && probe.energy == 1);
        test_broadcast_run(&broadcast, 1);
    }
    assert_true(probe.life >= 1 && probe.life <= 2);
    assert_float_equal(probe.drawn.age, probe.life, 1.01f / SECOND);
    assert_false(mote_probe_particle(mote_replica_world_on_show(viewer), 1, chosen.id, &probe));
    test_broadcast_destroy(&broadcast);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_tick_of_the_last_thirty_seconds_is_as_it_was),
        cmocka_unit_test(the_past_is_right_after_a_join_that_replayed_dropped_births),
        cmocka_unit_test(a_small_budget_spaces_key_frames_out_and_then_shortens_the_reach),
        cmocka_unit_test(a_probed_particle_is_on_its_parabola_until_it_dies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
