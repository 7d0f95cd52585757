/* What a viewer is sent: either stream, and a recording of the seed stream. Each is played and drawn. */
#include "protocol/playback/playback.h"
#include "protocol/recording/playable.h"
#include "protocol/snapshot/snapshot.h"
#include "protocol/wire/roster.h"
#include "tests/fuzz/targets.h"
#include "tests/support/broadcast.h"

#include <stdlib.h>

#define BUDGET 24

static bool watch(const uint8_t *bytes, size_t size) {
    mote_replica *viewer = mote_replica_create();
    bool sound = viewer && mote_replica_receive(viewer, bytes, size, 0), drawn = false;
    for (int round = 0; sound && round < 4; round++) {
        double now = round * 0.1;
        sound = mote_replica_advance(viewer, now, 12);
        drawn |= mote_replica_draw(viewer, now, NULL) != NULL;
        mote_replica_outgoing(viewer, now, &(uint32_t){0});
    }
    sound = sound && drawn && mote_replica_read_stats(viewer)->hash_mismatches == 0;
    if (sound)
        test_note(mote_replica_read_stats(viewer), sizeof(mote_replica_stats));
    mote_replica_destroy(viewer);
    return sound;
}

static void step(mote_world *world, int ticks) {
    for (; ticks; ticks--)
        test_require(mote_world_step(world), "a seed's scene runs");
}

/* A player with no systems joins and sets off. */
static mote_buffer player_edit(const mote_world *world, bool joins) {
    mote_buffer edit = {0};
    mote_effect *effect = mote_record_create(&mote_effect_type);
    if (joins)
        mote_edit_join(&edit, "p", "Ann", effect);
    else
        mote_edit_moves(&edit, world,
                        &(mote_player_move){"p", {{(float)mote_world_tick(world), 2, 3}, {0, 9, 0}}, true, true, false},
                        1);
    mote_record_destroy(&mote_effect_type, effect);
    return edit;
}

static mote_buffer seed_stream(const char *scene) {
    test_broadcast broadcast = test_broadcast_create(test_document(scene), &(mote_epoch_start){.budget = BUDGET});
    mote_world *world = broadcast.scene.world;
    test_broadcast_request(&broadcast, "PUT", "/effects/added", "{'systems': {'s': {'emitters': {'e': {}}}}}");
    test_broadcast_run(&broadcast, 8);
    mote_buffer frames = test_baseline(&broadcast);
    for (int i = 0; i < 2; i++) {
        mote_buffer edit = player_edit(world, i == 0);
        mote_put_edit(&frames, mote_world_tick(world), edit.data, edit.size);
        test_broadcast_edit(&broadcast, edit);
    }
    static const char *const requests[][3] = {{"PUT", "/effects/added/position?over=1", "[1, 2, 3]"},
                                              {"POST", "/effects/added/burst", "{'count': 3}"},
                                              {"POST", "/effects", "{'systems': {'s': {'emitters': {'e': {}}}}}"},
                                              {"DELETE", "/effects/added", NULL}};
    for (size_t i = 0; i < MOTE_COUNT_OF(requests); i++) {
        mote_buffer edit = test_edit(&broadcast.scene.document, requests[i][0], requests[i][1], requests[i][2]);
        mote_put_edit(&frames, mote_world_tick(world), edit.data, edit.size);
        test_broadcast_edit(&broadcast, edit);
        step(world, 1);
    }
    mote_put_hash(&frames, mote_world_tick(world), mote_world_hash(world));
    test_broadcast_destroy(&broadcast);
    return frames;
}

static void hand_over(mote_buffer *input, test_seed_taker *take) {
    take(input->data, input->size);
    mote_buffer_free(input);
}

static void seed_seed(const char *scene, test_seed_taker *take) {
    mote_buffer frames = seed_stream(scene);
    hand_over(&frames, take);
}

static void seed_snapshot(const char *scene, test_seed_taker *take) {
    test_world source = test_world_create(scene, &(mote_epoch_start){.budget = BUDGET}, NULL);
    mote_snapshot_encoder *encoder = mote_snapshot_encoder_create();
    mote_buffer frames = {0};
    step(source.world, 20);
    mote_snapshot_encode(encoder, source.world, &frames);
    mote_buffer_clear(&frames);
    mote_put_hello(&frames, MOTE_MODE_SNAPSHOT, 1);
    mote_put_clock(&frames, &(mote_clock){.speed = 1});
    mote_snapshot_put_key(encoder, &frames);
    mote_roster roster = {0};
    for (int i = 0; i < 3; i++) {
        mote_buffer edit = player_edit(source.world, i == 0);
        test_require(mote_world_edit(source.world, edit.data, edit.size), "a seed's player plays");
        mote_buffer_free(&edit);
        step(source.world, MOTE_SNAPSHOT_TICKS);
        mote_roster_follow(&roster, source.world, &frames);
        mote_snapshot_encode(encoder, source.world, &frames);
    }
    mote_roster_free(&roster);
    mote_snapshot_encoder_destroy(encoder);
    test_world_destroy(&source);
    hand_over(&frames, take);
}

static bool play(const uint8_t *bytes, size_t size) {
    mote_playable playable = {0};
    mote_error error = {0};
    bool is_read =
        mote_playable_read((const char *)bytes, size, &test_small_context, &playable, &error) || test_refusal(&error);
    mote_playback *playback = is_read ? mote_playback_create(playable.compiled.data, playable.compiled.size) : NULL;
    bool played = playback && mote_playback_advance(playback, 6, 24) && mote_playback_draw(playback, NULL) &&
                  mote_playback_advance(playback, 2, 24) && mote_playback_hash_checks(playback).mismatches == 0;
    test_note(playable.compiled.data, playable.compiled.size);
    mote_playback_destroy(playback);
    mote_playable_free(&playable);
    return played;
}

static void ignore_asset(void *data, const char *hash) {
    (void)data, (void)hash;
}

static void seed_recording(const char *scene, test_seed_taker *take) {
    mote_buffer frames = seed_stream(scene), text = {0};
    mote_recorder *recorder = mote_recorder_create(ignore_asset, NULL);
    mote_error error;
    test_require(mote_recorder_receive(recorder, frames.data, frames.size, &text, &error) &&
                     mote_recorder_finish(recorder, &text),
                 "a seed stream can be recorded");
    mote_recorder_destroy(recorder);
    mote_buffer_free(&frames);
    hand_over(&text, take);
    /* These lead into protocol/wire/upgrade/. */
    test_each_file("tests/fuzz/corpus/recording-engine-*", take);
}

/* The recorder reads the seed stream too, without simulating it. */
static bool watch_and_record(const uint8_t *bytes, size_t size) {
    mote_recorder *recorder = mote_recorder_create(ignore_asset, NULL);
    mote_buffer text = {0};
    bool recorded = recorder && mote_recorder_receive(recorder, bytes, size, &text, &(mote_error){0});
    test_note(text.data, text.size);
    if (recorder)
        mote_recorder_destroy(recorder);
    mote_buffer_free(&text);
    return watch(bytes, size) && recorded;
}

const test_target test_seed_target = {"seed", watch_and_record, seed_seed};
const test_target test_snapshot_target = {"snapshot", watch, seed_snapshot};
const test_target test_recording_target = {"recording", play, seed_recording};
