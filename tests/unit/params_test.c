/* Params, and formulas that are worked out once a tick. */
#include "engine/estimate/estimate.h"
#include "engine/world/state.h"
#include "tests/support/broadcast.h"
#include "tests/support/documents.h"
#include "tests/support/particles.h"

#define SYSTEM(fields, emitter) "'systems': {'s': {" fields "'emitters': {'e': {" emitter "}}}}"
#define EFFECT(fields, emitter) "{" fields SYSTEM("", emitter) "}"
#define POWER "'params': {'power': {'value': 0.5}}, "
#define EMITTER "/effects/effect/systems/s/emitters/e"
#define ONE "'speed': 0, 'life': 100, 'bursts': {'b': {}}"
#define SECONDS(count) ((count)*MOTE_TICK_RATE)

static const mote_effect *effect_named(const test_world *world, const char *name) {
    return mote_find_effect(world->world, name)->definition;
}

static uint64_t emitted_in(test_world *world, uint32_t ticks) {
    uint64_t before = mote_world_read_stats(world->world).emitted;
    test_world_run(world, ticks);
    return mote_world_read_stats(world->world).emitted - before;
}

static void a_bare_value_keeps_the_definition(void **state) {
    (void)state;
    mote_document document = test_document(
        "{'params': {'n': {'value': 2, 'max': 5}, 'v': {'type': 'vector', 'min': -1}, 'c': {'type': 'color'},"
        " 'who': {'type': 'text', 'max_length': 4}, 'aim': {'type': 'target'}, 'logo': {'type': 'image'}}}");
    test_write(&document, "PUT", "/params/n", "4");
    test_write(&document, "PATCH", "", "{'params': {'v': '1,2,3', 'c': 'FF0000', 'who': '=1/0', 'aim': 'boat'}}");
    assert_value(&document, "/params/n", "{'type': 'number', 'value': 4, 'max': 5}");
    assert_value(&document, "/params/v/value", "[1, 2, 3]");
    assert_value(&document, "/params/c/value", "'#ff0000'");
    assert_value(&document, "/params/who/value", "'=1/0'");
    assert_value(&document, "/params/aim/value", "'boat'");
    test_write(&document, "PUT", "/params/who", "'ありがと'");

    assert_refused(&document, "PUT", "/params/n", "6", 422, "/params/n/value", "above this param's \"max\", 5");
    assert_refused(&document, "PUT", "/params/n/max", "3", 422, "/params/n/value", "above");
    assert_refused(&document, "PUT", "/params/n/min", "7", 422, "/params/n/min", "above \"max\"");
    assert_refused(&document, "PUT", "/params/v", "[0, -2, 0]", 422, "/params/v/value", "below");
    assert_refused(&document, "PUT", "/params/who", "'Annie'", 422, "/params/who/value", "5 characters");
    assert_refused(&document, "PUT", "/params/n", "'=1'", 422, "/params/n/value", "formula");
    assert_refused(&document, "PUT", "/params/logo", "'glow'", 422, "/params/logo/value", "hash");
    assert_refused(&document, "PUT", "/params/woh", "'Ann'", 404, "/params/woh", "did you mean \"who\"");
    assert_refused(&document, "PATCH", "/params", "{'woh': 'Ann'}", 422, "/params/woh", "did you mean \"who\"");
    assert_refused(&document, "PUT", "/params/time", "{}", 422, "/params/time", "already means");
    assert_refused(&document, "PUT", "/params/a-b", "{}", 422, "/params/a-b", "cannot name");
    mote_document_free(&document);
}

static void a_mistake_has_its_place_column_and_nearest_name(void **state) {
    (void)state;
    mote_document document = test_document(EFFECT(POWER, "'rate': '=100 * power'"));
    static const struct {
        const char *path, *body, *pointer, *phrase;
        uint32_t column;
    } mistakes[] = {
        {EMITTER "/rate", "'=2 * powr'", EMITTER "/rate", "\"power\"", 6},
        {EMITTER "/rate", "{'mean': 1, 'var': '=powr'}", EMITTER "/rate/var", "\"power\"", 2},
        {"/effects/effect/position", "[0, '=1 + tme', 0]", "/effects/effect/position/1", "\"time\"", 6},
        {"/effects/effect/params/power", "{'type': 'text'}", EMITTER "/rate", "power", 8},
        {"/effects/effect/params", "{}", EMITTER "/rate", "power", 8},
        {"/effects/effect/duration", "'=time'", "/effects/effect/duration", "may not read time", 0},
        {"/effects/effect/systems/s/capacity", "'=9'", "/effects/effect/systems/s/capacity", "plain value", 0},
        {"/post/bloom", "'=1'", "/post/bloom", "only the fields of an effect", 0},
        {"/cues/c", "{'method': 'PUT', 'path': '/effects/effect/scale', 'body': '=  x'}", "/cues/c", "scale", 4},
    };
    for (size_t i = 0; i < MOTE_COUNT_OF(mistakes); i++) {
        mote_change change;
        mote_error error;
        assert_false(test_request(&document, "PUT", mistakes[i].path, mistakes[i].body, NULL, &change, &error));
        assert_error(&error, 422, mistakes[i].pointer, mistakes[i].phrase);
        assert_int_equal(error.column, mistakes[i].column);
    }
    mote_document_free(&document);
}

static void a_name_is_the_effects_then_its_parents_then_the_scenes(void **state) {
    (void)state;
    test_world world = test_world_create(
        "{'params': {'a': {'value': 0.1}, 'b': {'value': 0.2}, 'c': {'value': 0.3}}, 'effects': {"
        " 'top': {'params': {'a': {'value': 0.4}, 'b': {'value': 0.5}}, 'systems': {}},"
        " 'child': {'parent': 'top', 'params': {'a': {'value': 0.6}}, 'position': '=vec3(a, b, c)', 'systems': {}}}}",
        NULL, NULL);
    assert_memory_equal(&effect_named(&world, "child")->position, (&(mote_vec3){0.6f, 0.5f, 0.3f}), sizeof(mote_vec3));
    test_world_request(&world, "DELETE", "/effects/top/params/b", NULL);
    test_world_request(&world, "PUT", "/params/c", "1");
    assert_memory_equal(&effect_named(&world, "child")->position, (&(mote_vec3){0.6f, 0.2f, 1}), sizeof(mote_vec3));
    assert_refused(&world.document, "DELETE", "/params/c", NULL, 422, "/effects/child/position", "\"c\"");
    test_world_destroy(&world);
}

static void rates_and_counts_follow_their_params(void **state) {
    (void)state;
    test_world world = test_world_create(EFFECT(POWER, "'rate': '=50 + 4000 * power^2'"), NULL, NULL);
    assert_int_equal(emitted_in(&world, SECONDS(1)), 1050);
    test_world_request(&world, "PUT", "/effects/effect/params/power", "0");
    assert_int_equal(emitted_in(&world, SECONDS(1)), 50);
    /* The integral of the rate over the ease, which is sampled at the end of each tick. */
    test_world_request(&world, "PUT", "/effects/effect/params/power?over=2", "1");
    assert_near((double)emitted_in(&world, SECONDS(2)), 100 + 8000 / 3.0 + 4000 / 120.0, 2);
    test_world_request(&world, "PUT", EMITTER, "{'bursts': {'b': {'every': 1, 'count': '=power * 9 + 0.6'}}}");
    assert_int_equal(emitted_in(&world, SECONDS(1)), 10);
    test_world_destroy(&world);
}

static void an_operator_follows_the_time(void **state) {
    (void)state;
    test_particle p =
        test_particles_after(
            "{" SYSTEM("'operators': {'f': {'type': 'force', 'acceleration': ['=6 * time', 0, 0]}},", ONE) "}",
            SECONDS(2), NULL)
            .at[0];
    assert_near(p.x, 8, 0.15); /* x = t^3 */
    p = test_particles_after(
            "{'params': {'g': {'value': 1}}, 'operators': {'f': {'type': 'force', 'acceleration': '=vec3(0, g, 0)'}},"
            " 'effects': {'a': " EFFECT("", ONE) "}}",
            SECONDS(2), NULL)
            .at[0];
    assert_near(p.y, 2, 1e-3);
}

static void results_are_finite_and_in_range(void **state) {
    (void)state;
    test_world world =
        test_world_create(EFFECT(POWER "'position': '=vec3(1 / (power - 0.5), 1e30, 2)', 'scale': '=-power',"
                                       " 'tint': '=vec3(4 * power, -1, power)',",
                                 ""),
                          NULL, NULL);
    const mote_effect *effect = effect_named(&world, "effect");
    assert_memory_equal(&effect->position, (&(mote_vec3){0, MOTE_MAX_METERS, 2}), sizeof(mote_vec3));
    assert_memory_equal(&effect->tint, (&(mote_color){1, 0, 0.5f, 1}), sizeof(mote_color));
    assert_true(effect->scale == (float)MOTE_MIN_SCALE);
    test_world_destroy(&world);
}

static void an_ease_to_or_from_a_formula_jumps(void **state) {
    (void)state;
    test_world world = test_world_create(EFFECT(POWER, ""), NULL, NULL);
    test_world_request(&world, "PUT", "/effects/effect/scale?over=10", "5");
    test_world_request(&world, "PUT", "/effects/effect/scale?over=10", "'=6 * power'");
    test_world_run(&world, 2);
    assert_true(effect_named(&world, "effect")->scale == 3);
    test_world_request(&world, "PUT", "/effects/effect?over=10", EFFECT("'scale': 7, 'intensity': 11,", ""));
    test_world_run(&world, SECONDS(1));
    assert_true(effect_named(&world, "effect")->scale == 7 && effect_named(&world, "effect")->intensity == 2);
    test_world_destroy(&world);
}

static void a_loop_puts_back_formulas_and_params_that_cues_changed(void **state) {
    (void)state;
    test_world world = test_world_create(
        "{" POWER "'loop': 3, 'effects': {'a': " EFFECT(
            "", "'rate': '=120 * power'") "}, 'cues': {"
                                          " 'p': {'at': 1, 'method': 'PUT', 'path': '/params/power', 'body': 1},"
                                          " 'r': {'at': 2, 'method': 'PUT', 'path': "
                                          "'/effects/a/systems/s/emitters/e/rate', 'body': 7}}}",
        NULL, NULL);
    static const uint64_t expected[] = {60, 120, 7, 60, 120, 7};
    for (size_t second = 0; second < MOTE_COUNT_OF(expected); second++)
        assert_int_equal(emitted_in(&world, SECONDS(1)), expected[second]);
    test_world_destroy(&world);
}

static void prewarming_and_restarts_keep_the_effects_time(void **state) {
    (void)state;
#define MOVING                                                                                                         \
    "'position': '=vec3(time, 0, 0)', " SYSTEM("", "'rate': '=min(60 * time, 500)', 'speed': 0, 'life': 9") "}"
    test_world played = test_world_create("{" MOVING, NULL, NULL);
    test_world warmed = test_world_create("{" POWER "'prewarm': '=4 * power', " MOVING, NULL, NULL);
    test_world_run(&played, SECONDS(3));
    for (int round = 0; round < 2; round++) {
        test_world_run(&warmed, SECONDS(1));
        test_particles want = test_particles_of(&played, NULL), got = test_particles_of(&warmed, NULL);
        assert_int_equal(got.count, want.count);
        assert_near(test_mean(got, p.x), test_mean(want, p.x), 1e-4);
        assert_near(test_mean(got, p.x), 2, 0.02); /* the mean of t, weighted by t, over 3 s */
        test_world_request(&warmed, "POST", "/effects/effect/restart", NULL);
    }
    test_world_destroy(&played);
    test_world_destroy(&warmed);
}

#define CHASE                                                                                                          \
    "{'params': {'aim': {'type': 'target', 'value': 'boat'}}, 'effects': {"                                            \
    " 'boat': {'position': '=vec3(time, 0, 0)', 'duration': 3, 'systems': {}},"                                        \
    " 'gull': {'position': '=aim + vec3(0, 1, 0)', 'systems': {}},"                                                    \
    " 'gun': {'position': [0, 0, 4], 'rotation': [0, 90, 0], 'scale': 2, " SYSTEM(                                     \
        "", "'rate': 9, 'direction': '=aim'") "}}}"

static mote_vec3 aim_of_gun(const test_world *world) {
    return mote_find_effect(world->world, "gun")->systems[0].emitters[0].definition->direction.vector;
}

static void a_target_follows_in_the_fields_frame_and_holds_the_last_place(void **state) {
    (void)state;
    test_world world = test_world_create(CHASE, NULL, NULL), sleeper = test_world_create(CHASE, NULL, NULL);
    test_world_run(&world, SECONDS(2));
    /* The gun's +X is the world's -Z, and its +Z the world's +X. */
    assert_near(aim_of_gun(&world).x, 2, 1e-5);
    assert_near(aim_of_gun(&world).z, 1, 1e-5);
    assert_near(effect_named(&world, "gull")->position.x, 2 - 1.0 / MOTE_TICK_RATE, 1e-5);
    test_world_run(&world, SECONDS(3));
    assert_near(effect_named(&world, "gull")->position.x, 3, 1e-5);
    test_world_request(&world, "DELETE", "/effects/boat", NULL);
    test_world_run(&world, 5);
    assert_near(aim_of_gun(&world).z, 1.5, 1e-5);
    assert_true(mote_world_wake(sleeper.world, (uint64_t)SECONDS(86400) * 30, NULL, NULL));
    assert_near(aim_of_gun(&sleeper).z, 1.5, 1e-5);
    test_world_destroy(&world);
    test_world_destroy(&sleeper);
}

static void late_joiners_follow_a_one_shot_whose_particles_are_gone(void **state) {
    (void)state;
    test_broadcast broadcast = test_broadcast_create(test_document(CHASE), NULL);
    const mote_world *world = broadcast.scene.world;
    test_broadcast_request(&broadcast, "POST", "/effects",
                           EFFECT("'position': '=vec3(0, time, 0)',", "'life': 0.1, 'bursts': {'b': {}}"));
    test_broadcast_request(&broadcast, "PUT", "/params/aim", test_format("'%s'", world->one_shots.items[0].name));
    for (int second = 0; second < 7; second++) {
        test_broadcast_run(&broadcast, SECONDS(1));
        test_broadcast_join(&broadcast);
    }
    assert_near(effect_named(&broadcast.scene, "gull")->position.y, 1 + MOTE_ONE_SHOT_DURATION, 1e-5);
    assert_int_equal(world->one_shots.count, 0);
    test_broadcast_destroy(&broadcast);
}

static void a_param_rebuilds_only_what_reads_it(void **state) {
    (void)state;
#define DRAGGED(drag) "{" SYSTEM("'operators': {'d': {'type': 'drag', 'rate': " drag "}},", "'rate': 9") "}"
    test_world world = test_world_create("{'params': {'p': {}, 'q': {}}, 'effects': {'a': " DRAGGED(
                                             "'=p'") ", 'b': " DRAGGED("'=q'") ", 'c': " DRAGGED("1") "}}",
                                         NULL, NULL);
    test_world_run(&world, 2);
    uint32_t revision = mote_world_revision(world.world);
    test_world_request(&world, "PUT", "/params/p", "0.5");
    for (uint32_t i = 0; i < 3; i++)
        assert_int_equal(mote_is_planned(world.world, world.world->systems[i].effect, world.world->systems[i].system),
                         i != 0);
    test_world_request(&world, "PUT", "/params/q?over=1", "1");
    test_world_run(&world, SECONDS(1) / 2);
    assert_true(mote_world_view(world.world, 0).drag == 0.5f && mote_world_view(world.world, 1).drag == 0.5f);
    assert_int_equal(mote_world_revision(world.world), revision);
    test_world_request(&world, "PUT", "/effects/c/systems/s/look/brightness", "'=p'");
    revision = mote_world_revision(world.world);
    test_world_request(&world, "PUT", "/params/p", "0.25");
    assert_int_not_equal(mote_world_revision(world.world), revision);
    test_world_destroy(&world);
}

static void budgets_cover_the_whole_range_of_a_param(void **state) {
    (void)state;
    mote_document document = test_document(EFFECT(POWER, "'rate': '=1000 * power', 'life': '=2 + sin(time)'"));
    assert_near(document.peak.particles, 3000, 1);
    assert_refused(&document, "PUT", "/effects/effect/params/power/max", "1e4", 422, "/effects/effect",
                   "over the budget");
    assert_refused(&document, "PUT", EMITTER "/rate", "'=time'", 422, "/effects/effect/systems/s", "capacity");
    assert_refused(&document, "PUT", EMITTER "/life", "'=1 / power'", 422, "/effects/effect/systems/s", "capacity");
    assert_refused(&document, "PUT", EMITTER "/bursts/b", "{'count': '=time'}", 422, "/effects/effect/systems/s",
                   "capacity");
    test_write(&document, "PATCH", "/effects/effect", "{'duration': 10, " SYSTEM("", "'rate': '=10 * time'") "}");
    assert_near(document.peak.particles, 300, 1);
    test_write(&document, "PATCH", "/effects/effect", "{'duration': null, 'systems': {'s': {'capacity': 77}}}");
    assert_near(document.peak.particles, 77, 0);
    mote_document_free(&document);
}

/* Rules and the burst action give birth after the duration. */
static void a_duration_does_not_bound_a_life(void **state) {
    (void)state;
    mote_document document = test_document(EFFECT("'duration': 1,", "'rate': 10"));
    assert_refused(&document, "PUT", EMITTER "/life", "'=1 + time'", 422, "/effects/effect/systems/s", "capacity");
    test_write(&document, "PUT", EMITTER "/life", "'=min(1 + time, 30)'");
    assert_near(mote_estimate_effect(document.scene, document.scene->effects.entries[0].item.value).lifetime, 30, 0);
    mote_document_free(&document);
}

static void a_share_of_a_burst_and_a_constant_need_no_capacity(void **state) {
    (void)state;
    mote_document document =
        test_document(EFFECT(POWER, "'bursts': {'b': {'count': 500}}, 'life': '=1 + 4 * power * index / count'"));
    assert_near(mote_estimate_effect(document.scene, document.scene->effects.entries[0].item.value).lifetime, 5, 0.01);
    /* In births by rate, the count is 1 and the index grows for ever. */
    assert_refused(&document, "PUT", EMITTER "/rate", "1", 422, "/effects/effect/systems/s", "capacity");
    test_write(&document, "PUT", EMITTER, "{'rate': '=1 / 0'}");
    assert_near(document.peak.particles, 0, 0);
    mote_document_free(&document);
}

static void a_one_shot_takes_params_from_its_query(void **state) {
    (void)state;
    test_world world = test_world_create("{'params': {'wind': {'value': 1}}, 'presets': {'gift': " EFFECT(
                                             POWER "'duration': '=power + wind',", "'rate': '=600 * power'") "}}",
                                         NULL, NULL);
    test_world_request(&world, "POST", "/effects?preset=gift&params.power=1", NULL);
    /* Its duration was settled when it began. */
    test_world_request(&world, "PUT", "/params/wind", "0");
    assert_int_equal(emitted_in(&world, SECONDS(4)), 1200);
    assert_refused(&world.document, "POST", "/effects?preset=gift&params.power=2", NULL, 422, "/params/power/value",
                   "above");
    assert_refused(&world.document, "POST", "/effects?preset=gift&params.pwer=1", NULL, 422, "/params/pwer",
                   "\"power\"");
    assert_refused(&world.document, "DELETE", "/params/wind", NULL, 422, "/presets/gift/duration", "wind");
    test_world_destroy(&world);
}

static void a_one_shot_keeps_the_params_of_a_parent_that_goes(void **state) {
    (void)state;
    test_world world = test_world_create("{'effects': {'boat': {" POWER "'systems': {}}}}", NULL, NULL);
    test_world_request(&world, "POST", "/effects", EFFECT("'parent': 'boat',", "'rate': '=100 * power'"));
    test_world_request(&world, "PUT", "/effects/boat/params/power", "0.8");
    test_world_request(&world, "DELETE", "/effects/boat", NULL);
    assert_int_equal(emitted_in(&world, SECONDS(1)), 80);
    test_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bare_value_keeps_the_definition),
        cmocka_unit_test(a_mistake_has_its_place_column_and_nearest_name),
        cmocka_unit_test(a_name_is_the_effects_then_its_parents_then_the_scenes),
        cmocka_unit_test(rates_and_counts_follow_their_params),
        cmocka_unit_test(an_operator_follows_the_time),
        cmocka_unit_test(results_are_finite_and_in_range),
        cmocka_unit_test(an_ease_to_or_from_a_formula_jumps),
        cmocka_unit_test(a_loop_puts_back_formulas_and_params_that_cues_changed),
        cmocka_unit_test(prewarming_and_restarts_keep_the_effects_time),
        cmocka_unit_test(a_target_follows_in_the_fields_frame_and_holds_the_last_place),
        cmocka_unit_test(late_joiners_follow_a_one_shot_whose_particles_are_gone),
        cmocka_unit_test(a_param_rebuilds_only_what_reads_it),
        cmocka_unit_test(budgets_cover_the_whole_range_of_a_param),
        cmocka_unit_test(a_duration_does_not_bound_a_life),
        cmocka_unit_test(a_share_of_a_burst_and_a_constant_need_no_capacity),
        cmocka_unit_test(a_one_shot_takes_params_from_its_query),
        cmocka_unit_test(a_one_shot_keeps_the_params_of_a_parent_that_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
