/* An HTTP connection's life. It goes from IDLE through HEAD, BODY, HANDLING and WRITING, and then back to IDLE or on to
 * CLOSING. Bytes of a later request wait in `pipelined`, and the socket is not read again until they are used. */
#include "server/net/http.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How long each state may last, in seconds. Progress in a body or a reply starts its time again.
 * Idling outlasts the minute for which proxies keep a connection. */
static const int state_seconds[] = {
    [MOTE_HTTP_IDLE] = 75,      [MOTE_HTTP_HEAD] = 10,    [MOTE_HTTP_BODY] = 30,
    [MOTE_HTTP_HANDLING] = 120, [MOTE_HTTP_WRITING] = 60, [MOTE_HTTP_CLOSING] = 5,
};
#define FIRST_REQUEST_SECONDS 15
#define TURNED_AWAY_SECONDS 2

static void allow_seconds(mote_http *http, int seconds) {
    http->deadline = uv_now(http->net->loop) + 1000ull * (http->turned_away ? TURNED_AWAY_SECONDS : seconds);
}

void mote_http_enter(mote_http *http, int state) {
    http->state = state;
    allow_seconds(http, state_seconds[state]);
}

mote_incoming *mote_http_take_request(mote_http *http) {
    mote_incoming *incoming = http->incoming;
    if (incoming)
        incoming->transport = NULL;
    http->incoming = NULL;
    MOTE_ASSERT(http->net->buffered >= http->body_capacity);
    http->net->buffered -= http->body_capacity;
    http->body_capacity = 0;
    return incoming;
}

mote_socket *mote_http_take_socket(mote_http *http) {
    mote_socket *socket = http->socket;
    /* A request that is being handled is freed by its answer. */
    mote_incoming *incoming = mote_http_take_request(http);
    if (incoming && http->state != MOTE_HTTP_HANDLING)
        mote_incoming_free(incoming);
    mote_http_discard_output(http);
    mote_buffer_free(&http->text);
    mote_buffer_free(&http->pipelined);
    http->state = MOTE_HTTP_CLOSING;
    http->socket = NULL;
    --*(http->turned_away ? &http->net->turned_away : &http->net->connections);
    LIST_REMOVE(http, link);
    return socket;
}

void mote_http_close(mote_http *http) {
    if (!http->socket)
        return;
    mote_socket_close(mote_http_take_socket(http));
    mote_net_review(http->net);
}

static bool keeps_open(const mote_http *http) {
    return http->keep_alive && !http->peer_finished && !http->net->stopping;
}

static void await_request(mote_http *http) {
    mote_http_reset_parser(http);
    mote_http_enter(http, MOTE_HTTP_IDLE);
}

static void after_reply(mote_http *http) {
    mote_buffer pipelined = http->pipelined;
    http->pipelined = (mote_buffer){0};
    if (keeps_open(http)) {
        await_request(http);
        if (pipelined.size)
            mote_http_parse(http, (const char *)pipelined.data, pipelined.size);
    } else {
        /* Closing with bytes unread would reset the connection, and the client could lose the reply. So read on. */
        mote_http_enter(http, MOTE_HTTP_CLOSING);
        if (http->peer_finished || http->net->stopping || !mote_socket_finish_sending(http->socket))
            mote_http_close(http);
    }
    mote_buffer_free(&pipelined);
}

static void read_some(mote_http *http) {
    char *bytes = http->net->read_buffer;
    ptrdiff_t size = mote_socket_read(http->socket, bytes, sizeof http->net->read_buffer);
    bool owes_reply = http->state == MOTE_HTTP_HANDLING || http->state == MOTE_HTTP_WRITING;
    /* A client may finish sending and still want its answer. */
    http->peer_finished = size == 0;
    if (size == MOTE_OS_FAILED || (size == 0 && !owes_reply))
        mote_http_close(http);
    else if (size > 0 && owes_reply)
        mote_put_bytes(&http->pipelined, bytes, (size_t)size);
    else if (size > 0 && http->state != MOTE_HTTP_CLOSING)
        mote_http_parse(http, bytes, (size_t)size);
}

static bool wants_bytes(const mote_http *http) {
    return http->socket && !http->pipelined.size && !http->peer_finished;
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    mote_http *http = poll->data;
    if (status != 0)
        mote_http_close(http);
    else if (mote_http_write(http) && http->state == MOTE_HTTP_WRITING)
        after_reply(http);
    else if (wants_bytes(http) && (events & UV_READABLE || http->socket->handshake_blocked))
        read_some(http);
    if (http->socket && http->pipelined.failed)
        mote_http_close(http);
    mote_http_flush(http);
    /* An upgrade has made the socket another's, so closing it will not free this. */
    if (poll->data != http)
        free(http);
}

void mote_http_flush(mote_http *http) {
    bool is_written = http->socket && mote_http_write(http);
    if (!http->socket)
        return;
    if (is_written && http->state == MOTE_HTTP_WRITING && keeps_open(http) && !http->pipelined.size &&
        !http->pipelined.failed)
        await_request(http);
    bool has_work = !is_written || http->state == MOTE_HTTP_WRITING;
    mote_socket_watch(http->socket, (wants_bytes(http) ? UV_READABLE : 0) | (has_work ? UV_WRITABLE : 0), on_ready);
}

void mote_http_sweep(mote_http *http) {
    if (uv_now(http->net->loop) < http->deadline)
        return;
    if (http->state == MOTE_HTTP_HEAD || http->state == MOTE_HTTP_BODY) {
        mote_fail(&http->refusal, 408, NULL, "the rest of the request did not come in time");
        mote_http_refuse(http);
    } else {
        mote_http_close(http);
    }
}

void mote_http_open(mote_net *net, mote_os_socket descriptor, const char *peer, bool turned_away) {
    mote_socket *socket = mote_socket_open(net, descriptor);
    mote_http *http = socket ? calloc(1, sizeof *http) : NULL;
    if (!http) {
        if (socket)
            mote_socket_close(socket);
        return;
    }
    http->net = net;
    http->socket = socket;
    socket->poll.data = http;
    http->turned_away = turned_away;
    ++*(turned_away ? &net->turned_away : &net->connections);
    LIST_INSERT_HEAD(&net->https, http, link);
    snprintf(http->peer, sizeof http->peer, "%s", peer);
    mote_http_reset_parser(http);
    allow_seconds(http, FIRST_REQUEST_SECONDS);
    mote_socket_watch(socket, UV_READABLE, on_ready);
}
