#include "protocol/wire/history.h"

#include "engine/base/assert.h"
#include "engine/world/seek.h"
#include "protocol/wire/frames.h"

/* Enough for one each second of MOTE_REPLAY_TICKS, and for a longer reach with wider gaps. */
#define MOST_SEGMENTS 24
/* A history may hold this many bytes, beyond a few of its checkpoints and half of the world's particles. */
#define LEAST_LIMIT (2U << 20)

/* A checkpoint, and the edits from there to the next. */
typedef struct {
    uint64_t tick;
    bool starts_tick; /* as in a mote_seek_origin */
    mote_buffer checkpoint;
    mote_buffer edits; /* as EDIT frames */
} segment;

struct mote_history {
    segment segments[MOST_SEGMENTS]; /* oldest first */
    uint32_t count;
    mote_buffer spare; /* a dropped checkpoint's memory, for the next */
};

static segment *newest(mote_history *history) {
    MOTE_ASSERT(history->count > 0);
    return &history->segments[history->count - 1];
}

static void drop_segment(mote_history *history, uint32_t index) {
    segment *dropped = &history->segments[index];
    mote_buffer_free(&history->spare);
    history->spare = dropped->checkpoint;
    mote_buffer_free(&dropped->edits);
    mote_copy(dropped, dropped + 1, (--history->count - index) * sizeof *dropped);
}

/* Drops the checkpoint that leaves the smallest gap for its age, and keeps its edits. */
static bool thin(mote_history *history, uint64_t now) {
    MOTE_ASSERT(history->count > 2);
    segment *segments = history->segments;
    uint32_t best = 0;
    double least = 0;
    for (uint32_t i = 1; i + 1 < history->count; i++) {
        double gap = (double)(segments[i + 1].tick - segments[i - 1].tick) / (double)(now - segments[i].tick + 1);
        if (!best || gap < least) {
            best = i;
            least = gap;
        }
    }
    mote_put_bytes(&segments[best - 1].edits, segments[best].edits.data, segments[best].edits.size);
    drop_segment(history, best);
    return !segments[best - 1].edits.failed;
}

static bool take_checkpoint(mote_history *history, const mote_world *world, bool starts_tick) {
    if (history->count == MOST_SEGMENTS && !thin(history, mote_world_tick(world)))
        return false;
    uint32_t last_size = history->count ? newest(history)->checkpoint.size : 0;
    segment *added = &history->segments[history->count++];
    *added = (segment){mote_world_tick(world), starts_tick, .checkpoint = history->spare};
    history->spare = (mote_buffer){0};
    if (added->checkpoint.capacity / 4 > last_size + 1024)
        mote_buffer_free(&added->checkpoint);
    /* One allocation, where growing would take several. The save reports any lack of memory. */
    (void)mote_reserve(&added->checkpoint.data, &added->checkpoint.capacity, last_size, 1);
    mote_buffer_clear(&added->checkpoint);
    mote_world_save_checkpoint(world, &added->checkpoint);
    return !added->checkpoint.failed;
}

static bool begin_again(mote_history *history, const mote_world *world, bool starts_tick) {
    while (history->count)
        drop_segment(history, history->count - 1);
    return take_checkpoint(history, world, starts_tick);
}

static size_t checkpoint_bytes(const mote_history *history) {
    size_t bytes = 0;
    for (uint32_t i = 0; i < history->count; i++)
        bytes += history->segments[i].checkpoint.capacity;
    return bytes;
}

size_t mote_history_bytes(const mote_history *history) {
    size_t bytes = sizeof *history + history->spare.capacity + checkpoint_bytes(history);
    for (uint32_t i = 0; i < history->count; i++)
        bytes += history->segments[i].edits.capacity;
    return bytes;
}

/* Edits that outweigh the particles are not worth keeping, since a key frame would be smaller. */
static bool keep_within_limit(mote_history *history, const mote_world *world) {
    if (mote_history_bytes(history) <= LEAST_LIMIT)
        return true;
    size_t limit = LEAST_LIMIT + 4 * (size_t)newest(history)->checkpoint.capacity +
                   mote_world_read_stats(world).particle_bytes / 2;
    while (mote_history_bytes(history) > limit) {
        if (history->spare.capacity) {
            mote_buffer_free(&history->spare);
        } else if (history->count > 2 && checkpoint_bytes(history) > limit / 2) {
            if (!thin(history, mote_world_tick(world)))
                return false;
        } else if (history->count > 1) {
            drop_segment(history, 0);
        } else {
            return begin_again(history, world, false);
        }
    }
    return true;
}

static mote_history *kept_if(mote_history *history, bool is_sound) {
    if (!is_sound)
        mote_history_destroy(history);
    return is_sound ? history : NULL;
}

static mote_history *create(const mote_world *world, bool starts_tick) {
    mote_history *history = mote_allocate_zeroed(sizeof *history);
    return kept_if(history, history && take_checkpoint(history, world, starts_tick));
}

mote_history *mote_history_create(const mote_world *world) {
    return create(world, true);
}

mote_history *mote_history_create_midway(const mote_world *world) {
    return create(world, false);
}

mote_history *mote_history_create_from_seek(mote_reader seek) {
    mote_get_varint(&seek);
    mote_get_block(&seek);
    mote_reader checkpoint = mote_get_block(&seek);
    mote_history *history = seek.failed ? NULL : mote_allocate_zeroed(sizeof *history);
    if (!history)
        return NULL;
    segment *first = &history->segments[history->count++];
    first->tick = mote_checkpoint_tick(checkpoint);
    /* Whenever it was saved, the world that was made from it has done nothing before it. */
    first->starts_tick = true;
    mote_put_bytes(&first->checkpoint, checkpoint.at, mote_remaining(&checkpoint));
    mote_put_bytes(&first->edits, seek.at, mote_remaining(&seek));
    return kept_if(history, !first->checkpoint.failed && !first->edits.failed);
}

void mote_history_destroy(mote_history *history) {
    if (!history)
        return;
    while (history->count)
        drop_segment(history, history->count - 1);
    mote_buffer_free(&history->spare);
    mote_release(history);
}

bool mote_history_note_edit(mote_history *history, const mote_world *world, const uint8_t *edit, size_t size) {
    mote_buffer *edits = &newest(history)->edits;
    mote_put_edit(edits, mote_world_tick(world), edit, size);
    return !edits->failed && keep_within_limit(history, world);
}

bool mote_history_note_step(mote_history *history, const mote_world *world) {
    uint64_t now = mote_world_tick(world);
    MOTE_ASSERT(now > newest(history)->tick);
    if (now - newest(history)->tick < MOTE_TICK_RATE)
        return true;
    uint64_t reach = mote_world_replay_reach(world);
    while (history->count > 1 && history->segments[1].tick + reach < now)
        drop_segment(history, 0);
    return take_checkpoint(history, world, true) && keep_within_limit(history, world);
}

typedef struct {
    mote_history *history;
    uint64_t first_tick;
    bool has_begun;
} waking;

static bool note_waking_step(void *context, const mote_world *world) {
    waking *wake = context;
    if (wake->has_begun)
        return mote_history_note_step(wake->history, world);
    wake->has_begun = true;
    /* No replay can cross ticks that were skipped. */
    return mote_world_tick(world) == wake->first_tick || begin_again(wake->history, world, true);
}

bool mote_history_wake(mote_history *history, mote_world *world, uint64_t ticks) {
    return mote_world_wake(world, ticks, note_waking_step, &(waking){history, mote_world_tick(world), false});
}

static mote_seek_choice put_seek(const mote_history *history, mote_world *world, bool with_particles,
                                 mote_buffer *out) {
    uint64_t now = mote_world_tick(world);
    uint32_t oldest = 0;
    while (oldest < history->count && now - history->segments[oldest].tick > MOTE_LONGEST_SEEK)
        oldest++;
    const segment *segments = history->segments + oldest;
    uint32_t count = history->count - oldest;
    /* The last origin is the present, which needs no edits and lets nothing be replayed. */
    mote_buffer present = {0};
    mote_world_save_checkpoint(world, &present);
    mote_seek_origin origins[MOST_SEGMENTS + 1];
    origins[count] = (mote_seek_origin){now, false, present.size};
    for (size_t i = count, edits = 0; i-- > 0;) {
        edits += segments[i].edits.size;
        origins[i] = (mote_seek_origin){segments[i].tick, segments[i].starts_tick, segments[i].checkpoint.size + edits};
    }

    uint32_t frame = mote_frame_begin(out, MOTE_FRAME_SEEK);
    mote_put_varint(out, now);
    uint32_t plan = out->size;
    mote_seek_choice choice = mote_world_plan_cheapest_seek(world, origins, count + 1, with_particles, out);
    mote_close_block(out, plan);
    const mote_buffer *checkpoint = choice.origin < count ? &segments[choice.origin].checkpoint : &present;
    mote_put_block(out, checkpoint->data, checkpoint->size);
    for (uint32_t i = choice.origin; i < count; i++)
        mote_put_bytes(out, segments[i].edits.data, segments[i].edits.size);
    mote_frame_end(out, frame);
    out->failed |= present.failed;
    mote_buffer_free(&present);
    return choice;
}

void mote_history_put_seek(const mote_history *history, mote_world *world, mote_buffer *out) {
    put_seek(history, world, true, out);
}

mote_join_size mote_history_measure_join(const mote_history *history, mote_world *world) {
    mote_buffer rest = {0};
    mote_seek_choice choice = put_seek(history, world, false, &rest);
    mote_join_size size = {rest.size + choice.key_frame_bytes, choice.replay_ticks, choice.key_framed};
    mote_buffer_free(&rest);
    return size;
}
