#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "engine/looks/look.h"
#include "picture/trails.h"

#include <cmocka.h>

typedef struct {
    mote_system *system;
    mote_trail *trail;
    mote_view view;
    mote_trails trails;
    mote_sprite points[4 * MOTE_MAX_TRAIL_POINTS];
} rig;

static int set_up(void **state) {
    rig *r = *state = calloc(1, sizeof *r);
    r->system = mote_record_create(&mote_system_type);
    r->view = (mote_view){.serial = 7, .look = &r->system->look};
    r->trail = mote_field_in(mote_type_field(mote_looks.types[0], "trail"), r->system->look.value);
    r->trail->seconds = 1;
    return 0;
}

static int tear_down(void **state) {
    rig *r = *state;
    mote_trails_free(&r->trails);
    mote_record_destroy(&mote_system_type, r->system);
    free(r);
    return 0;
}

static uint32_t draw(rig *r, double tick, const mote_sprite *sprites, uint32_t count) {
    uint32_t written = mote_trails_draw(&r->trails, &r->view, tick, sprites, count, r->points);
    mote_trails_sweep(&r->trails);
    assert_true(written <= mote_trails_room(&r->trails, &r->view, count));
    return written;
}

/* Goes round a circle at 2 radians a second: motion that the view's model knows nothing of. */
static mote_sprite circling(uint32_t id, float radius, float age) {
    float c = radius * cosf(2 * age), s = radius * sinf(2 * age);
    return (mote_sprite){.x = c, .y = s, .vx = -2 * s, .vy = 2 * c, .size = 1, .color = ~0u, .age = age, .id = id};
}

static float seconds_back(const rig *r, const mote_sprite *point) {
    return (float)point->progress / 65535 * r->trail->seconds;
}

static void assert_near(float actual, float expected, float tolerance) {
    if (!(fabsf(actual - expected) <= tolerance))
        fail_msg("%g is not within %g of %g", actual, tolerance, expected);
}

static void a_look_without_a_trail_leaves_none(void **state) {
    rig *r = *state;
    r->trail->seconds = 0;
    mote_sprite sprite = circling(1, 1, 2);
    assert_int_equal(mote_trails_room(&r->trails, &r->view, 100), 0);
    assert_int_equal(draw(r, 120, &sprite, 1), 0);
}

static void a_trail_follows_the_path_at_any_frame_rate_and_after_30_days(void **state) {
    rig *r = *state;
    static const int frame_ticks[] = {1, 4, 15};
    for (size_t i = 0; i < MOTE_COUNT_OF(frame_ticks); i++) {
        uint32_t count = 0;
        for (int tick = 0; tick <= 180; tick += frame_ticks[i]) {
            mote_sprite sprite = circling(1, 3, (float)tick / 60);
            count = draw(r, 30.0 * 86400 * 60 + 2 + tick, &sprite, 1);
        }
        assert_true(count >= r->trail->points - 1);
        assert_int_equal(r->points[count - 1].progress, 65535);
        for (uint32_t point = 0; point < count; point++) {
            mote_sprite then = circling(1, 3, 3 - seconds_back(r, &r->points[point]));
            /* The last point is on a chord of 0.2 radians, which sags by 15 mm. */
            float tolerance = point == count - 1 ? 0.02f : 0.002f;
            assert_near(r->points[point].x, then.x, tolerance);
            assert_near(r->points[point].y, then.y, tolerance);
        }
    }
}

static void a_late_joiner_works_the_trail_back_to_the_birth(void **state) {
    rig *r = *state;
    const float g = -9.81f, k = 1.5f, age = 0.75f, kept = expf(-k * age);
    r->view.acceleration.y = g;
    r->view.drag = k;
    mote_sprite thrown = {.x = 6 * (1 - kept) / k,
                          .y = g / k * (age - (1 - kept) / k),
                          .vx = 6 * kept,
                          .vy = g / k * (1 - kept),
                          .size = 1,
                          .color = ~0u,
                          .age = age};
    uint32_t count = draw(r, 1000, &thrown, 1);
    assert_true(count > 5);
    for (uint32_t point = 0; point < count; point++) {
        float t = age - seconds_back(r, &r->points[point]), spent = (1 - expf(-k * t)) / k;
        assert_near(r->points[point].x, 6 * spent, 1e-3f);
        assert_near(r->points[point].y, g / k * (t - spent), 1e-3f);
    }
    assert_near(r->points[count - 1].x, 0, 1e-3f);
}

static void a_late_joiner_draws_only_the_seen_part_of_a_path_that_it_cannot_work_back(void **state) {
    rig *r = *state;
    r->view.wanders = true;
    for (int tick = 300; tick <= 390; tick++) {
        mote_sprite sprite = circling(1, 3, (float)tick / 60);
        uint32_t count = draw(r, tick, &sprite, 1);
        assert_near(seconds_back(r, &r->points[count - 1]), fminf((float)(tick - 300) / 60, 1), 1e-3f);
        for (uint32_t point = 0; point < count; point++) {
            mote_sprite then = circling(1, 3, sprite.age - seconds_back(r, &r->points[point]));
            assert_near(hypotf(r->points[point].x - then.x, r->points[point].y - then.y), 0, 0.02f);
        }
    }
}

static void each_particle_keeps_its_own_trail_as_others_come_and_go(void **state) {
    rig *r = *state;
    uint32_t count = 0;
    for (int tick = 0; tick <= 120; tick++) {
        float age = (float)tick / 60;
        mote_sprite all[] = {circling(1, 1, age), circling(2, 2, age), circling(3, 3, age)};
        count = tick < 100 ? draw(r, tick, all, 3) : draw(r, tick, all + 1, 2);
    }
    assert_int_equal(r->points[0].id, 2);
    assert_int_equal(r->points[count - 1].id, 3);
    for (uint32_t point = 0; point < count; point++)
        assert_near(hypotf(r->points[point].x, r->points[point].y), (float)r->points[point].id, 0.02f);
    draw(r, 121, NULL, 0);
    assert_int_equal(r->trails.count, 0);
}

static void a_trail_narrows_fades_and_takes_its_gradient(void **state) {
    rig *r = *state;
    static const float white_to_red[] = {0, 1, 1, 1, 1, 1, 1, 0, 0, 1};
    r->trail->color = (mote_keys){mote_allocate(sizeof white_to_red), 2};
    mote_copy(r->trail->color.rows, white_to_red, sizeof white_to_red);
    mote_sprite sprite = circling(1, 1, 5);
    uint32_t count = draw(r, 303, &sprite, 1);
    assert_near(r->points[0].size, 0.5f, 1e-6f);
    for (uint32_t point = 1; point < count; point++) {
        float left = 255 * (1 - seconds_back(r, &r->points[point]));
        assert_true(r->points[point].size < r->points[point - 1].size);
        assert_int_equal(r->points[point].color & 255, 255);
        assert_near((float)(r->points[point].color >> 8 & 255), left, 0.6f);
        assert_near((float)(r->points[point].color >> 24), left, 0.6f);
    }
}

static void a_huge_system_stays_within_the_limit(void **state) {
    rig *r = *state;
    const uint32_t count = 100000;
    mote_sprite *sprites = calloc(count + MOTE_MAX_TRAIL_SPRITES, sizeof *sprites), *points = sprites + count;
    for (uint32_t i = 0; i < count; i++)
        sprites[i] = circling(i, 1, 2);
    uint32_t written = mote_trails_draw(&r->trails, &r->view, 123, sprites, count, points);
    assert_in_range(written, MOTE_MAX_TRAIL_SPRITES / 2, MOTE_MAX_TRAIL_SPRITES);
    assert_true(points[0].id < 100 && points[written - 1].id > count - 100);
    r->trails.is_unlimited = true;
    assert_int_equal(mote_trails_room(&r->trails, &r->view, count), count * r->trail->points);
    free(sprites);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_look_without_a_trail_leaves_none),
        TEST(a_trail_follows_the_path_at_any_frame_rate_and_after_30_days),
        TEST(a_late_joiner_works_the_trail_back_to_the_birth),
        TEST(a_late_joiner_draws_only_the_seen_part_of_a_path_that_it_cannot_work_back),
        TEST(each_particle_keeps_its_own_trail_as_others_come_and_go),
        TEST(a_trail_narrows_fades_and_takes_its_gradient),
        TEST(a_huge_system_stays_within_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
