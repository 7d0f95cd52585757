#include "server/live/stream.h"

#include "engine/base/assert.h"
#include "server/base/prefetch.h"

/* A walk over many viewers misses the cache at each, so a ring this small waits for housekeeping to trim it. */
#define UNTRIMMED_BYTES 4096
#define PREFETCHED_AT_ONCE 32
#define MOST_OLD_BASELINE_BYTES (8 << 20)
/* The ring is charged in steps, so that most messages do not take the budget's lock. */
#define CHARGE_STEP (64 << 10)

bool mote_stream_reserve(mote_stream *stream) {
    return mote_reserve(&stream->viewers, &stream->viewer_capacity, stream->viewer_count + 1, sizeof(mote_viewer *));
}

void mote_stream_add(mote_stream *stream, mote_viewer *viewer) {
    MOTE_ASSERT(stream->viewer_count < stream->viewer_capacity && !viewer->cursor);
    stream->is_unread = false;
    viewer->stream = stream;
    viewer->index = stream->viewer_count++;
    stream->viewers[viewer->index] = viewer;
}

static void move_viewer(mote_stream *stream, uint32_t from, uint32_t to) {
    if (from == to)
        return;
    stream->viewers[to] = stream->viewers[from];
    stream->viewers[to]->index = to;
}

/* The last viewer fills the gap. It may not have been served in this round, so a gap among those who have is first
 * moved to the end of them. */
void mote_stream_remove(mote_viewer *viewer) {
    mote_stream *stream = viewer->stream;
    uint32_t gap = viewer->index;
    MOTE_ASSERT(stream->viewers[gap] == viewer && stream->served <= stream->viewer_count);
    mote_viewer_drop_cursor(viewer);
    if (gap < stream->served) {
        move_viewer(stream, --stream->served, gap);
        gap = stream->served;
    }
    move_viewer(stream, --stream->viewer_count, gap);
}

static void withdraw_baseline(mote_stream *stream) {
    if (stream->baseline)
        stream->baseline->became_ready = NULL;
    mote_baseline_release(stream->baseline);
    stream->baseline = NULL;
}

static uint64_t ring_bytes(const mote_stream *stream) {
    return stream->newest->end - stream->oldest->end;
}

static void trim(mote_stream *stream) {
    if (!stream->newest)
        return;
    uint64_t needed = stream->baseline ? stream->baseline->cursor->end : stream->newest->end;
    MOTE_EACH_VIEWER (viewer, stream)
        if (viewer->cursor && viewer->cursor->end < needed)
            needed = viewer->cursor->end;
    MOTE_ASSERT(needed >= stream->oldest->end);
    while (stream->oldest->end < needed) {
        mote_message *oldest = stream->oldest;
        stream->oldest = oldest->next;
        mote_message_release(oldest);
    }
    mote_memory_record(&stream->charge, ring_bytes(stream) / CHARGE_STEP * CHARGE_STEP);
}

void mote_stream_reset(mote_stream *stream) {
    MOTE_EACH_VIEWER (viewer, stream)
        mote_viewer_drop_cursor(viewer);
    withdraw_baseline(stream);
    mote_message_list_clear(&(mote_message_list){.first = stream->oldest});
    stream->oldest = stream->newest = NULL;
    stream->baseline_wanted = false;
    mote_memory_release(&stream->charge);
}

static void resume_waiting_viewers(void *stream) {
    MOTE_EACH_VIEWER (viewer, (mote_stream *)stream)
        if (!viewer->cursor)
            mote_viewer_resume(viewer);
}

static void offer_baseline(mote_stream *stream, mote_stream_output *output) {
    /* A ring begins with an empty message, for the first cursors to point at. */
    if (!stream->newest && !(stream->oldest = stream->newest = mote_message_create(NULL, 0)))
        return;
    withdraw_baseline(stream);
    bool is_tight = !output->state.size || mote_memory_room(MOTE_MEMORY_BASELINES) < 3 * (size_t)output->state.size;
    mote_stream_limit_old_baselines(stream, is_tight ? 0 : MOST_OLD_BASELINE_BYTES, mote_server_time());
    mote_scheduler *scheduler = stream->wakeup->scheduler;
    stream->baseline = mote_baseline_create(stream->has_snapshots ? scheduler->encoder_pool : scheduler->pool, output,
                                            stream->newest, resume_waiting_viewers, stream);
    stream->baseline_wanted = false;
    stream->is_refused = !stream->baseline;
}

/* Lag is judged before the `coming` bytes are added. Its limit is at least twice those, so that a snapshot of any size
 * can be sent. */
static void drop_lagging_cursors(mote_stream *stream, size_t coming) {
    mote_scheduler *scheduler = stream->wakeup->scheduler;
    size_t limit = 2 * coming > scheduler->options.unsent_limit ? 2 * coming : scheduler->options.unsent_limit;
    /* No viewer is further behind than the ring is long. */
    if (ring_bytes(stream) <= limit / 2)
        return;
    MOTE_EACH_VIEWER (viewer, stream) {
        if (viewer->cursor && stream->newest->end - viewer->cursor->end > limit + viewer->allowance) {
            scheduler->counters.resyncs_behind++;
            mote_viewer_drop_cursor(viewer);
        }
    }
    const mote_baseline *baseline = stream->baseline;
    if (baseline && baseline->is_ready && stream->newest->end - baseline->cursor->end > (limit + baseline->size) / 2)
        withdraw_baseline(stream);
}

static void extend_ring(mote_stream *stream, mote_message_list *messages) {
    drop_lagging_cursors(stream, messages->bytes);
    for (mote_message *message = messages->first; message; message = message->next) {
        message->end = stream->newest->end + message->size;
        stream->newest->next = message;
        stream->newest = message;
    }
    *messages = (mote_message_list){0};
}

/* A write waits for each cache miss in turn, while these loops let many viewers' misses overlap. */
static void prefetch_viewers(mote_viewer *const *viewers, size_t count) {
    for (size_t i = 0; i < count; i++)
        mote_prefetch(viewers[i], sizeof(mote_viewer));
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(viewers[i]->settings.socket);
    for (size_t i = 0; i < count; i++)
        viewers[i]->settings.socket_ops->ready(viewers[i]->settings.socket);
}

static void resume_range(mote_stream *stream, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        if ((i - first) % PREFETCHED_AT_ONCE == 0)
            prefetch_viewers(stream->viewers + i, end - i < PREFETCHED_AT_ONCE ? end - i : PREFETCHED_AT_ONCE);
        mote_viewer_resume(stream->viewers[i]);
    }
}

/* A group is a range of the array, since viewers who joined together have their memory, and the kernel's for them,
 * close together. It starts where the last one ended, so that nobody is passed over as viewers come and go. */
static void resume_next_group(mote_stream *stream, uint32_t groups) {
    bool is_last = ++stream->next_group >= groups;
    uint32_t first = stream->served, count = stream->viewer_count;
    uint32_t end = is_last ? count : (uint32_t)((uint64_t)count * stream->next_group / groups);
    resume_range(stream, first, end);
    stream->served = is_last ? 0 : end > first ? end : first;
    stream->next_group = is_last ? 0 : stream->next_group;
}

void mote_stream_deliver(mote_stream *stream, mote_stream_output *output, uint32_t groups) {
    if (output->messages.first && stream->newest) {
        extend_ring(stream, &output->messages);
        if (groups == 1)
            resume_range(stream, 0, stream->viewer_count);
        else
            resume_next_group(stream, groups);
        if (groups == 1 || ring_bytes(stream) > UNTRIMMED_BYTES)
            trim(stream);
    }
    if (output->hello.size && stream->viewer_count > 0)
        offer_baseline(stream, output);
}

static void note_if_unread(mote_stream *stream, double now) {
    if (!stream->has_snapshots || !stream->viewer_count || stream->is_unread)
        return;
    MOTE_EACH_VIEWER (viewer, stream)
        if (viewer->cursor || !viewer->blocked_since || now < viewer->blocked_since + MOTE_STALLED_SECONDS)
            return;
    stream->is_unread = true;
    mote_stream_reset(stream);
    mote_request_task(stream->wakeup);
}

void mote_stream_housekeep(mote_stream *stream, double now) {
    if (stream->baseline && stream->baseline->is_ready && now >= stream->baseline->expires)
        withdraw_baseline(stream);
    mote_stream_limit_old_baselines(stream, MOST_OLD_BASELINE_BYTES, now);
    resume_waiting_viewers(stream);
    trim(stream);
    note_if_unread(stream, now);
}
