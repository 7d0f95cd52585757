/* An effect's `influences`, and what notifications say of a hit. */
#include "protocol/document/notice.h"
#include "protocol/document/presets.h"
#include "tests/support/broadcast.h"
#include "tests/support/documents.h"
#include "tests/support/particles.h"

#include <stdio.h>
#include <string.h>

#define ONE(more) "{'emitters': {'e': {'speed': 0, 'life': 100, 'bursts': {'b': {'count': 1}}}}" more "}"
#define SPECK(more) "'speck': {'systems': {'s': " ONE(more) "}}"
#define PUSH "'influences': {'push': {'type': 'force', 'acceleration': [0, 1, 0]}}"
#define BOARD "'influences': {'board': {'type': 'collide', 'bounce': 1, 'shape': {'type': 'box', 'size': [0.2, 9, 9]}}}"
#define SWEEP(seconds) "'path': {'keys': [[0, [-1.1, 0, 0]], [" seconds ", [0.9, 0, 0]]]}"

static void they_act_in_the_effects_frame_on_every_other_effect(void **state) {
    (void)state;
    test_world world = test_world_create(
        "{'effects': {" SPECK(
            "") ", 'far': {'position': [5000, 0, 0], 'rotation': [40, 50, 0], 'scale': 3, "
                "'systems': {'local': " ONE(
                    ", 'space': 'local'") "}}, "
                                          "'fan': {'rotation': [0, 0, 90], 'scale': 2, 'systems': {'own': " ONE(
                                              "") "}, " PUSH "}}}",
        NULL, NULL);
    test_world_run(&world, 60);
    assert_near(test_only_particle(&world, "s").vx, -2, 1e-4);
    assert_near(test_only_particle(&world, "local").vx, -2, 1e-4);
    assert_near(test_only_particle(&world, "local").speed, 2, 1e-4);
    assert_true(test_only_particle(&world, "own").speed == 0);
    test_world_destroy(&world);
}

static void they_last_until_it_stops_or_reaches_its_duration(void **state) {
    (void)state;
    const struct {
        const char *shot;
        double seconds;
    } cases[] = {{"{'systems': {}, " PUSH "}", 5},
                 {"{'duration': 0.5, 'systems': {'own': " ONE("") "}, " PUSH "}", 0.5},
                 {"{'parent': 'speck', 'duration': 60, 'systems': {}, " PUSH "}", 5.5}};
    for (size_t i = 0; i < MOTE_COUNT_OF(cases); i++) {
        test_world world = test_world_create("{'effects': {" SPECK("") "}}", NULL, NULL);
        test_world_request(&world, "POST", "/effects", cases[i].shot);
        test_world_run(&world, 330);
        test_world_request(&world, "POST", "/effects/speck/stop", NULL);
        test_world_run(&world, 30);
        assert_near(test_only_particle(&world, "s").vy, cases[i].seconds, 1e-3);
        assert_int_equal(mote_world_read_stats(world.world).one_shots, i == 1);
        test_world_destroy(&world);
    }
}

static void their_fields_take_formulas_and_eases(void **state) {
    (void)state;
    test_world world = test_world_create(
        "{'effects': {" SPECK("") ", 'fan': {'systems': {}, 'influences': {'a': {'type': 'force', 'acceleration': "
                                  "'=vec3(2 * time, 0, 0)'}, 'b': {'type': 'force', 'acceleration': [0, 0, 0]}}}}}",
        NULL, NULL);
    test_world_run(&world, 60);
    assert_near(test_only_particle(&world, "s").vx, 1, 0.02);
    test_world_request(&world, "PUT", "/effects/fan/influences/b/acceleration?over=1", "[0, 4, 0]");
    test_world_run(&world, 60);
    assert_near(test_only_particle(&world, "s").vy, 2, 0.04);
    /* A formula reads the fan's own params, and places in its frame. */
    test_world_request(&world, "PUT", "/effects/fan",
                       "{'position': [0, 0, 7], 'systems': {}, 'params': {'k': {'value': 0.5}}, "
                       "'influences': {'a': {'type': 'formula', 'velocity': '=-k * position'}}}");
    test_world_run(&world, 120);
    assert_near(test_only_particle(&world, "s").z, 7 - 7 * exp(-1), 1e-3);
    test_world_destroy(&world);
}

static void a_paddle_returns_twice_its_speed_without_a_new_revision(void **state) {
    (void)state;
    test_world world = test_world_create(
        "{'effects': {" SPECK("") ", 'paddle': {'systems': {}, " BOARD ", " SWEEP("0.2") "}}}", NULL, NULL);
    uint32_t revision = mote_world_revision(world.world);
    test_world_run(&world, 20);
    assert_near(test_only_particle(&world, "s").vx, 20, 0.01);
    assert_int_equal(mote_world_revision(world.world), revision);
    assert_true(mote_world_interruptions(world.world, 0).collides);
    test_world_destroy(&world);
}

static void a_paddle_that_jumps_gives_no_speed(void **state) {
    (void)state;
    test_world world =
        test_world_create("{'effects': {" SPECK("") ", 'paddle': {'systems': {}, " BOARD
                                                    ", 'path': {'keys': [[0.1, [-0.3, 0, 0]], [0.1, [0, 0, 0]]]}}}}",
                          NULL, NULL);
    test_world_run(&world, 20);
    test_world_request(&world, "PUT", "/effects/paddle/position", "[0.3, 0, 0]");
    test_world_run(&world, 2);
    assert_near(test_only_particle(&world, "s").x, 0.4, 0.01);
    assert_near(test_only_particle(&world, "s").speed, 0, 1e-3);
    test_world_destroy(&world);
}

#define GROUP(interaction, count, more)                                                                                \
    "{'effects': {'group': {'systems': {'s': {'interaction': " interaction ", 'emitters': {'e': {'speed': 0, "         \
    "'life': 100, 'shape': {'type': 'box', 'size': [0.4, 0.4, 0.4]}, 'bursts': {'b': {'count': " count "}}}}" more     \
    "}}}, 'paddle': {'systems': {}, " BOARD ", " SWEEP("0.5") "}}}"
#define TELL ", 'rules': {'r': {'when': {'type': 'collision'}, 'do': 'notify'}}"

static void a_paddle_pushes_liquids_crowds_and_cloth_and_is_named(void **state) {
    (void)state;
    const char *const scenes[] = {GROUP("{'type': 'liquid'}", "20", TELL), GROUP("{'type': 'crowd'}", "20", TELL),
                                  GROUP("{'type': 'cloth', 'columns': 4, 'rows': 4}", "1", TELL)};
    for (size_t i = 0; i < MOTE_COUNT_OF(scenes); i++) {
        test_world world = test_world_create(scenes[i], NULL, NULL);
        uint32_t hits = 0, count;
        for (int tick = 0; tick < 30; tick++) {
            test_world_run(&world, 1);
            const mote_notification *told = mote_world_notifications(world.world, &count);
            for (; count; count--, told++, hits += told[-1].kind == MOTE_RULE_NOTIFIED)
                assert_true(told->kind != MOTE_RULE_NOTIFIED ||
                            (told->normal.x > 0.99f && strcmp(told->influencer, "paddle") == 0));
        }
        test_particles group = test_particles_of(&world, "s");
        assert_true(hits && group.count >= 16 && test_mean(group, p.x > 0.99) == 1);
        test_world_destroy(&world);
    }
}

static const char *first_notice(test_world *world) {
    static char text[MOTE_NOTICE_SIZE];
    for (int tick = 0; tick < 60; tick++) {
        test_world_run(world, 1);
        uint32_t count;
        const mote_notification *told = mote_world_notifications(world->world, &count);
        for (; count; count--, told++)
            if (told->kind == MOTE_RULE_NOTIFIED && mote_print_notice(told, 0, text))
                return text;
    }
    return "";
}

static void a_notification_names_the_particle_and_what_it_hit(void **state) {
    (void)state;
#define FALLS(shape)                                                                                                   \
    ", 'operators': {'g': {'type': 'force'}, 'a': {'type': 'collide', 'shape': {'type': 'sphere', 'center': [9, 9, "   \
    "9]}}, 'floor': {'type': 'collide', 'shape': " shape "}}"
    const char *const cases[][2] = {
        {"{'effects': {" SPECK(TELL FALLS("{'type': 'plane', 'center': [0, -1, 0], 'normal': [3, 4, 0]}")) "}}",
         "\"normal\":[0.6,0.8,0],\"hit\":{\"collider\":\"floor\"},"},
        {"{'props': {'table': {'type': 'box', 'position': [0, -2, 0]}}, 'effects': {" SPECK(
             TELL FALLS("{'type': 'props'}")) "}}",
         "\"normal\":[0,1,0],\"hit\":{\"collider\":\"floor\",\"prop\":\"table\"},"},
        {"{'effects': {" SPECK(TELL) ", 'paddle': {'systems': {}, " BOARD ", " SWEEP("1") "}}}",
         "\"normal\":[1,0,0],\"hit\":{\"collider\":\"board\",\"effect\":\"paddle\"},"},
        {"{'effects': {" SPECK(", 'rules': {'r': {'when': {'type': 'birth'}, 'do': 'notify'}}") "}}",
         "\"position\":[0,0,0],\"tick\""},
    };
    for (size_t i = 0; i < MOTE_COUNT_OF(cases); i++) {
        test_world world = test_world_create(cases[i][0], NULL, NULL);
        const char *text = first_notice(&world);
        if (!strstr(text, cases[i][1]) ||
            !strstr(text, test_format("\"particle\":%u,", test_only_particle(&world, "s").id)))
            fail_msg("%s", text);
        test_world_destroy(&world);
    }
}

#define RAIN                                                                                                           \
    "'rain': {'systems': {'s': {'emitters': {'e': {'shape': {'type': 'box'}, 'rate': 200, 'life': 2}}}}}, "            \
    "'hand': {'systems': {}}"

/* The server drops a finished one-shot at once, and a joiner only at the end of its replay. */
static void a_joiner_replays_influences_that_have_come_and_gone(void **state) {
    (void)state;
    test_broadcast show = test_broadcast_create(test_document("{'effects': {" RAIN "}}"), NULL);
    test_broadcast_run(&show, 50);
    test_broadcast_request(&show, "POST", "/effects",
                           "{'parent': 'hand', 'duration': 0.5, 'systems': {}, " BOARD ", " SWEEP("0.5") "}");
    test_broadcast_run(&show, 20);
    test_broadcast_join(&show);
    test_broadcast_run(&show, 20);
    test_broadcast_request(&show, "POST", "/effects/hand/restart", NULL);
    test_broadcast_request(&show, "PUT", "/effects/magnet",
                           "{'systems': {}, 'influences': {'m': {'type': 'attract'}}, " SWEEP("3") "}");
    test_broadcast_run(&show, 30);
    assert_int_equal(mote_history_measure_join(show.history, show.scene.world).key_framed, 0);
    test_broadcast_join(&show);
    test_broadcast_join_by_key_frames(&show);
    test_broadcast_run(&show, 20);
    test_broadcast_destroy(&show);
}

static void they_count_in_the_budget_for_the_particles_of_others(void **state) {
    (void)state;
    char dear[2048] = "{";
    for (int i = 0; i < 40; i++)
        snprintf(dear + strlen(dear), sizeof dear - strlen(dear), "'%d': {'type': 'curl_noise'}%s", i,
                 i < 39 ? "," : "}");
    mote_document document =
        test_document("{'effects': {'many': {'systems': {'s': {'emitters': {'e': {'rate': 1000000, 'life': 1}}}}}}}");
    const char *magnet = test_format("{'systems': {}, 'influences': %s}", dear);
    mote_context context = {.limits = mote_default_limits};
    mote_change change;
    mote_error error;
    assert_false(test_request(&document, "PUT", "/effects/magnet", magnet, &context, &change, &error));
    assert_non_null(strstr(error.detail, "fewer influences"));
    assert_false(test_request(&document, "POST", "/effects", magnet, &context, &change, &error));
    assert_non_null(strstr(error.detail, "fewer influences"));
    assert_true(test_request(&document, "PUT", "/effects/many/influences", dear, &context, &change, &error));
    mote_change_free(&change);
    const char *players = "{'presets': {'p': {'systems': {}, 'influences': {'m': {'type': 'attract'}}}}, 'play': "
                          "{'preset': 'p', 'max': %d}}";
    assert_true(test_request(&document, "PATCH", "", test_format(players, 2), &context, &change, &error));
    mote_change_free(&change);
    assert_false(test_request(&document, "PATCH", "", test_format(players, 200), &context, &change, &error));
    assert_non_null(strstr(error.detail, "fewer influences"));
    assert_refused(&document, "PUT", "/effects/many/influences/c",
                   "{'type': 'collide', 'shape': {'type': 'props', 'prop': 'x'}}", 422,
                   "/effects/many/influences/c/shape/prop", "no prop");
    mote_document_free(&document);
}

/* A trigger link may play any of them, and only a scene's author decides what may push its effects about. */
static void no_built_in_effect_has_any(void **state) {
    (void)state;
    mote_preset preset;
    for (uint32_t i = 0; mote_preset_at(i, &preset); i++)
        assert_true(preset.is_scene || !strstr(preset.text, "\"influences\""));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_act_in_the_effects_frame_on_every_other_effect),
        cmocka_unit_test(they_last_until_it_stops_or_reaches_its_duration),
        cmocka_unit_test(their_fields_take_formulas_and_eases),
        cmocka_unit_test(a_paddle_returns_twice_its_speed_without_a_new_revision),
        cmocka_unit_test(a_paddle_that_jumps_gives_no_speed),
        cmocka_unit_test(a_paddle_pushes_liquids_crowds_and_cloth_and_is_named),
        cmocka_unit_test(a_notification_names_the_particle_and_what_it_hit),
        cmocka_unit_test(a_joiner_replays_influences_that_have_come_and_gone),
        cmocka_unit_test(they_count_in_the_budget_for_the_particles_of_others),
        cmocka_unit_test(no_built_in_effect_has_any),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
