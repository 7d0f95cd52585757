/* A WebSocket's messages, flow control, pings and closing. libwebsockets ("lws") frames them and does the writing.
 *
 * A message is written at once, without asking the loop whether the socket has room, which saves four system calls.
 * What the kernel does not take, lws keeps. The WebSocket is then `waiting`, and writes nothing until lws has sent the
 * rest and reports that it is writable. Text is queued meanwhile; binary messages stay with the viewer. */
#include "server/net/websocket.h"

#include "protocol/wire/frames.h"
#include "server/net/adoption.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(MOTE_WEBSOCKET_HEADROOM >= LWS_PRE, "lws writes a frame's header before its payload");

/* Past any of these, the socket is not read until replies have gone out. */
#define MOST_REQUESTS 256
#define MOST_REQUEST_BYTES (4 << 20)
#define MOST_REPLY_BYTES (256 << 10)
/* The kernel queues little for a viewer, so that a slow one is noticed early. */
#define MOST_UNSENT (32 << 10)
#define MOST_UNSENT_CLOSING (4 << 20)
/* Pings keep proxies from closing a paused scene's sockets. A stalled viewer is told why well before its pong is
 * overdue. */
#define PING_MS 20000
#define PONG_MS 110000
/* For a socket that holds something which others may be waiting for. */
#define OFTEN_PING_MS 2000
#define OFTEN_PONG_MS 7000
#define CLOSE_MS 5000
/* lws does one thing each time that it may write: send what it kept, a pong or a close frame, or report writable. */
#define MOST_WRITE_STEPS 5

typedef struct mote_queued_text {
    STAILQ_ENTRY(mote_queued_text) link;
    uint8_t *payload;
    size_t size;
    void *event; /* NULL for a reply */
} queued_text;

static void on_ready(uv_poll_t *poll, int status, int events);

static void watch(mote_websocket *ws) {
    bool is_full = ws->request_count >= MOST_REQUESTS || ws->request_bytes > MOST_REQUEST_BYTES ||
                   ws->reply_bytes > MOST_REPLY_BYTES;
    if (ws->wsi)
        mote_socket_watch(ws->socket, (is_full && !ws->close_code ? 0 : UV_READABLE) | (ws->waiting ? UV_WRITABLE : 0),
                          on_ready);
}

void mote_websocket_await_writable(void *websocket) {
    mote_websocket *ws = websocket;
    ws->waiting = true;
    watch(ws);
}

/* The caller may still be using it, so it is dropped on the next turn of the loop, or else by the next sweep. */
static void abort_later(mote_websocket *ws) {
    ws->finished = true;
    ws->deadline = 0;
    mote_websocket_await_writable(ws);
}

static void finish(mote_websocket *ws) {
    uint64_t deadline = uv_now(ws->net->loop) + CLOSE_MS;
    ws->finished = true;
    ws->deadline = deadline < ws->deadline ? deadline : ws->deadline;
}

bool mote_websocket_can_write(void *websocket) {
    const mote_websocket *ws = websocket;
    return !ws->waiting && !ws->finished;
}

static void write_message(mote_websocket *ws, uint8_t *payload, size_t size, enum lws_write_protocol kind) {
    /* A write while lws keeps part of an earlier one would corrupt the stream. */
    MOTE_ASSERT(mote_websocket_can_write(ws) && !lws_partial_buffered(ws->wsi));
    if (lws_write(ws->wsi, payload, size, kind) < 0)
        abort_later(ws);
    else if (lws_partial_buffered(ws->wsi))
        mote_websocket_await_writable(ws);
}

void mote_websocket_write_binary(mote_websocket *ws, uint8_t *payload, size_t size) {
    MOTE_ASSERT(size <= MOTE_MAX_MESSAGE);
    write_message(ws, payload, size, LWS_WRITE_BINARY);
}

static void release_text(mote_websocket *ws, uint8_t *payload, void *event) {
    if (event)
        ws->net->handler.release_event(event);
    else if (payload)
        mote_release(payload - MOTE_WEBSOCKET_HEADROOM);
}

static void drop_first_text(mote_websocket *ws) {
    queued_text *text = STAILQ_FIRST(&ws->texts);
    STAILQ_REMOVE_HEAD(&ws->texts, link);
    *(text->event ? &ws->event_bytes : &ws->reply_bytes) -= text->size;
    release_text(ws, text->payload, text->event);
    free(text);
}

static void write_texts(mote_websocket *ws) {
    for (queued_text *text; (text = STAILQ_FIRST(&ws->texts)) && mote_websocket_can_write(ws); drop_first_text(ws))
        write_message(ws, text->payload, text->size, LWS_WRITE_TEXT);
    watch(ws);
}

static void send_text(mote_websocket *ws, uint8_t *payload, size_t size, void *event) {
    queued_text *text = payload ? malloc(sizeof *text) : NULL;
    if (!text) {
        release_text(ws, payload, event);
        abort_later(ws);
        return;
    }
    *text = (queued_text){.payload = payload, .size = size, .event = event};
    STAILQ_INSERT_TAIL(&ws->texts, text, link);
    *(event ? &ws->event_bytes : &ws->reply_bytes) += size;
    write_texts(ws);
    if (ws->close_code)
        mote_websocket_await_writable(ws);
}

void mote_websocket_send_reply(mote_websocket *ws, const mote_buffer *reply) {
    if (reply->failed)
        mote_release(reply->data);
    send_text(ws, reply->failed ? NULL : reply->data + MOTE_WEBSOCKET_HEADROOM, reply->size - MOTE_WEBSOCKET_HEADROOM,
              NULL);
}

bool mote_websocket_send_event(mote_websocket *ws, uint8_t *payload, size_t size, void *event, size_t limit) {
    bool has_room = ws->event_bytes <= limit;
    if (has_room)
        send_text(ws, payload, size, event);
    else
        release_text(ws, payload, event);
    return has_room;
}

void mote_websocket_close(void *websocket, uint16_t code, const char *reason) {
    mote_websocket *ws = websocket;
    ws->viewer = NULL;
    if (ws->close_code)
        return;
    ws->close_code = code;
    snprintf(ws->close_reason, sizeof ws->close_reason, "%s", reason);
    if (!ws->finished)
        ws->deadline = uv_now(ws->net->loop) + CLOSE_MS;
    /* The kernel then keeps the reason for a viewer that is not reading now. */
    if (ws->wsi)
        mote_os_limit_unsent(ws->socket->descriptor, MOST_UNSENT_CLOSING);
    mote_websocket_await_writable(ws);
}

static void leave_scene(mote_websocket *ws) {
    if (ws->viewer)
        ws->net->handler.leave(ws->viewer);
    ws->viewer = NULL;
}

void mote_websocket_end(mote_websocket *ws, uint16_t code, const char *reason) {
    leave_scene(ws);
    mote_websocket_close(ws, code, reason);
}

/* Returns -1 to have lws send the close frame. */
static int on_writable(mote_websocket *ws) {
    ws->waiting = false;
    ws->was_writable = true;
    if (!ws->finished && ws->owes_ping)
        write_message(ws, (uint8_t[LWS_PRE]){0} + LWS_PRE, 0, LWS_WRITE_PING);
    ws->owes_ping = false;
    write_texts(ws);
    if (ws->viewer)
        ws->net->handler.resume(ws->viewer);
    if (!ws->close_code || ws->request_count || !mote_websocket_can_write(ws))
        return 0;
    MOTE_ASSERT(STAILQ_EMPTY(&ws->texts));
    lws_close_reason(ws->wsi, ws->close_code, (uint8_t *)ws->close_reason, strlen(ws->close_reason));
    finish(ws);
    mote_websocket_await_writable(ws);
    return -1;
}

static void on_fragment(mote_websocket *ws, const void *bytes, size_t size) {
    mote_buffer *received = &ws->received;
    bool binary = lws_frame_is_binary(ws->wsi);
    size_t limit = binary ? MOTE_MAX_MESSAGE : ws->net->options.message_limit;
    size_t remaining = lws_remaining_packet_payload(ws->wsi);
    if (!ws->viewer)
        return;
    if (remaining > limit || received->size + size + remaining > limit) {
        char reason[sizeof ws->close_reason];
        snprintf(reason, sizeof reason, "the message is larger than the limit of %zu bytes", limit);
        mote_websocket_end(ws, MOTE_WS_TOO_LARGE, reason);
        return;
    }
    if (size)
        mote_put_bytes(received, bytes, size);
    if (!lws_is_final_fragment(ws->wsi))
        return;
    const uint8_t *message = received->size ? received->data : (const uint8_t *)"";
    const char *fault = NULL;
    if (received->failed)
        mote_websocket_end(ws, MOTE_WS_INTERNAL_ERROR, "the server is out of memory");
    else if (!binary)
        mote_websocket_take_request(ws, (const char *)message, received->size);
    else if ((fault = ws->net->handler.receive(ws->viewer, message, received->size)))
        mote_websocket_end(ws, MOTE_WS_PROTOCOL_ERROR, fault);
    mote_buffer_free(received);
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t size) {
    if (reason != LWS_CALLBACK_SERVER_WRITEABLE && reason != LWS_CALLBACK_RECEIVE &&
        reason != LWS_CALLBACK_WS_PEER_INITIATED_CLOSE)
        return mote_adoption_event(wsi, reason, user, in);
    mote_websocket *ws = ((mote_socket *)lws_get_opaque_user_data(wsi))->websocket;
    if (!ws)
        return 0;
    if (reason == LWS_CALLBACK_SERVER_WRITEABLE)
        return on_writable(ws);
    if (reason == LWS_CALLBACK_RECEIVE) {
        on_fragment(ws, in, size);
    } else {
        finish(ws);
        leave_scene(ws);
    }
    return 0;
}

bool mote_websockets_start(mote_net *net, char *error, size_t error_size) {
    return mote_adoption_start(net, on_event, error, error_size);
}

void mote_websockets_stop(mote_net *net) {
    if (net->lws)
        lws_context_destroy(net->lws);
}

static void drop(mote_websocket *ws) {
    ws->wsi = NULL;
    ws->finished = true;
    leave_scene(ws);
    mote_websocket_abandon_requests(ws);
    while (!STAILQ_EMPTY(&ws->texts))
        drop_first_text(ws);
    MOTE_ASSERT(ws->reply_bytes == 0 && ws->event_bytes == 0);
    mote_buffer_free(&ws->received);
    mote_incoming_free(ws->upgrade);
    LIST_REMOVE(ws, link);
    mote_socket_close(ws->socket);
    ws->net->connections--;
    mote_net_review(ws->net);
}

/* Lets lws write until it reports writable or the socket is full. If it does neither, it is closing the socket, and
 * has nothing more to write. False when it has closed it. */
static bool let_lws_write(mote_websocket *ws) {
    ws->waiting = true;
    ws->was_writable = false;
    for (int step = 0; step < MOST_WRITE_STEPS; step++) {
        if (!mote_socket_service(ws->socket, LWS_POLLOUT))
            return false;
        if (ws->was_writable || lws_partial_buffered(ws->wsi))
            return true;
    }
    finish(ws);
    leave_scene(ws);
    ws->waiting = false;
    return true;
}

/* What was read may call for a pong or a close frame, so lws may write after reading too. */
static void on_ready(uv_poll_t *poll, int status, int events) {
    mote_websocket *ws = poll->data;
    /* Anything counts as the answer to a ping, since lws 4.1 does not report an empty pong. */
    if (events & UV_READABLE && !ws->close_code && !ws->finished)
        ws->deadline = UINT64_MAX;
    if (status == 0 && ws->deadline && (!(events & UV_READABLE) || mote_socket_service(ws->socket, LWS_POLLIN)) &&
        let_lws_write(ws))
        watch(ws);
    else
        drop(ws);
}

void mote_websocket_ping_often(void *websocket) {
    mote_websocket *ws = websocket;
    if (ws->pings_often || ws->close_code || ws->finished)
        return;
    ws->pings_often = true;
    ws->ping_at = uv_now(ws->net->loop) + OFTEN_PING_MS;
    /* A ping that is out already has the longer wait. */
    ws->deadline = UINT64_MAX;
}

void mote_websocket_sweep(mote_websocket *ws, bool must_drop) {
    uint64_t now = uv_now(ws->net->loop);
    if (must_drop || now >= ws->deadline) {
        drop(ws);
    } else if (ws->deadline == UINT64_MAX && now >= ws->ping_at) {
        /* The wait counts from the ping, so that a machine that was suspended does not drop its viewers on waking. */
        ws->deadline = now + (ws->pings_often ? OFTEN_PONG_MS : PONG_MS);
        ws->ping_at = now + (ws->pings_often ? OFTEN_PING_MS : PING_MS);
        ws->owes_ping = true;
        mote_websocket_await_writable(ws);
    }
}

mote_websocket *mote_websocket_admit(mote_net *net, mote_incoming *upgrade) {
    mote_websocket *ws = malloc(sizeof *ws);
    if (!ws) {
        mote_refuse_for_memory(&upgrade->request);
        return NULL;
    }
    /* It starts as `waiting`, so nothing is written before the 101; the first writable event then resumes the viewer.
     */
    *ws = (mote_websocket){.net = net,
                           .upgrade = upgrade,
                           .waiting = true,
                           .ping_at = uv_now(net->loop) + PING_MS,
                           .deadline = UINT64_MAX};
    STAILQ_INIT(&ws->texts);
    STAILQ_INIT(&ws->requests);
    if ((ws->viewer = net->handler.admit(net->handler.context, &upgrade->request, ws, &ws->viewer_number)))
        return ws;
    MOTE_ASSERT(STAILQ_EMPTY(&ws->texts));
    free(ws);
    return NULL;
}

void mote_websocket_open(mote_websocket *ws, mote_socket *socket) {
    ws->socket = socket;
    socket->poll.data = ws;
    LIST_INSERT_HEAD(&ws->net->websockets, ws, link);
    ws->net->connections++;
    mote_os_limit_unsent(socket->descriptor, MOST_UNSENT);
    if (!mote_socket_upgrade(socket, ws->net, ws, ws->upgrade->headers[MOTE_HEADER_WEBSOCKET_KEY])) {
        drop(ws);
        return;
    }
    ws->wsi = socket->wsi;
    watch(ws);
}
