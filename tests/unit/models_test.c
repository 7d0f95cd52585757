/* Models as emitters, colliders and fragments, against the geometry of a wedge; and their way to viewers. */
#include "engine/models/fragments.h"
#include "engine/models/models.h"
#include "tests/support/births.h"
#include "tests/support/broadcast.h"
#include "tests/support/documents.h"
#include "tests/support/effects.h"
#include "tests/support/snapshots.h"

#include <string.h>

/* Its cross-section has the corners (-1, -0.5), (1, -0.5) and (-1, 0.5), and it is 1 wide. */
#define HASH "22d243784e7a6203193ce15eeb3972f0f1cc0f30c2d0b5590b5db1641e92c657"
#define WEDGE "'model', 'length': 2, 'model': '" HASH "'"
#define AREA (5 + sqrt(5))
/* Above 0 outside, by at least the distance to it over √5. */
#define OUTSIDE(p) fmax(fmax((p).x + 2 * (p).y, fabs((p).z) - 0.5), fmax(-1 - (p).x, -0.5 - (p).y))
#define BIRTHS 20000
#define SHARE 0.015

static void a_surface_emits_by_area_along_its_normals_in_its_colours(void **state) {
    (void)state;
    test_particles all = test_born_with(WEDGE ", 'colors': true", "'direction': 'outward'", BIRTHS);
    assert_all(all, fabs(OUTSIDE(p)) < 1e-4 && fabs(p.g - (1 - p.x) / 2) < 0.01);
    assert_near(test_mean(all, p.vy == -1), 2 / AREA, SHARE);
    assert_near(test_mean(all, p.vx == -1 && p.y > 0), 0.5 / AREA, SHARE);
    assert_near(test_mean(all, p.vz == 1 && p.x > 0), 0.25 / AREA, SHARE);
    assert_near(test_mean(all, fabs(p.vy - 2 / sqrt(5)) < 0.01), sqrt(5) / AREA, SHARE);
}

static void a_volume_fills_evenly_and_vertices_take_turns(void **state) {
    (void)state;
    test_particles all = test_born_with(WEDGE ", 'from': 'volume'", "'direction': 'outward'", BIRTHS);
    assert_all(all, OUTSIDE(p) < 1e-5);
    assert_near(test_mean(all, p.x), -1.0 / 3, SHARE);
    assert_near(test_mean(all, p.y > 0), 0.25, SHARE);
    assert_near(test_mean(all, p.z * p.z), 1.0 / 12, SHARE / 4);
    /* Three faces meet at each corner, and each has a vertex of its own there. */
    all = test_born_with(WEDGE ", 'from': 'vertices'", "'direction': 'outward'", 18);
    assert_all(all, fabs(fabs(p.x) - 1) + fabs(fabs(p.y) - 0.5) + fabs(fabs(p.z) - 0.5) < 1e-5);
    assert_near(test_mean(all, p.y > 0 && p.z > 0), 1.0 / 6, 1e-9);
}

static void a_model_mirrors_a_particle_as_a_shape_and_as_a_prop(void **state) {
    (void)state;
    const char *const shapes[] = {WEDGE ", 'center': [0, 1, 0]", "'props'"};
    for (size_t i = 0; i < MOTE_COUNT_OF(shapes); i++) {
        const char *effect =
            test_effect(BURST(1) AT(0, 2.03, 0.1) "'direction': [0, -1, 0], 'speed': 5",
                        test_format("'c': {'type': 'collide', 'bounce': 1, 'shape': {'type': %s}}", shapes[i]));
        test_particles all = test_particles_after(test_format("{'effects': {'e': %s}, 'props': {'ramp': {'type': " WEDGE
                                                              ", 'position': [0, 1, 0]}}}",
                                                              effect),
                                                  30, NULL);
        /* The slope's normal is (1, 2, 0) / √5. */
        assert_all(all, fabs(p.vx - 4) + fabs(p.vy - 3) + fabs(p.vz) < 1e-4 && fabs(p.x - 4 * (p.age - 0.206)) < 1e-3);
    }
}

static void no_speed_leaks_through_a_closed_model(void **state) {
    (void)state;
    const double speeds[] = {2, 60, 5000};
    for (size_t i = 0; i < MOTE_COUNT_OF(speeds); i++) {
        const char *emitter = test_format(BURST(200) AT(-0.25, -0.25, 0) "'spread': 180, 'speed': %g", speeds[i]);
        const char *walls = GRAVITY ", 'c': {'type': 'collide', 'bounce': 0.9, 'shape': {'type': %s}}";
        test_particles all = test_many_after(90, emitter, test_format(walls, WEDGE));
        assert_all(all, OUTSIDE(p) < 1e-6);
        all = test_many_after(45, emitter, test_format(walls, "'model', 'model': 'planet', 'length': 2"));
        assert_all(all, hypot(hypot(p.x, p.y), p.z) < 1.01);
    }
}

static mote_mesh open_built_in(const char *name, mote_buffer *bytes) {
    mote_mesh mesh;
    mote_build_model(name, bytes);
    assert_true(mote_open_mesh(bytes, &mesh) && bytes->size <= MOTE_LARGEST_MESH);
    return mesh;
}

/* A hole, or a triangle that faces in, would show in the count of a line right through. */
static void built_in_models_are_closed_even_at_their_corners(void **state) {
    (void)state;
    const char *const names[] = {MOTE_BUILT_IN_MODELS};
    for (size_t i = 0; i < MOTE_COUNT_OF(names); i++) {
        mote_buffer bytes = {0};
        mote_mesh mesh = open_built_in(names[i], &bytes);
        mote_vec3 inside = {0.003f, 0.002f, 0.05f};
        assert_int_equal(mote_trace_mesh(&mesh, 1, inside, (mote_vec3){0.1f, 2, 0.3f}).exits, 1);
        for (uint32_t v = 0; v < mesh.header.vertex_count; v++) {
            mote_vec3 corner = mote_unpack_vertex(&mesh.vertices[v]).position;
            mote_vec3 way = mote_scale(mote_normalize(mote_sub(corner, inside)), 2);
            assert_true(mote_trace_mesh(&mesh, 1, inside, mote_add(inside, way)).share < 1);
            mote_vec3 near = mote_add(mote_scale(corner, 0.93f), (mote_vec3){0.0013f, 0.0007f, 0.0011f});
            assert_int_equal(mote_trace_mesh(&mesh, 1, mote_sub(near, way), mote_add(near, way)).exits, 0);
        }
        mote_buffer_free(&bytes);
    }
}

typedef struct {
    uint32_t pieces;
    double area, least, most;
} tally;

static void count_fragment(void *data, const mote_fragment *fragment) {
    tally *sum = data;
    double area = 0;
    for (uint32_t i = 0; i < fragment->count; i++)
        area += mote_length(mote_facing(fragment->shards[i].corners)) / 2;
    *sum = (tally){sum->pieces + 1, sum->area + area, fmin(sum->least, area), fmax(sum->most, area)};
}

static void fragments_share_out_the_whole_surface(void **state) {
    (void)state;
    mote_buffer bytes = {0};
    mote_mesh rock = open_built_in("rock", &bytes);
    tally whole = {0};
    assert_true(mote_shatter(&rock, 1, count_fragment, &whole));
    const uint32_t counts[] = {2, 37, MOTE_MOST_FRAGMENTS};
    for (size_t i = 0; i < MOTE_COUNT_OF(counts); i++) {
        tally sum = {.least = INFINITY};
        assert_true(mote_shatter(&rock, counts[i], count_fragment, &sum));
        assert_int_equal(sum.pieces, counts[i]);
        assert_near(sum.area, whole.area, 1e-4);
        assert_true(sum.least > whole.area / counts[i] / 10 && sum.most < whole.area / counts[i] * 5);
    }
    mote_buffer_free(&bytes);
}

static void a_burst_has_each_fragment_once_in_its_place(void **state) {
    (void)state;
    test_particles all =
        test_born_with("'fragments', 'model': 'planet', 'pieces': 200", "'direction': 'outward', 'size': 6", 200);
    assert_all(all, fabs(p.x * p.vx + p.y * p.vy + p.z * p.vz - 2.95) < 0.1);
    for (uint32_t i = 0; i < all.count; i++)
        assert_near(test_mean(all, hypot(hypot(p.x - all.at[i].x, p.y - all.at[i].y), p.z - all.at[i].z) < 0.1),
                    1.0 / 200, 1e-9);
}

static void a_new_model_reaches_viewers_in_the_seed_stream(void **state) {
    (void)state;
    const char *rain = test_effect(
        "'rate': 600, 'speed': 3, 'direction': [0, -1, 0], 'shape': {'type': 'model', 'center': [0, 2, 0]}", "");
    test_broadcast show = test_broadcast_create(
        test_document(test_format("{'effects': {'e': %s}, 'props': {'p': {'type': 'model', 'model': 'fish'}}, "
                                  "'operators': {'c': {'type': 'collide', 'bounce': 1, 'shape': {'type': 'props'}}}}",
                                  rain)),
        NULL);
    mote_replica *viewer = test_broadcast_join(&show);
    test_broadcast_run(&show, 20);
    test_broadcast_request(&show, "PUT", "/props/p/model", "'" HASH "'");
    test_broadcast_request(&show, "PUT", "/props/p/length", "4");
    test_broadcast_run(&show, 70);
    test_broadcast_join(&show);
    test_particles all = test_particles_of(&show.scene, NULL);
    assert_all(all, p.x + 2 * p.y > 0);
    const mote_picture *picture = mote_replica_draw(viewer, test_broadcast_now(&show), NULL);
    assert_true(picture->mesh_count == 1 && picture->meshes[0].index_count == 3 * 8);
    test_broadcast_destroy(&show);
}

static bool carries_a_mesh(const test_stream *stream) {
    return memmem(stream->frame.data, stream->frame.size, "baked", strlen("baked")) != NULL;
}

static void snapshots_send_an_uploaded_mesh_once(void **state) {
    (void)state;
    test_stream stream = test_stream_create("{'props': {'p': {'type': " WEDGE "}, 'stone': {'type': 'model'}}}");
    test_stream_send(&stream, 3);
    assert_true(carries_a_mesh(&stream));
    test_world_request(&stream.source, "PUT", "/props/p/position?over=1", "[1, 0, 0]");
    test_stream_send(&stream, 3);
    assert_false(carries_a_mesh(&stream));
    const mote_map *uploads = mote_snapshot_picture_input(stream.decoder, 0).uploads;
    assert_true(uploads->count == 1 && mote_map_find(uploads, HASH));
    test_stream_destroy(&stream);
}

static void any_bytes_are_safe_to_use_as_a_mesh(void **state) {
    (void)state;
    mote_buffer bytes = {0};
    mote_mesh mesh = open_built_in("fish", &bytes);
    for (uint32_t size = 0; size < bytes.size; size++)
        assert_false(mote_open_mesh(&(mote_buffer){.data = bytes.data, .size = size}, &mesh));
    for (uint32_t round = 0; round < 40; round++) {
        for (uint32_t i = 0; i < 20 * round; i++)
            bytes.data[sizeof mesh.header + mote_mix(round, i) % (bytes.size - sizeof mesh.header)] =
                (uint8_t)mote_mix(i, round);
        tally sum = {0};
        assert_true(mote_open_mesh(&bytes, &mesh) && mote_shatter(&mesh, 9, count_fragment, &sum));
        assert_true(sum.pieces == 9 && isfinite(sum.area));
        assert_true(mote_trace_mesh(&mesh, 1, (mote_vec3){-1, 0, 0}, (mote_vec3){1, 0.01f, 0}).share >= 0);
    }
    mote_buffer_free(&bytes);
}

static void models_count_against_the_limits(void **state) {
    (void)state;
    assert_refused(NULL, "PUT", "", "{'props': {'p': {'type': 'model', 'model': 'fsh'}}}", 422, "/props/p/model",
                   "fish");
    assert_refused(NULL, "PUT", "",
                   test_effect(BURST(1000000) "'shape': {'type': 'model', 'model': 'ant', 'from': 'volume'}", ""), 422,
                   "", "work");
    /* A second use takes nothing, and a second model does. */
#define PROP(name, model) "'" name "': {'type': 'model', 'model': '" model "'}"
    mote_context context = {.limits = mote_default_limits};
    mote_buffer planet = {0};
    mote_change change;
    mote_error error;
    mote_build_model("planet", &planet);
    context.limits.bytes = planet.size + 1000;
    mote_buffer_free(&planet);
    assert_true(test_request(NULL, "PUT", "", "{'props': {" PROP("a", "planet") "," PROP("b", "planet") "}}", &context,
                             &change, &error));
    mote_change_free(&change);
    assert_false(test_request(NULL, "PUT", "", "{'props': {" PROP("a", "planet") "," PROP("b", "ant") "}}", &context,
                              &change, &error));
    assert_error(&error, 422, "", "bytes of masks and models");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_surface_emits_by_area_along_its_normals_in_its_colours),
        cmocka_unit_test(a_volume_fills_evenly_and_vertices_take_turns),
        cmocka_unit_test(a_model_mirrors_a_particle_as_a_shape_and_as_a_prop),
        cmocka_unit_test(no_speed_leaks_through_a_closed_model),
        cmocka_unit_test(built_in_models_are_closed_even_at_their_corners),
        cmocka_unit_test(fragments_share_out_the_whole_surface),
        cmocka_unit_test(a_burst_has_each_fragment_once_in_its_place),
        cmocka_unit_test(a_new_model_reaches_viewers_in_the_seed_stream),
        cmocka_unit_test(snapshots_send_an_uploaded_mesh_once),
        cmocka_unit_test(any_bytes_are_safe_to_use_as_a_mesh),
        cmocka_unit_test(models_count_against_the_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
