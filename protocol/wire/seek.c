#include "protocol/wire/seek.h"

#include "engine/schema/cbor.h"
#include "engine/world/seek.h"
#include "protocol/wire/frames.h"

mote_reader mote_get_byte_string(mote_reader *in) {
    uint32_t size = mote_cbor_get(in, MOTE_CBOR_BYTES);
    return mote_read(mote_get_bytes(in, size), size);
}

bool mote_next_due(mote_reader *frames, uint64_t tick, uint8_t *type, mote_reader *payload) {
    mote_reader rest = *frames;
    if (!mote_frame_next(&rest, type, payload) || mote_get_varint(payload) != tick)
        return false;
    *frames = rest;
    return true;
}

static bool replay(mote_world *world, mote_reader edits, uint64_t end) {
    if (end - mote_world_tick(world) > MOTE_LONGEST_SEEK)
        return false;
    for (;;) {
        mote_reader edit;
        for (uint8_t type; mote_next_due(&edits, mote_world_tick(world), &type, &edit);)
            if (type != MOTE_FRAME_EDIT || !mote_world_edit(world, edit.at, mote_remaining(&edit)))
                return false;
        if (mote_world_tick(world) == end)
            return !mote_remaining(&edits);
        if (!mote_world_step(world))
            return false;
    }
}

mote_world *mote_world_from_seek(mote_reader seek, bool particles, const mote_world_options *options) {
    uint64_t end = mote_get_varint(&seek);
    mote_reader plan = mote_get_block(&seek), checkpoint = mote_get_block(&seek);
    mote_world *world = seek.failed ? NULL : mote_world_restore(checkpoint.at, mote_remaining(&checkpoint), options);
    /* An effect that the plan does not list is not simulated. */
    if (world && mote_world_begin_seek(world, plan.at, particles ? mote_remaining(&plan) : 0) &&
        replay(world, seek, end) && (!particles || mote_world_finish_seek(world)))
        return world;
    mote_world_destroy(world);
    return NULL;
}
