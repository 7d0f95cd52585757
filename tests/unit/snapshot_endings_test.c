/* Particles that are born or die between two snapshots, against the world at each of those ticks. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "tests/support/snapshots.h"

#define GRAVITY "'g': {'type': 'force', 'acceleration': [0, -9.81, 0]}"
#define FLOOR ", 'floor': {'type': 'collide', 'shape': {'type': 'plane'}, 'bounce': 0.6}"
#define WIND ", 'wind': {'type': 'turbulence', 'strength': 6}"
#define DOWN(height)                                                                                                   \
    "'shape': {'type': 'point', 'center': [0, " #height ", 0]}, 'direction': [0, -1, 0], 'spread': 30, 'speed': 10, "
#define KILL(chance) ", 'rules': {'r': {'when': {'type': 'collision'}, 'do': 'kill', 'chance': " #chance "}}"
#define EFFECT(emitter, operators, more)                                                                               \
    "{'systems': {'s': {'emitters': {'e': {" emitter "}}, 'operators': {" operators "}" more "}}}"
#define FLASH                                                                                                          \
    EFFECT("'bursts': {'b': {'count': 20}}, 'life': 0.03, 'spread': 180, 'color': '#ff8000', 'heat': 1", GRAVITY,      \
           ", 'look': {'type': 'solid'}")
#define LONGEST_SPAN 12
#define MOST_SYSTEMS 16

typedef struct {
    uint32_t serial, count;
    test_channels *particles;
} system_at_tick;

typedef struct {
    uint32_t real, missing, extra, unordered, dying;
    double worst, lowest; /* of those that die before the next snapshot */
    double lowest_young;  /* of those born since the last */
} likeness;

static const test_channels *find(const test_channels *all, uint32_t count, const test_channels *wanted) {
    for (uint32_t i = 0; i < count; i++)
        if (all[i].channel[MOTE_ID].bits == wanted->channel[MOTE_ID].bits)
            return &all[i];
    return NULL;
}

static system_at_tick seen_at(mote_snapshot_decoder *decoder, uint32_t serial, double tick) {
    system_at_tick seen = {serial, 0, NULL};
    for (uint32_t i = 0; i < mote_snapshot_system_count(decoder); i++) {
        mote_view view = mote_snapshot_view(decoder, i, tick);
        if (view.serial == serial)
            seen.particles = test_view_channels(&view, &seen.count);
    }
    return seen;
}

static void compare(mote_snapshot_decoder *decoder, const system_at_tick *real, double previous, double tick,
                    likeness *result) {
    system_at_tick seen = seen_at(decoder, real->serial, tick);
    system_at_tick lasting = seen_at(decoder, real->serial, (double)mote_snapshot_tick(decoder));
    uint32_t found = 0;
    for (uint32_t i = 0; i < real->count; i++) {
        const test_channels *own = &real->particles[i], *copy = find(seen.particles, seen.count, own);
        if (!copy)
            continue;
        result->unordered += copy != &seen.particles[found++];
        if (own->channel[MOTE_AGE].number < tick - previous)
            result->lowest_young = fmin(result->lowest_young, copy->channel[MOTE_Y].number);
        if (find(lasting.particles, lasting.count, own))
            continue;
        result->dying++;
        assert_int_equal(copy->channel[MOTE_COLOR].bits, own->channel[MOTE_COLOR].bits);
        assert_true(fabsf(copy->channel[MOTE_AGE].number - own->channel[MOTE_AGE].number) < 0.005);
        assert_true(fabsf(copy->channel[MOTE_LIFE].number - own->channel[MOTE_LIFE].number) < 0.251);
        assert_true(fabsf(copy->channel[MOTE_HEAT].number - own->channel[MOTE_HEAT].number) < 0.002);
        result->lowest = fmin(result->lowest, copy->channel[MOTE_Y].number);
        for (uint32_t axis = 0; axis < 3; axis++)
            result->worst = fmax(result->worst, fabsf(copy->channel[axis].number - own->channel[axis].number));
    }
    result->real += real->count;
    result->missing += real->count - found;
    result->extra += seen.count - found;
    free(seen.particles);
    free(lasting.particles);
}

/* Runs up to the next snapshot, and compares each tick on the way. */
static void follow(test_stream *stream, uint32_t span, likeness *result) {
    system_at_tick real[LONGEST_SPAN][MOST_SYSTEMS];
    uint32_t counts[LONGEST_SPAN];
    uint64_t first = mote_world_tick(stream->source.world) + 1;
    for (uint32_t tick = 0; tick < span; tick++) {
        test_stream_run(stream, 1);
        counts[tick] = mote_world_system_count(stream->source.world);
        assert_in_range(counts[tick], 0, MOST_SYSTEMS);
        for (uint32_t i = 0; i < counts[tick]; i++) {
            mote_view view = mote_world_view(stream->source.world, i);
            real[tick][i].serial = view.serial;
            real[tick][i].particles = test_view_channels(&view, &real[tick][i].count);
        }
    }
    test_stream_send(stream, 0);
    for (uint32_t tick = 0; tick < span; tick++)
        for (uint32_t i = 0; i < counts[tick]; i++) {
            compare(stream->decoder, &real[tick][i], (double)(first - 1), (double)(first + tick), result);
            free(real[tick][i].particles);
        }
}

static test_stream start(const char *json, uint32_t tier) {
    test_stream stream = test_stream_create(json);
    mote_snapshot_encoder_set_tier(stream.encoder, tier);
    test_stream_send(&stream, 0);
    return stream;
}

/* Distances come out in units of the tier's precision. */
static likeness likeness_of(const char *json, uint32_t tier) {
    likeness result = {0};
    test_stream stream = start(json, tier);
    while (mote_world_tick(stream.source.world) < 120)
        follow(&stream, mote_tier_numbered(tier).ticks, &result);
    test_stream_destroy(&stream);
    result.worst /= 0.001 * mote_tier_numbered(tier).coarseness;
    result.lowest /= 0.001 * mote_tier_numbered(tier).coarseness;
    result.lowest_young /= 0.001 * mote_tier_numbered(tier).coarseness;
    print_message("tier %u: %u dying of %u, worst %.2f, lowest %.2f, young %.2f\n", tier, result.dying, result.real,
                  result.worst, result.lowest, result.lowest_young);
    assert_true(result.dying > 0);
    assert_int_equal(result.missing, 0);
    assert_int_equal(result.extra, 0);
    return result;
}

static void brief_particles_show_at_every_tick_that_they_live(void **state) {
    (void)state;
    const char *scenes[] = {
        EFFECT("'bursts': {'b': {'count': 30, 'every': 0.2}}, 'life': 0.03, 'spread': 180, 'speed': 8", GRAVITY, ""),
        EFFECT("'rate': 700, 'life': {'mean': 0.12, 'var': 0.12}, 'spread': 180, 'speed': 8, 'color': '#808080', "
               "'color_var': '#404040', 'heat': {'mean': 0.5, 'var': 0.5}",
               GRAVITY, ""),
        ("{'rotation': [20, 70, 0], 'position': [3, 1, 0], 'scale': 2, 'systems': {'s': {'space': 'local', 'emitters': "
         "{'e': {'rate': 300, 'life': 0.04, 'speed': 3}}}}}"),
    };
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++)
        for (size_t i = 0; i < MOTE_COUNT_OF(scenes); i++) {
            likeness result = likeness_of(scenes[i], tier);
            assert_true(result.worst < 4);
            assert_int_equal(result.unordered, 0);
        }
}

/* These are born at the very end of a tick, which is at times a snapshot's. */
static void children_born_on_a_snapshot_show_once(void **state) {
    (void)state;
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++)
        likeness_of(
            "{'systems': {'a': {'emitters': {'e': {'bursts': {'b': {'count': 5, 'every': 0.11667}}, 'life': 0.25}}, "
            "'rules': {'r': {'when': {'type': 'death'}, 'do': 'spawn', 'into': 'b', 'count': 3}}}, "
            "'b': {'emitters': {'e': {'life': 0.03}}}}}",
            tier);
}

static void a_one_shot_that_is_over_between_two_snapshots_shows(void **state) {
    (void)state;
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++) {
        test_stream stream = start(EFFECT("'bursts': {'b': {'count': 3}}, 'life': 99", "", ""), tier);
        likeness result = {0};
        for (uint32_t round = 0; round < 12; round++) {
            test_world_request(&stream.source, "POST", "/effects", FLASH);
            if (round % 3 == 0)
                test_world_request(&stream.source, "POST", "/effects",
                                   EFFECT("'bursts': {'b': {'count': 9}}, 'life': 0.29", "", ""));
            follow(&stream, mote_tier_numbered(tier).ticks, &result);
        }
        uint32_t solids = 0;
        for (uint32_t i = 0; i < mote_snapshot_system_count(stream.decoder); i++)
            solids += strcmp(mote_looks.types[mote_snapshot_view(stream.decoder, i, 0).look->kind]->name, "solid") == 0;
        assert_int_equal(solids, 1);
        assert_true(result.dying >= 12 * 20);
        assert_int_equal(result.missing + result.extra, 0);
        test_stream_send(&stream, 30);
        test_stream_send(&stream, 1);
        assert_int_equal(mote_snapshot_system_count(stream.decoder), 1);
        test_stream_destroy(&stream);
    }
}

static void the_dying_stay_on_their_side_of_a_collider(void **state) {
    (void)state;
    const char *scenes[] = {
        EFFECT(DOWN(3) "'rate': 600, 'life': {'mean': 0.33, 'var': 0.1}", GRAVITY FLOOR, ""),
        EFFECT(DOWN(3) "'rate': 600, 'life': {'mean': 0.33, 'var': 0.1}", GRAVITY FLOOR WIND, ""),
        EFFECT(DOWN(3) "'rate': 600, 'life': 9", GRAVITY FLOOR, KILL(1)),
        EFFECT(DOWN(3) "'rate': 400, 'life': {'mean': 0.4, 'var': 0.2}", GRAVITY FLOOR WIND, KILL(0.5)),
        EFFECT(DOWN(0.25) "'rate': 600, 'life': 9", GRAVITY FLOOR, KILL(1)),
        EFFECT("'shape': {'type': 'point', 'center': [0, 0.1, 0]}, 'spread': 80, 'speed': 1, 'rate': 150, 'life': "
               "{'mean': 0.7, 'var': 0.4}",
               GRAVITY FLOOR WIND, ""),
    };
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++)
        for (size_t i = 0; i < MOTE_COUNT_OF(scenes); i++)
            assert_true(likeness_of(scenes[i], tier).lowest >= -1);
}

static void the_newborn_stay_on_their_side_of_a_collider(void **state) {
    (void)state;
    const char *scenes[] = {
        EFFECT(DOWN(0.25) "'rate': 310, 'life': 0.5", GRAVITY FLOOR, ""),
        EFFECT(DOWN(0.02) "'rate': 310, 'life': 0.5", GRAVITY FLOOR WIND, ""),
        EFFECT(DOWN(0.3) "'bursts': {'b': {'count': 30, 'every': 0.11667}}, 'life': 0.5", GRAVITY FLOOR, ""),
        EFFECT(DOWN(0.02) "'rate': 310, 'life': {'mean': 0.15, 'var': 0.1}", GRAVITY FLOOR WIND, ""),
        EFFECT("'shape': {'type': 'point', 'center': [0, 0.01, 0]}, 'speed': 0, 'rate': 150, 'life': 0.5",
               GRAVITY FLOOR, ""),
    };
    for (uint32_t tier = 0; tier < MOTE_TIERS; tier++)
        for (size_t i = 0; i < MOTE_COUNT_OF(scenes); i++)
            assert_true(likeness_of(scenes[i], tier).lowest_young >= -1);
}

static void brief_particles_far_out_are_in_their_place(void **state) {
    (void)state;
    const char *far = "{'position': [3000, 0, 0], 'systems': {'s': {'emitters': {'e': {'rate': 310, 'life': 0.03}}}}}";
    assert_true(likeness_of(far, 0).worst < 4);
}

static void the_cleared_do_not_fly_on_through_a_collider(void **state) {
    (void)state;
    test_stream stream = start(EFFECT(DOWN(3) "'rate': 600, 'life': 1", GRAVITY FLOOR, ""), 1);
    likeness result = {0};
    for (int i = 0; i < 8; i++)
        follow(&stream, 6, &result);
    test_world_request(&stream.source, "POST", "/clear", NULL);
    follow(&stream, 6, &result);
    assert_int_equal(result.missing + result.extra, 0);
    test_stream_destroy(&stream);
}

static void a_thinned_tier_thins_brief_particles_too(void **state) {
    (void)state;
    test_stream stream = start(EFFECT("'rate': 60000, 'life': 0.02", "", ""), 3);
    likeness result = {0};
    for (int i = 0; i < 4; i++)
        follow(&stream, 12, &result);
    assert_int_equal(result.extra, 0);
    assert_true(fabs(1 - (double)result.missing / result.real - 1 / 16.0) < 0.005);
    test_stream_destroy(&stream);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(brief_particles_show_at_every_tick_that_they_live),
        cmocka_unit_test(children_born_on_a_snapshot_show_once),
        cmocka_unit_test(a_one_shot_that_is_over_between_two_snapshots_shows),
        cmocka_unit_test(the_dying_stay_on_their_side_of_a_collider),
        cmocka_unit_test(the_newborn_stay_on_their_side_of_a_collider),
        cmocka_unit_test(brief_particles_far_out_are_in_their_place),
        cmocka_unit_test(the_cleared_do_not_fly_on_through_a_collider),
        cmocka_unit_test(a_thinned_tier_thins_brief_particles_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
