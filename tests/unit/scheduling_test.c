/* The pool and the alarms that scenes run on. */
#include "server/live/alarms.h"
#include "server/live/thread_pool.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>

#include <cmocka.h>

#define JOBS 2000
#define ALARMS 300

typedef struct {
    mote_task task;
    mote_thread_pool *pool;
    atomic_int runs[JOBS];
    bool done;
} counting_task;

static void count_run(void *data, uint32_t index) {
    ((counting_task *)data)->runs[index]++;
    for (uint64_t until = uv_hrtime() + 2000; uv_hrtime() < until;)
        continue;
}

static void count_runs(void *data) {
    mote_thread_pool_run_jobs(((counting_task *)data)->pool, count_run, data, JOBS);
}

static void note_done(void *data) {
    ((counting_task *)data)->done = true;
}

static void do_nothing(void *data) {
    (void)data;
}

static void finish(mote_thread_pool *pool) {
    mote_thread_pool_close(pool, do_nothing, NULL);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

static void every_job_of_every_task_runs_once(void **state) {
    (void)state;
    static counting_task tasks[6];
    mote_thread_pool *pool = mote_thread_pool_create(uv_default_loop(), 4);
    for (size_t i = 0; i < MOTE_COUNT_OF(tasks); i++) {
        tasks[i].pool = pool;
        tasks[i].task = (mote_task){.work = count_runs, .done = note_done, .data = &tasks[i], .is_short = i % 2};
        mote_thread_pool_submit(pool, &tasks[i].task);
    }
    finish(pool);
    for (size_t i = 0; i < MOTE_COUNT_OF(tasks); i++) {
        assert_true(tasks[i].done);
        for (int job = 0; job < JOBS; job++)
            assert_int_equal(tasks[i].runs[job], 1);
    }
}

typedef struct {
    mote_thread_pool *pool;
    atomic_bool light_ran, heavy_saw_it;
} race;

static void wait_for_light(void *data, uint32_t index) {
    (void)index;
    race *r = data;
    r->heavy_saw_it = r->light_ran;
    if (!r->light_ran)
        uv_sleep(1);
}

static void run_heavy(void *data) {
    mote_thread_pool_run_jobs(((race *)data)->pool, wait_for_light, data, 20000);
}

static void run_light(void *data) {
    ((race *)data)->light_ran = true;
}

static void a_short_task_runs_while_a_long_one_has_the_only_thread(void **state) {
    (void)state;
    race r = {.pool = mote_thread_pool_create(uv_default_loop(), 1)};
    mote_task heavy = {.work = run_heavy, .done = do_nothing, .data = &r};
    mote_task light = {.work = run_light, .done = do_nothing, .data = &r, .is_short = true};
    mote_thread_pool_submit(r.pool, &heavy);
    mote_thread_pool_submit(r.pool, &light);
    finish(r.pool);
    assert_true(r.heavy_saw_it);
}

static void await_flag(void *flag) {
    while (!*(atomic_bool *)flag)
        uv_sleep(1);
}

static void raise_flag(void *flag) {
    *(atomic_bool *)flag = true;
}

static void a_gathered_task_is_reported_while_the_next_still_runs(void **state) {
    (void)state;
    atomic_bool reported = false;
    mote_thread_pool *pool = mote_thread_pool_create(uv_default_loop(), 1);
    mote_task first = {.work = do_nothing, .done = raise_flag, .data = &reported, .is_short = true};
    mote_task second = {.work = await_flag, .done = do_nothing, .data = &reported, .is_short = true};
    mote_thread_pool_gather(pool);
    mote_thread_pool_submit(pool, &first);
    mote_thread_pool_submit(pool, &second);
    while (!reported)
        uv_run(uv_default_loop(), UV_RUN_ONCE);
    finish(pool);
}

static double last_fired;
static int fired;

static void fire(void *data) {
    const mote_alarm *alarm = data;
    assert_true(alarm->at >= last_fired && alarm->at <= mote_server_time());
    last_fired = alarm->at;
    fired++;
}

static void alarms_fire_in_order_and_never_early(void **state) {
    (void)state;
    static mote_alarm each[ALARMS];
    mote_alarms alarms;
    mote_alarms_init(&alarms, uv_default_loop());
    assert_true(mote_alarms_reserve(&alarms, ALARMS));
    double now = mote_server_time();
    for (int i = 0; i < 2 * ALARMS; i++) {
        mote_alarm *alarm = &each[i % ALARMS];
        alarm->fire = fire;
        alarm->data = alarm;
        mote_alarm_set(&alarms, alarm, now + i * 7919 % 503 * 1e-4);
    }
    for (int i = 0; i < ALARMS; i += 3)
        mote_alarm_cancel(&alarms, &each[i]);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    assert_int_equal(fired, ALARMS - ALARMS / 3);
    uv_close((uv_handle_t *)&alarms.timer, NULL);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    mote_release(alarms.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_job_of_every_task_runs_once),
        cmocka_unit_test(a_short_task_runs_while_a_long_one_has_the_only_thread),
        cmocka_unit_test(a_gathered_task_is_reported_while_the_next_still_runs),
        cmocka_unit_test(alarms_fire_in_order_and_never_early),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
