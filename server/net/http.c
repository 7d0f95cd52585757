/* An HTTP connection's life: reading, deadlines, going on to the next request, closing. */
#include "server/net/http.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How long each state may last, in seconds. Progress in a body or a reply starts its time again.
 * Idling outlasts the minute for which proxies keep a connection. */
static const int patience[] = {
    [MOTE_HTTP_IDLE] = 75,      [MOTE_HTTP_HEAD] = 10,    [MOTE_HTTP_BODY] = 30,
    [MOTE_HTTP_HANDLING] = 120, [MOTE_HTTP_WRITING] = 60, [MOTE_HTTP_DONE] = 5,
};
#define FIRST_REQUEST_SECONDS 15
#define TURNED_AWAY_SECONDS 2

static void allow_seconds(mote_http *http, int seconds) {
    http->deadline = uv_now(http->net->loop) + 1000ull * (http->turned_away ? TURNED_AWAY_SECONDS : seconds);
}

void mote_http_enter(mote_http *http, int state) {
    http->state = state;
    allow_seconds(http, patience[state]);
}

mote_incoming *mote_http_take_request(mote_http *http) {
    mote_incoming *incoming = http->incoming;
    if (incoming)
        incoming->transport = NULL;
    http->incoming = NULL;
    http->net->buffered -= http->body_capacity;
    http->body_capacity = 0;
    return incoming;
}

static void free_connection(uv_handle_t *stream) {
    mote_http *http = stream->data;
    mote_buffer_free(&http->text);
    mote_buffer_free(&http->early);
    free(http);
}

void mote_http_close(mote_http *http) {
    if (uv_is_closing((uv_handle_t *)&http->stream))
        return;
    mote_incoming *incoming = mote_http_take_request(http);
    if (incoming && http->state != MOTE_HTTP_HANDLING) {
        mote_incoming_clear(incoming);
        free(incoming);
    }
    http->state = MOTE_HTTP_DONE;
    --*(http->turned_away ? &http->net->turned_away : &http->net->connections);
    LIST_REMOVE(http, link);
    uv_close((uv_handle_t *)&http->stream, free_connection);
    mote_net_review(http->net);
}

static bool is_reading(const mote_http *http) {
    return http->state <= MOTE_HTTP_BODY;
}

static void lend_buffer(uv_handle_t *stream, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    mote_net *net = ((mote_http *)stream->data)->net;
    *buffer = uv_buf_init(net->read_buffer, sizeof net->read_buffer);
}

static void take_bytes(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    mote_http *http = stream->data;
    if (size < 0) {
        /* A client may finish sending and still want its answer. */
        http->peer_finished = true;
        if (size != UV_EOF || (http->state != MOTE_HTTP_HANDLING && http->state != MOTE_HTTP_WRITING))
            mote_http_close(http);
        return;
    }
    size_t used = size && is_reading(http) ? mote_http_parse(http, buffer->base, (size_t)size) : 0;
    if (used == (size_t)size || http->state == MOTE_HTTP_DONE)
        return;
    mote_put_bytes(&http->early, buffer->base + used, (size_t)size - used);
    uv_read_stop(stream);
    if (http->early.failed)
        mote_http_close(http);
}

/* Closing with bytes unread would reset the connection, and the client could lose the reply. So read on a while. */
static void linger(mote_http *http) {
    mote_http_enter(http, MOTE_HTTP_DONE);
    if (http->peer_finished || http->net->stopping ||
        uv_shutdown(&http->shutdown, (uv_stream_t *)&http->stream, NULL) != 0)
        mote_http_close(http);
    else
        uv_read_start((uv_stream_t *)&http->stream, lend_buffer, take_bytes);
}

void mote_http_replied(mote_http *http) {
    if (!http->keep_alive || http->peer_finished || http->net->stopping) {
        linger(http);
        return;
    }
    http_parser_init(&http->parser, HTTP_REQUEST);
    mote_http_enter(http, MOTE_HTTP_IDLE);
    mote_buffer *early = &http->early;
    if (!early->size)
        return;
    size_t used = mote_http_parse(http, (const char *)early->data, early->size);
    early->size -= (uint32_t)used;
    memmove(early->data, early->data + used, early->size);
    if (!early->size && http->state != MOTE_HTTP_DONE)
        uv_read_start((uv_stream_t *)&http->stream, lend_buffer, take_bytes);
}

void mote_http_sweep(mote_http *http) {
    size_t unsent = uv_stream_get_write_queue_size((uv_stream_t *)&http->stream);
    if (http->state == MOTE_HTTP_WRITING && unsent != http->unsent)
        mote_http_enter(http, MOTE_HTTP_WRITING);
    http->unsent = unsent;
    if (uv_now(http->net->loop) < http->deadline)
        return;
    if (http->state == MOTE_HTTP_HEAD || http->state == MOTE_HTTP_BODY) {
        mote_fail(&http->refusal, 408, NULL, "the rest of the request did not come in time");
        mote_http_refuse(http);
    } else {
        mote_http_close(http);
    }
}

void mote_http_open(mote_net *net, int descriptor, const char *peer, bool turned_away) {
    mote_http *http = calloc(1, sizeof *http);
    if (!http) {
        close(descriptor);
        return;
    }
    http->net = net;
    http->turned_away = turned_away;
    ++*(turned_away ? &net->turned_away : &net->connections);
    LIST_INSERT_HEAD(&net->https, http, link);
    snprintf(http->peer, sizeof http->peer, "%s", peer);
    http_parser_init(&http->parser, HTTP_REQUEST);
    http->parser.data = http->stream.data = http;
    allow_seconds(http, FIRST_REQUEST_SECONDS);
    uv_pipe_init(net->loop, &http->stream, 0);
    if (uv_pipe_open(&http->stream, descriptor) != 0) {
        close(descriptor);
        mote_http_close(http);
        return;
    }
    uv_read_start((uv_stream_t *)&http->stream, lend_buffer, take_bytes);
}
