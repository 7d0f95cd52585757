/* What cues have changed, kept as the edit that puts the document's values back. The first cue to write a place puts
 * its old value at the front, so that older values are assigned last. A request's write belongs to the document: it
 * takes the place of what was kept at or below its path, and follows anything kept above it. */
#include "engine/schema/binary.h"
#include "engine/world/edit.h"
#include "engine/world/state.h"

static bool is_within(mote_reader path, mote_reader ancestor) {
    for (;;) {
        mote_reader wanted = mote_get_block(&ancestor), name = mote_get_block(&path);
        size_t size = mote_remaining(&wanted);
        if (!size)
            return true;
        if (size != mote_remaining(&name) || !mote_same_bytes(name.at, wanted.at, size))
            return false;
        mote_get_varint(&ancestor);
        mote_get_varint(&path);
    }
}

/* The next operation's block, which starts with its path. */
static mote_reader next_path(mote_reader *edit) {
    mote_get_u8(edit);
    return mote_get_block(edit);
}

static bool is_kept(const mote_buffer *undo, mote_reader path) {
    for (mote_reader in = mote_read(undo->data, undo->size); mote_remaining(&in) && !in.failed;)
        if (is_within(path, next_path(&in)))
            return true;
    return false;
}

static void swap_with_targets(mote_world *world) {
    for (mote_ease *ease = world->eases; ease && ease < world->eases + world->ease_count; ease++) {
        float present = *ease->number;
        *ease->number = ease->to;
        ease->to = present;
    }
}

bool mote_keep_for_undo(mote_world *world, mote_reader path, const mote_place *place) {
    if (is_kept(&world->undo, path))
        return true;
    mote_buffer undo = {0};
    mote_put_u8(&undo, place->value ? MOTE_EDIT_SET : MOTE_EDIT_REMOVE);
    mote_put_bytes(&undo, path.at, mote_remaining(&path));
    if (place->value) {
        mote_put_f32(&undo, 0);
        /* The document holds where an ease is going. */
        swap_with_targets(world);
        mote_encode_place(&undo, place, MOTE_OMIT_DEFAULTS);
        swap_with_targets(world);
    }
    mote_close_block(&undo, 1);
    mote_put_bytes(&undo, world->undo.data, world->undo.size);
    mote_buffer_free(&world->undo);
    world->undo = undo;
    return !undo.failed;
}

bool mote_amend_undo(mote_world *world, uint8_t operation, mote_reader write) {
    mote_buffer *undo = &world->undo;
    mote_reader in = mote_read(undo->data, undo->size);
    for (undo->size = 0; mote_remaining(&in);) {
        const uint8_t *start = in.at;
        bool is_replaced = is_within(next_path(&in), write);
        if (in.failed)
            return false;
        if (!is_replaced) {
            mote_copy(undo->data + undo->size, start, (size_t)(in.at - start));
            undo->size += (uint32_t)(in.at - start);
        }
    }
    if (is_kept(undo, write)) {
        mote_put_u8(undo, operation);
        mote_put_block(undo, write.at, mote_remaining(&write));
    }
    return !undo->failed;
}

bool mote_undo_cues(mote_world *world) {
    mote_reader undo = mote_read(world->undo.data, world->undo.size);
    bool done = !mote_remaining(&undo) || mote_apply_edit(world, undo, MOTE_FROM_UNDO);
    mote_buffer_clear(&world->undo);
    world->schedule.is_current = false;
    return done;
}
