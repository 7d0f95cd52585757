/* One stream's ring of messages, and the fresh start that leads into it. */
#include "server/live/parts.h"
#include "server/prefetch.h"

#include <stdlib.h>

/* A fresh start is offered to joiners for a second, and longer the more it cost to make. */
#define OFFER_SECONDS 1.0
#define OFFER_BYTES_A_SECOND 16e6
/* Up to this many seed viewers of a scene are all written to at once. */
#define CROWD 100
/* Each further thousand viewers on the server slow confirmations, from 20 a second down to 4. */
#define VIEWERS_A_SLOWDOWN 1000
#define MOST_SLOWDOWNS 5
/* A walk over a crowd misses the cache at every viewer, so a ring this small waits for the chores to trim it. */
#define UNTRIMMED_BYTES 4096
#define WARMED_AT_ONCE 32

bool mote_live_is_crowded(const mote_live *live) {
    return live->viewer_count > CROWD || (live->viewer_count && live->theater->counters.viewers >= VIEWERS_A_SLOWDOWN);
}

bool mote_live_confirms_every_tick(const mote_live *live) {
    /* Each node slows its own viewers' confirmations, so a scene that spans nodes leaves that to their shifts. */
    bool spans_nodes = live->followers || live->upstream.node;
    return live->speed >= 1 &&
           (live->elsewhere.crowded || (spans_nodes ? mote_live_is_crowded(live) : live->viewer_count > CROWD));
}

static uint32_t slowdowns(const mote_theater *theater) {
    uint64_t count = 1 + theater->counters.viewers / VIEWERS_A_SLOWDOWN;
    return (uint32_t)(count < MOST_SLOWDOWNS ? count : MOST_SLOWDOWNS);
}

uint32_t mote_live_slowdown(const mote_live *live) {
    return live->speed >= 1 && !live->followers ? slowdowns(live->theater) : 1;
}

uint32_t mote_stream_shifts(const mote_stream *stream) {
    const mote_live *live = stream->live;
    if (stream != &live->streams[MOTE_SEED_STREAM] || !mote_live_confirms_every_tick(live))
        return 1;
    return MOTE_SNAPSHOT_TICKS * slowdowns(live->theater);
}

void mote_fresh_start_release(mote_fresh_start *start) {
    if (--start->holders)
        return;
    mote_message_list_clear(&start->messages);
    free(start);
}

static void withdraw_start(mote_stream *stream) {
    if (!stream->start)
        return;
    stream->start->stream = NULL;
    mote_fresh_start_release(stream->start);
    stream->start = NULL;
}

static uint64_t ring_bytes(const mote_stream *stream) {
    return stream->newest->end - stream->oldest->end;
}

static void trim(mote_stream *stream) {
    if (!stream->newest)
        return;
    uint64_t needed = stream->start ? stream->start->cursor->end : stream->newest->end;
    MOTE_EACH_VIEWER (viewer, stream)
        if (viewer->cursor && viewer->cursor->end < needed)
            needed = viewer->cursor->end;
    while (stream->oldest->end < needed) {
        mote_message *oldest = stream->oldest;
        stream->oldest = oldest->next;
        mote_message_release(oldest);
    }
}

void mote_stream_reset(mote_stream *stream) {
    MOTE_EACH_VIEWER (viewer, stream)
        mote_viewer_lose_place(viewer);
    withdraw_start(stream);
    mote_message_list_clear(&(mote_message_list){.first = stream->oldest});
    stream->oldest = stream->newest = NULL;
    stream->start_wanted = false;
}

static void pack(void *data) {
    mote_fresh_start *start = data;
    /* The greeting travels alone, since it is what tells a viewer to drop half-received pieces. */
    mote_pack_frames(&start->messages, &start->greeting);
    mote_pack_frames(&start->messages, &start->state);
    mote_buffer_free(&start->greeting);
    mote_buffer_free(&start->state);
}

static void finish_packing(void *data) {
    mote_fresh_start *start = data;
    start->packed = true;
    start->expires = mote_now() + OFFER_SECONDS + (double)start->size / OFFER_BYTES_A_SECOND;
    if (start->stream)
        MOTE_EACH_VIEWER (viewer, start->stream)
            if (!viewer->cursor && !start->messages.failed)
                mote_viewer_resume(viewer);
    mote_fresh_start_release(start);
}

/* Compressing it is a task of its own, so that a join does not hold up the scene's ticks. */
static void offer_start(mote_stream *stream, mote_buffer *greeting, mote_buffer *state) {
    if (!stream->newest)
        stream->oldest = stream->newest = mote_message_create(NULL, 0);
    mote_fresh_start *start = stream->newest ? malloc(sizeof *start) : NULL;
    if (!start)
        return;
    *start = (mote_fresh_start){
        .holders = 2,
        .stream = stream,
        .cursor = stream->newest,
        .size = state->size,
        .packing = {.work = pack, .done = finish_packing, .data = start, .brief = state->size <= MOTE_MAX_MESSAGE},
        .greeting = *greeting,
        .state = *state};
    *greeting = *state = (mote_buffer){0};
    withdraw_start(stream);
    stream->start = start;
    stream->start_wanted = false;
    mote_pool_submit(stream->live->theater->pool, &start->packing);
}

/* Lag is judged before new messages are added, and allows for two such lots, so any size of snapshot can be sent. */
static void drop_laggards(mote_stream *stream, size_t coming) {
    mote_theater *theater = stream->live->theater;
    size_t limit = 2 * coming > theater->options.unsent_limit ? 2 * coming : theater->options.unsent_limit;
    /* No viewer is further behind than the ring is long. */
    if (ring_bytes(stream) <= limit / 2)
        return;
    MOTE_EACH_VIEWER (viewer, stream) {
        if (viewer->cursor && stream->newest->end - viewer->cursor->end > limit + viewer->allowance) {
            theater->counters.resyncs_behind++;
            mote_viewer_lose_place(viewer);
        }
    }
    const mote_fresh_start *start = stream->start;
    if (start && start->packed && stream->newest->end - start->cursor->end > (limit + start->size) / 2)
        withdraw_start(stream);
}

static void extend_ring(mote_stream *stream, mote_message_list *messages) {
    drop_laggards(stream, messages->bytes);
    for (mote_message *message = messages->first; message; message = message->next) {
        message->end = stream->newest->end + message->size;
        stream->newest->next = message;
        stream->newest = message;
    }
    *messages = (mote_message_list){0};
}

/* A write waits for each cache miss in turn, while these loops let many viewers' misses overlap. */
static void warm_up(mote_viewer *const *viewers, size_t count) {
    for (size_t i = 0; i < count; i++)
        mote_prefetch(viewers[i], sizeof(mote_viewer));
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(viewers[i]->terms.socket);
    for (size_t i = 0; i < count; i++)
        viewers[i]->terms.outlet->ready(viewers[i]->terms.socket);
}

static void resume_seats(mote_stream *stream, size_t first, size_t end) {
    for (size_t seat = first; seat < end; seat++) {
        if ((seat - first) % WARMED_AT_ONCE == 0)
            warm_up(stream->viewers + seat, end - seat < WARMED_AT_ONCE ? end - seat : WARMED_AT_ONCE);
        mote_viewer_resume(stream->viewers[seat]);
    }
}

/* A shift is viewers who sit together, since their memory and the kernel's for them lie together too. It starts where
 * the last one ended, so that nobody is passed over as the crowd changes. */
static void resume_shift(mote_stream *stream, uint32_t shifts) {
    bool is_last = ++stream->shift >= shifts;
    uint32_t first = stream->served;
    uint32_t end = is_last ? stream->viewer_count : (uint32_t)((uint64_t)stream->viewer_count * stream->shift / shifts);
    resume_seats(stream, first, end);
    stream->served = is_last ? 0 : end > first ? end : first;
    stream->shift = is_last ? 0 : stream->shift;
}

void mote_stream_deliver(mote_stream *stream, mote_turn_results *made, uint32_t index) {
    if (made->stream[index].first && stream->newest) {
        extend_ring(stream, &made->stream[index]);
        uint32_t shifts = made->urgent ? 1 : mote_stream_shifts(stream);
        if (shifts == 1)
            resume_seats(stream, 0, stream->viewer_count);
        else
            resume_shift(stream, shifts);
        if (shifts == 1 || ring_bytes(stream) > UNTRIMMED_BYTES)
            trim(stream);
    }
    if (made->greeting[index].size && stream->viewer_count > 0)
        offer_start(stream, &made->greeting[index], &made->state[index]);
}

void mote_stream_do_chores(mote_stream *stream, double now) {
    if (stream->start && stream->start->packed && now >= stream->start->expires)
        withdraw_start(stream);
    MOTE_EACH_VIEWER (viewer, stream) {
        if (viewer->blocked_since && now > viewer->blocked_since + stream->live->theater->options.stall_after)
            mote_viewer_close(viewer, MOTE_CLOSE_TOO_SLOW, "you stopped reading the stream for too long");
        else if (!viewer->cursor)
            mote_viewer_resume(viewer);
    }
    trim(stream);
}
