/* What a stranger's socket sends: INPUT frames, which go through the movers into a world. Its own player must stay in
 * the region with its params in range, and nothing else may change. */
#include "engine/schema/params.h"
#include "protocol/document/players.h"
#include "protocol/wire/frames.h"
#include "server/live/movers.h"
#include "tests/fuzz/targets.h"

#include <math.h>
#include <stdio.h>

#define MOST_FRAMES 40
enum { STRANGER = 1, NEIGHBOUR };

static const char arena[] =
    "{'presets': {'wisp': {'params': {'glow': {'value': 0.5, 'public': true}, 'secret': {'value': 0.5},"
    "     'aim': {'type': 'target', 'public': true}, 'hue': {'type': 'color', 'public': true}},"
    "   'systems': {'s': {'capacity': 20, 'emitters': {'e': {'rate': '=60 * glow', 'per_meter': 1, 'direction': "
    "'=aim'}}}}}},"
    " 'effects': {'torch': {'systems': {}}},"
    " 'play': {'preset': 'wisp', 'region': {'type': 'sphere', 'radius': 5}}}";

static bool apply(mote_world *world, mote_buffer *edit) {
    bool done = !edit->failed && mote_world_edit(world, edit->data, edit->size);
    test_require(done || test_memory_was_refused, "a world takes the edits that inputs make");
    mote_buffer_free(edit);
    return done;
}

static bool join(const mote_document *document, mote_world *world, mote_movers *movers, const char *name,
                 uint64_t viewer) {
    mote_mover player = {.viewer = viewer, .has_own_preset = true};
    snprintf(player.move.name, sizeof player.move.name, "%s", name);
    if (!(player.effect = mote_compile_player(document, NULL, NULL, &(mote_load){0}, &(mote_error){0})))
        return false;
    mote_buffer edit = {0};
    mote_edit_join(&edit, name, "", player.effect);
    edit.failed |= !mote_movers_add_player(movers, &player, 0);
    return apply(world, &edit);
}

static bool run_frame(mote_world *world, mote_movers *movers, double now) {
    mote_buffer moves = {0}, edit = {0};
    mote_movers_take_frame(movers, now, &moves, &edit);
    mote_edit_moves(&edit, world, (const mote_player_move *)moves.data, moves.size / sizeof(mote_player_move));
    edit.failed |= moves.failed;
    mote_buffer_free(&moves);
    return apply(world, &edit) && mote_world_step(world);
}

static float param_of(const mote_movers *movers, const char *player, const char *name) {
    const mote_variant *param = mote_find_param(NULL, mote_movers_find_player(movers, player)->effect, name);
    return ((const mote_param *)param->value)->numbers[0];
}

static void check(const mote_world *world, const mote_movers *movers) {
    mote_player_info players[2];
    const mote_effect *torch = mote_world_scene(world)->effects.entries[0].item.value;
    test_require(mote_world_players(world, players, 2) == 2, "no input adds or removes a player");
    test_require(mote_length(players[0].pose.position) <= 5.01f && isfinite(mote_length(players[0].pose.rotation)),
                 "a player stays in the region");
    test_require(mote_length(players[1].pose.position) + mote_length(players[1].pose.rotation) +
                             mote_length(torch->position) ==
                         0 &&
                     param_of(movers, "b", "glow") == 0.5f,
                 "an input touches only its socket's player");
    test_require(fabsf(param_of(movers, "a", "glow") - 0.5f) <= 0.5f && param_of(movers, "a", "secret") == 0.5f,
                 "an input sets only public params, within their ranges");
    test_note(&players[0].pose, sizeof players[0].pose);
}

static bool read_inputs(const uint8_t *bytes, size_t size) {
    mote_document document = {0};
    char text[sizeof arena];
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (char)(arena[i] == '\'' ? '"' : arena[i]);
    mote_movers movers = {0};
    mote_world *world = mote_document_read(text, sizeof text - 1, NULL, &document, &(mote_error){0})
                            ? mote_world_create(document.scene, NULL, NULL)
                            : NULL;
    bool sound =
        world && join(&document, world, &movers, "a", STRANGER) && join(&document, world, &movers, "b", NEIGHBOUR);
    mote_reader frames = mote_read(bytes, size), payload;
    uint8_t type;
    for (int i = 0; sound && i < MOST_FRAMES && mote_frame_next(&frames, &type, &payload); i++) {
        /* A frame's type stands in for how late it is. */
        double now = i * 0.3 + type / 1000.0;
        mote_input input;
        if (!(sound = mote_read_input(payload, &input)))
            break;
        mote_movers_take_input(&movers, STRANGER, &input, now);
        if ((sound = run_frame(world, &movers, now) && run_frame(world, &movers, now + 0.04)))
            check(world, &movers);
    }
    mote_movers_clear(&movers);
    mote_world_destroy(world);
    mote_document_free(&document);
    return sound && !frames.failed;
}

static void seed(const char *scene, test_seed_taker *take) {
    if (scene != test_small_scene)
        return;
    static const mote_input_param params[] = {
        {"glow", 1, {7}}, {"secret", 1, {1}}, {"aim", 3, {1, 2, 3}}, {"hue", 4, {1}}};
    mote_buffer frames = {0};
    mote_put_input(&frames, &(mote_player_move){"a", {{9, 1, 2}, {0, 90, 0}}, true, true, false}, 5, params, 4);
    mote_put_input(&frames, &(mote_player_move){"a", {{-1, 1, 2}, {0, 0, 0}}, true, false, true}, 21, NULL, 0);
    mote_put_input(&frames, &(mote_player_move){"b", {{1, 1, 1}, {0, 0, 0}}, true, false, false}, 38, params, 1);
    take(frames.data, frames.size);
    mote_buffer_free(&frames);
}

const test_target test_input_target = {"input", read_inputs, seed};
