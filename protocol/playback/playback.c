#include "protocol/playback/playback.h"

#include "picture/builder.h"
#include "protocol/wire/frames.h"
#include "protocol/wire/seek.h"

#define BOOKMARKS 64
#define BOOKMARK_BYTES (64U << 20)
#define LEAST_SPACING ((uint64_t)5 * MOTE_TICK_RATE)

/* A moment of a recording that has been played, as the payload of a SEEK, so that a seek need not start over. */
typedef struct {
    uint32_t take;
    mote_reader frames;
    mote_buffer seek;
} bookmark;

struct mote_playback {
    mote_compiled file;
    uint32_t take;
    mote_reader frames; /* the take's, from the first that is not yet due */
    mote_world *world;
    mote_picture_builder builder;
    mote_hash_checks hashes;
    bookmark bookmarks[BOOKMARKS]; /* number n is at tick n * spacing */
    uint64_t spacing, bookmark_bytes;
};

uint64_t mote_playback_tick(const mote_playback *playback) {
    const mote_take *take = &playback->file.takes[playback->take];
    return take->start + mote_world_tick(playback->world) - take->first_tick;
}

static void check_hash(mote_playback *playback, uint64_t hash) {
    playback->hashes.checks++;
    if (hash != mote_world_hash(playback->world)) {
        playback->hashes.mismatches++;
        return;
    }
    playback->hashes.tick = mote_world_tick(playback->world);
    playback->hashes.hash = hash;
}

static bool apply_frames_due(mote_playback *playback) {
    mote_reader payload;
    for (uint8_t type; mote_next_due(&playback->frames, mote_world_tick(playback->world), &type, &payload);) {
        if (type == MOTE_FRAME_HASH)
            check_hash(playback, mote_get_u64(&payload));
        if (type == MOTE_FRAME_EDIT && !mote_world_edit(playback->world, payload.at, mote_remaining(&payload)))
            return false;
    }
    return true;
}

static bool cut_to(mote_playback *playback, mote_world *world, uint32_t take, mote_reader frames) {
    if (!world)
        return false;
    mote_world_destroy(playback->world);
    mote_picture_builder_reset(&playback->builder);
    playback->world = world;
    playback->take = take;
    playback->frames = frames;
    return apply_frames_due(playback);
}

static bool open_take(mote_playback *playback, uint32_t index) {
    const mote_take *take = &playback->file.takes[index];
    return cut_to(playback, mote_take_open(take, NULL), index, take->frames);
}

static void leave_bookmark(mote_playback *playback) {
    uint64_t tick = mote_playback_tick(playback), own_tick = mote_world_tick(playback->world);
    if (tick % playback->spacing || tick >= mote_compiled_length(&playback->file) ||
        playback->bookmark_bytes > BOOKMARK_BYTES)
        return;
    bookmark *mark = &playback->bookmarks[tick / playback->spacing];
    if (mark->seek.size)
        return;
    *mark = (bookmark){.take = playback->take, .frames = playback->frames};
    mote_put_varint(&mark->seek, own_tick);
    uint32_t block = mark->seek.size;
    mote_world_plan_seek(playback->world, own_tick, false, &mark->seek);
    mote_close_block(&mark->seek, block);
    block = mark->seek.size;
    mote_world_save_checkpoint(playback->world, &mark->seek);
    mote_close_block(&mark->seek, block);
    if (mark->seek.failed)
        mote_buffer_free(&mark->seek);
    playback->bookmark_bytes += mark->seek.capacity;
}

static uint32_t take_at(const mote_compiled *file, uint64_t tick) {
    uint32_t index = file->take_count - 1;
    while (file->takes[index].start > tick)
        index--;
    return index;
}

/* Goes to the latest moment at hand that is not after `tick`: the present, a bookmark or the start of a take. */
static bool jump_toward(mote_playback *playback, uint64_t tick) {
    uint32_t take = take_at(&playback->file, tick);
    uint64_t now = mote_playback_tick(playback);
    bool is_on_the_way = take == playback->take && now <= tick;
    /* Playing on passes through the last tick of a take, so that its hash is checked. */
    if (now <= tick && tick - now <= 1)
        return true;
    uint64_t from = is_on_the_way ? now : playback->file.takes[take].start;
    for (uint64_t n = tick / playback->spacing < BOOKMARKS ? tick / playback->spacing : BOOKMARKS - 1;
         n * playback->spacing > from; n--) {
        const bookmark *mark = &playback->bookmarks[n];
        if (mark->seek.size && mark->take == take)
            return cut_to(playback, mote_world_from_seek(mote_read(mark->seek.data, mark->seek.size), true, NULL), take,
                          mark->frames);
    }
    return is_on_the_way || open_take(playback, take);
}

static bool pass_finished_takes(mote_playback *playback) {
    while (playback->take + 1 < playback->file.take_count &&
           playback->file.takes[playback->take + 1].start == mote_playback_tick(playback))
        if (!open_take(playback, playback->take + 1))
            return false;
    return true;
}

bool mote_playback_advance(mote_playback *playback, uint64_t tick, uint32_t max_ticks) {
    if (!jump_toward(playback, tick))
        return false;
    for (; max_ticks && mote_playback_tick(playback) < tick; max_ticks--) {
        if (!mote_world_step(playback->world) || !apply_frames_due(playback) || !pass_finished_takes(playback))
            return false;
        leave_bookmark(playback);
    }
    return true;
}

mote_playback *mote_playback_create(const uint8_t *compiled, size_t size) {
    mote_playback *playback = mote_allocate_zeroed(sizeof *playback);
    if (playback && mote_compiled_read(&playback->file, compiled, size) && open_take(playback, 0) &&
        pass_finished_takes(playback)) {
        uint64_t even = mote_compiled_length(&playback->file) / BOOKMARKS + 1;
        playback->spacing = even > LEAST_SPACING ? even : LEAST_SPACING;
        return playback;
    }
    mote_playback_destroy(playback);
    return NULL;
}

void mote_playback_destroy(mote_playback *playback) {
    if (!playback)
        return;
    for (int i = 0; i < BOOKMARKS; i++)
        mote_buffer_free(&playback->bookmarks[i].seek);
    mote_world_destroy(playback->world);
    mote_picture_builder_free(&playback->builder);
    mote_compiled_free(&playback->file);
    mote_release(playback);
}

const mote_picture *mote_playback_draw(mote_playback *playback, const mote_detail_limit *detail) {
    mote_picture_input input = mote_world_picture_input(playback->world);
    input.tick = (double)mote_playback_tick(playback);
    return mote_build_picture(&playback->builder, &input, detail);
}

mote_world *mote_playback_world(mote_playback *playback) {
    return playback->world;
}

const mote_compiled *mote_playback_compiled(const mote_playback *playback) {
    return &playback->file;
}

mote_hash_checks mote_playback_hash_checks(const mote_playback *playback) {
    return playback->hashes;
}

bool mote_playback_replace_scene(mote_playback *playback, const uint8_t *compiled, size_t size) {
    mote_compiled file;
    bool is_read = mote_compiled_read(&file, compiled, size) && !file.is_recording && !playback->file.is_recording;
    mote_compiled_free(is_read ? &playback->file : &file);
    if (is_read)
        playback->file = file;
    return is_read;
}
