/* The neighbour grid, against comparing every pair. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include "engine/solvers/grid.h"

#include <cmocka.h>

#define MOST 3000

static float x[MOST], y[MOST], z[MOST];
static const float *const position[3] = {x, y, z};

static void scatter(uint32_t count, mote_vec3 size, float offset) {
    for (uint32_t i = 0; i < count; i++) {
        x[i] = (mote_unit_random(1, i) - 0.5f) * size.x + (i % 2 ? offset : 0);
        y[i] = (mote_unit_random(2, i) - 0.5f) * size.y - (i % 3 ? 0 : offset);
        z[i] = (mote_unit_random(3, i) - 0.5f) * size.z;
    }
}

static bool within(uint32_t a, uint32_t b, float radius) {
    mote_vec3 apart = {x[a] - x[b], y[a] - y[b], z[a] - z[b]};
    return a != b && mote_dot(apart, apart) < radius * radius;
}

static void assert_finds_every_pair(mote_grid *grid, uint32_t count) {
    mote_grid_search search;
    assert_true(mote_grid_build(grid, position, count, 1));
    mote_grid_begin(&search);
    for (uint32_t slot = 0; slot < count; slot++) {
        uint32_t found = mote_grid_find(grid, &search, slot, MOTE_GRID_CANDIDATES), expected = 0;
        bool seen[MOST] = {0};
        for (uint32_t i = 0; i < found; i++) {
            uint32_t other = grid->particle[search.found[i]];
            assert_true(within(grid->particle[slot], other, 1) && !seen[other]);
            seen[other] = true;
        }
        for (uint32_t other = 0; other < count; other++)
            expected += within(grid->particle[slot], other, 1);
        assert_int_equal(found, expected);
    }
}

static void finds_every_pair_in_blocks_sheets_and_far_clusters(void **state) {
    (void)state;
    mote_grid grid = {0};
    const mote_vec3 sizes[] = {{9, 9, 9}, {30, 30, 0}, {30, 0, 30}, {0, 900, 0}};
    for (uint32_t count = 1; count <= MOST; count = count * 3 + 1)
        for (size_t i = 0; i < 2 * MOTE_COUNT_OF(sizes); i++) {
            scatter(count, sizes[i / 2], i % 2 ? 1e6f : 0);
            assert_finds_every_pair(&grid, count);
        }
    mote_grid_free(&grid);
}

static void a_crowd_at_one_point_is_sampled(void **state) {
    (void)state;
    mote_grid grid = {0};
    mote_grid_search search;
    scatter(MOST, (mote_vec3){0}, 0);
    assert_true(mote_grid_build(&grid, position, MOST, 1));
    mote_grid_begin(&search);
    for (uint32_t slot = 0; slot < MOST; slot++) {
        assert_int_equal(mote_grid_find(&grid, &search, slot, 20), 20);
        assert_int_equal(search.nearby, MOST);
        assert_in_range(search.candidates, 20, MOTE_GRID_CANDIDATES);
        assert_true(search.found[0] < MOST / 10 && search.found[19] > MOST * 9 / 10);
    }
    mote_grid_free(&grid);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_every_pair_in_blocks_sheets_and_far_clusters),
        cmocka_unit_test(a_crowd_at_one_point_is_sampled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
