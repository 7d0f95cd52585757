/* The owner's side of a forwarded request: it runs through the API like any other, and its reply goes back by mail. */
#include "server/cluster/parts.h"

#include <stdlib.h>
#include <string.h>

struct mote_errand {
    mote_request request;
    TAILQ_ENTRY(mote_errand) link;
    mote_seat *seat;
    uint64_t from, id;
    double deadline;
    mote_pair *query;
    mote_buffer reply;
    uint8_t bytes[]; /* that the request points into */
};

static void discard(mote_errand *errand) {
    mote_buffer_free(&errand->reply);
    free(errand->query);
    free(errand);
}

static void send_reply(mote_errand *errand) {
    mote_mail_send(errand->seat->cluster->mail, errand->from, &errand->reply);
    discard(errand);
}

static void answer(mote_request *request, const mote_reply *reply) {
    mote_errand *errand = (mote_errand *)request;
    mote_seat *seat = errand->seat;
    mote_buffer *letter = &errand->reply;
    *letter = mote_begin_letter(MOTE_LETTER_REPLY, seat, errand->id);
    mote_put_varint(letter, (uint64_t)reply->status);
    mote_put_string(letter, reply->content_type);
    mote_put_u8(letter, reply->has_revision);
    mote_put_varint(letter, reply->revision);
    mote_put_varint(letter, reply->header_count);
    for (size_t i = 0; i < reply->header_count; i++) {
        mote_put_string(letter, reply->headers[i].name);
        mote_put_string(letter, reply->headers[i].value);
    }
    mote_put_bytes(letter, reply->body, reply->body_size);
    TAILQ_REMOVE(&seat->begun, errand, link);

    mote_announce(seat, mote_shard_news(seat->shard));
    if (mote_is_news_spread(seat))
        send_reply(errand);
    else
        TAILQ_INSERT_TAIL(&seat->held, errand, link);
}

static bool read_request(mote_errand *errand, mote_reader in) {
    mote_request *request = &errand->request;
    errand->deadline = mote_get_f64(&in);
    request->vouched_role = mote_get_u8(&in);
    uint8_t flags = mote_get_u8(&in);
    request->secure = flags & 1;
    request->over_websocket = flags >> 1 & 1;
    for (size_t i = 0; mote_forwarded_text(request, i); i++)
        *mote_forwarded_text(request, i) = mote_get_string(&in);
    request->query_count = mote_get_varint(&in);
    if (request->query_count > mote_remaining(&in) ||
        !(errand->query = calloc(request->query_count + 1, sizeof(mote_pair))))
        return false;
    for (mote_pair *pair = errand->query; pair < errand->query + request->query_count; pair++)
        if (!(pair->name = mote_get_string(&in)) || !(pair->value = mote_get_string(&in)))
            return false;
    request->query = errand->query;
    request->body = (const char *)in.at;
    request->body_size = mote_remaining(&in) - 1;
    return !in.failed && mote_remaining(&in) && in.end[-1] == 0 && request->method && request->path &&
           request->path[0] && request->vouched_role > MOTE_ROLE_ANYONE && request->vouched_role <= MOTE_ROLE_OWNER;
}

void mote_errands_take(mote_seat *seat, uint64_t from, uint64_t id, mote_reader *letter) {
    size_t size = mote_remaining(letter);
    mote_errand *errand = malloc(sizeof *errand + size);
    if (errand) {
        *errand = (mote_errand){
            .request = {.pipeline = seat->pipeline, .answer = answer}, .seat = seat, .from = from, .id = id};
        memcpy(errand->bytes, letter->at, size);
    }
    if (errand && read_request(errand, mote_read(errand->bytes, size))) {
        TAILQ_INSERT_TAIL(&seat->waiting, errand, link);
        mote_errands_pump(seat);
        return;
    }
    mote_tell_node(seat, MOTE_LETTER_DECLINE, from, id);
    if (errand)
        discard(errand);
}

static void decline_waiting(mote_seat *seat) {
    for (mote_errand *errand = TAILQ_FIRST(&seat->waiting), *next; errand; errand = next) {
        next = TAILQ_NEXT(errand, link);
        mote_tell_node(seat, MOTE_LETTER_DECLINE, errand->from, errand->id);
        discard(errand);
    }
    TAILQ_INIT(&seat->waiting);
}

static void send_held(mote_seat *seat) {
    for (mote_errand *errand = TAILQ_FIRST(&seat->held), *next; errand; errand = next) {
        next = TAILQ_NEXT(errand, link);
        send_reply(errand);
    }
    TAILQ_INIT(&seat->held);
}

void mote_errands_pump(mote_seat *seat) {
    if (!TAILQ_EMPTY(&seat->held) && mote_is_news_spread(seat))
        send_held(seat);
    for (mote_errand *errand; (errand = TAILQ_FIRST(&seat->waiting));) {
        double now = mote_now();
        bool is_serving = mote_seat_is_serving(seat);
        /* Where the lease may be on its way here, requests wait for it. */
        if (now > errand->deadline || (!is_serving && now < seat->left_at + MOTE_ERRAND_SECONDS))
            decline_waiting(seat);
        if (!is_serving || TAILQ_EMPTY(&seat->waiting))
            return;
        TAILQ_REMOVE(&seat->waiting, errand, link);
        TAILQ_INSERT_TAIL(&seat->begun, errand, link);
        mote_api_handle(seat->cluster->api, &errand->request);
    }
}

void mote_errands_account(mote_seat *seat, uint64_t from, uint64_t id) {
    const mote_errand *const lists[] = {TAILQ_FIRST(&seat->waiting), TAILQ_FIRST(&seat->begun),
                                        TAILQ_FIRST(&seat->held)};
    for (size_t i = 0; i < MOTE_COUNT_OF(lists); i++)
        for (const mote_errand *errand = lists[i]; errand; errand = TAILQ_NEXT(errand, link))
            if (errand->from == from && errand->id == id)
                return;
    mote_tell_node(seat, MOTE_LETTER_UNKNOWN, from, id);
}

void mote_errands_drop(mote_seat *seat) {
    decline_waiting(seat);
    send_held(seat);
}
