/* A viewer's own player and one-shots, drawn before the server has heard of them. Tick n is shown at n / 60 seconds. */
#include "engine/schema/binary.h"
#include "engine/world/edit.h"
#include "protocol/document/players.h"
#include "protocol/snapshot/snapshot.h"
#include "tests/support/broadcast.h"
#include "tests/support/particles.h"

#include <stdio.h>
#include <string.h>

#define ROUND_TRIP 9
#define DOT "{'emitters': {'e': {'rate': 60, 'speed': 0, 'life': 0.5}}}"
#define NOTHING "'systems': {}"
#define ONE "'emitters': {'e': {'bursts': {'b': {'count': 1}}, 'speed': 0, 'life': 2}}"
#define POSITION(x, y, z) (&(mote_copy_value){"position", .count = 3, .numbers = {x, y, z}})

typedef struct {
    test_broadcast server;
    mote_snapshot_encoder *encoder; /* NULL in seed mode */
    mote_replica *replica;
    mote_local_copies *copies;
    mote_effect *player, *shot;
    const mote_picture *picture;
} game;

static void receive(game *g, mote_buffer *frames) {
    double now = test_broadcast_now(&g->server);
    assert_true(mote_replica_receive(g->replica, frames->data, frames->size, now));
    assert_true(mote_replica_advance(g->replica, now, UINT32_MAX));
    mote_buffer_free(frames);
}

static void send_baseline(game *g) {
    mote_buffer frames = g->encoder ? (mote_buffer){0} : test_baseline(&g->server);
    if (g->encoder) {
        mote_snapshot_encode(g->encoder, g->server.scene.world, &frames);
        mote_buffer_clear(&frames);
        mote_put_hello(&frames, MOTE_MODE_SNAPSHOT, 1);
        mote_put_clock(&frames, &(mote_clock){0, 0, 1, 0});
        mote_snapshot_put_key(g->encoder, &frames);
    }
    receive(g, &frames);
}

static void draw(game *g) {
    const mote_picture *picture = mote_replica_draw(g->replica, test_broadcast_now(&g->server), NULL);
    g->picture = picture ? picture : g->picture;
}

static void run_undrawn(game *g, uint32_t ticks) {
    for (; ticks > 0; ticks--) {
        test_broadcast_run(&g->server, 1);
        mote_buffer frames = {0};
        if (!g->encoder)
            continue;
        mote_snapshot_encode(g->encoder, g->server.scene.world, &frames);
        receive(g, &frames);
    }
}

static void run(game *g, uint32_t ticks) {
    for (; ticks > 0; ticks--) {
        run_undrawn(g, 1);
        draw(g);
    }
}

/* `player` and `shot` are the members of those presets, and `rest` more of the scene's, each after a comma. */
static game begin(void **state, const char *player, const char *shot, const char *rest) {
    char json[2048];
    snprintf(json, sizeof json,
             "{'presets': {'me': {%s}, 'shot': {%s}}, 'play': {'preset': 'me', %s'region': "
             "{'type': 'box', 'size': [200, 200, 200]}}%s}",
             player[0] ? player : NOTHING, shot[0] ? shot : NOTHING, strstr(rest, "'ink'") ? "'shared': 'ink', " : "",
             rest);
    game g = {.server = test_broadcast_create(test_document(json), NULL)};
    const mote_document *document = &g.server.scene.document;
    mote_error error;
    mote_load load;
    cJSON *fields = test_json("{'preset': 'shot'}");
    g.player = mote_compile_player(document, NULL, NULL, &load, &error);
    g.shot = mote_one_shot_compile(document, fields, NULL, &load, &error);
    cJSON_Delete(fields);
    assert_true(g.player && g.shot);

    g.encoder = *state ? mote_snapshot_encoder_create() : NULL;
    g.replica = g.encoder ? mote_replica_create() : test_broadcast_join(&g.server);
    send_baseline(&g);
    g.copies = mote_replica_local_copies(g.replica);
    mote_scene presets = *document->scene;
    presets.effects = (mote_map){&(mote_entry){"shot", {g.shot, 0}}, 1, 1};
    mote_buffer bytes = {0};
    mote_encode_record(&bytes, &mote_scene_type, &presets, MOTE_OMIT_DEFAULTS);
    mote_effect *copy = mote_record_clone(&mote_effect_type, g.player);
    assert_true(mote_add_shared_systems(document->scene, copy));
    mote_encode_record(&bytes, &mote_effect_type, copy, MOTE_OMIT_DEFAULTS);
    mote_record_destroy(&mote_effect_type, copy);
    for (uint32_t size = 0; size < bytes.size; size += 7)
        assert_false(mote_local_copies_load(g.copies, bytes.data, size));
    assert_true(mote_local_copies_load(g.copies, bytes.data, bytes.size));
    mote_buffer_free(&bytes);
    run(&g, 100);
    return g;
}

static void end(game *g) {
    if (g->encoder) {
        mote_replica_destroy(g->replica);
        mote_snapshot_encoder_destroy(g->encoder);
    }
    mote_record_destroy(&mote_effect_type, g->player);
    mote_record_destroy(&mote_effect_type, g->shot);
    test_broadcast_destroy(&g->server);
}

static void admit(game *g, const char *name) {
    mote_buffer edit = {0};
    mote_edit_join(&edit, name, "", g->player);
    mote_local_copies_hide(g->copies, "own", name);
    test_broadcast_edit(&g->server, edit);
}

static void play_on_server(game *g, const char *name) {
    mote_buffer edit = {0};
    mote_edit_one_shot(&edit, name, g->shot);
    test_broadcast_edit(&g->server, edit);
}

static void play_locally(game *g, const char *name, const mote_copy_value *value) {
    mote_local_copies_start(g->copies, name, "shot", value, value != NULL);
    mote_local_copies_hide(g->copies, name, name);
}

static void act_on_server(game *g, void (*write)(mote_buffer *, const char *), const char *name) {
    mote_buffer edit = {0};
    write(&edit, name);
    test_broadcast_edit(&g->server, edit);
}

static const mote_sprite *newest(const game *g) {
    assert_true(g->picture->sprite_count > 0);
    return &g->picture->sprites[g->picture->sprite_count - 1];
}

static void a_player_moves_in_the_next_tick_and_is_drawn_once(void **state) {
    game g = begin(state, "'systems': {'s': " DOT "}", "", "");
    mote_local_copies_start(g.copies, "own", NULL, POSITION(5, 0, 0), 1);
    run(&g, 1);
    assert_near(newest(&g)->x, 5, 0);
    run(&g, ROUND_TRIP);
    admit(&g, "player-1");
    for (int tick = 0; tick < 60; tick++) {
        mote_local_copies_move(g.copies, "own", POSITION(6 + (float)tick, 0, 0), 1, false);
        run(&g, 1);
        /* The one birth of a tick falls in its middle. The twin is still at 0. */
        assert_near(newest(&g)->x, 5.5 + tick, 1e-3);
        assert_true(g.picture->system_count == 1 && g.picture->sprite_count <= 30 && g.picture->sprites[0].x >= 5);
    }
    assert_string_equal(g.picture->systems[0].effect, "player-1");

    mote_local_copies_move(g.copies, "own", POSITION(-500, 0, 0), 1, true);
    run(&g, 1);
    assert_near(newest(&g)->x, -100, 1e-3);
    /* A slow display's move is spread over its ticks. */
    mote_local_copies_move(g.copies, "own", POSITION(-96, 0, 0), 1, false);
    run_undrawn(&g, 3);
    run(&g, 1);
    for (int back = 0; back < 4; back++)
        assert_near(newest(&g)[-back].x, -96.5 - back, 1e-3);

    mote_local_copies_end(g.copies, "own", false);
    run(&g, ROUND_TRIP);
    assert_in_range(g.picture->sprite_count, 30 - ROUND_TRIP - 1, 30 - ROUND_TRIP + 1);
    act_on_server(&g, mote_edit_stop_one_shot, "player-1");
    run(&g, 30 - ROUND_TRIP + 2);
    assert_true(g.picture->sprite_count == 0 && mote_replica_read_stats(g.replica)->particles > 0);
    end(&g);
}

static void a_one_shot_shows_at_once_and_goes_when_refused_or_removed(void **state) {
    game g = begin(state, "", "'systems': {'s': {" ONE "}}", "");
    play_locally(&g, "a", POSITION(1, 2, 3));
    play_locally(&g, "refused", &(mote_copy_value){"tint", .text = "#00ff00"});
    run(&g, 1);
    assert_true(g.picture->sprite_count == 2 && g.picture->sprites[0].z == 3 && newest(&g)->color == 0xff00ff00);
    run(&g, ROUND_TRIP);
    play_on_server(&g, "a");
    mote_local_copies_end(g.copies, "refused", true);
    for (int tick = ROUND_TRIP + 2; tick < 140; tick++) {
        run(&g, 1);
        if (tick != 120)
            assert_int_equal(g.picture->sprite_count, tick < 120);
    }

    play_locally(&g, "b", NULL);
    play_on_server(&g, "b");
    run(&g, 5);
    act_on_server(&g, mote_edit_remove_effect, "b");
    run(&g, 2);
    assert_int_equal(g.picture->sprite_count, 0);

    /* What it cannot work out, it leaves to the server. */
    play_locally(&g, "c", &(mote_copy_value){"who", true, .text = "Ann"});
    run(&g, ROUND_TRIP);
    assert_int_equal(g.picture->sprite_count, 0);
    play_on_server(&g, "c");
    run(&g, 2);
    assert_int_equal(g.picture->sprite_count, 1);
    end(&g);
}

static void a_copy_feels_the_scenes_operators_params_and_props(void **state) {
    game g = begin(state, "", "'systems': {'s': {" ONE ", 'operators': {'c': {'type': 'collide'}}}}",
                   ", 'params': {'g': {'value': 6, 'max': 10}}, 'props': {'floor': {'type': 'plane'}},"
                   "'operators': {'down': {'type': 'force', 'acceleration': '=vec3(0, -g, 0)'}}");
    test_broadcast_request(&g.server, "PUT", "/params/g", "8");
    play_locally(&g, "a", POSITION(0, 2, 0));
    run(&g, 30);
    /* A snapshot viewer has the value that it fetched. */
    assert_near(newest(&g)->y, 2 - (*state ? 6 : 8) * 0.5 * 0.5 / 2, 1e-3);
    for (int tick = 30; tick < 100; tick++) {
        run(&g, 1);
        assert_true(newest(&g)->y >= 0);
    }
    end(&g);
}

static void a_copy_feels_the_air_and_others_influences_and_pushes_nothing(void **state) {
    game g =
        begin(state, "'systems': {'s': {" ONE "}}, 'influences': {'up': {'type': 'force', 'acceleration': [0, 2, 0]}}",
              "'systems': {'s': {" ONE ", 'operators': {'a': {'type': 'air'}}}}",
              ", 'air': {'size': [8, 8, 0], 'cells': 32}, 'effects': {'fan': {'systems': {}, 'influences': {'side': "
              "{'type': 'force',"
              "'acceleration': [0, 0, 4]}}, 'stir': {'radius': 1, 'velocity': [3, 0, 0]}}}");
    mote_local_copies_start(g.copies, "own", NULL, NULL, 0);
    play_locally(&g, "a", NULL);
    run(&g, 15);
    assert_near(g.picture->sprites[0].y, 0, 0.01);
    assert_true(*state ? g.picture->sprites[0].x == 0 : g.picture->sprites[0].x > 0.1f);
    admit(&g, "player-1");
    run(&g, 15);
    /* The twin's influence lifts the one-shot, and not the player's own particle. */
    assert_true(*state ? g.picture->sprites[0].vy == 0 : g.picture->sprites[0].vy > 0.05f);
    assert_near(newest(&g)->y, 0, 0);
    assert_near(newest(&g)->z, *state ? 0 : 4 * 0.5 * 0.5 / 2, 1e-3);
    end(&g);
}

static void systems_that_interact_and_those_they_feed_are_left_to_the_twin(void **state) {
    game g = begin(state, "",
                   "'systems': {'plain': {" ONE "}, 'mist': {'emitters': {'e': {'life': 2}}}, 'water': {" ONE
                   ", 'interaction': {'type': 'liquid'}, 'rules': {'r': {'when': {'type': 'birth'}, 'into': 'mist'}}}}",
                   "");
    play_locally(&g, "a", POSITION(50, 0, 0));
    run(&g, ROUND_TRIP);
    assert_true(g.picture->system_count == 1 && g.picture->sprite_count == 1);
    play_on_server(&g, "a");
    run(&g, 3);
    assert_true(g.picture->system_count == 3 && g.picture->sprite_count == 3);
    assert_true(g.picture->sprites[0].x < 1 && g.picture->sprites[1].x < 1 && newest(&g)->x == 50);
    end(&g);
}

static void a_copy_outlasts_a_pause_a_resync_and_a_reconnection(void **state) {
    game g = begin(state, "'systems': {'s': " DOT "}", "", "");
    mote_local_copies_start(g.copies, "own", NULL, POSITION(5, 0, 0), 1);
    admit(&g, "player-1");
    run(&g, 40);
    mote_local_copies_move(g.copies, "own", POSITION(7, 0, 0), 1, false);
    assert_null(mote_replica_draw(g.replica, test_broadcast_now(&g.server), NULL));
    send_baseline(&g);
    run(&g, 2);
    assert_true(g.picture->sprite_count == 30 && g.picture->sprites[0].x == 5 && newest(&g)->x == 7);

    /* The link is down for long enough that the copy starts afresh, and the last twin's particles are still there. */
    g.server.viewer_count = 0;
    test_broadcast_run(&g.server, 100);
    act_on_server(&g, mote_edit_stop_one_shot, "player-1");
    g.server.viewer_count = !g.encoder;
    mote_replica_connected(g.replica);
    send_baseline(&g);
    admit(&g, "player-2");
    for (uint32_t tick = 1; tick < 25; tick++) {
        run(&g, 1);
        assert_true(g.picture->system_count == 1 && g.picture->sprites[0].x == 7);
        assert_in_range(g.picture->sprite_count, tick, tick + 2);
    }
    end(&g);
}

static void a_players_copy_follows_edits_of_its_preset_and_keeps_its_params(void **state) {
    game g = begin(state,
                   "'public': true, 'params': {'big': {'value': 0.1}}, 'systems': {'s': {'emitters': {'e': {'rate': 60,"
                   "'speed': 0, 'life': 0.5, 'size': '=big'}}}}",
                   "", "");
    mote_local_copies_start(g.copies, "own", NULL, NULL, 0);
    admit(&g, "player-1");
    run(&g, 20);
    mote_local_copies_move(g.copies, "own", &(mote_copy_value){"big", true, .count = 1, .numbers = {7}}, 1, false);
    run(&g, 1);
    assert_near(newest(&g)->size, 1, 0);
    g.player->scale = 2;
    mote_buffer edit = {0};
    mote_edit_join(&edit, "player-1", "", g.player);
    mote_edit_clear(&edit);
    test_broadcast_edit(&g.server, edit);
    run(&g, 3);
    assert_true(newest(&g)->size == 2 && g.picture->sprite_count == 3);
    end(&g);
}

static uint32_t sprites_at(const game *g, float x) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < g->picture->sprite_count; i++)
        count += fabsf(g->picture->sprites[i].x - x) < 0.01f;
    return count;
}

static void a_player_draws_its_own_part_of_the_shared_effect_and_sees_the_others(void **state) {
    game g = begin(state, "", "", ", 'effects': {'ink': {'systems': {'s': " DOT "}}}");
    mote_local_copies_start(g.copies, "own", NULL, POSITION(5, 0, 0), 1);
    run(&g, 1);
    assert_true(g.picture->sprite_count == 1 && sprites_at(&g, 5) == 1);
    admit(&g, "player-1");
    mote_buffer edit = {0};
    g.player->position.x = -3;
    mote_edit_join(&edit, "player-2", "", g.player);
    test_broadcast_edit(&g.server, edit);
    run(&g, 60);
    /* The twin is still at 0. */
    assert_true(sprites_at(&g, 5) == 30 && sprites_at(&g, -3) == 30 && sprites_at(&g, 0) == 0);
    run_undrawn(&g, 1);
    const mote_picture *stored = mote_replica_draw(g.replica, test_broadcast_now(&g.server),
                                                   &(mote_detail_limit){.store = {.id = 1, .max_rows = 256}});
    assert_true(stored->batches[0].live == 30 && stored->batches[0].high.x < -2);
    mote_local_copies_end(g.copies, "own", true);
    run(&g, 1);
    assert_true(sprites_at(&g, 5) == 0 && sprites_at(&g, 0) == 30);
    end(&g);
}

static int snapshots;
#define IN_BOTH_MODES(test)                                                                                            \
    cmocka_unit_test(test), {                                                                                          \
#test " with snapshots", test, NULL, NULL, &snapshots                                                          \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_BOTH_MODES(a_player_moves_in_the_next_tick_and_is_drawn_once),
        IN_BOTH_MODES(a_player_draws_its_own_part_of_the_shared_effect_and_sees_the_others),
        IN_BOTH_MODES(a_one_shot_shows_at_once_and_goes_when_refused_or_removed),
        IN_BOTH_MODES(a_copy_feels_the_scenes_operators_params_and_props),
        IN_BOTH_MODES(a_copy_feels_the_air_and_others_influences_and_pushes_nothing),
        IN_BOTH_MODES(systems_that_interact_and_those_they_feed_are_left_to_the_twin),
        IN_BOTH_MODES(a_copy_outlasts_a_pause_a_resync_and_a_reconnection),
        cmocka_unit_test(a_players_copy_follows_edits_of_its_preset_and_keeps_its_params),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
