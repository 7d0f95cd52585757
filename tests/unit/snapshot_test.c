/* What a snapshot viewer sees at each snapshot, and what it costs. */
#include <glob.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "engine/schema/binary.h"
#include "protocol/document/presets.h"
#include "tests/support/snapshots.h"

#define GRAVITY "'g': {'type': 'force', 'acceleration': [0, -9.81, 0]}, 'air': {'type': 'drag', 'rate': 0.1}"
#define FLOOR ", 'floor': {'type': 'collide', 'shape': {'type': 'plane'}, 'bounce': 0.5, 'friction': 0.2}"
#define TURBULENCE(wavelength) ", 'wind': {'type': 'turbulence', 'strength': 6, 'wavelength': " #wavelength "}"
#define NOZZLE(rate) "'spread': 15, 'rate': " #rate ", 'speed': {'mean': 8, 'var': 1}, 'life': {'mean': 2, 'var': 0.5}"
#define SYSTEM(emitter, operators) "'emitters': {'e': {" emitter "}}, 'operators': {" operators "}"
#define EFFECT(system) "{'systems': {'s': {" system "}}}"
#define FOUNTAIN(rate, more) EFFECT(SYSTEM(NOZZLE(rate) ", 'size': 0.03", GRAVITY more))
#define VARIED                                                                                                         \
    ", 'size': {'mean': 0.2, 'var': 0.15}, 'color': '#808080', 'color_var': '#404040', 'angle': {'mean': 0, 'var': "   \
    "180}, 'spin': {'mean': 0, 'var': 400}, 'aspect': {'mean': 2, 'var': 1}, 'heat': {'mean': 0.5, 'var': 0.5}"

/* Bytes a particle a snapshot, once the flow is steady. Every particle is checked on the way. */
static double steady_cost(test_stream *stream) {
    double bytes = 0, particles = 0;
    test_stream_send(stream, 140);
    test_stream_follow(stream, 6);
    for (int i = 0; i < 6; i++) {
        test_stream_follow(stream, 1);
        bytes += (double)test_bytes_on_the_wire(&stream->frame);
        particles += mote_snapshot_particles(stream->decoder);
    }
    return bytes / particles;
}

static void assert_fountain_cost(const char *json, double limit) {
    test_stream stream = test_stream_create(json);
    double cost = steady_cost(&stream);
    print_message("%.3f bytes a particle a snapshot\n", cost);
    assert_in_range(mote_snapshot_particles(stream.decoder), 99000, 101000);
    assert_true(cost <= limit);
    test_stream_destroy(&stream);
}

static void the_fountain_costs_a_quarter_of_a_byte(void **state) {
    (void)state;
    assert_fountain_cost(FOUNTAIN(50000, ""), 0.25);
}

static void bouncing_costs_about_half_a_byte(void **state) {
    (void)state;
    assert_fountain_cost(FOUNTAIN(50000, FLOOR), 0.55);
}

static void turbulence_costs_under_two_bytes(void **state) {
    (void)state;
    assert_fountain_cost(FOUNTAIN(50000, TURBULENCE(1)), 2);
    assert_fountain_cost(FOUNTAIN(50000, TURBULENCE(2)), 1.4);
}

static void coasting_resting_and_dying_of_age_cost_nothing(void **state) {
    (void)state;
    const char *scenes[] = {
        EFFECT(SYSTEM("'bursts': {'b': {'count': 5000}}, 'spread': 180, 'life': {'mean': 0.5, 'var': 0.4}", GRAVITY)),
        EFFECT(SYSTEM("'bursts': {'b': {'count': 5000}}, 'life': 60, 'speed': 0, "
                      "'shape': {'type': 'box', 'size': [9, 0.01, 9], 'center': [0, 0.02, 0]}",
                      GRAVITY ", 'floor': {'type': 'collide', 'shape': {'type': 'plane'}, 'bounce': 0}")),
    };
    for (size_t k = 0; k < MOTE_COUNT_OF(scenes); k++) {
        test_stream stream = test_stream_create(scenes[k]);
        test_stream_follow(&stream, 4);
        uint32_t bytes = 0;
        for (int i = 0; i < 20; i++) {
            test_stream_follow(&stream, 1);
            bytes += stream.frame.size;
        }
        assert_in_range(bytes, 1, 20 * 40);
        test_stream_destroy(&stream);
    }
}

static void every_preset_is_followed(void **state) {
    (void)state;
    mote_preset preset;
    uint32_t index = 0;
    for (; mote_preset_at(index, &preset); index++) {
        test_stream stream = test_stream_create(preset.name);
        test_stream_send(&stream, 90);
        test_stream_follow(&stream, 8);
        test_stream_destroy(&stream);
    }
    assert_true(index > 0);
}

/* These cover every shape, operator and rule, so one that changes a channel the codec takes for fixed fails here. */
static void every_test_scene_is_followed(void **state) {
    (void)state;
    glob_t files;
    assert_int_equal(glob("tests/scenes/*.json", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        static char json[1 << 16];
        FILE *file = fopen(files.gl_pathv[i], "rb");
        assert_non_null(file);
        json[fread(json, 1, sizeof json - 1, file)] = 0;
        fclose(file);
        test_stream stream = test_stream_create(json);
        test_stream_follow(&stream, 60);
        test_stream_destroy(&stream);
    }
    globfree(&files);
}

static void the_bound_holds_at_any_place_and_precision(void **state) {
    (void)state;
    const mote_field *precision = mote_type_field(&mote_scene_type, "precision");
    const double precisions[] = {precision->min, 0.001, precision->max}, places[] = {0, 900, 20000, -999000};
    const char *operators[] = {GRAVITY FLOOR, GRAVITY TURBULENCE(1)};
    for (size_t i = 0; i < MOTE_COUNT_OF(precisions) * MOTE_COUNT_OF(places) * 2; i++) {
        char json[1024];
        double place = places[i / 2 % MOTE_COUNT_OF(places)];
        snprintf(json, sizeof json,
                 "{'precision': %g, 'effects': {'f': {'position': [%g, 1, %g], 'systems': {'s': {" SYSTEM(NOZZLE(200),
                                                                                                          "%s") "}}}}}",
                 precisions[i / 2 / MOTE_COUNT_OF(places)], place, -place, operators[i % 2]);
        test_stream stream = test_stream_create(json);
        test_stream_follow(&stream, 60);
        test_stream_destroy(&stream);
    }
}

static void the_bound_holds_under_the_fiercest_forces(void **state) {
    (void)state;
    const char *scenes[] = {
        EFFECT(SYSTEM(NOZZLE(300), "'g': {'type': 'force', 'acceleration': [9000, -9000, 1]}" FLOOR)),
        EFFECT(SYSTEM(NOZZLE(300), "'d': {'type': 'drag', 'rate': 900}, 'g': {'type': 'force'}" TURBULENCE(0.01))),
        EFFECT(SYSTEM("'rate': 3000, 'spread': 180, 'speed': 9000, 'life': {'mean': 0.05, 'var': 0.05}", "")),
        EFFECT(SYSTEM("'rate': 100, 'life': 86400", "")),
    };
    for (size_t k = 0; k < MOTE_COUNT_OF(scenes); k++) {
        test_stream stream = test_stream_create(scenes[k]);
        test_stream_follow(&stream, 60);
        test_stream_destroy(&stream);
    }
}

static void the_viewer_follows_any_edits_at_any_rate(void **state) {
    (void)state;
    static const char *const requests[][3] = {
        {"PUT", "/effects/effect/position", "[50000, 3, -2]"},
        {"PUT", "/effects/effect/position?over=0.5", "[1, 1, 0]"},
        {"PUT", "/effects/effect/rotation?over=1", "[10, 170, 80]"},
        {"PUT", "/effects/effect/scale?over=0.3", "3"},
        {"PUT", "/effects/effect/scale", "0.5"},
        {"PUT", "/effects/effect/tint", "'#ff8000'"},
        {"PUT", "/effects/effect/systems/s/space", "'local'"},
        {"PUT", "/effects/effect/systems/s/space", "'world'"},
        {"PUT", "/effects/effect/systems/s/emitters/e", "{" NOZZLE(700) VARIED "}"},
        {"PUT", "/effects/effect/systems/s/emitters/e", "{'rate': 400, 'size': 2, 'color': '#123456', 'life': 0.33}"},
        {"PUT", "/effects/effect/systems/s/operators", "{" GRAVITY TURBULENCE(1) "}"},
        {"PUT", "/effects/effect/systems/s/operators", "{" GRAVITY FLOOR "}"},
        {"PUT", "/effects/effect/systems/s/operators/g/acceleration?over=1", "[4, 2, 0]"},
        {"PUT", "/effects/effect/systems/a", "{" SYSTEM("'rate': 30", "") "}"},
        {"PATCH", "/effects/effect/systems", "{'a': null}"},
        {"PUT", "/effects/effect/systems/s/operators/floor", "{'type': 'collide', 'energy_loss': 0.3}"},
        {"PUT", "/precision", "0.02"},
        {"PUT", "/precision", "0.0005"},
        {"POST", "/effects/effect/burst", "{'count': 4500}"},
        {"POST", "/effects/effect/restart", NULL},
        {"POST", "/effects", EFFECT(SYSTEM("'bursts': {'b': {'count': 9}}, 'life': 0.2", ""))},
        {"POST", "/clear", NULL},
    };
    test_stream stream = test_stream_create(FOUNTAIN(500, ""));
    for (uint32_t round = 0; round < 600; round++) {
        const char *const *request = requests[mote_mix(1, round) % MOTE_COUNT_OF(requests)];
        if (mote_mix(2, round) % 3 == 0)
            test_world_request(&stream.source, request[0], request[1], request[2]);
        test_stream_send(&stream, mote_mix(3, round) % 4 ? MOTE_SNAPSHOT_TICKS : mote_mix(4, round) % 12);
        test_stream_check(&stream);
    }
    test_stream_destroy(&stream);
}

static void a_moving_local_system_does_not_stay_expensive(void **state) {
    (void)state;
    test_stream stream = test_stream_create(EFFECT("'space': 'local', " SYSTEM(NOZZLE(5000), GRAVITY)));
    test_world_request(&stream.source, "PUT", "/effects/effect/position?over=10", "[30, 0, 10]");
    assert_true(steady_cost(&stream) < 1.5);
    test_stream_destroy(&stream);
}

static void assert_same_description(test_stream *stream) {
    mote_buffer real = {0}, seen = {0};
    mote_scene stage = *mote_world_scene(stream->source.world);
    stage.effects = (mote_map){0};
    mote_encode_record(&real, &mote_scene_type, &stage, MOTE_WITH_DEFAULTS);
    mote_encode_record(&seen, &mote_scene_type, mote_snapshot_stage(stream->decoder), MOTE_WITH_DEFAULTS);
    const mote_field *look = mote_type_field(&mote_system_type, "look");
    mote_encode_item(&real, look, mote_world_view(stream->source.world, 0).look, MOTE_WITH_DEFAULTS);
    mote_encode_item(&seen, look, mote_snapshot_view(stream->decoder, 0, 0).look, MOTE_WITH_DEFAULTS);
    assert_int_equal(real.size, seen.size);
    assert_memory_equal(real.data, seen.data, real.size);
    mote_buffer_free(&real);
    mote_buffer_free(&seen);
}

static void looks_and_the_stage_travel_only_when_they_change(void **state) {
    (void)state;
    test_stream stream = test_stream_create(FOUNTAIN(0, ""));
    test_stream_follow(&stream, 2);
    assert_same_description(&stream);
    uint32_t revision = mote_snapshot_revision(stream.decoder);
    test_world_request(&stream.source, "PUT", "/effects/effect/position", "[1, 2, 3]");
    test_stream_follow(&stream, 1);
    assert_in_range(stream.frame.size, 1, 10);
    assert_int_equal(mote_snapshot_revision(stream.decoder), revision);

    const char *changes[][2] = {{"/title", "'Plaza'"}, {"/effects/effect/systems/s/look/size", "[[0, 1], [1, 4]]"}};
    for (size_t i = 0; i < MOTE_COUNT_OF(changes); i++) {
        test_world_request(&stream.source, "PUT", changes[i][0], changes[i][1]);
        test_stream_follow(&stream, 1);
        assert_same_description(&stream);
        assert_int_not_equal(mote_snapshot_revision(stream.decoder), revision);
        revision = mote_snapshot_revision(stream.decoder);
    }
    assert_string_equal(mote_snapshot_stage(stream.decoder)->title, "Plaza");
    test_world_request(&stream.source, "DELETE", "/effects/effect", NULL);
    test_stream_follow(&stream, 1);
    assert_int_not_equal(mote_snapshot_revision(stream.decoder), revision);
    test_stream_destroy(&stream);
}

static void assert_same_bits(mote_snapshot_decoder *a, mote_snapshot_decoder *b, double tick) {
    assert_int_equal(mote_snapshot_system_count(a), mote_snapshot_system_count(b));
    for (uint32_t index = 0; index < mote_snapshot_system_count(a); index++) {
        mote_view one = mote_snapshot_view(a, index, tick), other = mote_snapshot_view(b, index, tick);
        uint32_t count, other_count;
        test_channels *these = test_view_channels(&one, &count), *those = test_view_channels(&other, &other_count);
        assert_int_equal(count, other_count);
        assert_memory_equal(these, those, count * sizeof *these);
        free(these);
        free(those);
    }
}

static void a_joiner_sees_the_very_bits_that_an_old_viewer_does(void **state) {
    (void)state;
    const char *scenes[] = {FOUNTAIN(3000, FLOOR), EFFECT(SYSTEM(NOZZLE(3000) VARIED, GRAVITY TURBULENCE(2)))};
    for (size_t k = 0; k < 2 * MOTE_COUNT_OF(scenes); k++) {
        test_stream stream = test_stream_create(scenes[k / 2]);
        test_stream_follow(&stream, k % 2 ? 45 : 0);
        mote_buffer key = {0};
        mote_snapshot_put_key(stream.encoder, &key);
        mote_snapshot_decoder *joiner = mote_snapshot_decoder_create();
        assert_true(mote_snapshot_read_key(joiner, test_frame_payload(&key)));
        assert_int_equal(mote_snapshot_particles(joiner), mote_snapshot_particles(stream.decoder));
        for (int i = 0; i < 20; i++) {
            test_stream_follow(&stream, 1);
            assert_true(mote_snapshot_read(joiner, test_frame_payload(&stream.frame)));
            assert_same_bits(joiner, stream.decoder, (double)mote_snapshot_tick(joiner) - i % 4 * 0.9);
        }
        mote_snapshot_decoder_destroy(joiner);
        mote_buffer_free(&key);
        test_stream_destroy(&stream);
    }
}

typedef struct {
    double mean_error, worst_error, worst_speed_error;
    double lowest;
    uint32_t compared, missing, extra;
} likeness;

static void compare_by_id(const test_channels *real, uint32_t count, const mote_view *view, likeness *result) {
    uint32_t seen_count, found = 0, next = 0;
    test_channels *seen = test_view_channels(view, &seen_count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t j = next;
        while (j < seen_count && seen[j].channel[MOTE_ID].bits != real[i].channel[MOTE_ID].bits)
            j++;
        if (j == seen_count)
            continue;
        next = j + 1;
        found++;
        for (uint32_t axis = 0; axis < 3; axis++) {
            double error = fabsf(seen[j].channel[axis].number - real[i].channel[axis].number);
            double speed = fabsf(seen[j].channel[MOTE_VX + axis].number - real[i].channel[MOTE_VX + axis].number);
            result->mean_error += error / 3;
            result->worst_error = fmax(result->worst_error, error);
            result->worst_speed_error = fmax(result->worst_speed_error, speed);
        }
        result->lowest = fmin(result->lowest, seen[j].channel[MOTE_Y].number);
    }
    result->compared += found;
    result->missing += count - found;
    result->extra += seen_count - found;
    free(seen);
}

/* Compares the viewer with the world at the ticks that no snapshot carried. */
static likeness likeness_between_snapshots(const char *json) {
    likeness result = {0};
    test_stream stream = test_stream_create(json);
    test_stream_follow(&stream, 40);
    for (int round = 0; round < 20; round++) {
        test_channels *real[2];
        uint32_t count[2];
        for (int i = 0; i < 2; i++) {
            test_stream_run(&stream, 1);
            mote_view view = mote_world_view(stream.source.world, 0);
            real[i] = test_view_channels(&view, &count[i]);
        }
        test_stream_send(&stream, 1);
        for (int i = 0; i < 2; i++) {
            mote_view view = mote_snapshot_view(stream.decoder, 0, (double)mote_snapshot_tick(stream.decoder) - 2 + i);
            compare_by_id(real[i], count[i], &view, &result);
            free(real[i]);
        }
    }
    test_stream_destroy(&stream);
    result.mean_error /= result.compared;
    print_message("mean %.2f mm, worst %.2f mm, %.3f m/s, lowest %.2f mm\n", result.mean_error * 1e3,
                  result.worst_error * 1e3, result.worst_speed_error, result.lowest * 1e3);
    assert_int_equal(result.missing, 0);
    assert_int_equal(result.extra, 0);
    return result;
}

/* Straight lines would be off by g t^2 / 9 = 2.7 mm here. */
static void between_snapshots_particles_are_born_fly_and_die_as_in_the_world(void **state) {
    (void)state;
    likeness result = likeness_between_snapshots(FOUNTAIN(1000, ""));
    assert_true(result.worst_error < 0.0013);
    assert_true(result.worst_speed_error < 0.05);
    assert_true(likeness_between_snapshots(FOUNTAIN(1000, TURBULENCE(2))).mean_error < 0.001);
}

static void between_snapshots_none_sinks_through_the_floor(void **state) {
    (void)state;
    likeness result = likeness_between_snapshots(FOUNTAIN(1000, FLOOR));
    assert_true(result.mean_error < 0.001);
    assert_true(result.lowest > -0.002);
    assert_true(likeness_between_snapshots(FOUNTAIN(1000, FLOOR TURBULENCE(2))).lowest > -0.002);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fountain_costs_a_quarter_of_a_byte),
        cmocka_unit_test(bouncing_costs_about_half_a_byte),
        cmocka_unit_test(turbulence_costs_under_two_bytes),
        cmocka_unit_test(coasting_resting_and_dying_of_age_cost_nothing),
        cmocka_unit_test(every_preset_is_followed),
        cmocka_unit_test(every_test_scene_is_followed),
        cmocka_unit_test(the_bound_holds_at_any_place_and_precision),
        cmocka_unit_test(the_bound_holds_under_the_fiercest_forces),
        cmocka_unit_test(the_viewer_follows_any_edits_at_any_rate),
        cmocka_unit_test(a_moving_local_system_does_not_stay_expensive),
        cmocka_unit_test(looks_and_the_stage_travel_only_when_they_change),
        cmocka_unit_test(a_joiner_sees_the_very_bits_that_an_old_viewer_does),
        cmocka_unit_test(between_snapshots_particles_are_born_fly_and_die_as_in_the_world),
        cmocka_unit_test(between_snapshots_none_sinks_through_the_floor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
