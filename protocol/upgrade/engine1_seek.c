/* Engine 1's SEEK: a tick, a block with a plan, a block with a checkpoint, and the EDIT frames since that. */
#include "protocol/upgrade/engine1.h"
#include "protocol/wire/frames.h"
#include "protocol/wire/seek.h"

/* Converts all that follows the plan. */
static bool convert_history(mote_reader in, mote_buffer *out) {
    uint32_t block = out->size;
    if (!mote_engine1_checkpoint(mote_get_block(&in), out))
        return false;
    mote_close_block(out, block);
    mote_reader payload;
    for (uint8_t type; mote_frame_next(&in, &type, &payload);) {
        uint32_t frame = mote_frame_begin(out, MOTE_FRAME_EDIT);
        mote_put_varint(out, mote_get_varint(&payload));
        if (type != MOTE_FRAME_EDIT || !mote_engine1_edit(payload, out))
            return false;
        mote_frame_end(out, frame);
    }
    return !in.failed && !out->failed;
}

bool mote_engine1_seek(mote_reader seek, mote_buffer *out) {
    uint64_t tick = mote_get_varint(&seek);
    mote_reader plan = mote_get_block(&seek);
    /* A key frame does not name its systems. They are those of the control state at `tick`, which a SEEK with an empty
     * plan gives. */
    mote_buffer control = {0};
    mote_put_varint(&control, tick);
    mote_put_block(&control, NULL, 0);
    uint32_t history = control.size;
    mote_world *world = convert_history(seek, &control)
                            ? mote_world_from_seek(mote_read(control.data, control.size), false, NULL)
                            : NULL;
    mote_put_varint(out, tick);
    uint32_t block = out->size;
    bool ok = world && mote_engine1_plan(plan, world, out);
    if (ok) {
        mote_close_block(out, block);
        mote_put_bytes(out, control.data + history, control.size - history);
    }
    mote_world_destroy(world);
    mote_buffer_free(&control);
    return ok && !out->failed;
}
