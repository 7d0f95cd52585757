#include "protocol/wire/history.h"

#include "engine/base/assert.h"
#include "protocol/wire/frames.h"

/* Enough that the oldest is a whole replay window back even just after a new one is taken. */
#define CHECKPOINTS (MOTE_REPLAY_TICKS / MOTE_TICK_RATE + 2)

typedef struct {
    uint64_t tick;
    mote_buffer checkpoint;
    mote_buffer edits; /* as EDIT frames */
} second;

struct mote_history {
    second seconds[CHECKPOINTS];
    uint64_t count;    /* of checkpoints ever taken; number n is in seconds[n % CHECKPOINTS] */
    bool began_midway; /* the world had particles at the first, so a replay from there would lack them */
};

static second *newest(mote_history *history) {
    return &history->seconds[(history->count - 1) % CHECKPOINTS];
}

static bool take_checkpoint(mote_history *history, const mote_world *world) {
    uint32_t last_size = history->count ? newest(history)->checkpoint.size : 0;
    history->count++;
    second *now = newest(history);
    now->tick = mote_world_tick(world);
    mote_buffer_clear(&now->edits);
    /* One allocation, where growing would take several. The save reports any lack of memory. */
    (void)mote_reserve(&now->checkpoint.data, &now->checkpoint.capacity, last_size, 1);
    mote_buffer_clear(&now->checkpoint);
    mote_world_save_checkpoint(world, &now->checkpoint);
    return !now->checkpoint.failed;
}

mote_history *mote_history_create(const mote_world *world) {
    mote_history *history = mote_allocate_zeroed(sizeof *history);
    if (history && take_checkpoint(history, world))
        return history;
    mote_history_destroy(history);
    return NULL;
}

mote_history *mote_history_create_midway(const mote_world *world) {
    mote_history *history = mote_history_create(world);
    if (history)
        history->began_midway = true;
    return history;
}

static bool note_waking_step(void *context, const mote_world *world) {
    mote_history **history = context;
    return *history ? mote_history_note_step(*history, world) : (*history = mote_history_create_midway(world)) != NULL;
}

mote_history *mote_wake_world_with_history(mote_world *world, uint64_t ticks) {
    mote_history *history = NULL;
    if (mote_world_wake(world, ticks, note_waking_step, (void *)&history))
        return history;
    mote_history_destroy(history);
    return NULL;
}

void mote_history_destroy(mote_history *history) {
    for (int i = 0; history && i < CHECKPOINTS; i++) {
        mote_buffer_free(&history->seconds[i].checkpoint);
        mote_buffer_free(&history->seconds[i].edits);
    }
    mote_release(history);
}

bool mote_history_note_edit(mote_history *history, const mote_world *world, const uint8_t *edit, size_t size) {
    mote_buffer *edits = &newest(history)->edits;
    mote_put_edit(edits, mote_world_tick(world), edit, size);
    return !edits->failed;
}

bool mote_history_note_step(mote_history *history, const mote_world *world) {
    MOTE_ASSERT(mote_world_tick(world) > newest(history)->tick);
    return mote_world_tick(world) - newest(history)->tick < MOTE_TICK_RATE || take_checkpoint(history, world);
}

void mote_history_put_seek(const mote_history *history, mote_world *world, mote_buffer *out) {
    uint64_t oldest = history->count > CHECKPOINTS ? history->count - CHECKPOINTS : 0, from = history->count - 1;
    uint32_t frame = mote_frame_begin(out, MOTE_FRAME_SEEK);
    mote_put_varint(out, mote_world_tick(world));
    uint32_t plan = out->size;
    uint64_t latest = mote_world_plan_seek(world, history->seconds[oldest % CHECKPOINTS].tick,
                                           oldest == 0 && !history->began_midway, out);
    mote_close_block(out, plan);
    while (from > oldest && history->seconds[from % CHECKPOINTS].tick > latest)
        from--;
    const mote_buffer *checkpoint = &history->seconds[from % CHECKPOINTS].checkpoint;
    MOTE_ASSERT(history->seconds[from % CHECKPOINTS].tick <= mote_world_tick(world));
    mote_put_block(out, checkpoint->data, checkpoint->size);
    for (; from < history->count; from++)
        mote_put_bytes(out, history->seconds[from % CHECKPOINTS].edits.data,
                       history->seconds[from % CHECKPOINTS].edits.size);
    mote_frame_end(out, frame);
}
