/* The holder's side of a forwarded request. It is `waiting` until this node serves the shard, and is then `begun` in
 * the API like any other. If it made or removed a scene, a link or an asset, its reply is `held` until every node has
 * read that from the log, so that the client's next request finds it at any node. */
#include "server/cluster/node.h"

#include <stdlib.h>
#include <string.h>

struct mote_remote_request {
    mote_request request;
    TAILQ_ENTRY(mote_remote_request) link;
    mote_shard_state *shard;
    uint64_t from, id;
    double deadline;
    mote_buffer reply;
    uint8_t bytes[]; /* that the request points into */
};

static void discard(mote_remote_request *remote) {
    mote_buffer_free(&remote->reply);
    free((void *)remote->request.query);
    free(remote);
}

static void send_reply(mote_remote_request *remote) {
    mote_transport_send(remote->shard->cluster->transport, remote->from, &remote->reply);
    discard(remote);
}

static void answer(mote_request *request, const mote_reply *reply) {
    mote_remote_request *remote = (mote_remote_request *)request;
    mote_shard_state *shard = remote->shard;
    remote->reply = mote_begin_node_message(MOTE_NODE_REPLY, shard, remote->id);
    mote_put_reply(&remote->reply, reply);
    TAILQ_REMOVE(&shard->begun, remote, link);
    mote_barrier_end_request(shard->cluster, remote->from, remote->id);

    mote_announce(shard, mote_shard_worker_urgent_position(shard->worker));
    if (mote_peers_have_caught_up(shard))
        send_reply(remote);
    else
        TAILQ_INSERT_TAIL(&shard->held, remote, link);
}

void mote_remote_requests_receive(mote_shard_state *shard, uint64_t from, uint64_t id, mote_reader *message) {
    double deadline = mote_get_f64(message);
    size_t size = mote_remaining(message);
    mote_remote_request *remote = malloc(sizeof *remote + size);
    if (remote) {
        *remote = (mote_remote_request){.request = {.pipeline = shard->pipeline, .answer = answer},
                                        .shard = shard,
                                        .from = from,
                                        .id = id,
                                        .deadline = deadline};
        memcpy(remote->bytes, message->at, size);
    }
    if (remote && !message->failed && mote_get_request(mote_read(remote->bytes, size), &remote->request)) {
        TAILQ_INSERT_TAIL(&shard->waiting, remote, link);
        mote_remote_requests_advance(shard);
        return;
    }
    mote_send_bare_message(shard, MOTE_NODE_DECLINE, from, id);
    if (remote)
        discard(remote);
}

static void decline_waiting(mote_shard_state *shard) {
    for (mote_remote_request *remote = TAILQ_FIRST(&shard->waiting), *next; remote; remote = next) {
        next = TAILQ_NEXT(remote, link);
        mote_barrier_end_request(shard->cluster, remote->from, remote->id);
        mote_send_bare_message(shard, MOTE_NODE_DECLINE, remote->from, remote->id);
        discard(remote);
    }
    TAILQ_INIT(&shard->waiting);
}

static void send_held(mote_shard_state *shard) {
    for (mote_remote_request *remote = TAILQ_FIRST(&shard->held), *next; remote; remote = next) {
        next = TAILQ_NEXT(remote, link);
        send_reply(remote);
    }
    TAILQ_INIT(&shard->held);
}

void mote_remote_requests_advance(mote_shard_state *shard) {
    if (!TAILQ_EMPTY(&shard->held) && mote_peers_have_caught_up(shard))
        send_held(shard);
    for (mote_remote_request *remote; (remote = TAILQ_FIRST(&shard->waiting));) {
        double now = mote_server_time();
        bool is_serving = mote_shard_is_serving(shard);
        /* Requests wait for a lease that may be on its way here, but not for one that was just handed over. */
        if (now > remote->deadline || (!is_serving && now < shard->left_at + MOTE_BEGIN_WITHIN_SECONDS))
            decline_waiting(shard);
        if (!is_serving || TAILQ_EMPTY(&shard->waiting))
            return;
        if (shard->index == MOTE_ASSET_SHARD &&
            !mote_barrier_admits(shard->cluster, remote->from, remote->id, &remote->request))
            return;
        TAILQ_REMOVE(&shard->waiting, remote, link);
        TAILQ_INSERT_TAIL(&shard->begun, remote, link);
        mote_api_handle(shard->cluster->api, &remote->request);
    }
}

void mote_remote_requests_confirm(mote_shard_state *shard, uint64_t from, uint64_t id) {
    const mote_remote_request *const lists[] = {TAILQ_FIRST(&shard->waiting), TAILQ_FIRST(&shard->begun),
                                                TAILQ_FIRST(&shard->held)};
    for (size_t i = 0; i < MOTE_COUNT_OF(lists); i++)
        for (const mote_remote_request *remote = lists[i]; remote; remote = TAILQ_NEXT(remote, link))
            if (remote->from == from && remote->id == id)
                return;
    mote_send_bare_message(shard, MOTE_NODE_UNKNOWN, from, id);
}

void mote_remote_requests_drop(mote_shard_state *shard) {
    decline_waiting(shard);
    send_held(shard);
}
