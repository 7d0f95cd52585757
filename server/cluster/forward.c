/* Sends this node's requests to their shard's holder, which may be this node, and passes back the replies. A request is
 * `unsent` until a holder is known, and then `sent`. One that the holder declines was not begun, so it is queued again.
 * One that gets no answer may have applied, so it is never sent twice. remote_requests.c is the holder's side. */
#include "server/cluster/node.h"

#include <stdlib.h>

/* Long enough for a dead node's shards to be taken over. */
#define MAX_QUEUE_SECONDS 4.0
#define RETRY_SECONDS 0.05

struct mote_forwarded {
    TAILQ_ENTRY(mote_forwarded) link;
    mote_call *call;
    uint64_t id, node;
    double came_at, sent_at, asked_at;
};

mote_buffer mote_begin_node_message(mote_node_message_kind kind, const mote_shard_state *shard, uint64_t number) {
    mote_buffer message = {0};
    mote_put_u8(&message, (uint8_t)kind);
    mote_put_u8(&message, (uint8_t)shard->index);
    mote_put_varint(&message, number);
    return message;
}

void mote_send_bare_message(mote_shard_state *shard, mote_node_message_kind kind, uint64_t node, uint64_t number) {
    mote_buffer message = mote_begin_node_message(kind, shard, number);
    mote_transport_send(shard->cluster->transport, node, &message);
}

static bool is_connected(const mote_cluster *cluster) {
    return cluster->bus.connected && mote_transport_is_connected(cluster->transport);
}

static uint32_t shard_of(const mote_call *call) {
    return call->match.parts.scene[0] ? mote_shard_of(call->match.parts.scene) : MOTE_ASSET_SHARD;
}

bool mote_cluster_should_forward(const mote_cluster *cluster, const mote_call *call) {
    const mote_route *route = call->match.route;
    if (call->request->pipeline || (route->flags & MOTE_ROUTE_LOCAL) ||
        !(call->match.parts.scene[0] || (route->flags & MOTE_ROUTE_WRITES)))
        return false;
    /* With NATS away, a read gets what this node last knew. */
    bool can_answer = route->handler == mote_get_document || cluster->shards[shard_of(call)].simulator == cluster->node;
    return is_connected(cluster) || !can_answer || !mote_is_method(call, "GET");
}

bool mote_cluster_forward(mote_call *call) {
    mote_cluster *cluster = call->api->cluster;
    mote_shard_state *shard = &cluster->shards[shard_of(call)];
    if (!is_connected(cluster))
        return MOTE_REFUSE(call, 503, "NATS cannot be reached, so nothing was changed");
    mote_forwarded *request = malloc(sizeof *request);
    if (!request)
        return mote_fail_memory(&call->error);
    *request = (mote_forwarded){.call = call, .id = ++cluster->last_request, .came_at = mote_server_time()};
    TAILQ_INSERT_TAIL(&shard->unsent, request, link);
    mote_forward_advance(shard);
    return true;
}

static void send_request(mote_shard_state *shard, mote_forwarded *request, uint64_t node, double clock_ahead) {
    request->node = node;
    request->sent_at = request->asked_at = mote_server_time();
    TAILQ_REMOVE(&shard->unsent, request, link);
    TAILQ_INSERT_TAIL(&shard->sent, request, link);
    mote_buffer message = mote_begin_node_message(MOTE_NODE_REQUEST, shard, request->id);
    mote_put_f64(&message, request->sent_at + clock_ahead + MOTE_BEGIN_WITHIN_SECONDS);
    mote_put_request(&message, request->call);
    mote_transport_send(shard->cluster->transport, node, &message);
}

static void refuse(mote_forwarded *request, const char *cause) {
    mote_call *call = request->call;
    free(request);
    MOTE_REFUSE(call, 503, "%s", cause);
    mote_answer_error(call);
}

static void take_as_begun(mote_shard_state *shard, mote_forwarded *request) {
    TAILQ_REMOVE(&shard->sent, request, link);
    shard->last_begun = request->id > shard->last_begun ? request->id : shard->last_begun;
}

static void give_up_on(mote_shard_state *shard, mote_forwarded *request) {
    take_as_begun(shard, request);
    refuse(request, "the node that holds the scene did not answer, so the request may or may not have applied");
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): it cannot see that TAILQ_REMOVE moves the head on */
static void watch_sent(mote_shard_state *shard, double now) {
    mote_cluster *cluster = shard->cluster;
    mote_forwarded *first;
    while ((first = TAILQ_FIRST(&shard->sent)) && first->node != cluster->node &&
           now > first->sent_at + MOTE_BEGIN_WITHIN_SECONDS && !mote_find_peer(cluster, first->node))
        give_up_on(shard, first);
    for (; first && now > first->sent_at + MOTE_BEGIN_WITHIN_SECONDS; first = TAILQ_NEXT(first, link)) {
        if (now < first->asked_at + MOTE_BEGIN_WITHIN_SECONDS)
            continue;
        first->asked_at = now;
        mote_send_bare_message(shard, MOTE_NODE_QUERY, first->node, first->id);
    }
}

void mote_forward_advance(mote_shard_state *shard) {
    mote_cluster *cluster = shard->cluster;
    double now = mote_server_time();
    watch_sent(shard, now);
    for (mote_forwarded *next; (next = TAILQ_FIRST(&shard->unsent));) {
        uint64_t node = shard->status.holder;
        const mote_peer *peer = mote_find_peer(cluster, node);
        const mote_forwarded *ahead = TAILQ_FIRST(&shard->sent);
        /* One that was declined, or is for a new holder, waits for those under way, so that none overtakes another. */
        bool in_order = !ahead || (ahead->node == node && !next->sent_at);
        /* A retry is refused if a newer request may already have applied, since it could undo that one. */
        if (now > next->came_at + MAX_QUEUE_SECONDS || next->id < shard->last_begun) {
            TAILQ_REMOVE(&shard->unsent, next, link);
            refuse(next, "no node could write to the scene's log in time, so nothing was changed");
        } else if ((peer || node == cluster->node) && in_order && now >= next->sent_at + RETRY_SECONDS) {
            send_request(shard, next, node, peer ? peer->clock_ahead : 0);
        } else {
            return;
        }
    }
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

static void requeue(mote_shard_state *shard, mote_forwarded *request) {
    mote_forwarded *later = TAILQ_FIRST(&shard->unsent);
    while (later && later->id < request->id)
        later = TAILQ_NEXT(later, link);
    if (later)
        TAILQ_INSERT_BEFORE(later, request, link);
    else
        TAILQ_INSERT_TAIL(&shard->unsent, request, link);
    mote_shard_worker_read_now(shard->worker);
}

void mote_forward_receive(mote_shard_state *shard, mote_node_message_kind kind, uint64_t from, uint64_t id,
                          mote_reader *message) {
    mote_forwarded *request = TAILQ_FIRST(&shard->sent);
    while (request && (request->id != id || request->node != from))
        request = TAILQ_NEXT(request, link);
    if (!request)
        return;
    if (kind == MOTE_NODE_UNKNOWN) {
        give_up_on(shard, request);
        return;
    }
    if (kind == MOTE_NODE_DECLINE) {
        TAILQ_REMOVE(&shard->sent, request, link);
        requeue(shard, request);
        return;
    }
    take_as_begun(shard, request);
    mote_call *call = request->call;
    free(request);
    mote_answer_with_reply(call, message);
    mote_forward_advance(shard);
}
