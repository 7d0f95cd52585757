/* Four screens, each with a clock of its own, behind links that add 20 to 150 ms each way. All in simulated time. */
#include "tests/support/broadcast.h"
#include "tests/support/particles.h"
#include "tests/support/random_scenes.h"

enum { SCREENS = 4, FRAMES_A_TICK = 4, IN_FLIGHT = 64, SETTLING_SECONDS = 20, SECONDS = 120 };

/* As in TCP, a late message holds up those behind it. */
typedef struct {
    struct {
        mote_buffer bytes;
        double arrives;
    } messages[IN_FLIGHT];
    uint32_t sent, taken;
} slow_link;

typedef struct {
    mote_replica *replica;
    slow_link up, down;
    double skew, drift, shown;
} screen;

/* Returns the message to write. */
static mote_buffer *send_on(slow_link *link, double time, test_dice *dice) {
    assert_true(link->sent - link->taken < IN_FLIGHT);
    uint32_t slot = link->sent++ % IN_FLIGHT;
    link->messages[slot].arrives = time + 0.02 + test_roll(dice, 1301) / 1e4;
    mote_buffer_clear(&link->messages[slot].bytes);
    return &link->messages[slot].bytes;
}

static const mote_buffer *take_from(slow_link *link, double time) {
    uint32_t slot = link->taken % IN_FLIGHT;
    if (link->taken == link->sent || link->messages[slot].arrives > time)
        return NULL;
    link->taken++;
    return &link->messages[slot].bytes;
}

static void run_frame(screen *self, double time, test_dice *dice) {
    double now = self->skew + time * self->drift;
    for (const mote_buffer *message; (message = take_from(&self->up, time));) {
        mote_reader frames = mote_read(message->data, message->size), payload;
        for (uint8_t type; mote_frame_next(&frames, &type, &payload);) {
            assert_int_equal(type, MOTE_FRAME_ASK_TIME);
            mote_put_time(send_on(&self->down, time, dice), mote_get_f64(&payload), time);
        }
    }
    for (const mote_buffer *message; (message = take_from(&self->down, time));)
        assert_true(mote_replica_receive(self->replica, message->data, message->size, now));
    assert_true(mote_replica_advance(self->replica, now, UINT32_MAX));
    uint32_t size;
    const uint8_t *outgoing = mote_replica_outgoing(self->replica, now, &size);
    if (outgoing)
        mote_put_bytes(send_on(&self->up, time, dice), outgoing, size);

    double shown = mote_replica_playout_tick(self->replica, now);
    if (time > SETTLING_SECONDS) {
        /* No stutter: time passes evenly, and the tick on show has always come. */
        assert_near((shown - self->shown) * FRAMES_A_TICK, 1, 0.041);
        assert_near(mote_replica_read_stats(self->replica)->tick, shown, 0.501);
    }
    self->shown = shown;
}

/* Returns the most that two screens ever differed by, in ticks. */
static double run_wall(uint32_t seed) {
    test_dice dice = {.seed = seed};
    test_broadcast server = test_broadcast_create(test_document("{}"), NULL);
    server.delay = 0.3f;
    screen screens[SCREENS] = {0};
    for (screen *each = screens; each < screens + SCREENS; each++) {
        each->replica = mote_replica_create();
        each->skew = test_roll(&dice, 100000);
        each->drift = 1 + ((double)test_roll(&dice, 101) - 50) * 1e-6;
        *send_on(&each->down, 0, &dice) = test_baseline(&server);
    }
    double widest = 0;
    for (uint32_t frame = 0; frame < SECONDS * MOTE_TICK_RATE * FRAMES_A_TICK; frame++) {
        double time = (double)frame / (MOTE_TICK_RATE * FRAMES_A_TICK);
        for (screen *each = screens; each < screens + SCREENS; each++) {
            if (frame % (3 * FRAMES_A_TICK) == 0)
                mote_put_confirm(send_on(&each->down, time, &dice), frame / FRAMES_A_TICK);
            run_frame(each, time, &dice);
            for (const screen *other = screens; other < each && time > SETTLING_SECONDS; other++) {
                double apart = __builtin_fabs(each->shown - other->shown);
                widest = apart > widest ? apart : widest;
            }
        }
    }
    for (screen *each = screens; each < screens + SCREENS; each++) {
        mote_replica_destroy(each->replica);
        for (int i = 0; i < IN_FLIGHT; i++) {
            mote_buffer_free(&each->up.messages[i].bytes);
            mote_buffer_free(&each->down.messages[i].bytes);
        }
    }
    test_broadcast_destroy(&server);
    return widest;
}

static void screens_stay_within_a_tick_of_each_other_and_none_stutters(void **state) {
    (void)state;
    double widest = 0;
    for (uint32_t seed = 0; seed < 20; seed++) {
        double apart = run_wall(seed);
        widest = apart > widest ? apart : widest;
    }
    print_message("screens were at most %.2f ticks apart\n", widest);
    assert_true(widest <= 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(screens_stay_within_a_tick_of_each_other_and_none_stutters)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
