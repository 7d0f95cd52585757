#include "tests/support/broadcast.h"

#include "tests/support/particles.h"

test_broadcast test_broadcast_create(mote_document document, const mote_epoch_start *epoch) {
    mote_epoch_start start =
        epoch ? (mote_epoch_start){.tick = epoch->tick, .budget = epoch->budget} : (mote_epoch_start){0};
    test_broadcast broadcast = {.scene = {document, mote_world_create(document.scene, &start, NULL)}};
    assert_non_null(broadcast.scene.world);
    broadcast.history = epoch && epoch->elapsed ? mote_wake_world_with_history(broadcast.scene.world, epoch->elapsed)
                                                : mote_history_create(broadcast.scene.world);
    assert_true(broadcast.history && mote_world_prewarm(broadcast.scene.world));
    return broadcast;
}

void test_broadcast_destroy(test_broadcast *broadcast) {
    for (uint32_t i = 0; i < broadcast->viewer_count; i++)
        mote_replica_destroy(broadcast->viewers[i]);
    mote_history_destroy(broadcast->history);
    test_world_destroy(&broadcast->scene);
}

double test_broadcast_now(const test_broadcast *broadcast) {
    return (double)mote_world_tick(broadcast->scene.world) / MOTE_TICK_RATE;
}

static void deliver(const test_broadcast *broadcast, mote_replica *viewer, const mote_buffer *frames) {
    mote_buffer message = {0};
    for (size_t offset = 0; offset < frames->size; mote_buffer_clear(&message)) {
        mote_put_message(&message, frames->data, frames->size, &offset);
        assert_in_range(message.size, 1, MOTE_MAX_MESSAGE);
        assert_true(mote_replica_receive(viewer, message.data, message.size, test_broadcast_now(broadcast)));
    }
    mote_buffer_free(&message);
    assert_true(mote_replica_advance(viewer, test_broadcast_now(broadcast), UINT32_MAX));
    if (mote_replica_read_stats(viewer)->hash_mismatches > 0)
        fail_msg("a viewer's hash differs at tick %g of seed %u", mote_replica_read_stats(viewer)->tick,
                 broadcast->scene.document.scene->seed);
}

static void send_to_all(const test_broadcast *broadcast, mote_buffer *frames) {
    for (uint32_t i = 0; i < broadcast->viewer_count; i++)
        deliver(broadcast, broadcast->viewers[i], frames);
    mote_buffer_free(frames);
}

mote_buffer test_baseline(const test_broadcast *broadcast) {
    mote_world *world = broadcast->scene.world;
    mote_buffer frames = {0};
    mote_put_hello(&frames, MOTE_MODE_SEED, 1);
    mote_put_clock(&frames, &(mote_clock){0, 0, 1, broadcast->delay});
    mote_history_put_seek(broadcast->history, world, &frames);
    mote_put_hash(&frames, mote_world_tick(world), mote_world_hash(world));
    assert_false(frames.failed);
    return frames;
}

mote_replica *test_broadcast_join(test_broadcast *broadcast) {
    assert_true(broadcast->viewer_count < TEST_MAX_VIEWERS);
    mote_replica *viewer = broadcast->viewers[broadcast->viewer_count++] = mote_replica_create();
    mote_buffer frames = test_baseline(broadcast);
    broadcast->last_join_size = frames.size;
    deliver(broadcast, viewer, &frames);
    mote_buffer_free(&frames);
    assert_true(mote_replica_read_stats(viewer)->hash_checks == 1);
    return viewer;
}

void test_broadcast_edit(test_broadcast *broadcast, mote_buffer edit) {
    mote_world *world = broadcast->scene.world;
    assert_true(mote_world_edit(world, edit.data, edit.size));
    assert_true(mote_history_note_edit(broadcast->history, world, edit.data, edit.size));
    mote_buffer frames = {0};
    mote_put_edit(&frames, mote_world_tick(world), edit.data, edit.size);
    send_to_all(broadcast, &frames);
    mote_buffer_free(&edit);
}

void test_broadcast_request(test_broadcast *broadcast, const char *method, const char *path, const char *body) {
    test_broadcast_edit(broadcast, test_edit(&broadcast->scene.document, method, path, body));
}

void test_broadcast_run(test_broadcast *broadcast, uint32_t ticks) {
    mote_world *world = broadcast->scene.world;
    for (; ticks > 0; ticks--) {
        assert_true(mote_world_step(world) && mote_history_note_step(broadcast->history, world));
        mote_buffer frames = {0};
        if (broadcast->viewer_count)
            mote_put_hash(&frames, mote_world_tick(world), mote_world_hash(world));
        send_to_all(broadcast, &frames);
    }
}
