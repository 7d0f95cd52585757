/* What viewers get of bodies: key frames, snapshots and geometry. */
#include "engine/bodies/topology.h"
#include "picture/builder.h"
#include "tests/support/broadcast.h"
#include "tests/support/particles.h"
#include "tests/support/snapshots.h"

/* Sheets that are born, yield, tear, lose points and die, over a ball that moves. */
static const char *const eventful =
    "{'path': {'keys': [[0, [0, 0, 0]], [3, [1, 2, 0]]]}, 'systems': {'cloth': {"
    " 'emitters': {'loom': {'bursts': {'b': {'every': 0.4}}, 'life': 0.9, 'speed': 0}},"
    " 'interaction': {'type': 'cloth', 'columns': 7, 'rows': 6, 'substeps': 2, 'yield': 0.02, 'bend_yield': 5,"
    "  'strength': {'mean': 150, 'var': 120}, 'pins': {'top': {'from': [0, 1, 0], 'to': [1, 1, 0], 'every': 3}}},"
    " 'operators': {'gravity': {'type': 'force', 'acceleration': [0, -9.81, 3]},"
    "  'ball': {'type': 'collide', 'frame': 'effect', 'shape': {'type': 'sphere', 'radius': 0.3, 'center': [0, -0.4, "
    "0.32]}}},"
    " 'rules': {'moth': {'when': {'type': 'every', 'seconds': 0.2}, 'do': 'kill', 'chance': 0.03}},"
    " 'look': {'type': 'surface'}}}}";

static void late_joiners_keep_the_servers_hash(void **state) {
    (void)state;
    test_broadcast broadcast = test_broadcast_create(test_document(eventful), NULL);
    for (int joiner = 0; joiner < 3; joiner++) {
        test_broadcast_run(&broadcast, 23);
        test_broadcast_join(&broadcast);
    }
    test_broadcast_request(&broadcast, "PUT", "/effects/effect/systems/cloth/interaction/columns", "4");
    test_broadcast_run(&broadcast, 20);
    test_broadcast_request(&broadcast, "PUT", "/effects/effect/systems/cloth/interaction", "{'type': 'rope'}");
    mote_replica *last = test_broadcast_join(&broadcast);
    test_broadcast_run(&broadcast, 20);
    assert_true(mote_replica_read_stats(last)->hash_checks == 21);
    test_broadcast_destroy(&broadcast);
}

/* Returns how many bonds have gone. */
static uint32_t assert_same_topology(mote_world *world, mote_snapshot_decoder *decoder) {
    mote_view real = mote_world_view(world, 0), seen = mote_snapshot_view(decoder, 0, (double)mote_world_tick(world));
    mote_chunk chunk;
    seen.read_chunk(&seen, 0, &chunk);
    uint32_t living = 0, gone = 0;
    for (uint32_t slot = 0; slot < seen.topology.count; slot++) {
        if (chunk.channel[MOTE_AGE][slot].number >= chunk.channel[MOTE_LIFE][slot].number)
            continue;
        uint32_t site = seen.topology.site[slot];
        assert_int_equal(site, real.topology.site[living]);
        assert_int_equal(seen.topology.corner[slot], real.topology.corner[living++]);
        gone += mote_site_along(site, 1) < 5 && !(site & MOTE_BOND(1));
    }
    assert_int_equal(living, real.live);
    return gone;
}

static void snapshot_viewers_see_the_same_bonds(void **state) {
    (void)state;
    test_stream stream = test_stream_create(eventful);
    mote_snapshot_decoder *late = mote_snapshot_decoder_create();
    mote_buffer key = {0};
    uint32_t gone = 0;
    for (int snapshot = 0; snapshot < 40; snapshot++) {
        test_stream_follow(&stream, 1);
        gone = assert_same_topology(stream.source.world, stream.decoder);
        if (snapshot == 15)
            mote_snapshot_put_key(stream.encoder, &key);
        if (snapshot < 15)
            continue;
        assert_true(snapshot == 15 ? mote_snapshot_read_key(late, test_frame_payload(&key))
                                   : mote_snapshot_read(late, test_frame_payload(&stream.frame)));
        assert_same_topology(stream.source.world, late);
    }
    assert_true(gone > 3);
    mote_buffer_free(&key);
    mote_snapshot_decoder_destroy(late);
    test_stream_destroy(&stream);
}

static void the_dying_are_drawn_between_snapshots(void **state) {
    (void)state;
    test_stream stream = test_stream_create(eventful);
    mote_body_mesher mesher = {0};
    for (int snapshot = 1; snapshot < 24; snapshot++) {
        test_stream_send(&stream, MOTE_SNAPSHOT_TICKS);
        mote_view view = mote_snapshot_view(stream.decoder, 0, snapshot * MOTE_SNAPSHOT_TICKS - 1 - snapshot % 2);
        assert_true(mote_mesh_bodies(&mesher, mote_kernels_best(), &view) && mesher.count);
        for (uint32_t i = 0; i < mesher.count; i++)
            assert_true(mesher.vertices[i].size > 0 && fabsf(mesher.vertices[i].y) < 8);
    }
    mote_body_mesher_free(&mesher);
    test_stream_destroy(&stream);
}

typedef struct {
    double area, length, widest_quad;
    uint32_t strands;
} measures;

static mote_vec3 apart(const mote_sprite *a, const mote_sprite *b) {
    return (mote_vec3){a->x - b->x, a->y - b->y, a->z - b->z};
}

/* As a surface and as strands. However little detail is asked for, none may be thinned away. */
static measures measure(test_world *world) {
    mote_picture_builder builder = {0};
    mote_picture_input input = mote_world_picture_input(world->world);
    const mote_picture *picture = mote_build_picture(&builder, &input, &(mote_detail_limit){.max_sprites = 1});
    const mote_sprite *v = picture->sprites + picture->batches[0].first;
    measures found = {.strands = 1};
    for (uint32_t i = 0; i + 1 < picture->batches[0].count; i++) {
        found.strands += v[i].id != v[i + 1].id;
        found.length += v[i].id == v[i + 1].id ? mote_length(apart(&v[i], &v[i + 1])) : 0;
        if (i % 4 || i + 3 >= picture->batches[0].count)
            continue;
        found.area += mote_length(mote_cross(apart(&v[i], &v[i + 3]), apart(&v[i + 1], &v[i + 2]))) / 2;
        found.widest_quad = fmax(found.widest_quad, mote_length(apart(&v[i], &v[i + 3])));
    }
    mote_picture_builder_free(&builder);
    return found;
}

static test_world still_body(const char *interaction) {
    test_world world = test_world_create(
        test_format("{'systems': {'body': {'emitters': {'one': {'bursts': {'b': {}}, 'speed': 0, 'life': 9}},"
                    " 'interaction': {%s}, 'look': {'type': 'surface'}}}}",
                    interaction),
        NULL, NULL);
    test_world_run(&world, 1);
    return world;
}

static void a_torn_sheet_opens_and_loses_no_area(void **state) {
    (void)state;
    test_world world =
        still_body("'type': 'cloth', 'width': 3, 'height': 2, 'columns': 4, 'rows': 5, 'strength': 1e4,"
                   " 'pins': {'left': {'to': [0.3, 1, 0]}, 'right': {'from': [0.7, 0, 0], 'to': [1, 1, 0]}}");
    measures whole = measure(&world);
    assert_near(whole.area, 6, 1e-3);
    test_world_request(&world, "PUT", "/effects/effect/systems/body/interaction/pins/right/offset", "[5, 0, 0]");
    test_world_run(&world, 2);
    assert_near(measure(&world).area, 6, 1e-3);
    assert_near(measure(&world).widest_quad, whole.widest_quad, 1e-3);

    test_world_request(&world, "PUT", "/effects/effect/systems/body/look", "{'type': 'strands'}");
    measures net = measure(&world);
    assert_int_equal(net.strands, 4 + 2 * 5);
    assert_near(net.length, 4 * 2 + 2 * 5 * 1, 1e-3);
    test_world_destroy(&world);
}

static void a_soft_block_is_a_closed_box_with_rounded_edges(void **state) {
    (void)state;
    test_world world = still_body("'type': 'soft', 'columns': 5, 'rows': 5, 'layers': 5");
    double radius = 0.125, flat = 1 - 2 * radius;
    assert_near(measure(&world).area, 6 * flat * flat + 6 * M_PI * radius * flat + 4 * M_PI * radius * radius, 0.01);
    test_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(late_joiners_keep_the_servers_hash),
        cmocka_unit_test(snapshot_viewers_see_the_same_bonds),
        cmocka_unit_test(the_dying_are_drawn_between_snapshots),
        cmocka_unit_test(a_torn_sheet_opens_and_loses_no_area),
        cmocka_unit_test(a_soft_block_is_a_closed_box_with_rounded_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
