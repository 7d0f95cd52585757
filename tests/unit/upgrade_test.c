/* The fixtures of earlier engines, from the inside. tests/e2e/upgrade-played.test.js plays them as users do. */
#include "engine/schema/binary.h"
#include "engine/world/state.h"
#include "protocol/playback/playback.h"
#include "protocol/recording/playable.h"
#include "tests/support/particles.h"
#include "tests/support/random_scenes.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

static mote_buffer read_file(const char *folder, const char *name) {
    char path[512], chunk[4096];
    snprintf(path, sizeof path, "%s%s", folder, name);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    mote_buffer bytes = {0};
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file));)
        mote_put_bytes(&bytes, chunk, size);
    fclose(file);
    return bytes;
}

static void for_each(const char *pattern, void (*check)(const char *path)) {
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        check(found.gl_pathv[i]);
    globfree(&found);
}

static mote_playback *open_playback(const char *folder, const char *name) {
    mote_buffer bytes = read_file(folder, name);
    mote_playable playable;
    mote_error error;
    if (!mote_playable_read((const char *)bytes.data, bytes.size, NULL, &playable, &error))
        fail_msg("%s%s: %s", folder, name, error.detail);
    mote_playback *playback = mote_playback_create(playable.compiled.data, playable.compiled.size);
    assert_non_null(playback);
    mote_playable_free(&playable);
    mote_buffer_free(&bytes);
    return playback;
}

/* An upgrade may add operations to the end of a cue's edit. */
static bool has_scene(mote_playback *playback, mote_reader expected) {
    mote_reader in = expected;
    mote_scene *from_json = mote_decode_new_record(&in, &mote_scene_type);
    mote_scene *scene = mote_record_clone(&mote_scene_type, mote_world_scene(mote_playback_world(playback)));
    assert_int_equal(scene->cues.count, from_json->cues.count);
    for (uint32_t i = 0; i < scene->cues.count; i++) {
        mote_cue *cue = scene->cues.entries[i].item.value, *twin = from_json->cues.entries[i].item.value;
        assert_in_range(twin->edit.size, 1, cue->edit.size);
        cue->edit.size = twin->edit.size;
    }
    mote_buffer bytes = {0};
    mote_encode_record(&bytes, &mote_scene_type, scene, MOTE_OMIT_DEFAULTS);
    bool is_same = bytes.size == mote_remaining(&expected) && mote_same_bytes(bytes.data, expected.at, bytes.size);
    mote_buffer_free(&bytes);
    mote_record_destroy(&mote_scene_type, scene);
    mote_record_destroy(&mote_scene_type, from_json);
    return is_same;
}

/* A recording's opening line writes its scene by name, with each ease at its end, and no frozen table reads that. The
 * state beside it names the same eases, and the types in the same cues, by the engine's own numbers. */
static void check_every_type(const char *folder) {
    const char *names[] = {"every-type.mote", "every-type.cbor"};
    mote_playback *from_json = open_playback(folder, names[0]);
    mote_reader expected = mote_playback_compiled(from_json)->takes[0].scene;
    for (size_t i = 0; i < MOTE_COUNT_OF(names); i++) {
        mote_playback *playback = open_playback(folder, names[i]);
        assert_true(mote_playback_world(playback)->ease_count > 400);
        /* The eases have 2.5 s to go. */
        assert_true(mote_playback_advance(playback, 149, 149));
        assert_false(has_scene(playback, expected));
        assert_true(mote_playback_advance(playback, 150, 1));
        assert_true(has_scene(playback, expected));
        mote_playback_destroy(playback);
    }
    mote_playback_destroy(from_json);
}

static void the_eases_and_cues_of_every_type_keep_their_targets(void **state) {
    (void)state;
    for_each("tests/fixtures/*-engine-*/", check_every_type);
}

/* The sanitizers are what judge this; the count shows that the damage went deep, and was noticed. */
static void check_damage(const char *path) {
    mote_buffer bytes = read_file("", path);
    test_dice dice = {.seed = 5};
    uint32_t read = 0, rounds = 1500;
    for (uint32_t round = 0; bytes.data && round < rounds; round++) {
        uint8_t *at = bytes.data + test_roll(&dice, bytes.size), bit = (uint8_t)(1 << test_roll(&dice, 8));
        *at ^= bit;
        mote_compiled compiled;
        read += mote_compiled_read(&compiled, bytes.data, bytes.size);
        mote_compiled_free(&compiled);
        *at ^= bit;
    }
    assert_in_range(read, 1, rounds - 1);
    mote_buffer_free(&bytes);
}

static void damage_to_an_old_file_is_survived(void **state) {
    (void)state;
    for_each("tests/fuzz/corpus/recording-engine-*", check_damage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_eases_and_cues_of_every_type_keep_their_targets),
        cmocka_unit_test(damage_to_an_old_file_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
