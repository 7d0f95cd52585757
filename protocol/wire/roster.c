#include "protocol/wire/roster.h"

#include "engine/base/golomb.h"
#include "protocol/wire/frames.h"

#define CHANNELS 6
#define AXES 3
#define DEGREES_A_STEP 0.1

/* An entry of a frame is a varint, which is one of these plus KINDS times the players that it passes over. */
enum { TRANSLATES, TURNS, LEAVES, JOINS, KINDS };

static float *channels_of(const mote_player_info *player) {
    return (float *)&player->pose;
}

static double step_of(float metres, int channel) {
    return channel < AXES ? metres : DEGREES_A_STEP;
}

void mote_roster_free(mote_roster *roster) {
    mote_release(roster->players);
    *roster = (mote_roster){0};
}

bool mote_roster_copy(mote_roster *roster, const mote_world *world) {
    uint32_t count = mote_world_players(world, NULL, 0);
    bool has_room = mote_reserve(&roster->players, &roster->capacity, count, sizeof(mote_player_info));
    roster->count = has_room ? mote_world_players(world, roster->players, count) : 0;
    return has_room;
}

static void begin_entry(mote_buffer *out, uint32_t *passed, uint32_t kind) {
    mote_put_varint(out, (uint64_t)*passed * KINDS + kind);
    *passed = 0;
}

static void put_join(mote_buffer *out, uint32_t *passed, const mote_player_info *player) {
    begin_entry(out, passed, JOINS);
    mote_put_text(out, player->name);
    mote_put_text(out, player->title);
    for (int c = 0; c < CHANNELS; c++)
        mote_put_f32(out, channels_of(player)[c]);
    bool has_tint = mote_is_set(player->tint.r);
    mote_put_u8(out, has_tint);
    for (int c = 0; has_tint && c < 4; c++)
        mote_put_f32(out, ((const float *)&player->tint)[c]);
}

static void put_move(mote_buffer *out, uint32_t *passed, const mote_player_info *was, const mote_player_info *is,
                     float metres) {
    int64_t steps[CHANNELS];
    int count = 0;
    for (int c = 0; c < CHANNELS; c++) {
        steps[c] = (int64_t)mote_floor(((double)channels_of(is)[c] - channels_of(was)[c]) / step_of(metres, c) + 0.5);
        count = !steps[c] ? count : c < AXES ? AXES : CHANNELS;
    }
    if (count)
        begin_entry(out, passed, count == AXES ? TRANSLATES : TURNS);
    *passed += !count;
    for (int c = 0; c < count; c++)
        mote_put_varint(out, mote_fold_sign(steps[c]));
}

/* A player whose tint has changed leaves the roster and joins it again. */
static bool has_same_tint(const mote_player_info *a, const mote_player_info *b) {
    return mote_is_set(a->tint.r) ? mote_same_words(&a->tint, &b->tint, sizeof a->tint) : !mote_is_set(b->tint.r);
}

static void put_changes(mote_buffer *out, const mote_roster *before, const mote_roster *after, float metres) {
    uint32_t passed = 0;
    for (uint32_t old = 0, new = 0; old < before->count || new < after->count;) {
        int order = old == before->count  ? 1
                    : new == after->count ? -1
                                          : mote_text_compare(before->players[old].name, after->players[new].name);
        if (order > 0) {
            put_join(out, &passed, &after->players[new ++]);
        } else if (order < 0 || !has_same_tint(&before->players[old], &after->players[new])) {
            begin_entry(out, &passed, LEAVES);
            old++;
        } else {
            put_move(out, &passed, &before->players[old++], &after->players[new ++], metres);
        }
    }
}

static void put_frame(mote_buffer *out, uint64_t tick, const mote_buffer *body) {
    out->failed |= body->failed;
    if (body->size <= sizeof(float))
        return;
    uint32_t frame = mote_frame_begin(out, MOTE_FRAME_PLAYERS);
    mote_put_varint(out, tick);
    mote_put_bytes(out, body->data, body->size);
    mote_frame_end(out, frame);
}

void mote_roster_follow(mote_roster *roster, const mote_world *world, mote_buffer *out) {
    mote_roster present = {0};
    mote_buffer body = {.failed = !mote_roster_copy(&present, world)};
    float metres = 2 * mote_world_scene(world)->precision;
    if (roster->count || present.count) {
        mote_put_f32(&body, metres);
        put_changes(&body, roster, &present, metres);
    }
    /* The sender reads its own frame, so that it rounds as the viewers do. */
    if (body.size > sizeof metres && !body.failed)
        body.failed = !mote_roster_read(roster, mote_read(body.data, body.size));
    put_frame(out, mote_world_tick(world), &body);
    mote_buffer_free(&body);
    mote_roster_free(&present);
}

void mote_roster_put_whole(const mote_roster *roster, uint64_t tick, mote_buffer *out) {
    mote_buffer body = {0};
    mote_put_f32(&body, 0);
    put_changes(&body, &(mote_roster){0}, roster, 0);
    put_frame(out, tick, &body);
    mote_buffer_free(&body);
}

static bool append(mote_roster *roster, const mote_player_info *players, uint32_t first, uint64_t count) {
    if (!count)
        return true;
    if (roster->count + count > MOTE_MAX_PLAYERS ||
        !mote_reserve(&roster->players, &roster->capacity, roster->count + count, sizeof *players))
        return false;
    mote_copy(roster->players + roster->count, players + first, count * sizeof *players);
    roster->count += (uint32_t)count;
    return true;
}

static bool read_join(mote_roster *roster, mote_reader *in) {
    mote_player_info player = {.tint.r = MOTE_UNSET};
    if (!mote_get_text(in, player.name, sizeof player.name) || !mote_get_text(in, player.title, sizeof player.title))
        return false;
    for (int c = 0; c < CHANNELS; c++)
        channels_of(&player)[c] = mote_get_f32(in);
    for (int c = 0, count = mote_get_u8(in) ? 4 : 0; c < count; c++)
        ((float *)&player.tint)[c] = mote_get_f32(in);
    return append(roster, &player, 0, 1);
}

static void read_move(mote_player_info *player, mote_reader *in, int count, float metres) {
    for (int c = 0; c < count; c++) {
        double moved = channels_of(player)[c] + (double)mote_unfold_sign(mote_get_varint(in)) * step_of(metres, c);
        channels_of(player)[c] = (float)(moved < -1e9 ? -1e9 : moved > 1e9 ? 1e9 : moved);
    }
}

static bool read_changes(const mote_roster *before, mote_roster *after, mote_reader *in) {
    float metres = mote_get_f32(in);
    uint32_t old = 0;
    while (mote_remaining(in) && !in->failed) {
        uint64_t entry = mote_get_varint(in), passed = entry / KINDS, kind = entry % KINDS;
        uint64_t kept = passed + (kind < LEAVES), taken = passed + (kind != JOINS);
        if (taken > before->count - old || !append(after, before->players, old, kept) ||
            (kind == JOINS && !read_join(after, in)))
            return false;
        if (kind < LEAVES)
            read_move(&after->players[after->count - 1], in, kind == TURNS ? CHANNELS : AXES, metres);
        old += (uint32_t)taken;
    }
    return !in->failed && append(after, before->players, old, before->count - old);
}

bool mote_roster_read(mote_roster *roster, mote_reader in) {
    mote_roster after = {0};
    bool is_read = read_changes(roster, &after, &in);
    mote_roster_free(roster);
    *roster = after;
    return is_read;
}
