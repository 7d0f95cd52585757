#include "server/live/held_params.h"

#include "engine/world/edit.h"

#include <math.h>

#define MOST_HELD_BYTES 2048
/* For one param, at normal speed: 20 edits a second at most, and 660 bytes with their frames. */
#define LEAST_TICKS_APART 3
#define BYTES_A_TICK 11
#define FRAME_BYTES 7
/* How many go in at once after a quiet spell. */
#define BURST 4

static bool sets_only_params(mote_reader edit) {
    while (mote_remaining(&edit))
        if (mote_get_u8(&edit) != MOTE_EDIT_PARAM || mote_get_block(&edit).failed)
            return false;
    return true;
}

static void drop_earlier(mote_buffer *held, mote_reader block) {
    for (mote_reader in = mote_read(held->data, held->size); mote_remaining(&in);) {
        size_t start = (size_t)(in.at - held->data);
        mote_get_u8(&in);
        if (!mote_set_same_param(mote_get_block(&in), block))
            continue;
        mote_copy(held->data + start, in.at, mote_remaining(&in));
        held->size = (uint32_t)(start + mote_remaining(&in));
        return;
    }
}

bool mote_hold_params(mote_held_params *held, const uint8_t *edit, size_t size, uint64_t tick) {
    mote_buffer *all = &held->edit;
    if (all->size + size > MOST_HELD_BYTES || !sets_only_params(mote_read(edit, size)) ||
        !mote_reserve(&all->data, &all->capacity, all->size + size, 1))
        return false;
    held->since = all->size ? held->since : tick;
    for (mote_reader in = mote_read(edit, size); mote_remaining(&in);) {
        mote_get_u8(&in);
        drop_earlier(all, mote_get_block(&in));
    }
    mote_put_bytes(all, edit, size);
    return true;
}

/* Each param has the rate to itself, so many at once are no slower than the longest of them. */
static uint32_t ticks_apart(const mote_buffer *edit, float speed) {
    size_t longest = 0;
    for (mote_reader in = mote_read(edit->data, edit->size); mote_remaining(&in);) {
        mote_get_u8(&in);
        mote_reader block = mote_get_block(&in);
        longest = mote_remaining(&block) > longest ? mote_remaining(&block) : longest;
    }
    double ticks = fmax(LEAST_TICKS_APART, ceil((double)(longest + FRAME_BYTES) / BYTES_A_TICK));
    return (uint32_t)fmin(fmax(1, ceil(ticks * speed)), MOTE_TICK_RATE);
}

bool mote_held_params_are_due(mote_held_params *held, uint64_t tick, float speed) {
    if (!held->edit.size)
        return false;
    uint32_t apart = ticks_apart(&held->edit, speed);
    if (held->paid_until > tick + (uint64_t)(BURST - 1) * apart)
        return false;
    held->paid_until = (held->paid_until > tick ? held->paid_until : tick) + apart;
    mote_buffer_clear(&held->easing);
    if (held->since < tick) {
        mote_put_bytes(&held->easing, held->edit.data, held->edit.size);
        held->eased_by = tick + apart;
        mote_ease_param_edits(&held->edit, apart);
    }
    return true;
}

void mote_hurry_params(mote_held_params *held, uint64_t tick) {
    if (held->easing.size && tick < held->eased_by) {
        mote_put_bytes(&held->easing, held->edit.data, held->edit.size);
        if (!held->easing.failed) {
            mote_buffer waiting = held->edit;
            held->edit = held->easing;
            held->easing = waiting;
        }
    }
    mote_buffer_clear(&held->easing);
}

void mote_held_params_free(mote_held_params *held) {
    mote_buffer_free(&held->edit);
    mote_buffer_free(&held->easing);
    *held = (mote_held_params){0};
}
