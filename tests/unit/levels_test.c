/* A model that keeps its origin and size: exact as a collider, and stored once. */
#include "convert/launcher/launcher.h"
#include "engine/stage/stage.h"
#include "protocol/recording/json_codec.h"
#include "tests/support/births.h"
#include "tests/support/broadcast.h"
#include "tests/support/documents.h"
#include "tests/support/effects.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HASH "1e7e100000000000000000000000000000000000000000000000000000000000"
#define LEVEL "'type': 'model', 'original': true, 'model': '" HASH "'"
/* 51,200 triangles over 2 km, with its corner away from the origin. */
#define CELLS 160
#define CELL 12.5
#define WEST 100
#define SOUTH (-700)

static mote_buffer terrain;

static double node_height(double column, double row) {
    return round(1000 * (30 + 25 * sin(column * 0.11) * cos(row * 0.07) + 2 * sin(column * 1.9 + row * 2.3))) / 1000;
}

static double height_at(double x, double z) {
    double u = (x - WEST) / CELL, v = (z - SOUTH) / CELL, column = floor(u), row = floor(v);
    u -= column, v -= row;
    double east = node_height(column + 1, row), north = node_height(column, row + 1);
    double corner = u + v < 1 ? node_height(column, row) : node_height(column + 1, row + 1);
    return u + v < 1 ? corner + u * (east - corner) + v * (north - corner)
                     : corner + (1 - u) * (north - corner) + (1 - v) * (east - corner);
}

static int bake_terrain(void **state) {
    (void)state;
    char *text, reason[MOTE_REASON_SIZE];
    size_t size;
    FILE *obj = open_memstream(&text, &size);
    for (int row = 0; row <= CELLS; row++)
        for (int column = 0; column <= CELLS; column++)
            fprintf(obj, "v %.1f %.3f %.1f\n", WEST + column * CELL, node_height(column, row), SOUTH + row * CELL);
    for (int i = 0; i < CELLS * CELLS; i++) {
        int at = 1 + i + i / CELLS, above = at + CELLS + 1;
        fprintf(obj, "f %d %d %d\nf %d %d %d\n", at, above, at + 1, at + 1, above, above + 1);
    }
    fclose(obj);
    int result = mote_bake_asset("model/obj", text, size, &terrain, reason);
    free(text);
    return result;
}

static int free_terrain(void **state) {
    (void)state;
    mote_buffer_free(&terrain);
    return 0;
}

/* Any other hash is the same file, as an earlier version baked it. */
static bool read_baked(void *owner, const char *hash, mote_buffer *baked) {
    (void)owner;
    mote_put_bytes(baked, terrain.data,
                   strcmp(hash, HASH) == 0 ? terrain.size : 1 + mote_mesh_size(terrain.data + 1, terrain.size - 1));
    return true;
}

static bool request(const mote_document *document, const char *path, const char *body, mote_change *change,
                    mote_error *error) {
    return test_request(document, "PUT", path, body, &(mote_context){mote_default_limits, .read_baked = read_baked},
                        change, error);
}

static test_broadcast broadcast_of(const char *json) {
    mote_change change;
    mote_error error;
    if (!request(NULL, "", json, &change, &error))
        fail_msg("%s: %s", error.pointer, error.detail);
    mote_document document = change.document;
    change.document = (mote_document){0};
    mote_change_free(&change);
    return test_broadcast_create(document, NULL);
}

static void rain_lands_on_a_terrain_within_a_centimetre(void **state) {
    (void)state;
    test_broadcast show = broadcast_of(
        test_effect(BURST(2000) "'shape': {'type': 'box', 'center': [1100, 70, 300], 'size': [1990, 1, 1990]},"
                                "'direction': [0, -1, 0], 'speed': 200",
                    "'ground': {'type': 'collide', 'stick': 1, 'shape': {" LEVEL "}}"));
    test_broadcast_run(&show, 30);
    test_particles all = test_particles_of(&show.scene, NULL);
    double worst = 0;
    for (uint32_t i = 0; i < all.count; i++)
        worst = fmax(worst, fabs(all.at[i].y - height_at(all.at[i].x, all.at[i].z)));
    assert_int_equal(all.count, 2000);
    assert_near(worst, 0, 0.01);
    test_broadcast_destroy(&show);
}

static const mote_buffer *mesh_of(const mote_scene *scene, uint32_t prop) {
    return &mote_prop_model(&scene->props.entries[prop].item)->baked;
}

static void assert_shared(const mote_scene *scene, uint32_t props) {
    assert_int_equal(scene->props.count, props);
    assert_true(mesh_of(scene, 0)->size > 1000000);
    for (uint32_t i = 1; i < props; i++)
        assert_ptr_equal(mesh_of(scene, i)->data, mesh_of(scene, 0)->data);
}

static void a_level_is_stored_once_however_often_it_is_used(void **state) {
    (void)state;
    test_broadcast show =
        broadcast_of(test_format("{'props': {'a': {" LEVEL "}, 'b': {" LEVEL ", 'position': [0, 99, 0]}, 'c': {" LEVEL
                                 "}}, 'effects': {'e': %s}}",
                                 test_effect("'rate': 9", "'c': {'type': 'collide', 'shape': {" LEVEL "}}")));
    assert_shared(show.scene.document.scene, 3);
    mote_change change;
    mote_error error;
    assert_true(request(&show.scene.document, "/props/d", "{" LEVEL "}", &change, &error));
    test_broadcast_edit(&show, change.edit);
    change.edit = (mote_buffer){0};
    mote_change_free(&change);
    test_broadcast_run(&show, 61);
    const mote_scene *scene = mote_world_scene(show.scene.world);
    assert_shared(scene, 4);
    double once = mesh_of(scene, 0)->size;
    test_broadcast_join_by_key_frames(&show);
    assert_near(show.last_join_size / once, 1, 0.01);

    cJSON *json = mote_value_to_json(&(mote_json_encoder){0}, mote_place_root(scene));
    char *text = cJSON_PrintUnformatted(json);
    assert_near((double)strlen(text) / once, 4.0 / 3, 0.01);
    mote_scene *read = mote_record_create(&mote_scene_type);
    assert_true(mote_value_from_json(&(mote_json_decoder){.error = &error}, json, mote_place_root(read)));
    assert_shared(read, 4);
    mote_scene_destroy(read);
    free(text);
    cJSON_Delete(json);
    test_broadcast_destroy(&show);
}

static void a_model_with_no_size_of_its_own_is_refused(void **state) {
    (void)state;
    mote_change change;
    mote_error error;
    assert_false(request(NULL, "", "{'props': {'p': {'type': 'model', 'original': true}}}", &change, &error));
    assert_error(&error, 422, "/props/p/model", "built-in");
    assert_false(request(NULL, "",
                         test_format("{'props': {'p': {'type': 'model', 'original': true, 'model': '%064d'}}}", 1),
                         &change, &error));
    assert_error(&error, 422, "/props/p/model", "upload it again");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rain_lands_on_a_terrain_within_a_centimetre),
        cmocka_unit_test(a_level_is_stored_once_however_often_it_is_used),
        cmocka_unit_test(a_model_with_no_size_of_its_own_is_refused),
    };
    return cmocka_run_group_tests(tests, bake_terrain, free_terrain);
}
