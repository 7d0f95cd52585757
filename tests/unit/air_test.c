/* The air: its solver on its own, and then in a world. */
#include "engine/air/air.h"
#include "engine/step/step.h"
#include "tests/support/broadcast.h"
#include "tests/support/documents.h"
#include "tests/support/particles.h"

/* Cells of a metre, so that the grid's lengths are the world's. */
static const mote_air flat = {.size = {48, 64, 0}, .cells = 64}, solid = {.size = {18, 24, 15}, .cells = 24};

static mote_air_state still_air(const mote_air *definition) {
    mote_air_state air = {0};
    assert_true(mote_air_fit(&air, definition));
    return air;
}

static mote_vec3 middle_of(const mote_air_state *air) {
    return (mote_vec3){(float)(air->cells[0] + 1) / 2, (float)(air->cells[1] + 1) / 2, (float)(air->cells[2] + 1) / 2};
}

static void push(mote_air_state *air, const mote_air *definition, mote_vec3 at, mote_vec3 velocity, float radius) {
    mote_air_stir(air, definition, &(mote_stroke){at, mote_add(at, velocity), velocity, radius, 20});
}

#define FOR_EACH_CELL(air)                                                                                             \
    for (uint32_t z = (air)->axes == 3; z < ((air)->axes == 3) + (air)->cells[2]; z++)                                 \
        for (uint32_t y = 1; y <= (air)->cells[1]; y++)                                                                \
            for (ptrdiff_t x = 1, i = 1 + y * (air)->stride[1] + z * (air)->stride[2]; x <= (air)->cells[0]; x++, i++)

/* Summed over the box: of the faces, or of what the stirs of this tick ask for. */
static double divergence_of(const mote_air_state *air, bool is_asked) {
    double sum = 0;
    FOR_EACH_CELL(air) {
        double outflow = 0;
        for (uint32_t axis = 0; axis < air->axes; axis++) {
            ptrdiff_t step = air->stride[axis];
            outflow += is_asked ? (air->next[axis][i + step] - air->next[axis][i - step]) / 2
                                : air->face[axis][i + step] - air->face[axis][i];
        }
        sum += fabs(outflow);
    }
    return sum;
}

static double energy_of(const mote_air_state *air) {
    double sum = 0;
    for (uint32_t axis = 0; axis < air->axes; axis++)
        FOR_EACH_CELL(air) {
            sum += air->face[axis][i] * air->face[axis][i];
        }
    return sum;
}

static void a_step_removes_the_divergence_of_a_stir(void **state) {
    (void)state;
    for (int is_solid = 0; is_solid < 2; is_solid++) {
        const mote_air *definition = is_solid ? &solid : &flat;
        mote_air_state air = still_air(definition);
        push(&air, definition, mote_add(middle_of(&air), (mote_vec3){2, -3, 1}), (mote_vec3){0.3f, 0.4f, 0.2f}, 5);
        double put_in = divergence_of(&air, true);
        mote_air_step(&air, definition);
        assert_true(put_in > 1 && energy_of(&air) > 0.1);
        assert_near(divergence_of(&air, false) / put_in, 0, 0.001);
        mote_air_free(&air);
    }
}

/* Projection keeps 1 - k∥²/k² of each wave. Over all directions that is 1/2 in a plane and 2/3 in space, so it is the
 * share of a round push that is left at its middle. */
static void pressure_takes_only_its_share_of_a_push(void **state) {
    (void)state;
    const mote_air boxes[] = {{.size = {63, 65, 0}, .cells = 65}, {.size = {37, 39, 35}, .cells = 39}};
    for (int is_solid = 0; is_solid < 2; is_solid++)
        for (uint32_t axis = 0; axis < (is_solid ? 3 : 2); axis++) {
            mote_air_state air = still_air(&boxes[is_solid]);
            mote_vec3 at = middle_of(&air), velocity = {0};
            (&velocity.x)[axis] = 0.1f;
            push(&air, &boxes[is_solid], at, velocity, 6);
            ptrdiff_t i =
                (ptrdiff_t)at.x + (ptrdiff_t)at.y * air.stride[1] + (ptrdiff_t)at.z * air.stride[2] * is_solid;
            double asked = air.next[axis][i];
            mote_air_step(&air, &boxes[is_solid]);
            assert_near(air.middle[axis][i] / asked, is_solid ? 2.0 / 3 : 0.5, 0.03);
            mote_air_free(&air);
        }
}

typedef struct {
    double circulation, x, y;
} vortex;

/* At the corner before the cell, if it has that sign and is more than rounding. */
static double vorticity_at(const mote_air_state *air, ptrdiff_t i, double sign) {
    const float *u = air->face[0], *v = air->face[1];
    double curl = air->is_open[0][i] * air->is_open[1][i] * sign * (v[i] - v[i - 1] - u[i] + u[i - air->stride[1]]);
    return curl > 1e-3 ? curl : 0;
}

/* The vorticity of one sign, and its middle. */
static vortex vortex_of(const mote_air_state *air, double sign) {
    vortex sum = {0};
    FOR_EACH_CELL(air) {
        double curl = vorticity_at(air, i, sign);
        sum = (vortex){sum.circulation + curl, sum.x + curl * ((double)x - 0.5), sum.y + curl * (y - 0.5)};
    }
    return (vortex){sum.circulation, sum.x / sum.circulation, sum.y / sum.circulation};
}

/* By the law of Biot and Savart: how fast the clockwise vorticity moves the air along y at a corner. */
static double induced_speed(const mote_air_state *air, double at_x, double at_y) {
    double sum = 0;
    FOR_EACH_CELL(air) {
        double across = (double)x - at_x, along = y - at_y;
        sum += vorticity_at(air, i, -1) * across / (2 * M_PI * (across * across + along * along) + 1e-9);
    }
    return sum;
}

static double speed_in_open_air(const mote_air_state *air) {
    double sum = 0;
    FOR_EACH_CELL(air) {
        double curl = vorticity_at(air, i, 1);
        sum += curl > 0 ? curl * induced_speed(air, (double)x, y) : 0;
    }
    return sum / vortex_of(air, 1).circulation;
}

/* Two opposite vortices carry each other along, the way of the jet between them. */
static void a_vortex_pair_travels_the_way_of_its_stroke(void **state) {
    (void)state;
    const mote_air box = {.size = {72, 80, 0}, .cells = 80};
    mote_air_state air = still_air(&box);
    push(&air, &box, (mote_vec3){36.5f, 25, 0}, (mote_vec3){0, 1, 0}, 7);
    vortex left[2], right[2];
    double expected = 0;
    for (int look = 0; look < 2; look++) {
        for (int tick = 0; tick < 80; tick++)
            mote_air_step(&air, &box);
        left[look] = vortex_of(&air, 1);
        right[look] = vortex_of(&air, -1);
        expected += speed_in_open_air(&air) / 2;
    }
    assert_true(left[1].x < 34 && left[1].y > 30);
    assert_near(left[1].x + right[1].x, 73, 0.05);
    assert_near(left[1].y, right[1].y, 0.05);
    assert_near((left[1].y - left[0].y) / 80 / expected, 1, 0.1);
    mote_air_free(&air);
}

static void calm_slows_it_until_it_rests(void **state) {
    (void)state;
    mote_air box = flat;
    box.calm = 3;
    box.curl = 0;
    mote_air_state air = still_air(&box);
    push(&air, &box, middle_of(&air), (mote_vec3){0.1f, 0, 0}, 16);
    mote_air_step(&air, &box);
    double first = energy_of(&air);
    for (int tick = 0; tick < 20; tick++)
        mote_air_step(&air, &box);
    assert_near(sqrt(energy_of(&air) / first), exp(-1), 0.01);
    for (int tick = 0; tick < 200; tick++)
        mote_air_step(&air, &box);
    assert_false(mote_air_moves(&air));
    mote_air_free(&air);
}

static void curl_keeps_eddies_turning(void **state) {
    (void)state;
    double energies[2];
    for (int has_curl = 0; has_curl < 2; has_curl++) {
        mote_air box = solid;
        box.curl = (float)has_curl * 3;
        mote_air_state air = still_air(&box);
        push(&air, &box, middle_of(&air), (mote_vec3){0, 0.5f, 0}, 4);
        for (int tick = 0; tick < 20; tick++)
            mote_air_step(&air, &box);
        energies[has_curl] = energy_of(&air);
        mote_air_free(&air);
    }
    assert_true(energies[1] > 1.2 * energies[0]);
}

static void its_bytes_hold_it_exactly_and_no_part_of_them_loads(void **state) {
    (void)state;
    const mote_air box = {.size = {5, 7, 4}, .cells = 7, .curl = 60};
    mote_air_state air = still_air(&box);
    for (int tick = 0; tick < 200; tick++) {
        push(&air, &box, middle_of(&air), (mote_vec3){1e6f, tick % 2 ? 1e6f : -1e6f, 3}, 1e5f);
        mote_air_step(&air, &box);
    }
    assert_true(isfinite(energy_of(&air)));
    mote_buffer bytes = {0};
    mote_air_save(&air, &bytes);
    for (size_t size = 0; size <= bytes.size; size++) {
        mote_air_state copy = still_air(&box);
        mote_reader in = mote_read(bytes.data, size);
        assert_int_equal(mote_air_load(&copy, &in), size == bytes.size);
        if (size == bytes.size)
            assert_memory_equal(copy.records, air.records, air.count * sizeof *air.records);
        mote_air_free(&copy);
    }
    mote_buffer_free(&bytes);
    mote_air_free(&air);
}

#define SPECK(place, more)                                                                                             \
    "'speck': {'position': " place ", 'systems': {'s': {'emitters': {'e': {'speed': 0, 'life': 100, "                  \
    "'bursts': {'b': {'count': 1}}}}, 'operators': {'o': {'type': 'air', 'rate': 1000}}" more "}}}"
#define SCENE(air, effects) "{'air': {'cells': 24, " air "}, 'effects': {" effects "}}"
#define SPOON(fields) "'spoon': {'systems': {}, 'stir': {'radius': 1}" fields "}"

static void particles_go_the_way_that_it_is_stirred_however_it_lies(void **state) {
    (void)state;
    const struct {
        const char *air, *space;
        mote_vec3 at, way;
    } cases[] = {
        {"'size': [8, 6, 0]", "world", {0, 0, 0}, {0.6f, -0.8f, 0}},
        {"'size': [6, 0, 8]", "local", {1, 50, 1}, {0.8f, 0, 0.6f}},
        {"'size': [0, 8, 6], 'center': [0, 3000, 0]", "world", {0, 3000, 0}, {0, 0.6f, 0.8f}},
        {"'size': [8, 6, 0], 'rotation': [90, 0, 0]", "world", {0, 0, 0}, {0, 0, -1}},
        {"'size': [6, 7, 8]", "world", {0, 0, 0}, {0.48f, 0.6f, -0.64f}},
    };
    for (size_t i = 0; i < MOTE_COUNT_OF(cases); i++) {
        mote_vec3 at = cases[i].at, way = cases[i].way;
        const char *place = test_format("[%g, %g, %g]", at.x, at.y, at.z);
        test_world world = test_world_create(
            test_format(SCENE("%s", SPECK("%s", ", 'space': '%s'") ", " SPOON(
                                        ", 'position': %s, 'path': {'keys': [[0, [0, 0, 0]], [1, [%g, %g, %g]]]}")),
                        cases[i].air, place, cases[i].space, place, way.x, way.y, way.z),
            NULL, NULL);
        test_world_run(&world, 20);
        test_particle speck = test_only_particle(&world, "s");
        assert_true(speck.speed > 0.05 && speck.speed < 1);
        assert_near((speck.vx * way.x + speck.vy * way.y + speck.vz * way.z) / speck.speed, 1, 0.01);
        test_world_destroy(&world);
    }
}

static double speed_of_speck(test_world *world, uint32_t ticks) {
    test_world_run(world, ticks);
    return test_only_particle(world, "s").speed;
}

static void a_jump_does_not_stir(void **state) {
    (void)state;
    test_world world = test_world_create(
        SCENE("'size': [8, 6, 0]",
              SPECK("[0, 0, 0]", "") ", " SPOON(", 'path': {'keys': [[0.1, [-2, 0, 0]], [0.1, [2, 0, 0]]]}")),
        NULL, NULL);
    assert_true(speed_of_speck(&world, 10) == 0);
    test_world_request(&world, "PUT", "/effects/spoon/position", "[-3, 0, 0]");
    assert_true(speed_of_speck(&world, 10) == 0);
    test_world_request(&world, "PUT", "/effects/spoon/position?over=0.2", "[-1, 0, 0]");
    assert_true(speed_of_speck(&world, 10) > 1);
    test_world_destroy(&world);
}

#define JET "'systems': {}, 'stir': {'radius': 1, 'strength': 5, 'velocity': [0, 2, 0]}"

static void a_jet_blows_in_its_frame_and_only_inside_the_box(void **state) {
    (void)state;
    test_world world = test_world_create(
        SCENE("'size': [8, 6, 0]", SPECK("[0, 0, 0]", "") ", 'jet': {'rotation': [0, 0, 90], " JET "}"), NULL, NULL);
    test_world_run(&world, 10);
    assert_true(test_only_particle(&world, "s").vx < -0.5);
    test_world_request(&world, "PUT", "/air/center", "[0, 4, 0]");
    assert_near(speed_of_speck(&world, 2), 0, 1e-6);
    test_world_destroy(&world);
}

/* A rule that reads the wind also makes the system take the long way through its forces. */
static void it_is_wind_to_rules_and_moves_the_same_with_them(void **state) {
    (void)state;
    uint64_t bits[2];
    for (int has_rule = 0; has_rule < 2; has_rule++) {
        test_world world = test_world_create(
            test_format(SCENE("'size': [8, 6, 0]", SPECK("[0, 0, 0]", "%s") ", 'jet': {" JET "}"),
                        has_rule ? ", 'rules': {'r': {'when': {'type': 'wind', 'above': 0.5}, 'do': 'notify'}}" : ""),
            NULL, NULL);
        uint32_t told = 0;
        for (uint32_t tick = 0, count; tick < 10; tick++, told += count) {
            test_world_run(&world, 1);
            mote_world_notifications(world.world, &count);
        }
        /* The jet has no particles, and tells that it has finished. */
        assert_int_equal(told, 1 + has_rule);
        test_particle speck = test_only_particle(&world, "s");
        bits[has_rule] = (uint64_t)speck.channel[MOTE_Y].bits << 32 | speck.channel[MOTE_VY].bits;
        test_world_destroy(&world);
    }
    assert_int_equal(bits[0], bits[1]);
}

static void a_one_shot_stirs_for_five_seconds_with_no_particles(void **state) {
    (void)state;
    test_world world = test_world_create(SCENE("'size': [8, 6, 0], 'calm': 60", ""), NULL, NULL);
    test_world_request(&world, "POST", "/effects", "{" JET "}");
    test_world_run(&world, 300);
    assert_true(mote_world_read_stats(world.world).one_shots == 1 && mote_world_hash(world.world));
    test_world_run(&world, 30);
    assert_true(mote_world_read_stats(world.world).one_shots == 0 && !mote_world_hash(world.world));
    test_world_destroy(&world);
}

static void restarts_and_new_cells_still_it_and_other_writes_do_not(void **state) {
    (void)state;
    const char *const requests[][3] = {{"POST", "/restart", NULL},
                                       {"POST", "/clear", NULL},
                                       {"PUT", "/air/cells", "16"},
                                       {"DELETE", "/air", NULL},
                                       {"PATCH", "/air", "{'calm': 0.1}"}};
    for (size_t i = 0; i < MOTE_COUNT_OF(requests); i++) {
        test_world world = test_world_create(SCENE("'size': [8, 6, 0]", "'jet': {" JET "}"), NULL, NULL);
        test_world_run(&world, 5);
        uint64_t hash = mote_world_hash(world.world);
        test_world_request(&world, requests[i][0], requests[i][1], requests[i][2]);
        assert_true(hash && mote_world_hash(world.world) == (i == 4 ? hash : 0));
        test_world_run(&world, 2);
        test_world_destroy(&world);
    }
}

#define DUST(rate, life)                                                                                               \
    "'dust': {'systems': {'s': {'emitters': {'e': {'shape': {'type': 'box', 'size': [8, 6, 0]}, 'rate': " rate         \
    ", 'life': " life "}}, 'operators': {'o': {'type': 'air'}}}}}"
#define CIRCLING(name, turns)                                                                                          \
    ", '" name "': {'systems': {}, 'stir': {'radius': 0.7}, "                                                          \
    "'position': '=vec3(3 * cos(time * " turns "), 2 * sin(time * 2 + " turns "), 0)'}"

static void a_late_joiner_with_eight_stirring_takes_little(void **state) {
    (void)state;
    test_broadcast show = test_broadcast_create(
        test_document("{'air': {'size': [16, 9, 0]}, 'effects': {" DUST("5000", "0.5") CIRCLING("a", "1")
                          CIRCLING("b", "2") CIRCLING("c", "3") CIRCLING("d", "4") CIRCLING("e", "5") CIRCLING("f", "6")
                              CIRCLING("g", "7") CIRCLING("h", "8") "}}"),
        NULL);
    test_broadcast_run(&show, 400);
    test_broadcast_join(&show);
    assert_in_range(show.last_join_size, 128 * 72, 30000);
    test_broadcast_join_by_key_frames(&show);
    test_broadcast_run(&show, 10);
    test_broadcast_destroy(&show);
}

static void it_goes_on_after_a_sleep_and_can_be_joined_by_replay(void **state) {
    (void)state;
    const char *scene = SCENE("'size': [8, 6, 0], 'calm': 0.1", DUST("3000", "0.5") CIRCLING("a", "3"));
    test_broadcast show = test_broadcast_create(test_document(scene), NULL);
    test_world awake = test_world_create(scene, NULL, NULL);
    test_broadcast_run(&show, 60);
    assert_true(mote_history_wake(show.history, show.scene.world, 20));
    test_world_run(&awake, 80);
    assert_int_equal(mote_world_hash(show.scene.world), mote_world_hash(awake.world));

    test_broadcast_request(&show, "POST", "/effects/a/stop", NULL);
    assert_true(mote_history_wake(show.history, show.scene.world, 100000000));
    test_particles dust = test_particles_of(&show.scene, "s");
    assert_true(test_mean(dust, p.age > 0.4 && p.speed > 0.1) > 0.1);
    assert_int_equal(mote_history_measure_join(show.history, show.scene.world).key_framed, 0);
    test_broadcast_join(&show);
    test_broadcast_run(&show, 10);
    test_broadcast_destroy(&show);
    test_world_destroy(&awake);
}

static void mistakes_are_named(void **state) {
    (void)state;
    mote_document document = test_document("{'effects': {'e': {'systems': {}}}}");
    assert_refused(&document, "PUT", "/air", "{'size': [8, 0, 0]}", 422, "/air/size", "only one side may be 0");
    assert_refused(&document, "PUT", "/air", "{'cells': 20}", 422, "/air/size", "needs a \"size\"");
    assert_refused(&document, "PUT", "/air", "{'size': [8, 8, 4], 'cells': 64}", 422, "/air/cells", "64 by 64 by 32");
    assert_refused(&document, "PUT", "/effects/e/stir", "{'strength': 2}", 422, "/effects/e/stir/radius", "needs");
    mote_document_free(&document);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_removes_the_divergence_of_a_stir),
        cmocka_unit_test(pressure_takes_only_its_share_of_a_push),
        cmocka_unit_test(a_vortex_pair_travels_the_way_of_its_stroke),
        cmocka_unit_test(calm_slows_it_until_it_rests),
        cmocka_unit_test(curl_keeps_eddies_turning),
        cmocka_unit_test(its_bytes_hold_it_exactly_and_no_part_of_them_loads),
        cmocka_unit_test(particles_go_the_way_that_it_is_stirred_however_it_lies),
        cmocka_unit_test(a_jump_does_not_stir),
        cmocka_unit_test(a_jet_blows_in_its_frame_and_only_inside_the_box),
        cmocka_unit_test(it_is_wind_to_rules_and_moves_the_same_with_them),
        cmocka_unit_test(a_one_shot_stirs_for_five_seconds_with_no_particles),
        cmocka_unit_test(restarts_and_new_cells_still_it_and_other_writes_do_not),
        cmocka_unit_test(a_late_joiner_with_eight_stirring_takes_little),
        cmocka_unit_test(it_goes_on_after_a_sleep_and_can_be_joined_by_replay),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
