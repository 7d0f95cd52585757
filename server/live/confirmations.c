/* How often seed viewers are written to. Most of their messages only confirm that a tick has passed with no edit, and
 * a write costs the same whatever it holds. A small audience gets a confirmation every third tick, all at once. For a
 * large one that would block the loop, so the runner confirms every tick, and each is written to one group of the
 * viewers in rotation; a viewer skips the confirmations that it missed. An urgent message, such as an edit, goes to all
 * at once. The more viewers the whole server has, the rarer confirmations become.
 *
 * A viewer cannot show a tick before it is confirmed, so the gap between confirmations is a delay of its own. When the
 * scene's `delay` is too short to hide that gap, a small audience is written to in every tick, with confirmations of
 * two bytes. */
#include "server/live/instance_state.h"

#define LARGE_AUDIENCE 100
/* Each further thousand viewers on the server slow confirmations, from 20 a second down to 4. */
#define VIEWERS_A_SLOWDOWN 1000
#define MOST_SLOWDOWN 5

static uint64_t streamed_on_server(const mote_scheduler *scheduler) {
    return scheduler->counters.viewers - scheduler->counters.streamless_viewers;
}

bool mote_instance_has_large_audience(const mote_instance *instance) {
    uint32_t viewers = mote_audience_streamed(&instance->audience);
    return viewers > LARGE_AUDIENCE || (viewers && streamed_on_server(instance->scheduler) >= VIEWERS_A_SLOWDOWN);
}

bool mote_instance_confirms_every_tick(const mote_instance *instance) {
    /* One busy node must not slow the others' viewers, so a scene that spans nodes is slowed by their groups alone. */
    bool spans_nodes = instance->downstream || instance->upstream.node;
    bool is_large = spans_nodes ? mote_instance_has_large_audience(instance)
                                : mote_audience_streamed(&instance->audience) > LARGE_AUDIENCE;
    return instance->speed >= 1 && (is_large || instance->audience.remote.is_large);
}

static uint32_t server_slowdown(const mote_scheduler *scheduler) {
    uint64_t confirm_interval_factor = 1 + streamed_on_server(scheduler) / VIEWERS_A_SLOWDOWN;
    return (uint32_t)(confirm_interval_factor < MOST_SLOWDOWN ? confirm_interval_factor : MOST_SLOWDOWN);
}

uint32_t mote_instance_slowdown(const mote_instance *instance) {
    return instance->speed >= 1 && !instance->downstream ? server_slowdown(instance->scheduler) : 1;
}

uint32_t mote_instance_viewer_groups(const mote_instance *instance, uint32_t index, bool urgent) {
    bool rotates = index == MOTE_SEED_STREAM && !urgent && mote_instance_confirms_every_tick(instance);
    return rotates ? MOTE_SNAPSHOT_TICKS * server_slowdown(instance->scheduler) : 1;
}
