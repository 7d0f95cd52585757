/* Jumps, paths, lost parents and places far from the origin: an effect keeps its shape and its motion through each. */
#include "picture/builder.h"
#include "picture/trails.h"
#include "tests/support/broadcast.h"
#include "tests/support/effects.h"
#include "tests/support/snapshots.h"

#define CURTAIN                                                                                                        \
    "'interaction': {'type': 'cloth', 'columns': 10, 'rows': 10, 'strength': 3000, 'pins': {'top': {'from': [0, 1, "   \
    "0], 'to': [1, 1, 0]}}},"
#define WIND "'wind': {'type': 'force', 'frame': 'effect', 'acceleration': [0, 0, 3]}"
#define TANK                                                                                                           \
    "'tank': {'type': 'collide', 'frame': 'effect', 'shape': {'type': 'box', 'size': [0.8, 2, 0.8], 'center': [0, 1, " \
    "0]}}"
#define POOL BURST(200) "'shape': {'type': 'box', 'size': [0.7, 0.5, 0.7], 'center': [0, 0.3, 0]}, 'speed': 0"
#define DRIFTING BURST(1) "'direction': [1, 0, 0], 'speed': 0.05"

static const char *scene_of(const char *effect, const char *system, const char *emitter, const char *operators) {
    return test_format("{'effects': {'mount': {'systems': {}}, 'other': {'systems': {}, 'position': [1, 0, 0]}, 'fx': "
                       "{%s 'parent': 'mount', "
                       "'systems': {'s': {%s 'emitters': {'e': {%s}}, 'operators': {%s}}}}}}",
                       effect, system, emitter, operators);
}

static test_particles after(test_world *world, uint32_t ticks) {
    test_world_run(world, ticks);
    return test_particles_of(world, NULL);
}

static double apart(test_particle a, test_particle b) {
    return hypot(hypot(a.x - b.x, a.y - b.y), a.z - b.z);
}

/* Each has its twin that never jumps. Only the effect's frame can tell the two apart. */
static void linked_particles_arrive_whole_and_at_their_old_speed(void **state) {
    (void)state;
    const struct {
        const char *system, *emitter, *operators;
    } things[] = {
        {CURTAIN, BURST(1) "'speed': 0", GRAVITY "," WIND},
        {"'interaction': {'type': 'rope', 'strength': 3000, 'pins': {'end': {}}},",
         BURST(2) "'speed': 0, 'spread': 60, 'direction': [1, 0, 0]", GRAVITY},
        {"'interaction': {'type': 'soft', 'columns': 3, 'rows': 3, 'layers': 3, 'width': 0.5, 'depth': 0.5},",
         BURST(1) AT(0, 0.9, 0) "'speed': 0", GRAVITY "," TANK},
        {"'interaction': {'type': 'liquid'},", POOL, GRAVITY "," TANK},
    };
    const struct {
        const char *effect, *path, *body;
        double x, y;
        bool turns;
    } jumps[] = {
        {"", "/effects/fx/position", "[3, 0, 0]", 3, 0, false},
        {"", "/effects/mount/position", "[20000, -5, 0]", 20000, -5, false},
        {"", "/effects/fx/rotation", "[0, 180, 0]", 0, 0, true},
        {"'path': {'keys': [[0, [0, 0, 0]], [0.51, [0, 0, 0]], [0.51, [0, 9, 0]]]},", "/effects/fx/intensity", "1", 0,
         9, false},
    };
    for (size_t t = 0; t < MOTE_COUNT_OF(things); t++)
        for (size_t j = 0; j < MOTE_COUNT_OF(jumps); j++) {
            test_world twin =
                test_world_create(scene_of("", things[t].system, things[t].emitter, things[t].operators), NULL, NULL);
            test_world world = test_world_create(
                scene_of(jumps[j].effect, things[t].system, things[t].emitter, things[t].operators), NULL, NULL);
            test_world_run(&world, 30);
            test_world_request(&world, "PUT", jumps[j].path, jumps[j].body);
            test_particles expected = after(&twin, 32), found = after(&world, 2);
            double side = jumps[j].turns ? -1 : 1, astray = 0, sped = 0;
            for (uint32_t i = 0; i < found.count; i++) {
                test_particle p = expected.at[i], q = found.at[i];
                astray += apart(q, (test_particle){side * p.x + jumps[j].x, p.y + jumps[j].y, .z = side * p.z});
                sped += hypot(hypot(q.vx - side * p.vx, q.vy - p.vy), q.vz - side * p.vz);
            }
            if (astray > 1e-3 * found.count || sped > 0.05 * found.count)
                fail_msg("thing %zu, jump %zu: off by %g m and %g m/s", t, j, astray / found.count, sped / found.count);
            test_world_destroy(&twin);
            test_world_destroy(&world);
        }
}

static double longest_link(test_particles rope) {
    double longest = 0;
    for (uint32_t i = 1; i < rope.count; i++)
        longest = fmax(longest, apart(rope.at[i - 1], rope.at[i]));
    return longest;
}

static void a_body_follows_a_pin_that_jumps(void **state) {
    (void)state;
    const char *const pins[][3] = {
        {"'a': {}", "/effects/fx/systems/s/interaction/pins/a/offset", "[5, 0, 0]"},
        {"'a': {'effect': 'other'}", "/effects/other/position", "[0, 0, 50]"},
        {"'a': {}, 'b': {'from': [1, 0, 0], 'effect': 'other'}", "/effects/other/position", "[0.9, 0, 0.4]"},
    };
    for (size_t i = 0; i < MOTE_COUNT_OF(pins); i++) {
        const char *rope =
            test_format("'interaction': {'type': 'rope', 'points': 11, 'strength': 2000, 'pins': {%s}},", pins[i][0]);
        test_world world =
            test_world_create(scene_of("", rope, BURST(1) "'speed': 0, 'direction': [1, 0, 0]", ""), NULL, NULL);
        test_world_run(&world, 30);
        test_world_request(&world, "PUT", pins[i][1], pins[i][2]);
        test_particles all = after(&world, 30);
        assert_near(longest_link(all), 0.1, 2e-3);
        assert_near(test_mean(all, p.speed), 0, 0.2);
        test_world_destroy(&world);
    }
}

static void a_floor_that_jumps_lifts_a_soft_body_whole(void **state) {
    (void)state;
    test_world world =
        test_world_create(scene_of("", "'interaction': {'type': 'soft', 'columns': 3, 'rows': 3, 'layers': 3},",
                                   BURST(1) AT(0, 0.6, 0) "'speed': 0", GRAVITY ", 'floor': {'type': 'collide'}"),
                          NULL, NULL);
    test_particles before = after(&world, 120);
    test_world_request(&world, "PUT", "/effects/fx/systems/s/operators/floor/shape/center", "[0, 3, 0]");
    test_particles lifted = after(&world, 1);
    assert_near(test_mean(lifted, p.y) - test_mean(before, p.y), 3, 5e-3);
    test_world_destroy(&world);
}

static void no_jump_makes_births_or_gives_them_speed(void **state) {
    (void)state;
    const char *const paths[] = {
        "[[0, [0, 0, 0]], [0.205, [0, 0, 0]], [0.205, [9, 0, 0]], [1, [9, 0, 0]]], 'smooth': true",
        "[[0, [0, 0, 0]], [0.2, [0, 0, 0]], [0.2, [9, 0, 0]]]",
        "[[0, [0, 0, 0]], [0.1, [0, 0, 0]], [0.1, [9, 0, 0]], [0.2, [9, 0, 0]], [0.2, [0, 0, 0]]], 'loop': true"};
    for (size_t i = 0; i < MOTE_COUNT_OF(paths); i++) {
        test_particles all = test_particles_after(
            scene_of(test_format("'path': {'keys': %s},", paths[i]), "",
                     "'rate': 600, 'per_meter': 50, 'speed': 0, 'inherit_velocity': 1, 'life': 9", ""),
            30, NULL);
        assert_int_equal(all.count, 300);
        assert_near(test_mean(all, p.speed + fmin(fabs(p.x), fabs(p.x - 9))), 0, 0);
    }
}

static double width_of(const mote_sprite *sprites, uint32_t count) {
    double low = INFINITY, high = -INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        low = fmin(low, sprites[i].x);
        high = fmax(high, sprites[i].x);
    }
    return high - low;
}

static double trail_width(mote_trails *trails, const mote_view *view, double tick) {
    mote_chunk chunk;
    mote_sprite head[2], points[256];
    view->read_chunk(view, 0, &chunk);
    assert_int_equal(mote_draw_chunk(mote_kernels_best(), view, &chunk, head), 1);
    uint32_t count = mote_trails_draw(trails, view, tick, head, 1, points);
    assert_true(count > 1);
    return width_of(points, count);
}

/* A trail is as long as its particle's own flight, in both kinds of stream and between snapshots too. */
static void a_trail_does_not_join_the_two_ends_of_a_jump(void **state) {
    (void)state;
    test_stream stream =
        test_stream_create(scene_of("", "'space': 'local', 'look': {'trail': {'seconds': 1}},", DRIFTING, ""));
    mote_trails seeded = {0}, streamed = {0};
    for (uint32_t tick = 3; tick <= 90; tick += 3) {
        if (tick == 48)
            test_world_request(&stream.source, "PUT", "/effects/mount/position", "[4, 0, 0]");
        test_stream_follow(&stream, 1);
        mote_view view = mote_world_view(stream.source.world, 0);
        assert_near(trail_width(&seeded, &view, tick), 0.05 * fmin(tick / 60.0, 1), 2e-3);
        for (double shown = tick - 1.5; tick > 3 && shown <= tick; shown += 1.5) {
            view = mote_snapshot_view(stream.decoder, 0, shown);
            assert_near(trail_width(&streamed, &view, shown), 0.05 * fmin(shown / 60, 1), 5e-3);
        }
    }
    mote_trails_free(&seeded);
    mote_trails_free(&streamed);
    test_stream_destroy(&stream);
}

static void a_ribbon_breaks_at_a_jump_and_nowhere_else(void **state) {
    (void)state;
    test_world world = test_world_create(
        scene_of("", "'look': {'type': 'ribbon'},", "'rate': 60, 'speed': 1, 'life': 9", ""), NULL, NULL);
    test_world_run(&world, 20);
    test_world_request(&world, "PUT", "/effects/fx/position?over=0.2", "[9, 0, 0]");
    test_world_run(&world, 20);
    test_world_request(&world, "PUT", "/effects/fx/position", "[5, 0, 0]");
    test_world_run(&world, 20);
    mote_picture_builder builder = {0};
    mote_picture_input input = mote_world_picture_input(world.world);
    const mote_picture *picture = mote_build_picture(&builder, &input, NULL);
    assert_int_equal(picture->sprite_count, 60);
    for (uint32_t i = 0; i < 60; i++)
        assert_int_equal(picture->sprites[i].aspect, 256 + (i >= 40));
    mote_picture_builder_free(&builder);
    test_world_destroy(&world);
}

static mote_frame frame_after(test_world *world, uint32_t ticks) {
    test_world_run(world, ticks);
    return mote_world_view(world->world, 0).frame;
}

static test_world on_path(const char *path) {
    return test_world_create(
        scene_of(test_format("'path': {'face_forward': true, 'keys': %s},", path), "", "'rate': 0", ""), NULL, NULL);
}

static void a_heading_holds_through_pauses_and_at_the_end(void **state) {
    (void)state;
    for (int smooth = 0; smooth < 2; smooth++) {
        test_world world = on_path(test_format("[[0, [0, 0, 0]], [0.5, [0, 0, 0]], [1, [5, 0, 0]], [2, [5, 0, 0]], [3, "
                                               "[10, 0, 0]], [3.5, [10, 0, 0]]], 'smooth': %s",
                                               smooth ? "true" : "false"));
        for (int tick = 1; tick <= 300; tick++) {
            mote_frame frame = frame_after(&world, 1);
            assert_near(frame.axis[2].x, 1, 1e-6);
            if (tick >= 60 && tick <= 120)
                assert_near(frame.origin.x, 5, 0);
        }
        test_world_destroy(&world);
    }
}

/* A half turn is spread over half a second, so no tick takes more than twice its mean of 6°. */
static void a_heading_always_turns_smoothly(void **state) {
    (void)state;
    const char *const paths[] = {
        "[[0, [0, 0, 0]], [1, [5, 0, 0]], [2, [5, 0, 5]], [3, [0, 0, 0]]], 'loop': true",
        "[[0, [0, 0, 0]], [1, [5, 0, 0]], [2, [0, 0, 0]]], 'loop': true",
        "[[0, [0, 0, 0]], [1, [5, 0, 0]], [2, [5, 0, 0]], [3, [5, 0, -5]], [4, [5, 5, -5]]]",
        "[[0, [0, 0, 0]], [1, [0, 5, 5]], [2, [0, 10, 0]], [3, [0, 5, -5]], [4, [0, 0, 0]]], 'loop': true",
    };
    for (size_t i = 0; i < 2 * MOTE_COUNT_OF(paths); i++) {
        test_world world = on_path(test_format("%s, 'smooth': %s", paths[i / 2], i % 2 ? "true" : "false"));
        mote_frame last = frame_after(&world, 0);
        for (int tick = 1; tick <= 300; tick++) {
            mote_frame frame = frame_after(&world, 1);
            for (int axis = 0; axis < 3; axis++)
                if (mote_length(mote_sub(frame.axis[axis], last.axis[axis])) > 15.5 * M_PI / 180)
                    fail_msg("path %zu snaps at tick %d", i, tick);
            if (tick % 60 == 30 && mote_length(mote_sub(frame.origin, last.origin)) > 0)
                assert_near(mote_dot(mote_normalize(mote_sub(frame.origin, last.origin)), frame.axis[2]), 1, 1e-3);
            last = frame;
        }
        test_world_destroy(&world);
    }
}

/* Its twin keeps its parent. */
static void a_one_shot_stays_as_it_was_when_its_parent_is_deleted(void **state) {
    (void)state;
    const char *const fields[] = {
        "", "'position': [1, 2, 3], 'rotation': [10, 70, 30], 'scale': 0.5,",
        "'position': [1, 2, 3], 'path': {'keys': [[0, [0, 0, 0]], [2, [4, 1, 0]]], 'face_forward': true},"};
    for (size_t i = 0; i < MOTE_COUNT_OF(fields); i++) {
        const char *scene = test_format("{'effects': {'far': {'systems': {}, 'position': [30, 0, 0], 'rotation': [0, "
                                        "90, 0], 'scale': 2, 'intensity': 2, 'tint': '#ff0000'}},"
                                        "'cues': {'play': {'path': '/effects', 'body': {%s 'parent': 'far', 'systems': "
                                        "{'s': {'emitters': {'e': {'rate': 30, 'life': 9}}}}}}}}",
                                        fields[i]);
        test_world twin = test_world_create(scene, NULL, NULL), world = test_world_create(scene, NULL, NULL);
        test_world_run(&world, 30);
        test_world_request(&world, "DELETE", "/cues/play", NULL);
        test_world_request(&world, "DELETE", "/effects/far", NULL);
        test_world_request(&world, "PUT", "/effects/far", "{'systems': {}}");
        test_particles expected = after(&twin, 60), found = after(&world, 30);
        assert_int_equal(found.count, 60);
        for (uint32_t n = 0; n < found.count; n++) {
            assert_near(apart(found.at[n], expected.at[n]), 0, 1e-4);
            assert_near(found.at[n].g, 0, 0);
        }
        test_world_destroy(&twin);
        test_world_destroy(&world);
    }
}

static void a_slow_drift_is_as_long_far_from_the_origin(void **state) {
    (void)state;
    const double places[] = {100, 5000, 20000, -900000};
    for (size_t i = 0; i < MOTE_COUNT_OF(places); i++) {
        double x = places[i];
        const char *const scenes[] = {
            scene_of(test_format("'position': [%g, 0, 0],", x), "", DRIFTING, ""),
            scene_of("", "", test_format(DRIFTING ", 'shape': {'type': 'point', 'center': [%g, 0, 0]}", x), ""),
            /* The first emitter decides the system's origin. */
            scene_of("", "",
                     test_format("'rate': 0}, 'f': {" DRIFTING ", 'shape': {'type': 'point', 'center': [%g, 0, 0]}", x),
                     ""),
        };
        test_world worlds[MOTE_COUNT_OF(scenes)];
        for (size_t s = 0; s < MOTE_COUNT_OF(scenes); s++)
            worlds[s] = test_world_create(scenes[s], NULL, NULL);
        for (size_t s = 0; s < MOTE_COUNT_OF(scenes); s++) {
            assert_near(after(&worlds[s], 300).at[0].x - x, 0.25, 1e-3);
            /* It is left far behind by its effect, and goes on as before. */
            test_world_request(&worlds[s], "PUT", "/effects/mount/position", "[-30000, 0, 0]");
            assert_near(after(&worlds[s], 300).at[0].x - x, 0.5, 2e-3);
            test_world_destroy(&worlds[s]);
        }
    }
}

static void colliders_rules_and_solvers_are_as_exact_far_out(void **state) {
    (void)state;
    const char *const systems[] = {
        "", "'interaction': {'type': 'liquid'},",
        "'interaction': {'type': 'crowd', 'goals': {'home': {'type': 'seek', 'frame': 'effect'}}},",
        ("'rules': {'r': {'when': {'type': 'age', 'seconds': 0.1}, 'do': 'split', 'count': 2, 'chance': 0.1}}, "
         "'capacity': 300,")};
    for (size_t i = 0; i < MOTE_COUNT_OF(systems); i++) {
        test_world near = test_world_create(scene_of("", systems[i], POOL, GRAVITY "," TANK), NULL, NULL);
        test_world far = test_world_create(
            scene_of("'position': [20480, 20480, 0],", systems[i], POOL, GRAVITY "," TANK), NULL, NULL);
        test_particles expected = after(&near, 30), found = after(&far, 30);
        assert_int_equal(found.count, expected.count);
        for (uint32_t n = 0; n < found.count; n++)
            assert_near(apart(found.at[n], (test_particle){expected.at[n].x + 20480, expected.at[n].y + 20480,
                                                           .z = expected.at[n].z}),
                        0, 1e-6);
        test_world_destroy(&near);
        test_world_destroy(&far);
    }
}

/* A viewer may join between a write and the tick that acts on it, by a key frame or by a replay. */
static void viewers_agree_on_jumps_whenever_they_join(void **state) {
    (void)state;
    const char *const systems[][2] = {{"", POOL},
                                      {"", "'rate': 100, 'life': 0.7, 'spread': 180"},
                                      {CURTAIN, BURST(1) AT(0, 1, 0) "'speed': 0"},
                                      {"'interaction': {'type': 'liquid'},", POOL}};
    const char *const writes[][2] = {
        {"/effects/fx/position?over=0.3", "[90, 1, 0]"},
        {"/effects/mount/position", "[5000, 0, 0]"},
        {"/effects/fx/systems/s/operators/tank/shape/rotation", "[0, 0, 100]"},
        {"/effects/fx/systems/s/operators/tank/shape/size?over=0.5", "[2, 1, 2]"},
    };
    for (size_t i = 0; i < MOTE_COUNT_OF(systems); i++) {
        test_broadcast broadcast =
            test_broadcast_create(test_document(scene_of("", systems[i][0], systems[i][1], GRAVITY "," TANK)), NULL);
        test_broadcast_run(&broadcast, 70);
        mote_replica *(*join)(test_broadcast *) = i ? test_broadcast_join : test_broadcast_join_by_key_frames;
        for (size_t w = 0; w < MOTE_COUNT_OF(writes); w++) {
            test_broadcast_request(&broadcast, "PUT", writes[w][0], writes[w][1]);
            join(&broadcast);
            test_broadcast_run(&broadcast, 10);
            join(&broadcast);
            test_broadcast_run(&broadcast, 15);
        }
        test_broadcast_destroy(&broadcast);
    }
}

static void snapshots_follow_a_system_as_its_origin_moves(void **state) {
    (void)state;
    test_stream stream = test_stream_create(scene_of("", "", "'rate': 200, 'life': 2, 'spread': 180", GRAVITY));
    test_world_request(&stream.source, "PUT", "/effects/fx/position?over=1", "[700, 0, 0]");
    test_stream_follow(&stream, 30);
    test_stream_destroy(&stream);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linked_particles_arrive_whole_and_at_their_old_speed),
        cmocka_unit_test(a_body_follows_a_pin_that_jumps),
        cmocka_unit_test(a_floor_that_jumps_lifts_a_soft_body_whole),
        cmocka_unit_test(no_jump_makes_births_or_gives_them_speed),
        cmocka_unit_test(a_trail_does_not_join_the_two_ends_of_a_jump),
        cmocka_unit_test(a_ribbon_breaks_at_a_jump_and_nowhere_else),
        cmocka_unit_test(a_heading_holds_through_pauses_and_at_the_end),
        cmocka_unit_test(a_heading_always_turns_smoothly),
        cmocka_unit_test(a_one_shot_stays_as_it_was_when_its_parent_is_deleted),
        cmocka_unit_test(a_slow_drift_is_as_long_far_from_the_origin),
        cmocka_unit_test(colliders_rules_and_solvers_are_as_exact_far_out),
        cmocka_unit_test(viewers_agree_on_jumps_whenever_they_join),
        cmocka_unit_test(snapshots_follow_a_system_as_its_origin_moves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
