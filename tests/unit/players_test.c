/* Players in the engine and on the wire, and the server's movers in simulated time. */
#include "engine/world/edit.h"
#include "protocol/document/players.h"
#include "protocol/wire/roster.h"
#include "server/live/movers.h"
#include "tests/support/broadcast.h"
#include "tests/support/documents.h"
#include "tests/support/particles.h"

#include <stdio.h>
#include <string.h>

#define SECOND MOTE_TICK_RATE
#define PRECISION 0.001

static const char *const arena =
    "{'presets': {'wisp': {'params': {'glow': {'value': 0.5, 'public': true}, 'secret': {'value': 0.5}},"
    "   'systems': {'trail': {'emitters': {'e': {'rate': '=20 * glow', 'per_meter': 3, 'life': 1, 'speed': 0}}}}}},"
    " 'loop': 0.5, 'params': {'prey': {'type': 'target', 'value': 'p0'}},"
    " 'effects': {'hunter': {'position': '=prey', 'systems': {'s': {'emitters': {'e': {'rate': 5, 'life': 1}}}}},"
    "   'torch': {'systems': {'s': {'emitters': {'e': {'per_meter': 5, 'life': 1}}}}}},"
    " 'play': {'preset': 'wisp', 'max': 60, 'region': {'type': 'box', 'size': [16, 9, 16]}}}";

static mote_effect *compile(const mote_document *document) {
    mote_load load;
    mote_error error;
    mote_effect *effect = mote_compile_player(document, NULL, NULL, &load, &error);
    assert_non_null(effect);
    return effect;
}

static test_broadcast arena_with(uint32_t players) {
    test_broadcast broadcast = test_broadcast_create(test_document(arena), NULL);
    mote_effect *effect = compile(&broadcast.scene.document);
    for (uint32_t i = 0; i < players; i++) {
        mote_buffer edit = {0};
        mote_edit_join(&edit, test_format("p%u", i), "Zoë", effect);
        test_broadcast_edit(&broadcast, edit);
    }
    mote_record_destroy(&mote_effect_type, effect);
    return broadcast;
}

static mote_player_move move_to(const char *name, mote_vec3 position) {
    mote_player_move move = {.pose.position = position, .has_position = true};
    snprintf(move.name, sizeof move.name, "%s", name);
    return move;
}

/* Returns the size of the edit. */
static uint32_t make_moves(test_broadcast *broadcast, const mote_player_move *moves, uint32_t count) {
    mote_buffer edit = {0};
    mote_edit_moves(&edit, broadcast->scene.world, moves, count);
    uint32_t size = edit.size;
    if (size)
        test_broadcast_edit(broadcast, edit);
    return size;
}

static mote_player_pose pose_of_first(const mote_world *world) {
    mote_player_info player;
    assert_true(mote_world_players(world, &player, 1) > 0);
    return player.pose;
}

static void a_steady_motion_is_steady_and_ends_on_its_aim(void **state) {
    (void)state;
    test_broadcast broadcast = arena_with(1);
    mote_world *world = broadcast.scene.world;
    uint32_t revision = mote_world_revision(world);
    float before = 0;
    for (int tick = 0; tick < SECOND; tick++) {
        mote_player_move move = move_to("p0", (mote_vec3){(float)(tick + 3) * 0.1f, 0, 0});
        if (tick % MOTE_MOVE_TICKS == 0)
            make_moves(&broadcast, &move, 1);
        test_broadcast_run(&broadcast, 1);
        float x = pose_of_first(world).position.x;
        assert_true(x > before);
        if (tick >= 4)
            assert_near(x - before, 0.1, PRECISION);
        before = x;
    }
    test_broadcast_run(&broadcast, 3);
    assert_near(pose_of_first(world).position.x, 6, PRECISION);
    assert_int_equal(mote_world_revision(world), revision);
    mote_player_move same = move_to("p0", (mote_vec3){6, 0, 0});
    assert_int_equal(make_moves(&broadcast, &same, 1), 0);
    test_broadcast_destroy(&broadcast);
}

static void a_turn_takes_the_short_way_however_often_it_goes_round(void **state) {
    (void)state;
    test_broadcast broadcast = arena_with(1);
    float before = 0;
    for (int frame = 1; frame < 100; frame++) {
        mote_player_move move = {"p0", .pose.rotation.y = remainderf((float)frame * 90, 360), .has_rotation = true};
        make_moves(&broadcast, &move, 1);
        test_broadcast_run(&broadcast, MOTE_MOVE_TICKS);
        float angle = pose_of_first(broadcast.scene.world).rotation.y;
        if (frame > 2)
            assert_near(remainderf(angle - before, 360), 90, 0.1);
        before = angle;
    }
    test_broadcast_destroy(&broadcast);
}

static void a_move_leaves_a_streak_and_a_jump_none(void **state) {
    (void)state;
    for (int jumps = 0; jumps < 2; jumps++) {
        test_broadcast broadcast = arena_with(1);
        mote_player_move move = move_to("p0", (mote_vec3){7, 0, 0});
        move.jumps = jumps;
        make_moves(&broadcast, &move, 1);
        test_broadcast_run(&broadcast, 6);
        test_particles trail = test_particles_of(&broadcast.scene, "trail");
        double on_the_way = test_mean(trail, p.x > 0.01 && p.x < 6.99) * trail.count;
        assert_near(on_the_way, jumps ? 0 : 3 * 7, jumps ? 0 : 1.5);
        test_broadcast_destroy(&broadcast);
    }
}

static void a_player_is_kept_inside_its_region(void **state) {
    (void)state;
    static const struct {
        const char *region;
        mote_vec3 kept;
    } cases[] = {{"{'type': 'box', 'size': [16, 9, 0]}", {8, 4.5f, 0}},
                 {"{'type': 'box', 'size': [16, 9, 0], 'center': [0, 1, 0], 'rotation': [90, 0, 0]}", {8, 1, 4.5f}},
                 {"{'type': 'sphere', 'radius': 13}", {3, 12, 4}},
                 {"{'type': 'cylinder', 'radius': 5, 'height': 2}", {3, 1, 4}},
                 {"null", {300, 1000, 400}}};
    for (size_t i = 0; i < MOTE_COUNT_OF(cases); i++) {
        mote_scene *scene = test_scene(test_format("{'play': {'preset': 'flame', 'region': %s}}", cases[i].region));
        assert_near(mote_length(mote_sub(mote_keep_in_region(scene, (mote_vec3){300, 1200, 400}), cases[i].kept)), 0,
                    1e-3);
        mote_scene_destroy(scene);
    }
}

/* A hand that sweeps the whole region, at up to 25 m/s. */
static mote_vec3 hand_at(uint32_t player, double seconds) {
    return (mote_vec3){(float)(8 * sin(seconds * (1 + player % 3) + player)), (float)(4 * cos(seconds * 3 + player)),
                       (float)(2 * sin(seconds * 5 + player))};
}

static uint32_t run_hands(test_broadcast *broadcast, uint32_t players, uint32_t ticks) {
    uint32_t bytes = 0;
    for (uint32_t tick = 0; tick < ticks; tick++) {
        mote_player_move moves[50];
        for (uint32_t i = 0; i < players; i++)
            moves[i] = move_to(i == 1 ? "torch" : test_format("p%u", i), hand_at(i, test_broadcast_now(broadcast)));
        if (mote_world_tick(broadcast->scene.world) % MOTE_MOVE_TICKS == 0)
            bytes += make_moves(broadcast, moves, players);
        test_broadcast_run(broadcast, 1);
    }
    return bytes;
}

static void a_move_takes_under_five_bytes(void **state) {
    (void)state;
    for (uint32_t players = 8; players <= 50; players += 42) {
        test_broadcast broadcast = arena_with(players);
        assert_in_range(run_hands(&broadcast, players, 2 * SECOND), 1, 2 * 20 * 5 * players);
        test_broadcast_destroy(&broadcast);
    }
}

static void leave(test_broadcast *broadcast, const char *name) {
    mote_buffer edit = {0};
    mote_edit_stop_one_shot(&edit, name);
    test_broadcast_edit(broadcast, edit);
}

static void viewers_agree_whenever_they_join_and_can_look_back(void **state) {
    (void)state;
    test_broadcast broadcast = arena_with(5);
    mote_replica *first = test_broadcast_join(&broadcast);
    mote_rewind *past = mote_replica_keep_past(first, 64 << 20);
    run_hands(&broadcast, 5, 100);
    mote_player_pose then = pose_of_first(broadcast.scene.world);
    test_broadcast_join(&broadcast);
    leave(&broadcast, "p2");
    test_broadcast_request(&broadcast, "POST", "/effects?preset=wisp&duration=0.2", NULL);
    run_hands(&broadcast, 5, 31);
    test_broadcast_join_by_key_frames(&broadcast);
    test_broadcast_request(&broadcast, "PUT", "/effects/torch/position?over=0.2", "[1, 2, 3]");
    test_broadcast_request(&broadcast, "PUT", "/precision", "0.01");
    run_hands(&broadcast, 5, 70);
    uint32_t count;
    const mote_player_info *players = mote_replica_players(test_broadcast_join(&broadcast), &count);
    assert_int_equal(count, 4);
    assert_string_equal(players[2].name, "p3");
    assert_string_equal(players[2].title, "Zoë");
    run_hands(&broadcast, 5, 10);

    assert_true(mote_rewind_seek(past, 100, UINT32_MAX));
    players = mote_replica_players(first, &count);
    assert_int_equal(count, 5);
    assert_memory_equal(&players[0].pose, &then, sizeof then);
    test_broadcast_destroy(&broadcast);
}

static void a_beam_holds_its_ends_on_two_moving_players(void **state) {
    (void)state;
    test_broadcast broadcast = arena_with(2);
    test_broadcast_request(
        &broadcast, "PUT", "/effects/beam",
        "{'params': {'a': {'type': 'target', 'value': 'p0'}, 'b': {'type': 'target', 'value': 'p1'}}, 'systems': {"
        "'beam': {'emitters': {'e': {'bursts': {'b': {'count': 9}}, 'life': 99}}, 'operators': {'hold': {'type': "
        "'morph', 'seconds': 0, 'shape': {'type': 'line', 'from': '=a', 'to': '=b', 'ordered': true}}}}}}");
    test_broadcast_join(&broadcast);
    for (int tick = 0; tick < SECOND; tick++) {
        float turn = 0.1f * (float)tick;
        const mote_player_move moves[] = {move_to("p0", (mote_vec3){5 * sinf(turn), 1, 5 * cosf(turn)}),
                                          move_to("p1", (mote_vec3){-turn, turn / 2, 0})};
        make_moves(&broadcast, moves, tick % 3 ? 0 : 2);
        test_broadcast_run(&broadcast, 1);
        mote_player_info players[2];
        assert_int_equal(mote_world_players(broadcast.scene.world, players, 2), 2);
        test_particles beam = test_particles_of(&broadcast.scene, "beam");
        for (size_t i = 0; i < 2; i++) {
            const test_particle *end = &beam.at[8 * i];
            mote_vec3 at = players[i].pose.position;
            assert_near(hypot(hypot(end->x - at.x, end->y - at.y), end->z - at.z), 0, 0.001);
        }
    }
    test_broadcast_destroy(&broadcast);
}

static void a_player_outlasts_clears_restarts_loops_and_sleep_and_stays_a_target(void **state) {
    (void)state;
    test_broadcast broadcast = arena_with(1);
    mote_world *world = broadcast.scene.world;
    test_broadcast_request(&broadcast, "POST", "/clear", NULL);
    test_broadcast_request(&broadcast, "POST", "/restart", NULL);
    assert_true(mote_history_wake(broadcast.history, world, (uint64_t)3600 * SECOND));
    mote_player_move move = move_to("p0", (mote_vec3){2, 1, 0});
    make_moves(&broadcast, &move, 1);
    test_broadcast_run(&broadcast, 10);
    const mote_effect *hunter = mote_map_find(&mote_world_scene(world)->effects, "hunter")->item.value;
    assert_near(hunter->position.x, 2, PRECISION);
    assert_true(test_particles_of(&broadcast.scene, "trail").count > 0);
    assert_int_equal(mote_world_read_stats(world).players, 1);
    assert_int_equal(mote_world_read_stats(world).one_shots, 0);

    leave(&broadcast, "p0");
    test_broadcast_run(&broadcast, 30);
    assert_true(test_particles_of(&broadcast.scene, "trail").count > 0);
    test_broadcast_run(&broadcast, 32);
    assert_false(mote_world_has_one_shot(world, "p0"));
    test_broadcast_destroy(&broadcast);
}

static void a_roster_follows_the_world_to_within_its_precision(void **state) {
    (void)state;
    test_broadcast broadcast = arena_with(4);
    mote_roster sender = {0}, viewer = {0}, truth = {0};
    for (int round = 0; round < 30; round++) {
        mote_buffer frame = {0};
        if (round == 9)
            leave(&broadcast, "p2");
        run_hands(&broadcast, round < 20 ? 4 : 0, MOTE_MOVE_TICKS);
        mote_roster_follow(&sender, broadcast.scene.world, &frame);
        assert_true(round < 23 || !frame.size);
        if (round == 15) {
            mote_roster_free(&viewer);
            mote_buffer_clear(&frame);
            mote_roster_put_whole(&sender, 0, &frame);
        }
        mote_reader in = mote_read(frame.data, frame.size), payload;
        for (uint8_t type; mote_frame_next(&in, &type, &payload);) {
            mote_get_varint(&payload);
            assert_true(mote_roster_read(&viewer, payload));
        }
        assert_true(mote_roster_copy(&truth, broadcast.scene.world));
        assert_int_equal(viewer.count, truth.count);
        for (uint32_t i = 0; i < viewer.count; i++) {
            assert_string_equal(viewer.players[i].name, truth.players[i].name);
            assert_near(viewer.players[i].pose.position.x, truth.players[i].pose.position.x, 1.01 * PRECISION);
        }
        mote_buffer_free(&frame);
    }
    mote_roster_free(&sender);
    mote_roster_free(&viewer);
    mote_roster_free(&truth);
    test_broadcast_destroy(&broadcast);
}

/* A player who crosses at 3 m/s sends 60 inputs a second, each held up by as much as `jitter`, and in order. Returns
 * the most by which its speed in a tick is off, as a share; and how many ticks it trails its last input. */
static double unevenness_under(double jitter, double *trailing) {
    test_broadcast broadcast = arena_with(1);
    mote_movers movers = {0};
    mote_movers_add_player(&movers, &(mote_mover){.move.name = "p0", .effect = compile(&broadcast.scene.document)}, 0);
    double worst = 0, before = 0, arrives = 0;
    for (uint32_t tick = 0, sent = 0; tick < 150; tick++) {
        double now = (double)tick / SECOND;
        while (arrives <= now) {
            mote_input input = {move_to("p0", (mote_vec3){(float)sent * 0.05f, 0, 0}),
                                .milliseconds = UINT32_MAX - 500 + (uint32_t)lround(sent * 1000.0 / SECOND)};
            mote_movers_take_input(&movers, 0, &input, arrives);
            sent++;
            arrives = fmax(arrives, (double)sent / SECOND + jitter * mote_unit_random(1, sent));
        }
        mote_buffer moves = {0};
        if (tick % MOTE_MOVE_TICKS == 0)
            mote_movers_take_frame(&movers, now, &moves, NULL);
        make_moves(&broadcast, (const mote_player_move *)moves.data, moves.size / sizeof(mote_player_move));
        mote_buffer_free(&moves);
        test_broadcast_run(&broadcast, 1);
        double x = pose_of_first(broadcast.scene.world).position.x;
        worst = tick > 30 ? fmax(worst, fabs((x - before) / 0.05 - 1)) : 0;
        before = x;
        *trailing = tick - x / 0.05;
    }
    mote_movers_clear(&movers);
    test_broadcast_destroy(&broadcast);
    return worst;
}

/* Taking the last input of each frame would make the speed swing by two thirds. */
static void jitter_does_not_show(void **state) {
    (void)state;
    double trailing;
    assert_near(unevenness_under(0, &trailing), 0, 0.03);
    assert_near(trailing, 4, 0.2);
    assert_near(unevenness_under(0.03, &trailing), 0, 0.15);
    assert_true(trailing < 4 + 0.03 * SECOND + 0.2);
}

static void play_is_checked_and_the_budget_counts_its_max(void **state) {
    (void)state;
    mote_document document = test_document(
        "{'presets': {'big': {'systems': {'s': {'emitters': {'e': {'rate': 10000, 'life': 1}}}}}}, 'effects': {}}");
    assert_refused(&document, "PUT", "/play", "{'max': 3}", 422, "/play", "needs \"preset\"");
    assert_refused(&document, "PUT", "/play", "{'preset': 'bigg'}", 422, "/play/preset", "did you mean \"big\"");
    assert_refused(&document, "PUT", "/play", "{'preset': 'big', 'presets': {'flam': true}}", 422, "/play/presets/flam",
                   "flame");
    assert_refused(&document, "PUT", "/play", "{'preset': 'big', 'region': {'type': 'torus'}}", 422,
                   "/play/region/type", "box, sphere, cylinder");
    assert_refused(&document, "PUT", "/play", "{'preset': 'big', 'max': 500}", 422, "/play/max", "over the budget");
    test_write(&document, "PUT", "/play", "{'preset': 'big', 'max': 300}");
    assert_near(document.peak.particles, 300 * 10000, 0.05 * 300 * 10000);
    assert_refused(&document, "PUT", "/effects/more", "{'preset': 'big', 'intensity': 150}", 422, "/effects/more",
                   "over the budget");
    assert_refused(&document, "DELETE", "/presets/big", NULL, 422, "/play/preset", "unknown preset");
    mote_document_free(&document);
}

/* The players' own systems are the independent account of what the shared effect should make. */
static test_broadcast arena_sharing(const char *emitter, const char *rest) {
    test_broadcast broadcast = test_broadcast_create(
        test_document(test_format(
            "{'presets': {'me': {'scale': 2, 'systems': {'own': {'capacity': 999, 'emitters': {'e': {%s}}}}}},"
            " 'effects': {'ink': {'position': [200, 0, 0], 'systems': {'shared': {'emitters': {'e': {%s}}%s}}}},"
            " 'play': {'preset': 'me', 'shared': 'ink'}}",
            emitter, emitter, rest)),
        NULL);
    test_broadcast_run(&broadcast, 7);
    mote_effect *effect = compile(&broadcast.scene.document);
    mote_buffer edit = {0};
    for (uint32_t i = 0; i < 3; i++) {
        effect->tint = (mote_color){i == 0, 0.5f * (float)(i > 0), 0.25f * (float)(i > 1), 1};
        effect->rotation.z = 90 * (float)i;
        mote_edit_join(&edit, test_format("p%u", i), "", effect);
    }
    test_broadcast_edit(&broadcast, edit);
    mote_record_destroy(&mote_effect_type, effect);
    return broadcast;
}

static bool are_alike(const test_particle *a, const test_particle *b) {
    return fabs(a->x - b->x) + fabs(a->y - b->y) + fabs(a->z - b->z) + fabs(a->vx - b->vx) + fabs(a->vy - b->vy) +
                   fabs(a->age - b->age) + fabs(a->size - b->size) <
               2e-3 &&
           fabs(a->r - b->r) + fabs(a->g - b->g) + fabs(a->b - b->b) < 0.005;
}

static void a_shared_effect_emits_as_each_player_would(void **state) {
    (void)state;
    test_broadcast broadcast =
        arena_sharing("'shape': {'type': 'point'}, 'rate': 17, 'per_meter': 6, 'life': 5, 'speed': '=1 + count',"
                      "'inherit_velocity': 0.5, 'bursts': {'b': {'count': 2}}",
                      "");
    assert_int_equal(test_particles_of(&broadcast.scene, NULL).count, 0);
    for (int frame = 1; frame <= 20; frame++) {
        mote_player_move moves[] = {move_to("p0", (mote_vec3){0.31f * (float)frame, 0, 0}),
                                    move_to("p1", (mote_vec3){0, sinf((float)frame / 4), 0})};
        make_moves(&broadcast, moves, 2);
        test_broadcast_run(&broadcast, MOTE_MOVE_TICKS);
    }
    test_particles own = test_particles_of(&broadcast.scene, "own"),
                   shared = test_particles_of(&broadcast.scene, "shared");
    assert_true(own.count > 100);
    assert_int_equal(shared.count, own.count);
    for (uint32_t i = 0; i < own.count; i++)
        assert_true(test_mean(shared, are_alike(&p, &own.at[i])) > 0);
    assert_near(test_mean(shared, (p.id & MOTE_PLAYER_TAG_BITS) == mote_player_tag("p2")) * shared.count, 17 + 2, 1e-6);
    test_broadcast_destroy(&broadcast);
}

static void one_player_cannot_use_up_a_shared_effect(void **state) {
    (void)state;
    test_broadcast broadcast = arena_sharing("'per_meter': 10, 'life': 5", "");
    for (int frame = 0; frame < 20; frame++) {
        mote_player_move move = move_to("p0", (mote_vec3){frame % 2 ? -60 : 60, 0, 0});
        make_moves(&broadcast, &move, 1);
        test_broadcast_run(&broadcast, MOTE_MOVE_TICKS);
    }
    assert_near(test_particles_of(&broadcast.scene, "shared").count, 10 * (MOTE_BRISK_SPEED + MOTE_DASH_METERS), 3);
    test_broadcast_destroy(&broadcast);
}

static void viewers_agree_on_a_shared_effect_that_drops_births(void **state) {
    (void)state;
    test_broadcast broadcast = arena_sharing(
        "'rate': 300, 'per_meter': 9, 'life': 0.4, 'size': '=0.1 + fract(index / 7)'", ", 'capacity': 450");
    for (int round = 0; round < 3; round++) {
        run_hands(&broadcast, 3, 47);
        test_broadcast_join(&broadcast);
    }
    assert_true(mote_world_read_stats(broadcast.scene.world).dropped > 0);
    for (uint32_t i = 0; i < 3; i++)
        leave(&broadcast, test_format("p%u", i));
    test_broadcast_join_by_key_frames(&broadcast);
    test_broadcast_run(&broadcast, 30);
    assert_int_equal(test_particles_of(&broadcast.scene, NULL).count, 0);
    test_broadcast_destroy(&broadcast);
}

static void a_shared_effect_is_checked_and_counted_for_each_player(void **state) {
    (void)state;
    test_broadcast broadcast = arena_sharing("'rate': 100, 'life': 1", "");
    const mote_document *document = &broadcast.scene.document;
    assert_in_range(document->scene->play.each.particles, 200, 210);
    assert_refused(document, "DELETE", "/effects/ink", NULL, 422, "/play/shared", "no effect \"ink\"");
    assert_refused(document, "PUT", "/effects/ink/systems/shared/space", "'local'", 422, "/play/shared", "world space");
    assert_refused(document, "PUT", "/effects/ink/params/p", "{'value': 1}", 422, "/play/shared", "no params");
    assert_refused(document, "PUT", "/effects/ink/systems/own", "{'emitters': {}}", 422, "/play/shared", "both have");
    test_broadcast_destroy(&broadcast);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_motion_is_steady_and_ends_on_its_aim),
        cmocka_unit_test(a_turn_takes_the_short_way_however_often_it_goes_round),
        cmocka_unit_test(a_move_leaves_a_streak_and_a_jump_none),
        cmocka_unit_test(a_player_is_kept_inside_its_region),
        cmocka_unit_test(a_move_takes_under_five_bytes),
        cmocka_unit_test(viewers_agree_whenever_they_join_and_can_look_back),
        cmocka_unit_test(a_beam_holds_its_ends_on_two_moving_players),
        cmocka_unit_test(a_player_outlasts_clears_restarts_loops_and_sleep_and_stays_a_target),
        cmocka_unit_test(a_roster_follows_the_world_to_within_its_precision),
        cmocka_unit_test(jitter_does_not_show),
        cmocka_unit_test(play_is_checked_and_the_budget_counts_its_max),
        cmocka_unit_test(a_shared_effect_emits_as_each_player_would),
        cmocka_unit_test(one_player_cannot_use_up_a_shared_effect),
        cmocka_unit_test(viewers_agree_on_a_shared_effect_that_drops_births),
        cmocka_unit_test(a_shared_effect_is_checked_and_counted_for_each_player),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
