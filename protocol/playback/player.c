#include "protocol/playback/player.h"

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

struct mote_player {
    mote_compiled file;
    uint32_t take;
    mote_reader frames; /* the take's, from the first that is not yet due */
    mote_world *world;
    mote_picture_builder builder;
    mote_hash_checks hashes;
    bookmark bookmarks[BOOKMARKS]; /* number n is at tick n * spacing */
    uint64_t spacing, bookmark_bytes;
};

uint64_t mote_player_tick(const mote_player *player) {
    const mote_take *take = &player->file.takes[player->take];
    return take->start + mote_world_tick(player->world) - take->first_tick;
}

static void check_hash(mote_player *player, uint64_t hash) {
    player->hashes.checks++;
    if (hash != mote_world_hash(player->world)) {
        player->hashes.mismatches++;
        return;
    }
    player->hashes.tick = mote_world_tick(player->world);
    player->hashes.hash = hash;
}

static bool apply_frames_due(mote_player *player) {
    mote_reader payload;
    for (uint8_t type; mote_next_due(&player->frames, mote_world_tick(player->world), &type, &payload);) {
        if (type == MOTE_FRAME_HASH)
            check_hash(player, mote_get_u64(&payload));
        if (type == MOTE_FRAME_EDIT && !mote_world_edit(player->world, payload.at, mote_remaining(&payload)))
            return false;
    }
    return true;
}

static bool cut_to(mote_player *player, mote_world *world, uint32_t take, mote_reader frames) {
    if (!world)
        return false;
    mote_world_destroy(player->world);
    mote_picture_builder_reset(&player->builder);
    player->world = world;
    player->take = take;
    player->frames = frames;
    return apply_frames_due(player);
}

static bool open_take(mote_player *player, uint32_t index) {
    const mote_take *take = &player->file.takes[index];
    return cut_to(player, mote_take_open(take, NULL), index, take->frames);
}

static void leave_bookmark(mote_player *player) {
    uint64_t tick = mote_player_tick(player), own_tick = mote_world_tick(player->world);
    if (tick % player->spacing || tick >= mote_compiled_length(&player->file) ||
        player->bookmark_bytes > BOOKMARK_BYTES)
        return;
    bookmark *mark = &player->bookmarks[tick / player->spacing];
    if (mark->seek.size)
        return;
    *mark = (bookmark){.take = player->take, .frames = player->frames};
    mote_put_varint(&mark->seek, own_tick);
    uint32_t block = mark->seek.size;
    mote_world_plan_seek(player->world, own_tick, false, &mark->seek);
    mote_close_block(&mark->seek, block);
    block = mark->seek.size;
    mote_world_save_checkpoint(player->world, &mark->seek);
    mote_close_block(&mark->seek, block);
    if (mark->seek.failed)
        mote_buffer_free(&mark->seek);
    player->bookmark_bytes += mark->seek.capacity;
}

static uint32_t take_at(const mote_compiled *file, uint64_t tick) {
    uint32_t index = file->take_count - 1;
    while (file->takes[index].start > tick)
        index--;
    return index;
}

/* Goes to the latest moment at hand that is not after `tick`: the present, a bookmark or the start of a take. */
static bool jump_toward(mote_player *player, uint64_t tick) {
    uint32_t take = take_at(&player->file, tick);
    uint64_t now = mote_player_tick(player);
    bool is_on_the_way = take == player->take && now <= tick;
    /* Playing on passes through the last tick of a take, so that its hash is checked. */
    if (now <= tick && tick - now <= 1)
        return true;
    uint64_t from = is_on_the_way ? now : player->file.takes[take].start;
    for (uint64_t n = tick / player->spacing < BOOKMARKS ? tick / player->spacing : BOOKMARKS - 1;
         n * player->spacing > from; n--) {
        const bookmark *mark = &player->bookmarks[n];
        if (mark->seek.size && mark->take == take)
            return cut_to(player, mote_world_from_seek(mote_read(mark->seek.data, mark->seek.size), true, NULL), take,
                          mark->frames);
    }
    return is_on_the_way || open_take(player, take);
}

static bool pass_finished_takes(mote_player *player) {
    while (player->take + 1 < player->file.take_count &&
           player->file.takes[player->take + 1].start == mote_player_tick(player))
        if (!open_take(player, player->take + 1))
            return false;
    return true;
}

bool mote_player_advance(mote_player *player, uint64_t tick, uint32_t max_ticks) {
    if (!jump_toward(player, tick))
        return false;
    for (; max_ticks && mote_player_tick(player) < tick; max_ticks--) {
        if (!mote_world_step(player->world) || !apply_frames_due(player) || !pass_finished_takes(player))
            return false;
        leave_bookmark(player);
    }
    return true;
}

mote_player *mote_player_create(const uint8_t *compiled, size_t size) {
    mote_player *player = mote_allocate_zeroed(sizeof *player);
    if (player && mote_compiled_read(&player->file, compiled, size) && open_take(player, 0) &&
        pass_finished_takes(player)) {
        uint64_t even = mote_compiled_length(&player->file) / BOOKMARKS + 1;
        player->spacing = even > LEAST_SPACING ? even : LEAST_SPACING;
        return player;
    }
    mote_player_destroy(player);
    return NULL;
}

void mote_player_destroy(mote_player *player) {
    if (!player)
        return;
    for (int i = 0; i < BOOKMARKS; i++)
        mote_buffer_free(&player->bookmarks[i].seek);
    mote_world_destroy(player->world);
    mote_picture_builder_free(&player->builder);
    mote_compiled_free(&player->file);
    mote_release(player);
}

const mote_picture *mote_player_draw(mote_player *player, const mote_detail_limit *detail) {
    mote_picture_input input = mote_world_picture_input(player->world);
    input.tick = (double)mote_player_tick(player);
    return mote_build_picture(&player->builder, &input, detail);
}

mote_world *mote_player_world(mote_player *player) {
    return player->world;
}

const mote_compiled *mote_player_compiled(const mote_player *player) {
    return &player->file;
}

mote_hash_checks mote_player_hash_checks(const mote_player *player) {
    return player->hashes;
}

bool mote_player_replace_scene(mote_player *player, const uint8_t *compiled, size_t size) {
    mote_compiled file;
    bool is_read = mote_compiled_read(&file, compiled, size) && !file.is_recording && !player->file.is_recording;
    mote_compiled_free(is_read ? &player->file : &file);
    if (is_read)
        player->file = file;
    return is_read;
}
