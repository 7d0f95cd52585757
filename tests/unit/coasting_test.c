/* Particles that only coast take their ticks late, several at a time, and nobody can tell. */
#include "engine/pool/pool.h"
#include "engine/step/kernels.h"
#include "tests/support/particles.h"
#include "tests/support/random_scenes.h"

#define SYSTEM "/effects/effect/systems/s"

typedef struct {
    _Alignas(MOTE_ALIGNMENT) mote_word at[MOTE_LIFE][MOTE_CHUNK_SIZE];
} arrays;

/* Zeros of both signs, numbers that decay into them, and ages about to cross a power of two. */
static float awkward_number(test_dice *dice) {
    static const float numbers[] = {0.0f, 1e-45f, 1e-43f, 1e-38f, 0.3f, 0.99999994f, 7.1f, 1e7f};
    return numbers[test_roll(dice, MOTE_COUNT_OF(numbers))] * (test_roll(dice, 2) ? 1.0f : -1.0f);
}

static void take_one_tick(const mote_coasting *motion, arrays *slots, uint32_t i) {
    const float fall[] = {motion->fall.x, motion->fall.y, motion->fall.z};
    const float gain[] = {motion->gain.x, motion->gain.y, motion->gain.z};
    for (int axis = 0; axis < 3; axis++) {
        float *velocity = &slots->at[MOTE_VX + axis][i].number;
        slots->at[MOTE_X + axis][i].number += *velocity * motion->reach + fall[axis];
        *velocity = *velocity * motion->keep + gain[axis];
    }
    slots->at[MOTE_AGE][i].number += 1;
}

static void ticks_taken_together_give_the_bits_of_ticks_taken_singly(void **state) {
    (void)state;
    test_dice dice = {.seed = 1};
    for (uint32_t round = 0; round < 200; round++) {
        const mote_kernels *kernels = round % 2 ? mote_kernels_best() : mote_kernels_with_lanes(4);
        float pull = awkward_number(&dice);
        mote_coasting motion = {test_roll(&dice, 2) ? 0.998f : 0.2f, 1.0f / 60, {0, pull, -0.0f}, {0, pull, -0.0f}};
        arrays together, singly;
        for (mote_channel channel = 0; channel < MOTE_LIFE; channel++)
            for (uint32_t i = 0; i < MOTE_CHUNK_SIZE; i++)
                together.at[channel][i].number = singly.at[channel][i].number = awkward_number(&dice);
        uint32_t count = MOTE_WIDEST_VECTOR * test_roll(&dice, 65),
                 ticks = 1 + test_roll(&dice, MOTE_FORECAST_TICKS + 1);
        kernels->coast(&motion, together.at[MOTE_X], count, ticks, NULL);
        for (uint32_t i = 0; i < count * ticks; i++)
            take_one_tick(&motion, &singly, i % count);
        assert_memory_equal(&together, &singly, sizeof together);
    }
}

/* Each changes the motion, ends or resumes the coasting, or moves the living while ticks are skipped. */
static const char *const requests[][3] = {
    {"PUT", SYSTEM "/operators/weight/acceleration", "[1, -4, 0]"},
    {"PUT", SYSTEM "/operators/weight/acceleration?over=0.2", "[0, -9.81, 0]"},
    {"PUT", SYSTEM "/operators/air/rate", "3"},
    {"PUT", SYSTEM "/operators/air/rate", "0.1"},
    {"PUT", SYSTEM "/space", "'local'"},
    {"PUT", SYSTEM "/space", "'world'"},
    {"PUT", "/effects/effect/rotation?over=0.3", "[40, 0, 10]"},
    {"PUT", SYSTEM "/emitters/jet/rate", "90"},
    {"PUT", SYSTEM "/emitters/jet/rate", "5000"},
    {"PUT", SYSTEM "/emitters/jet/life", "{'mean': 0.08, 'var': 0.079}"},
    {"PUT", SYSTEM "/emitters/jet/life", "{'mean': 0.7, 'var': 0.3}"},
    {"PUT", SYSTEM "/emitters/jet/size", "{'mean': 1, 'var': 0.5}"},
    {"PATCH", SYSTEM, "{'operators': {'swirl': {'type': 'turbulence'}}}"},
    {"PATCH", SYSTEM, "{'rules': {'pop': {'when': {'type': 'death'}, 'do': 'spawn', 'into': 'sparks', 'count': 1}}}"},
    {"PATCH", SYSTEM, "{'rules': {'pop': null}, 'operators': {'swirl': null}}"},
    {"PATCH", SYSTEM, "{'rules': {'pop': null}, 'operators': {'swirl': null}}"},
    {"POST", "/effects/effect/burst", "{'count': 1500}"},
    {"POST", "/effects/effect/restart", NULL},
};

static void a_world_that_is_seldom_read_matches_one_read_every_tick(void **state) {
    (void)state;
    const char *json = "{'systems': {'sparks': {'emitters': {'out': {'life': {'mean': 0.3, 'var': 0.1}}}},"
                       " 's': {'emitters': {'jet': {'rate': 5000, 'speed': 8, 'life': {'mean': 0.7, 'var': 0.3}}},"
                       " 'operators': {'weight': {'type': 'force'}, 'air': {'type': 'drag'}}}}}";
    test_dice dice = {.seed = 2};
    test_world watched = test_world_create(json, NULL, NULL), seldom = test_world_create(json, NULL, NULL);
    for (int tick = 0; tick < 1500; tick++) {
        if (test_roll(&dice, 14) == 0) {
            const char *const *request = requests[test_roll(&dice, MOTE_COUNT_OF(requests))];
            test_world_request(&watched, request[0], request[1], request[2]);
            test_world_request(&seldom, request[0], request[1], request[2]);
        }
        test_world_run(&watched, 1);
        test_world_run(&seldom, 1);
        /* The count is foreseen, so it is checked against the particles that are really there. */
        assert_int_equal(mote_world_read_stats(seldom.world).particles, test_particles_of(&watched, NULL).count);
        if (test_roll(&dice, 20) == 0)
            assert_int_equal(mote_world_hash(seldom.world), mote_world_hash(watched.world));
    }
    assert_true(mote_world_read_stats(seldom.world).emitted > 50000);
    test_world_destroy(&watched);
    test_world_destroy(&seldom);
}

/* The block that they join has skipped ticks since it was not the last, and ends in the middle of a vector. */
static void births_that_join_an_older_block_owe_nothing(void **state) {
    (void)state;
    for (uint32_t wait = 0; wait <= MOTE_FORECAST_TICKS; wait++) {
        test_world world = test_world_create("{'systems': {'s': {'emitters': {"
                                             " 'a': {'speed': 1, 'life': 9, 'bursts': {'b': {'count': 301}}},"
                                             " 'b': {'life': 0.1, 'bursts': {'b': {'count': 211}}},"
                                             " 'c': {'life': 0.5, 'bursts': {'b': {'count': 400}}},"
                                             " 'd': {'speed': 1, 'life': 9}}}}}",
                                             NULL, NULL);
        test_world_run(&world, 30 + wait);
        test_world_request(&world, "PUT", SYSTEM "/emitters/d/rate", "60");
        test_world_run(&world, 3);
        test_particles all = test_particles_of(&world, NULL);
        assert_int_equal(all.count, 304);
        for (uint32_t i = 0; i < 3; i++)
            assert_near(all.at[301 + i].age * MOTE_TICK_RATE, 2.5 - i, 1e-4);
        test_world_destroy(&world);
    }
}

/* The next tick would settle the debt on one thread, outside the jobs and their timing. */
static void nothing_is_owed_while_the_motion_keeps_changing(void **state) {
    (void)state;
    test_world world = test_world_create("{'systems': {'s': {'emitters': {'jet': {'rate': 6000, 'life': 9}},"
                                         " 'operators': {'weight': {'type': 'force'}}}}}",
                                         NULL, NULL);
    test_world_run(&world, 20);
    test_world_request(&world, "PUT", SYSTEM "/operators/weight/acceleration?over=1", "[5, 0, 0]");
    test_world_run(&world, 3);
    const mote_particle_pool *pool = mote_world_view(world.world, 0).source;
    assert_true(pool->block_count > 2);
    for (uint32_t i = 0; i < pool->block_count; i++)
        assert_int_equal(pool->blocks[i].skipped_ticks, 0);
    test_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_taken_together_give_the_bits_of_ticks_taken_singly),
        cmocka_unit_test(a_world_that_is_seldom_read_matches_one_read_every_tick),
        cmocka_unit_test(births_that_join_an_older_block_owe_nothing),
        cmocka_unit_test(nothing_is_owed_while_the_motion_keeps_changing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
