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

static void a_short_task_runs_beside_one_that_never_yields(void **state) {
    (void)state;
    atomic_bool light_ran = false;
    mote_thread_pool *pool = mote_thread_pool_create(uv_default_loop(), 1);
    mote_task heavy = {.work = await_flag, .done = do_nothing, .data = &light_ran};
    mote_task light = {.work = raise_flag, .done = do_nothing, .data = &light_ran, .is_short = true};
    mote_thread_pool_submit(pool, &heavy);
    mote_thread_pool_submit(pool, &light);
    finish(pool);
    assert_true(light_ran);
}

#define SHARERS 12

typedef struct {
    atomic_int begun, running, most_running, saw_all_begin;
} meeting;

static void work_until_all_have_begun(void *data) {
    meeting *m = data;
    m->begun++;
    for (int round = 0; round < 20000 && (round < 10 || m->begun < SHARERS); round++) {
        int running = ++m->running;
        if (running > m->most_running)
            m->most_running = running;
        uv_sleep(1);
        m->running--;
        mote_thread_pool_yield();
    }
    m->saw_all_begin += m->begun == SHARERS;
}

static void long_tasks_take_turns_in_no_more_slots_than_threads(void **state) {
    (void)state;
    meeting m = {0};
    mote_task tasks[SHARERS];
    mote_thread_pool *pool = mote_thread_pool_create(uv_default_loop(), 2);
    for (int i = 0; i < SHARERS; i++) {
        tasks[i] = (mote_task){.work = work_until_all_have_begun, .done = do_nothing, .data = &m};
        mote_thread_pool_submit(pool, &tasks[i]);
    }
    finish(pool);
    assert_int_equal(m.saw_all_begin, SHARERS);
    assert_in_range(m.most_running, 1, 2);
}

static void yield_once(void *count) {
    uv_sleep(1 + MOTE_SLICE_NANOSECONDS / 1000000);
    mote_thread_pool_yield();
    ++*(atomic_int *)count;
}

static void more_long_tasks_than_may_have_threads_all_end(void **state) {
    (void)state;
    static mote_task tasks[600];
    atomic_int ended = 0;
    mote_thread_pool *pool = mote_thread_pool_create(uv_default_loop(), 8);
    for (size_t i = 0; i < MOTE_COUNT_OF(tasks); i++) {
        tasks[i] = (mote_task){.work = yield_once, .done = do_nothing, .data = &ended};
        mote_thread_pool_submit(pool, &tasks[i]);
    }
    finish(pool);
    assert_int_equal(ended, MOTE_COUNT_OF(tasks));
}

#define MS ((uint64_t)1000000)

/* Runs the first task for the nanoseconds of made-up time that its `data` points to, and queues it again. */
static mote_task *take_turn(mote_fair_queue *queue) {
    mote_task *task = mote_fair_queue_first(queue, MOTE_ALL_TASKS);
    mote_fair_queue_remove(queue, task);
    mote_fair_queue_charge(queue, task, *(const uint64_t *)task->data, 1);
    mote_fair_queue_add(queue, task);
    return task;
}

static void busy_tasks_get_equal_time_whatever_their_turns_last(void **state) {
    (void)state;
    uint64_t turns[] = {2 * MS, 3 * MS, 7 * MS, 50 * MS}, had[MOTE_COUNT_OF(turns)] = {0};
    mote_task tasks[MOTE_COUNT_OF(turns)];
    mote_fair_queue queue = {0};
    for (size_t i = 0; i < MOTE_COUNT_OF(turns); i++) {
        tasks[i] = (mote_task){.data = &turns[i]};
        mote_fair_queue_add(&queue, &tasks[i]);
    }
    for (uint64_t total = 0; total < 40000 * MS;) {
        ptrdiff_t i = take_turn(&queue) - tasks;
        had[i] += turns[i];
        total += turns[i];
    }
    for (size_t i = 0; i < MOTE_COUNT_OF(turns); i++)
        assert_in_range(had[i], 9900 * MS, 10100 * MS);
}

static void a_task_that_rested_goes_first_but_has_saved_nothing_up(void **state) {
    (void)state;
    uint64_t turn = 2 * MS;
    mote_task busy[4], rested = {.data = &turn};
    mote_fair_queue queue = {0};
    for (size_t i = 0; i < MOTE_COUNT_OF(busy); i++) {
        busy[i] = (mote_task){.data = &turn};
        mote_fair_queue_add(&queue, &busy[i]);
    }
    for (int i = 0; i < 1000; i++)
        take_turn(&queue);
    mote_fair_queue_add(&queue, &rested);
    assert_ptr_equal(take_turn(&queue), &rested);
    int turns = 0;
    for (int i = 0; i < 100; i++)
        turns += take_turn(&queue) == &rested;
    assert_in_range(turns, 19, 21);
}

static void an_endless_run_of_new_tasks_starves_nobody(void **state) {
    (void)state;
    uint64_t turn = 2 * MS;
    mote_task old = {.data = &turn}, fresh = {0};
    mote_fair_queue queue = {0};
    mote_fair_queue_add(&queue, &old);
    mote_fair_queue_add(&queue, &fresh);
    int turns = 0;
    for (int i = 0; i < 1000; i++) {
        if (mote_fair_queue_first(&queue, MOTE_ALL_TASKS) == &old) {
            turns += take_turn(&queue) == &old;
            continue;
        }
        mote_fair_queue_remove(&queue, &fresh);
        mote_fair_queue_charge(&queue, &fresh, turn, 1);
        fresh = (mote_task){0};
        mote_fair_queue_add(&queue, &fresh);
    }
    assert_in_range(turns, 200, 500);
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
        cmocka_unit_test(a_short_task_runs_beside_one_that_never_yields),
        cmocka_unit_test(long_tasks_take_turns_in_no_more_slots_than_threads),
        cmocka_unit_test(more_long_tasks_than_may_have_threads_all_end),
        cmocka_unit_test(busy_tasks_get_equal_time_whatever_their_turns_last),
        cmocka_unit_test(a_task_that_rested_goes_first_but_has_saved_nothing_up),
        cmocka_unit_test(an_endless_run_of_new_tasks_starves_nobody),
        cmocka_unit_test(a_gathered_task_is_reported_while_the_next_still_runs),
        cmocka_unit_test(alarms_fire_in_order_and_never_early),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
