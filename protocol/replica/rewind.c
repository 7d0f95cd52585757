#include "protocol/replica/rewind.h"

#include "engine/base/assert.h"
#include "protocol/wire/frames.h"

#define KEY_FRAMES (MOTE_REWIND_TICKS / MOTE_TICK_RATE + 2)
/* Replaying more than this for each move of a slider would be too slow to use. */
#define LONGEST_GAP (10 * MOTE_TICK_RATE)
/* What a rebuilt world takes beside its particles, roughly. */
#define WORLD_OVERHEAD (1U << 20)

/* The world just after its step to `tick`, and what was done to it until the next key frame. */
typedef struct {
    uint64_t tick;
    mote_buffer checkpoint, particles;
    mote_buffer edits; /* as EDIT frames */
} key_frame;

struct mote_rewind {
    size_t budget;
    key_frame saved[KEY_FRAMES]; /* oldest first */
    uint32_t count;
    uint64_t now, next_save;
    mote_world *world;
    bool switched;
    mote_rewind_reach reach;
};

mote_rewind *mote_rewind_create(size_t budget) {
    mote_rewind *rewind = mote_allocate_zeroed(sizeof *rewind);
    if (rewind)
        rewind->budget = budget;
    return rewind;
}

void mote_rewind_leave(mote_rewind *rewind) {
    rewind->switched |= rewind->world != NULL;
    mote_world_destroy(rewind->world);
    rewind->world = NULL;
}

static void drop_oldest(mote_rewind *rewind) {
    mote_buffer_free(&rewind->saved[0].checkpoint);
    mote_buffer_free(&rewind->saved[0].particles);
    mote_buffer_free(&rewind->saved[0].edits);
    mote_copy(rewind->saved, rewind->saved + 1, --rewind->count * sizeof(key_frame));
}

void mote_rewind_forget(mote_rewind *rewind) {
    mote_rewind_leave(rewind);
    while (rewind->count)
        drop_oldest(rewind);
    rewind->next_save = 0;
}

void mote_rewind_destroy(mote_rewind *rewind) {
    if (rewind)
        mote_rewind_forget(rewind);
    mote_release(rewind);
}

/* A world is rebuilt from a copy of its key frame, so for a moment it takes twice the room. */
static size_t room_to_rebuild(size_t particle_bytes) {
    return 2 * particle_bytes + WORLD_OVERHEAD;
}

/* What is held, and what looking at any of it, or at a new key frame of `more` bytes, would add. */
static size_t bytes_needed(const mote_rewind *rewind, size_t more) {
    size_t held = more, largest = more;
    for (const key_frame *each = rewind->saved; each < rewind->saved + rewind->count; each++) {
        held += (size_t)each->checkpoint.capacity + each->particles.capacity + each->edits.capacity;
        largest = each->particles.capacity > largest ? each->particles.capacity : largest;
    }
    return held + room_to_rebuild(largest);
}

static bool make_room(mote_rewind *rewind, size_t more) {
    while (rewind->count && bytes_needed(rewind, more) > rewind->budget)
        drop_oldest(rewind);
    return bytes_needed(rewind, more) <= rewind->budget;
}

/* The ticks between key frames of this size at which those that fit span the whole reach. */
static uint64_t gap_for(const mote_rewind *rewind, size_t size) {
    size_t fit = (rewind->budget - room_to_rebuild(size)) / size;
    uint64_t gap = fit > 2 ? MOTE_REWIND_TICKS / (fit - 2) + 1 : LONGEST_GAP;
    return gap < MOTE_TICK_RATE ? MOTE_TICK_RATE : gap > LONGEST_GAP ? LONGEST_GAP : gap;
}

static void save_key_frame(mote_rewind *rewind, mote_world *world) {
    size_t size = mote_world_read_stats(world).particle_bytes + 1;
    rewind->next_save = rewind->now + MOTE_TICK_RATE;
    if (!make_room(rewind, size))
        return;
    MOTE_ASSERT(rewind->count < KEY_FRAMES);
    key_frame *added = &rewind->saved[rewind->count++];
    *added = (key_frame){.tick = rewind->now};
    mote_world_save_checkpoint(world, &added->checkpoint);
    added->particles.failed = !mote_reserve(&added->particles.data, &added->particles.capacity, size, 1);
    /* With no history to replay, every effect is planned as a key frame. */
    mote_world_plan_seek(world, rewind->now, false, &added->particles);
    if (added->checkpoint.failed || added->particles.failed)
        mote_rewind_forget(rewind);
    make_room(rewind, 0);
    rewind->next_save = rewind->now + gap_for(rewind, size);
}

void mote_rewind_note_step(mote_rewind *rewind, mote_world *world) {
    rewind->now = mote_world_tick(world);
    while (rewind->count > 1 && rewind->saved[1].tick + MOTE_REWIND_TICKS <= rewind->now)
        drop_oldest(rewind);
    if (rewind->now >= rewind->next_save)
        save_key_frame(rewind, world);
}

void mote_rewind_note_edit(mote_rewind *rewind, const mote_world *world, const uint8_t *edit, size_t size) {
    if (!rewind->count)
        return;
    mote_buffer *edits = &rewind->saved[rewind->count - 1].edits;
    mote_put_edit(edits, mote_world_tick(world), edit, size);
    if (edits->failed)
        mote_rewind_forget(rewind);
    make_room(rewind, 0);
}

static uint64_t oldest_tick(const mote_rewind *rewind) {
    uint64_t first = rewind->saved[0].tick;
    return first + MOTE_REWIND_TICKS < rewind->now ? rewind->now - MOTE_REWIND_TICKS : first;
}

const mote_rewind_reach *mote_rewind_read_reach(mote_rewind *rewind) {
    rewind->reach = (mote_rewind_reach){-1, -1, rewind->world ? (double)mote_world_tick(rewind->world) : -1, 0};
    if (rewind->count) {
        rewind->reach.oldest = (double)oldest_tick(rewind);
        rewind->reach.newest = (double)rewind->now;
        rewind->reach.bytes = (double)bytes_needed(rewind, 0);
    }
    return &rewind->reach;
}

static bool rebuild(mote_rewind *rewind, const key_frame *from) {
    mote_rewind_leave(rewind);
    rewind->switched = true;
    rewind->world = mote_world_restore(from->checkpoint.data, from->checkpoint.size, NULL);
    return rewind->world && mote_world_begin_seek(rewind->world, from->particles.data, from->particles.size) &&
           mote_world_finish_seek(rewind->world);
}

static bool replay_tick(mote_world *world, const key_frame *from) {
    mote_reader edits = mote_read(from->edits.data, from->edits.size), edit;
    for (uint8_t type; mote_frame_next(&edits, &type, &edit);)
        if (mote_get_varint(&edit) == mote_world_tick(world) && !mote_world_edit(world, edit.at, mote_remaining(&edit)))
            return false;
    return mote_world_step(world);
}

bool mote_rewind_seek(mote_rewind *rewind, uint64_t tick, uint32_t max_ticks) {
    if (!rewind->count) {
        mote_rewind_leave(rewind);
        return true;
    }
    tick = tick > rewind->now ? rewind->now : tick < oldest_tick(rewind) ? oldest_tick(rewind) : tick;
    const key_frame *from = &rewind->saved[rewind->count - 1];
    while (from->tick > tick)
        from--;
    bool is_on_the_way =
        rewind->world && mote_world_tick(rewind->world) >= from->tick && mote_world_tick(rewind->world) <= tick;
    bool is_sound = is_on_the_way || rebuild(rewind, from);
    for (; is_sound && max_ticks && mote_world_tick(rewind->world) < tick; max_ticks--)
        is_sound = replay_tick(rewind->world, from);
    if (!is_sound)
        mote_rewind_leave(rewind);
    return !is_sound || mote_world_tick(rewind->world) == tick;
}

mote_world *mote_rewind_world(const mote_rewind *rewind) {
    return rewind->world;
}

bool mote_rewind_poll_switched(mote_rewind *rewind) {
    bool switched = rewind->switched;
    rewind->switched = false;
    return switched;
}
