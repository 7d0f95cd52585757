/* What a picture needs besides particles, in both stream modes, and bodies past a viewer's cap. */
#include "engine/models/mesh.h"
#include "picture/builder.h"
#include "tests/support/effects.h"
#include "tests/support/snapshots.h"

#define PIECES "'type': 'fragments', 'model': 'rock', 'pieces': 4"

static test_stream turned_stream(const char *system, const char *emitter) {
    return test_stream_create(
        test_format("{'effects': {'fx': {'rotation': [0, 90, 0], 'systems': {'s': {%s, 'emitters': {'e': "
                    "{'bursts': {'b': {'count': 4}}, 'speed': 0, 'life': 9 %s}}}}}}}",
                    system, emitter));
}

/* Of the turned Z axis about Y. */
static double degrees_of(mote_vec3 forward) {
    return atan2((double)forward.x, forward.z) * 360 / MOTE_TAU;
}

static double seeded_turn(mote_picture_builder *builder, test_stream *stream) {
    mote_picture_input input = mote_world_picture_input(stream->source.world);
    assert_non_null(mote_build_picture(builder, &input, NULL));
    return degrees_of(builder->systems.items[0].rotation.axis[2]);
}

static double streamed_turn(test_stream *stream, double tick) {
    return degrees_of(mote_snapshot_view(stream->decoder, 0, tick).frame.axis[2]);
}

static void looks_turn_alike_in_both_modes(void **state) {
    (void)state;
    const struct {
        const char *system, *emitter;
        double first, later;
    } cases[] = {
        {"'space': 'local', 'look': {'facing': 'flat'}", "", 90, 110},
        {"'space': 'local', 'look': {'facing': 'axis'}", "", 90, 110},
        {"'space': 'local', 'look': {'facing': 'tumble'}", "", 0, 0},
        {"'look': {'facing': 'flat'}", "", 0, 0},
        {"'space': 'local', 'look': {" PIECES "}", ", 'shape': {" PIECES "}", 90, 110},
        {"'look': {" PIECES "}", ", 'shape': {" PIECES "}", 90, 90},
    };
    for (size_t i = 0; i < MOTE_COUNT_OF(cases); i++) {
        test_stream stream = turned_stream(cases[i].system, cases[i].emitter);
        mote_picture_builder builder = {0};
        test_stream_follow(&stream, 2);
        assert_near(seeded_turn(&builder, &stream), cases[i].first, 1e-3);
        assert_near(streamed_turn(&stream, 6), cases[i].first, 1e-3);
        test_world_request(&stream.source, "PUT", "/effects/fx/rotation?over=0.03", "[0, 110, 0]");
        test_stream_follow(&stream, 1);
        assert_near(seeded_turn(&builder, &stream), cases[i].later, 1e-3);
        assert_near(streamed_turn(&stream, 9), cases[i].later, 1e-3);
        assert_near(streamed_turn(&stream, 7.5), (cases[i].first + cases[i].later) / 2, 1e-3);
        test_world_request(&stream.source, "PUT", "/effects/fx/rotation", "[0, 90, 0]");
        test_stream_follow(&stream, 1);
        assert_near(seeded_turn(&builder, &stream), cases[i].first, 1e-3);
        assert_near(streamed_turn(&stream, 10), cases[i].first, 1e-3);
        mote_picture_builder_free(&builder);
        test_stream_destroy(&stream);
    }
}

static void a_trail_is_not_worked_back_past_a_collider_in_either_mode(void **state) {
    (void)state;
    for (int collides = 0; collides < 2; collides++) {
        test_stream stream = turned_stream(test_format("'look': {'trail': {'seconds': 1}}, 'operators': {%s}",
                                                       collides ? "'floor': {'type': 'collide'}" : ""),
                                           "");
        test_stream_follow(&stream, 2);
        mote_picture_input input = mote_world_picture_input(stream.source.world);
        assert_int_equal(input.view(input.source, 0, 6).wanders, collides);
        assert_int_equal(mote_snapshot_view(stream.decoder, 0, 6).wanders, collides);
        test_stream_destroy(&stream);
    }
}

static void cloth_past_the_cap_is_coarser_for_a_viewer_and_loses_no_area(void **state) {
    (void)state;
    test_world world = test_world_create(
        "{'systems': {'s': {'emitters': {'e': {'bursts': {'b': {'count': 3}}, 'speed': 0}}, 'look': {'type': "
        "'surface'}, 'interaction': {'type': 'cloth', 'width': 2, 'height': 1, 'columns': 256, 'rows': 256, "
        "'substeps': 1}}}}",
        NULL, NULL);
    test_world_run(&world, 1);
    mote_picture_input input = mote_world_picture_input(world.world);
    mote_picture_builder builder = {0};
    for (int is_full = 0; is_full < 2; is_full++) {
        const mote_picture *picture = mote_build_picture(&builder, &input, is_full ? &MOTE_FULL_DETAIL : NULL);
        assert_int_equal(picture->sprite_count, 3 * 4 * (is_full ? 256 * 256 : 128 * 128));
        double area = 0;
        for (const mote_sprite *v = picture->sprites; v < picture->sprites + picture->sprite_count; v += 4) {
            mote_vec3 rising = {v[3].x - v[0].x, v[3].y - v[0].y, v[3].z - v[0].z};
            mote_vec3 falling = {v[2].x - v[1].x, v[2].y - v[1].y, v[2].z - v[1].z};
            area += mote_length(mote_cross(rising, falling)) / 2;
        }
        assert_near(area, 3 * 2, 1e-2);
    }
    mote_picture_builder_free(&builder);
    test_world_destroy(&world);
}

/* By the divergence theorem, over one level's triangles. */
static double volume_of(const mote_drawn_mesh *mesh, uint32_t first, uint32_t end) {
    const mote_mesh_vertex *vertices = (const mote_mesh_vertex *)mesh->texels + mesh->texels[0];
    double volume = 0;
    for (uint32_t i = first; i < end; i += 3) {
        mote_vec3 at[3];
        for (int c = 0; c < 3; c++)
            at[c] = mote_unpack_vertex(&vertices[mesh->indices[i + c]]).position;
        volume += mote_dot(at[0], mote_cross(at[1], at[2])) / 6;
    }
    return volume;
}

static void a_models_coarser_levels_are_closed_and_about_as_large(void **state) {
    (void)state;
    test_world world = test_world_create(
        "{'systems': {'s': {'emitters': {'e': {}}, 'look': {'type': 'model', 'model': 'planet'}}}}", NULL, NULL);
    mote_picture_input input = mote_world_picture_input(world.world);
    mote_picture_builder builder = {0};
    const mote_drawn_mesh *mesh = mote_build_picture(&builder, &input, NULL)->meshes;
    const uint32_t *ends = mesh->texels + 4;
    uint32_t coarsest = ends[0];
    for (int level = 1; level < MOTE_MESH_LEVELS; level++)
        if (ends[level] > ends[level - 1]) {
            coarsest = ends[level] - ends[level - 1];
            assert_near(volume_of(mesh, ends[level - 1], ends[level]) / volume_of(mesh, 0, ends[0]), 1, 0.3);
        }
    assert_int_equal(ends[MOTE_MESH_LEVELS - 1], mesh->index_count);
    /* By Euler's formula, for one vertex in each outer cell of a grid of 4. */
    assert_in_range(coarsest / 3, 12, 2 * 56 - 4);
    mote_picture_builder_free(&builder);
    test_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(looks_turn_alike_in_both_modes),
        cmocka_unit_test(a_trail_is_not_worked_back_past_a_collider_in_either_mode),
        cmocka_unit_test(cloth_past_the_cap_is_coarser_for_a_viewer_and_loses_no_area),
        cmocka_unit_test(a_models_coarser_levels_are_closed_and_about_as_large),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
