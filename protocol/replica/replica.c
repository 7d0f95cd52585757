/* How a viewer joins. The host opens the socket and passes each binary message to mote_replica_receive. The server
 * begins with a baseline, which is all that a newcomer needs:
 *
 * 1. HELLO gives the mode and the epoch (one unbroken run of the scene). The replica drops whatever it had.
 * 2. CLOCK maps ticks to the server's time, from which playout.h works out the tick to show.
 * 3. The state. In seed mode it is a SEEK (protocol/wire/history.h): the replica restores its checkpoint, which has
 *    no particles, and mote_replica_advance steps from there to the SEEK's tick, applying the SEEK's edits on the
 *    way. That replay makes most particles again; effects that cannot be replayed take theirs from the SEEK's key
 *    frames. Drawing begins when the seek ends; a HASH follows, and if it differs the replica asks for a resync. In
 *    snapshot mode the state is a KEY, with the stage, the looks and a copy of the server's predictors
 *    (protocol/snapshot/predictor.h), and can be drawn at once. Either is usually ahead of the playout tick, so the
 *    first picture is held until playout reaches it.
 *
 * The live stream follows with no gap. A frame that belongs to a tick (EDIT, HASH, SNAPSHOT) waits in a queue until
 * the playout tick reaches it. Each of those, and CONFIRM, also promises that no edit will come for an earlier tick.
 * The world is never stepped past the newest such tick, so it never has to roll back.
 *
 * When a hash differs or the replica is far behind, it asks for a resync; when the device is too slow (overload.h),
 * for a cheaper stream. The server answers either with a new baseline on the same socket, from step 1. */
#include "protocol/replica/replica.h"

#include "engine/base/assert.h"
#include "picture/builder.h"
#include "protocol/replica/overload.h"
#include "protocol/replica/playout.h"
#include "protocol/snapshot/snapshot.h"
#include "protocol/wire/roster.h"

/* Further behind than this, a new baseline is quicker than catching up, and replays nothing stale. */
#define MAX_TICKS_BEHIND (5 * MOTE_TICK_RATE)
#define MAX_QUEUED_BYTES (256U << 20)

typedef enum { AWAITING_HELLO, AWAITING_STATE, SEEKING, PLAYING } join_state;

struct mote_replica {
    join_state state;
    mote_replica_stats stats;
    mote_playout playout;
    mote_picture_builder builder;
    mote_world *world;
    mote_rewind *past;         /* NULL unless asked for */
    mote_local_copies *copies; /* likewise */
    mote_snapshot_decoder *decoder;
    mote_roster roster; /* the stream's in snapshot mode; otherwise the last that was asked for */
    mote_buffer pieces, queue, outgoing;
    uint32_t queue_start;
    uint64_t confirmed, seek_end; /* the newest tick that the world may reach; the SEEK's tick */
    uint64_t seek_length;         /* in ticks, until the replica has caught up after that seek */
    bool awaits_baseline;         /* one has been asked for, and its HELLO has not come */
    int resync_to_ask;            /* 1 + a mote_resync_reason, or 0 */
    mote_overload overload;
    bool asks_for_less; /* it has yet to tell the server that it is too slow for its stream */
    struct {
        bool are_wanted, is_urgent;
        uint64_t received, told; /* messages, on this socket */
        double told_at;
    } receipts;
};

mote_replica *mote_replica_create(void) {
    mote_replica *replica = mote_allocate_zeroed(sizeof *replica);
    if (replica)
        replica->stats.mode = -1;
    return replica;
}

static void drop_stream(mote_replica *replica) {
    mote_world_destroy(replica->world);
    if (replica->past)
        mote_rewind_forget(replica->past);
    if (replica->decoder)
        mote_snapshot_decoder_destroy(replica->decoder);
    replica->world = NULL;
    replica->decoder = NULL;
    mote_buffer_free(&replica->queue);
    mote_roster_free(&replica->roster);
    mote_picture_builder_reset(&replica->builder);
    replica->queue_start = replica->playout.clock_count = 0;
    replica->confirmed = 0;
    replica->state = AWAITING_HELLO;
    replica->awaits_baseline = false;
    replica->resync_to_ask = 0;
    replica->asks_for_less = false;
    replica->overload = (mote_overload){0};
    replica->stats.catching_up = 0;
}

static bool fail(mote_replica *replica) {
    drop_stream(replica);
    mote_buffer_free(&replica->pieces);
    return false;
}

void mote_replica_destroy(mote_replica *replica) {
    if (!replica)
        return;
    fail(replica);
    mote_buffer_free(&replica->outgoing);
    mote_picture_builder_free(&replica->builder);
    mote_rewind_destroy(replica->past);
    mote_local_copies_destroy(replica->copies);
    mote_release(replica);
}

void mote_replica_connected(mote_replica *replica) {
    fail(replica);
    double lead = replica->playout.lead;
    mote_zero(&replica->playout, sizeof replica->playout);
    replica->playout.lead = lead;
    mote_zero(&replica->receipts, sizeof replica->receipts);
}

void mote_replica_set_lead(mote_replica *replica, double seconds) {
    replica->playout.lead = seconds;
}

/* The tick that a picture made at `now` will be shown at. */
static double tick_to_draw(const mote_replica *replica, double now) {
    return mote_playout_tick(&replica->playout, now + replica->playout.lead);
}

static void ask_resync(mote_replica *replica, mote_resync_reason reason) {
    if (replica->awaits_baseline)
        return;
    replica->awaits_baseline = true;
    replica->resync_to_ask = 1 + (int)reason;
    replica->stats.resyncs++;
}

static bool read_hello(mote_replica *replica, mote_reader *payload) {
    uint64_t protocol = mote_get_varint(payload), engine = mote_get_varint(payload);
    uint8_t mode = mote_get_u8(payload);
    drop_stream(replica);
    replica->state = AWAITING_STATE;
    replica->stats.mode = mode == MOTE_MODE_SEED ? MOTE_MODE_SEED : MOTE_MODE_SNAPSHOT;
    replica->stats.tier = 0;
    double epoch = (double)mote_get_varint(payload);
    /* A new epoch may be another machine's, with another clock. */
    if (replica->stats.epoch != 0 && epoch != replica->stats.epoch)
        replica->playout.asked_count = 0;
    replica->stats.epoch = epoch;
    return protocol == MOTE_PROTOCOL_VERSION &&
           (mode == MOTE_MODE_SNAPSHOT || (mode == MOTE_MODE_SEED && engine == MOTE_ENGINE_VERSION));
}

static bool read_clock(mote_replica *replica, mote_reader *payload, double now) {
    mote_clock clock = {.tick = mote_get_varint(payload)};
    clock.time = mote_get_f64(payload);
    clock.speed = mote_get_f32(payload);
    clock.delay = mote_get_f32(payload);
    if (payload->failed || clock.speed < 0 || clock.delay < 0)
        return false;
    mote_playout_note_clock(&replica->playout, &clock, now);
    replica->stats.speed = clock.speed;
    replica->stats.delay = clock.delay;
    return true;
}

static bool confirm(mote_replica *replica, uint64_t tick, double now) {
    if (tick < replica->confirmed)
        return false;
    mote_playout_note_progress(&replica->playout, replica->confirmed, tick, now);
    replica->confirmed = tick;
    return true;
}

static bool enqueue(mote_replica *replica, uint8_t type, mote_reader payload) {
    mote_buffer *queue = &replica->queue;
    if (replica->queue_start > queue->size / 2) {
        queue->size -= replica->queue_start;
        mote_copy(queue->data, queue->data + replica->queue_start, queue->size);
        replica->queue_start = 0;
    }
    mote_put_u8(queue, type);
    mote_put_block(queue, payload.at, mote_remaining(&payload));
    return !queue->failed && queue->size <= MAX_QUEUED_BYTES;
}

/* The edits since the checkpoint are queued, and after them the SEEK's tick alone, to mark where the seek ends. */
static bool read_seek(mote_replica *replica, mote_reader *payload, double now) {
    mote_reader end = *payload, edit;
    replica->seek_end = mote_get_varint(payload);
    end.end = payload->at;
    mote_reader plan = mote_get_block(payload), checkpoint = mote_get_block(payload);
    if (payload->failed || replica->stats.mode != MOTE_MODE_SEED)
        return false;
    replica->world = mote_world_restore(checkpoint.at, mote_remaining(&checkpoint), NULL);
    if (!replica->world || !mote_world_begin_seek(replica->world, plan.at, mote_remaining(&plan)))
        return false;
    replica->state = SEEKING;
    replica->seek_length = replica->seek_end - mote_world_tick(replica->world);
    for (uint8_t type; mote_frame_next(payload, &type, &edit);)
        if (type != MOTE_FRAME_EDIT || !enqueue(replica, type, edit))
            return false;
    return enqueue(replica, MOTE_FRAME_SEEK, end) && confirm(replica, replica->seek_end, now);
}

static bool read_key(mote_replica *replica, mote_reader payload, double now) {
    replica->state = PLAYING;
    return replica->stats.mode == MOTE_MODE_SNAPSHOT && (replica->decoder = mote_snapshot_decoder_create()) &&
           mote_snapshot_read_key(replica->decoder, payload) &&
           confirm(replica, mote_snapshot_tick(replica->decoder), now);
}

static bool read_frame(mote_replica *replica, uint8_t type, mote_reader *payload, double now) {
    mote_reader whole = *payload;
    switch (type) {
    case MOTE_FRAME_HELLO:
        return read_hello(replica, payload);
    case MOTE_FRAME_CLOCK:
        return read_clock(replica, payload, now);
    case MOTE_FRAME_TIME: {
        double asked = mote_get_f64(payload), server_time = mote_get_f64(payload);
        mote_playout_note_time(&replica->playout, asked, server_time, now);
        return true;
    }
    case MOTE_FRAME_VIEWERS:
        replica->stats.viewers = (double)mote_get_varint(payload);
        return true;
    case MOTE_FRAME_TIER:
        replica->stats.tier = mote_get_u8(payload);
        return replica->stats.tier < MOTE_TIERS;
    case MOTE_FRAME_ASK_RECEIPTS:
        replica->receipts.are_wanted = replica->receipts.is_urgent = true;
        return true;
    case MOTE_FRAME_SEEK:
        return replica->state == AWAITING_STATE && read_seek(replica, payload, now);
    case MOTE_FRAME_KEY:
        return replica->state == AWAITING_STATE && read_key(replica, whole, now);
    case MOTE_FRAME_CONFIRM:
        return replica->world && confirm(replica, mote_get_varint(payload), now);
    case MOTE_FRAME_EDIT:
    case MOTE_FRAME_HASH:
        return replica->world && confirm(replica, mote_get_varint(payload), now) && enqueue(replica, type, whole);
    case MOTE_FRAME_PLAYERS:
        mote_get_varint(payload);
        return replica->stats.mode == MOTE_MODE_SNAPSHOT &&
               (replica->decoder ? enqueue(replica, type, whole) : mote_roster_read(&replica->roster, *payload));
    case MOTE_FRAME_SNAPSHOT:
        return replica->decoder && confirm(replica, mote_get_varint(payload), now) && enqueue(replica, type, whole);
    default: {
        uint64_t tick = replica->confirmed;
        return !mote_get_short_confirm(type, &tick) || (replica->world && confirm(replica, tick, now));
    }
    }
}

static bool read_piece(mote_replica *replica, mote_reader *payload, double now) {
    bool is_last = mote_get_u8(payload) & 1;
    mote_put_bytes(&replica->pieces, payload->at, mote_remaining(payload));
    if (replica->pieces.failed || replica->pieces.size > MOTE_MAX_PIECED)
        return false;
    if (!is_last)
        return true;
    mote_reader frames = mote_read(replica->pieces.data, replica->pieces.size), inner;
    for (uint8_t type; mote_frame_next(&frames, &type, &inner);)
        if (!read_frame(replica, type, &inner, now) || inner.failed)
            return false;
    /* Large snapshots come in pieces all the time, but a key frame's memory is not needed again. */
    if (replica->state == SEEKING)
        mote_buffer_free(&replica->pieces);
    mote_buffer_clear(&replica->pieces);
    return !frames.failed;
}

bool mote_replica_receive(mote_replica *replica, const uint8_t *message, size_t size, double now) {
    replica->receipts.received++;
    replica->receipts.is_urgent |= size >= MOTE_PROMPT_RECEIPT_BYTES;
    mote_reader frames = mote_read(message, size), payload;
    for (uint8_t type; mote_frame_next(&frames, &type, &payload);) {
        if (type == MOTE_FRAME_HELLO)
            mote_buffer_clear(&replica->pieces);
        bool is_read =
            type == MOTE_FRAME_PIECE ? read_piece(replica, &payload, now) : read_frame(replica, type, &payload, now);
        if (!is_read || payload.failed)
            return fail(replica);
    }
    return !frames.failed || fail(replica);
}

typedef struct {
    uint8_t type;
    uint64_t tick;
    mote_reader payload, rest; /* whole, and after the tick */
    uint32_t end;
} queued;

static bool peek(const mote_replica *replica, queued *frame) {
    MOTE_ASSERT(replica->queue_start <= replica->queue.size);
    if (replica->queue_start == replica->queue.size)
        return false;
    mote_reader in = mote_read(replica->queue.data + replica->queue_start, replica->queue.size - replica->queue_start);
    mote_frame_next(&in, &frame->type, &frame->payload);
    frame->rest = frame->payload;
    frame->tick = mote_get_varint(&frame->rest);
    frame->end = (uint32_t)(in.at - replica->queue.data);
    return true;
}

static bool check_hash(mote_replica *replica, queued *frame) {
    uint64_t hash = mote_get_u64(&frame->rest);
    if (frame->rest.failed || replica->awaits_baseline)
        return !frame->rest.failed;
    replica->stats.hash_checks++;
    if (hash != mote_world_hash(replica->world)) {
        replica->stats.hash_mismatches++;
        ask_resync(replica, MOTE_RESYNC_MISMATCH);
        return true;
    }
    replica->stats.checked_tick = (double)frame->tick;
    replica->stats.checked_hash_high = (uint32_t)(hash >> 32);
    replica->stats.checked_hash_low = (uint32_t)hash;
    return true;
}

static bool apply_frames_due(mote_replica *replica) {
    mote_world *world = replica->world;
    for (queued frame; peek(replica, &frame) && frame.tick <= mote_world_tick(world);
         replica->queue_start = frame.end) {
        bool is_applied =
            frame.tick == mote_world_tick(world) &&
            (frame.type == MOTE_FRAME_EDIT   ? mote_world_edit(world, frame.rest.at, mote_remaining(&frame.rest))
             : frame.type == MOTE_FRAME_HASH ? check_hash(replica, &frame)
                                             : mote_world_finish_seek(world));
        if (!is_applied)
            return false;
        if (replica->past && frame.type == MOTE_FRAME_EDIT)
            mote_rewind_note_edit(replica->past, world, frame.rest.at, mote_remaining(&frame.rest));
        replica->state = frame.type == MOTE_FRAME_SEEK ? PLAYING : replica->state;
    }
    return true;
}

/* Seed mode: steps toward the playout tick, or to the end of a seek if that is later. */
static bool simulate(mote_replica *replica, double shown, uint32_t max_ticks) {
    uint64_t target = shown + 0.5 < (double)replica->confirmed ? (uint64_t)(shown + 0.5) : replica->confirmed;
    target = target > replica->seek_end ? target : replica->seek_end;
    MOTE_ASSERT(target <= replica->confirmed);
    /* The scene goes on during a long replay, and a new baseline would only begin that replay again. */
    uint64_t most_behind = replica->seek_length > MAX_TICKS_BEHIND ? replica->seek_length : MAX_TICKS_BEHIND;
    if (replica->state == PLAYING && target > mote_world_tick(replica->world) + most_behind) {
        ask_resync(replica, MOTE_RESYNC_BEHIND);
        return true;
    }
    for (;; max_ticks--) {
        if (!apply_frames_due(replica))
            return false;
        replica->stats.catching_up = mote_world_tick(replica->world) < target;
        replica->seek_length = replica->stats.catching_up ? replica->seek_length : 0;
        if (!replica->stats.catching_up || max_ticks == 0)
            return true;
        if (!mote_world_step(replica->world))
            return false;
        if (replica->past && replica->state == PLAYING)
            mote_rewind_note_step(replica->past, replica->world);
    }
}

/* Snapshot mode: reads snapshots until the newest is at or after the playout tick, which then lies between two. */
static bool decode(mote_replica *replica, double shown, uint32_t max_ticks) {
    for (queued frame; peek(replica, &frame); replica->queue_start = frame.end) {
        uint64_t newest = mote_snapshot_tick(replica->decoder);
        if ((double)newest >= shown && frame.tick > newest)
            break;
        if (frame.type == MOTE_FRAME_PLAYERS) {
            if (!mote_roster_read(&replica->roster, frame.rest))
                return false;
            continue;
        }
        if (shown > (double)frame.tick + MAX_TICKS_BEHIND && replica->confirmed > frame.tick + MAX_TICKS_BEHIND) {
            ask_resync(replica, MOTE_RESYNC_BEHIND);
            break;
        }
        replica->stats.catching_up = max_ticks == 0;
        if (replica->stats.catching_up)
            break;
        max_ticks -= max_ticks < MOTE_SNAPSHOT_TICKS ? max_ticks : MOTE_SNAPSHOT_TICKS;
        if (!mote_snapshot_read(replica->decoder, frame.payload))
            return false;
        /* An edit to a paused scene changes the particles but not the tick. */
        replica->builder.has_built &= frame.tick > newest;
    }
    return true;
}

/* A device too slow to simulate or to decode its tier asks for `tier=auto`, which starts at a cheaper one. */
static void ask_cheaper_stream_if_overloaded(mote_replica *replica, double shown, double now) {
    uint64_t reached = replica->world ? mote_world_tick(replica->world) : mote_snapshot_tick(replica->decoder);
    double wanted = shown < (double)replica->confirmed ? shown : (double)replica->confirmed;
    bool has_cheaper = replica->world || replica->stats.tier < MOTE_TIERS - 1;
    bool working = replica->stats.catching_up && !replica->awaits_baseline;
    bool gave_up =
        replica->resync_to_ask == 1 + MOTE_RESYNC_BEHIND && mote_overload_is_lasting(&replica->overload, now);
    bool too_slow = mote_overload_note(&replica->overload, working ? wanted - (double)reached : 0, now) || gave_up;
    if (too_slow && has_cheaper) {
        replica->awaits_baseline = true;
        replica->resync_to_ask = 0;
        replica->asks_for_less = true;
    }
}

static mote_picture_input present_scene(const mote_replica *replica, double now) {
    mote_snapshot_decoder *decoder = replica->decoder;
    if (!decoder)
        return mote_world_picture_input(replica->world);
    /* Whole ticks, as in seed mode: the renderer moves sprites the rest of the way. */
    double newest = (double)mote_snapshot_tick(decoder), tick = mote_floor(tick_to_draw(replica, now) + 0.5);
    double oldest = newest - mote_snapshot_span(decoder);
    return mote_snapshot_picture_input(decoder, tick > newest ? newest : tick < oldest ? oldest : tick);
}

bool mote_replica_advance(mote_replica *replica, double now, uint32_t max_ticks) {
    MOTE_ASSERT((replica->world != NULL) + (replica->decoder != NULL) == (replica->state >= SEEKING));
    double shown = tick_to_draw(replica, now);
    replica->stats.catching_up = 0;
    bool is_sound =
        replica->world ? simulate(replica, shown, max_ticks) : !replica->decoder || decode(replica, shown, max_ticks);
    if (is_sound && (replica->world || replica->decoder))
        ask_cheaper_stream_if_overloaded(replica, shown, now);
    if (is_sound && replica->copies && replica->state == PLAYING) {
        mote_picture_input shared = present_scene(replica, now);
        mote_local_copies_keep_up(replica->copies, &shared, replica->world);
    }
    return is_sound || fail(replica);
}

static void put_receipt_if_due(mote_replica *replica, double now, mote_buffer *out) {
    if (!replica->receipts.are_wanted || replica->receipts.told == replica->receipts.received ||
        (!replica->receipts.is_urgent && now - replica->receipts.told_at < MOTE_RECEIPT_SECONDS))
        return;
    uint32_t frame = mote_frame_begin(out, MOTE_FRAME_RECEIPT);
    mote_put_varint(out, replica->receipts.received);
    mote_frame_end(out, frame);
    replica->receipts.told = replica->receipts.received;
    replica->receipts.told_at = now;
    replica->receipts.is_urgent = false;
}

const uint8_t *mote_replica_outgoing(mote_replica *replica, double now, uint32_t *size) {
    mote_buffer *out = &replica->outgoing;
    mote_buffer_clear(out);
    if (mote_playout_wants_time(&replica->playout, now)) {
        uint32_t frame = mote_frame_begin(out, MOTE_FRAME_ASK_TIME);
        mote_put_f64(out, now);
        mote_frame_end(out, frame);
    }
    if (replica->resync_to_ask)
        mote_put_byte_frame(out, MOTE_FRAME_ASK_RESYNC, (uint32_t)replica->resync_to_ask - 1);
    if (replica->asks_for_less)
        mote_put_byte_frame(out, MOTE_FRAME_ASK_TIER, MOTE_TIER_AUTO);
    put_receipt_if_due(replica, now, out);
    replica->resync_to_ask = 0;
    replica->asks_for_less = false;
    *size = out->failed ? 0 : out->size;
    return *size ? out->data : NULL;
}

mote_rewind *mote_replica_keep_past(mote_replica *replica, size_t budget) {
    if (!replica->past)
        replica->past = mote_rewind_create(budget);
    return replica->past;
}

mote_world *mote_replica_world_on_show(const mote_replica *replica) {
    mote_world *past = replica->past ? mote_rewind_world(replica->past) : NULL;
    return past ? past : replica->state == SEEKING ? NULL : replica->world;
}

const mote_player_info *mote_replica_players(mote_replica *replica, uint32_t *count) {
    const mote_world *world = mote_replica_world_on_show(replica);
    if (world)
        mote_roster_copy(&replica->roster, world);
    *count = replica->roster.count;
    return replica->roster.players;
}

mote_local_copies *mote_replica_local_copies(mote_replica *replica) {
    if (!replica->copies)
        replica->copies = mote_local_copies_create();
    return replica->copies;
}

const mote_picture *mote_replica_draw(mote_replica *replica, double now, const mote_detail_limit *detail) {
    if (replica->state != PLAYING)
        return NULL;
    if (replica->world && replica->past && mote_rewind_poll_switched(replica->past))
        mote_picture_builder_reset(&replica->builder);
    mote_world *past = replica->world && replica->past ? mote_rewind_world(replica->past) : NULL;
    mote_picture_input input = past ? mote_world_picture_input(past) : present_scene(replica, now);
    if (replica->copies && !past)
        input = mote_local_copies_show(replica->copies, &input, replica->world);
    return mote_build_picture(&replica->builder, &input, detail);
}

double mote_replica_playout_tick(const mote_replica *replica, double now) {
    return mote_playout_tick(&replica->playout, now);
}

const mote_replica_stats *mote_replica_read_stats(mote_replica *replica) {
    mote_replica_stats *stats = &replica->stats;
    stats->ready = replica->state == PLAYING;
    stats->round_trip = replica->playout.round_trip;
    if (replica->decoder) {
        stats->tick = (double)mote_snapshot_tick(replica->decoder);
        stats->particles = mote_snapshot_particles(replica->decoder);
    } else if (replica->state == PLAYING) {
        stats->tick = (double)mote_world_tick(replica->world);
        stats->particles = mote_world_read_stats(replica->world).particles;
    }
    return stats;
}
