/* What validation takes an effect to cost, beside what it comes to when it runs. */
#include "protocol/document/actions.h"
#include "tests/support/documents.h"
#include "tests/support/particles.h"

#define SPARKS "'z': {'emitters': {'e': {'life': 2}}}"

static const mote_effect *first_effect(const mote_scene *scene) {
    return scene->effects.entries[0].item.value;
}

static void assert_close_bound(const char *text) {
    test_world world = test_world_create(text, NULL, NULL);
    double peak = 0,
           estimate = mote_estimate_effect(world.document.scene, first_effect(world.document.scene)).particles;
    for (int tick = 0; tick < 180; tick++) {
        test_world_run(&world, 1);
        peak = fmax(peak, mote_world_read_stats(world.world).particles);
    }
    if (peak > estimate + 1 || estimate > 4 * peak)
        fail_msg("%g were expected and %g came of %s", estimate, peak, text);
    test_world_destroy(&world);
}

static void births_by_the_metre_follow_the_path(void **state) {
    (void)state;
    const char *trail = "'systems': {'s': {'emitters': {'e': {'per_meter': 10}}}}";
    const char *const paths[] = {
        "'keys': [[0, [0, 0, 0]], [10, [1000, 0, 0]]]",
        "'keys': [[0, [0, 0, 0]], [1, [5, 0, 0]], [1, [100, 0, 0]], [2, [105, 0, 0]]]",
        "'keys': [[0, [0, 0, 0]], [1, [0, 0, 0]], [1.01, [100, 0, 0]], [2, [100, 0, 0]]]",
        "'keys': [[0, [0, 0, 0]], [0.1, [10, 0, 0]], [0.2, [0, 0, 0]]], 'loop': true, 'smooth': true",
    };
    for (size_t i = 0; i < MOTE_COUNT_OF(paths); i++) {
        assert_close_bound(test_format("{'path': {%s}, %s}", paths[i], trail));
        assert_close_bound(test_format(
            "{'effects': {'a': {'parent': 'b', %s}, 'b': {'path': {%s}, 'systems': {'s': {'emitters': {}}}}}}", trail,
            paths[i]));
    }
}

static void a_repeating_distance_fires_all_the_way(void **state) {
    (void)state;
    assert_close_bound("{'systems': {'s': {'emitters': {'e': {'rate': 10, 'speed': 20}}, 'rules': {'r': {'when': "
                       "{'type': 'distance', 'meters': 0.1, 'repeat': true}, 'into': 'z'}}}, " SPARKS "}}");
}

static void a_capacity_passes_on_all_that_leave_it_early(void **state) {
    (void)state;
    assert_close_bound("{'systems': {'s': {'capacity': 100, 'emitters': {'e': {'rate': 1000, 'life': 100}}, 'rules': "
                       "{'r': {'when': {'type': 'age', 'seconds': 0.05}, 'do': 'move', 'into': 'z'}}}, " SPARKS "}}");
}

#define ROUND(name, more)                                                                                              \
    "'" name "': {'emitters': {'e': {'life': 0.1, 'bursts': {'b': {'count': 10}}}}, "                                  \
    "'rules': {'again': {'do': 'move', 'into': '" name "'}" more "}}"

static void particles_that_go_round_fire_rules_on_every_lap(void **state) {
    (void)state;
    assert_close_bound("{'systems': {" ROUND("s", ", 'r': {'into': 'z', 'count': 5}") ", " SPARKS "}}");
    assert_refused(NULL, "PUT", "",
                   "{'effects': {'x': {'systems': {" ROUND("a", "") ", " ROUND("b", ", 'r': {'into': 'a'}") "}}}}", 422,
                   "/effects/x/systems/a", "capacity");
}

static void a_burst_counts_its_offspring_and_stops_at_a_capacity(void **state) {
    (void)state;
    const char *rocket = "{'systems': {'s': {'emitters': {'e': {}}, 'rules': {'r': {'into': 'z', 'count': 1000}}}, "
                         "'z': {'capacity': %d, 'emitters': {'e': {'life': 2}}}}}";
    mote_document open = test_document(test_format(rocket, 10000000)), capped = test_document(test_format(rocket, 500));
    mote_load load = mote_burst_load(open.scene, first_effect(open.scene), 10);
    assert_true(load.particles == 10 + 10 * 1000 && load.seconds == 1 + 2);
    assert_true(mote_burst_load(capped.scene, first_effect(capped.scene), 10).particles == 10 + 500);
    assert_refused(&open, "POST", "/effects/effect/burst?count=5000", NULL, 422, "/count", "budget");
    mote_document_free(&open);
    mote_document_free(&capped);
}

/* It takes time even with no particles. */
static void a_path_counts_as_work(void **state) {
    (void)state;
    double work[2];
    for (int faces = 0; faces < 2; faces++) {
        mote_scene *scene = test_scene(
            test_format("{'systems': {}, 'path': {'keys': [[0, [0, 0, 0]], [1, [1, 0, 0]]], 'face_forward': %s}}",
                        faces ? "true" : "false"));
        work[faces] = mote_estimate_effect(scene, first_effect(scene)).work;
        mote_scene_destroy(scene);
    }
    assert_true(work[0] > 0 && work[1] > 10 * work[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(births_by_the_metre_follow_the_path),
        cmocka_unit_test(a_repeating_distance_fires_all_the_way),
        cmocka_unit_test(a_capacity_passes_on_all_that_leave_it_early),
        cmocka_unit_test(particles_that_go_round_fire_rules_on_every_lap),
        cmocka_unit_test(a_burst_counts_its_offspring_and_stops_at_a_capacity),
        cmocka_unit_test(a_path_counts_as_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
