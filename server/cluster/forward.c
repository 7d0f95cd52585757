/* Sends this node's requests to their shard's owner, in order, and passes back the replies. */
#include "server/cluster/parts.h"

#include <stdlib.h>
#include <strings.h>

/* Long enough for a dead node's shards to be taken over. */
#define HOLD_SECONDS 4.0
#define RETRY_SECONDS 0.05

struct mote_forwarded {
    TAILQ_ENTRY(mote_forwarded) link;
    mote_call *call;
    uint64_t id, node;
    double came_at, sent_at, asked_at;
};

mote_buffer mote_begin_letter(mote_letter kind, const mote_seat *seat, uint64_t number) {
    mote_buffer letter = {0};
    mote_put_u8(&letter, (uint8_t)kind);
    mote_put_u8(&letter, (uint8_t)seat->index);
    mote_put_varint(&letter, number);
    return letter;
}

void mote_tell_node(mote_seat *seat, mote_letter kind, uint64_t node, uint64_t number) {
    mote_buffer letter = mote_begin_letter(kind, seat, number);
    mote_mail_send(seat->cluster->mail, node, &letter);
}

static bool is_connected(const mote_cluster *cluster) {
    return cluster->bus.connected && mote_mail_is_connected(cluster->mail);
}

static uint32_t shard_of(const mote_call *call) {
    return call->match.parts.scene[0] ? mote_shard_of(call->match.parts.scene) : MOTE_ASSET_SHARD;
}

bool mote_cluster_takes(const mote_cluster *cluster, const mote_call *call) {
    const mote_route *route = call->match.route;
    if (call->request->pipeline || (route->flags & MOTE_ROUTE_LOCAL) ||
        !(call->match.parts.scene[0] || (route->flags & MOTE_ROUTE_WRITES)))
        return false;
    /* With NATS away, a read gets what this node last knew. */
    bool can_answer = route->handler == mote_get_document || cluster->seats[shard_of(call)].simulator == cluster->node;
    return is_connected(cluster) || !can_answer || !mote_is_method(call, "GET");
}

bool mote_cluster_forward(mote_call *call) {
    mote_cluster *cluster = call->api->cluster;
    mote_seat *seat = &cluster->seats[shard_of(call)];
    if (!is_connected(cluster))
        return MOTE_REFUSE(call, 503, "NATS cannot be reached, so nothing was changed");
    mote_forwarded *request = malloc(sizeof *request);
    if (!request)
        return mote_fail_memory(&call->error);
    *request = (mote_forwarded){.call = call, .id = ++cluster->last_request, .came_at = mote_now()};
    TAILQ_INSERT_TAIL(&seat->unsent, request, link);
    mote_forward_pump(seat);
    return true;
}

const char **mote_forwarded_text(mote_request *request, size_t index) {
    const char **const texts[] = {&request->method,
                                  &request->path,
                                  &request->host,
                                  &request->if_match,
                                  &request->if_none_match,
                                  &request->content_type,
                                  &request->forwarded_proto,
                                  &request->forwarded_prefix,
                                  &request->link_hash};
    return index < MOTE_COUNT_OF(texts) ? texts[index] : NULL;
}

/* No token crosses NATS: the role that it gave here does, and its link's hash, which the owner checks again. */
static void put_request(mote_buffer *letter, const mote_call *call) {
    mote_request vouched = *call->request, *request = &vouched;
    request->link_hash = call->link_hash[0] ? call->link_hash : NULL;
    mote_put_u8(letter, (uint8_t)call->role);
    mote_put_u8(letter, (uint8_t)(request->secure | request->over_websocket << 1));
    for (size_t i = 0; mote_forwarded_text(request, i); i++)
        mote_put_string(letter, *mote_forwarded_text(request, i));
    mote_put_varint(letter, request->query_count);
    for (size_t i = 0; i < request->query_count; i++) {
        mote_put_string(letter, request->query[i].name);
        mote_put_string(letter, strcasecmp(request->query[i].name, "token") == 0 ? "" : request->query[i].value);
    }
    mote_put_bytes(letter, request->body, request->body_size + 1);
}

static void send_request(mote_seat *seat, mote_forwarded *request, uint64_t node, double clock_ahead) {
    request->node = node;
    request->sent_at = request->asked_at = mote_now();
    TAILQ_REMOVE(&seat->unsent, request, link);
    TAILQ_INSERT_TAIL(&seat->sent, request, link);
    mote_buffer letter = mote_begin_letter(MOTE_LETTER_REQUEST, seat, request->id);
    mote_put_f64(&letter, request->sent_at + clock_ahead + MOTE_ERRAND_SECONDS);
    put_request(&letter, request->call);
    mote_mail_send(seat->cluster->mail, node, &letter);
}

static void refuse(mote_forwarded *request, const char *cause) {
    mote_call *call = request->call;
    free(request);
    MOTE_REFUSE(call, 503, "%s", cause);
    mote_answer_error(call);
}

static void take_as_begun(mote_seat *seat, mote_forwarded *request) {
    TAILQ_REMOVE(&seat->sent, request, link);
    seat->last_begun = request->id > seat->last_begun ? request->id : seat->last_begun;
}

static void give_up_on(mote_seat *seat, mote_forwarded *request) {
    take_as_begun(seat, request);
    refuse(request, "the node that holds the scene did not answer, so the request may or may not have applied");
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): it cannot see that TAILQ_REMOVE moves the head on */
static void watch_sent(mote_seat *seat, double now) {
    mote_cluster *cluster = seat->cluster;
    mote_forwarded *first;
    while ((first = TAILQ_FIRST(&seat->sent)) && first->node != cluster->node &&
           now > first->sent_at + MOTE_ERRAND_SECONDS && !mote_find_peer(cluster, first->node))
        give_up_on(seat, first);
    for (; first && now > first->sent_at + MOTE_ERRAND_SECONDS; first = TAILQ_NEXT(first, link)) {
        if (now < first->asked_at + MOTE_ERRAND_SECONDS)
            continue;
        first->asked_at = now;
        mote_tell_node(seat, MOTE_LETTER_ASK, first->node, first->id);
    }
}

void mote_forward_pump(mote_seat *seat) {
    mote_cluster *cluster = seat->cluster;
    double now = mote_now();
    watch_sent(seat, now);
    for (mote_forwarded *next; (next = TAILQ_FIRST(&seat->unsent));) {
        uint64_t node = seat->state.holder;
        const mote_peer *peer = mote_find_peer(cluster, node);
        const mote_forwarded *ahead = TAILQ_FIRST(&seat->sent);
        /* One that was declined, or is for a new owner, waits for those under way, so that none overtakes another. */
        bool in_order = !ahead || (ahead->node == node && !next->sent_at);
        /* A later one that was on its way as this was declined may have applied, and this must not undo it. */
        if (now > next->came_at + HOLD_SECONDS || next->id < seat->last_begun) {
            TAILQ_REMOVE(&seat->unsent, next, link);
            refuse(next, "no node could write to the scene's log in time, so nothing was changed");
        } else if ((peer || node == cluster->node) && in_order && now >= next->sent_at + RETRY_SECONDS) {
            send_request(seat, next, node, peer ? peer->clock_ahead : 0);
        } else {
            return;
        }
    }
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

static void pass_reply(mote_call *call, mote_reader *letter) {
    int status = (int)mote_get_varint(letter);
    const char *type = mote_get_string(letter);
    call->reply.has_revision = mote_get_u8(letter);
    call->reply.revision = mote_get_varint(letter);
    for (uint64_t count = mote_get_varint(letter); count && !letter->failed; count--) {
        const char *name = mote_get_string(letter), *value = mote_get_string(letter);
        if (name && value)
            mote_add_default_header(call, name, value);
    }
    if (letter->failed)
        mote_answer_json(call, 500, NULL);
    else
        mote_answer(call, status, type, letter->at, mote_remaining(letter));
}

static void requeue(mote_seat *seat, mote_forwarded *request) {
    mote_forwarded *later = TAILQ_FIRST(&seat->unsent);
    while (later && later->id < request->id)
        later = TAILQ_NEXT(later, link);
    if (later)
        TAILQ_INSERT_BEFORE(later, request, link);
    else
        TAILQ_INSERT_TAIL(&seat->unsent, request, link);
    mote_shard_read_now(seat->shard);
}

void mote_forward_hear(mote_seat *seat, mote_letter kind, uint64_t from, uint64_t id, mote_reader *letter) {
    mote_forwarded *request = TAILQ_FIRST(&seat->sent);
    while (request && (request->id != id || request->node != from))
        request = TAILQ_NEXT(request, link);
    if (!request)
        return;
    if (kind == MOTE_LETTER_UNKNOWN) {
        give_up_on(seat, request);
        return;
    }
    if (kind == MOTE_LETTER_DECLINE) {
        TAILQ_REMOVE(&seat->sent, request, link);
        requeue(seat, request);
        return;
    }
    take_as_begun(seat, request);
    mote_call *call = request->call;
    free(request);
    pass_reply(call, letter);
    mote_forward_pump(seat);
}
