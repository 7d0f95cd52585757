/* WebSockets, on libwebsockets. */
#include "server/net/websocket.h"

#include <libwebsockets.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The first byte of a frame (RFC 6455). */
enum { TEXT = 1, BINARY = 2, CLOSE = 8, FINAL = 0x80 };

/* Past any of these, the socket is not read until answers have gone out. */
#define MOST_CALLS 256
#define MOST_CALL_BYTES (4 << 20)
#define MOST_REPLY_BYTES (256 << 10)
#define CLOSE_SECONDS 5

static void set_timeout(mote_websocket *socket, int seconds) {
    lws_set_timeout(socket->wsi, PENDING_TIMEOUT_USER_OK, seconds);
    /* libwebsockets looks at its timers only after I/O of its own. */
    lws_cancel_service(socket->net->lws);
}

static void await_writable(void *data) {
    mote_websocket *socket = data;
    if (!socket->waiting)
        lws_callback_on_writable(socket->wsi);
    socket->waiting = true;
}

/* Writing without waiting for WRITEABLE saves four system calls a message. It is safe only while libwebsockets holds
 * back nothing of an earlier write: a second write would corrupt the stream. */
static bool can_write(mote_websocket *socket) {
    if (!socket->established || socket->mute || socket->waiting)
        return false;
    if (lws_partial_buffered(socket->wsi))
        await_writable(socket);
    return !socket->waiting;
}

/* Writes the frame's header just before the payload, and returns its size. */
static size_t put_header(mote_message *message, uint8_t opcode) {
    size_t extra = message->size < 126 ? 0 : message->size <= UINT16_MAX ? 2 : 8;
    uint8_t *header = message->headroom + MOTE_MESSAGE_HEADROOM - 2 - extra;
    header[0] = FINAL | opcode;
    header[1] = extra == 0 ? (uint8_t)message->size : extra == 2 ? 126 : 127;
    for (size_t i = 0; i < extra; i++)
        header[2 + i] = (uint8_t)((uint64_t)message->size >> 8 * (extra - 1 - i));
    return 2 + extra;
}

/* Straight to the socket, since lws_write misses the cache several times. It gets only what the kernel did not take. */
static void write_message(mote_websocket *socket, mote_message *message, uint8_t opcode) {
    size_t header = put_header(message, opcode), size = header + message->size;
    uint8_t *frame = (uint8_t *)message + offsetof(mote_message, payload) - header;
    ssize_t result = send(socket->descriptor, frame, size, MSG_NOSIGNAL);
    size_t sent = result > 0 ? (size_t)result : 0;
    if (sent < size && lws_write(socket->wsi, frame + sent, size - sent, LWS_WRITE_RAW) < 0) {
        socket->mute = true;
        set_timeout(socket, LWS_TO_KILL_ASYNC);
    }
}

static void drop_first_text(mote_websocket *socket) {
    mote_text *text = STAILQ_FIRST(&socket->texts);
    STAILQ_REMOVE_HEAD(&socket->texts, link);
    *(text->is_event ? &socket->event_bytes : &socket->reply_bytes) -= text->message->size;
    mote_message_release(text->message);
    free(text);
}

static void regulate_reading(mote_websocket *socket) {
    bool pause = !socket->close_code && (socket->call_count >= MOST_CALLS || socket->call_bytes > MOST_CALL_BYTES ||
                                         socket->reply_bytes > MOST_REPLY_BYTES);
    if (pause == socket->paused)
        return;
    socket->paused = pause;
    lws_rx_flow_control(socket->wsi, !pause);
    if (!pause)
        lws_cancel_service(socket->net->lws);
}

static void write_texts(mote_websocket *socket) {
    for (; !STAILQ_EMPTY(&socket->texts) && can_write(socket); drop_first_text(socket))
        write_message(socket, STAILQ_FIRST(&socket->texts)->message, TEXT);
    regulate_reading(socket);
}

static void begin_closing(void *data, uint16_t code, const char *reason) {
    mote_websocket *socket = data;
    socket->viewer = NULL;
    if (socket->close_code)
        return;
    socket->close_code = code;
    snprintf(socket->close_reason, sizeof socket->close_reason, "%s", reason);
    /* The kernel then keeps the reason for a viewer that is not reading now. */
    mote_limit_unsent(lws_get_socket_fd(socket->wsi), false);
    regulate_reading(socket);
    await_writable(socket);
    set_timeout(socket, CLOSE_SECONDS);
}

static void leave_scene(mote_websocket *socket) {
    if (socket->viewer)
        mote_viewer_leave(socket->viewer);
    socket->viewer = NULL;
}

void mote_websocket_close(mote_websocket *socket, uint16_t code, const char *reason) {
    leave_scene(socket);
    begin_closing(socket, code, reason);
}

void mote_websocket_send_text(mote_websocket *socket, mote_message *message, bool is_event) {
    mote_text *text = message ? malloc(sizeof *text) : NULL;
    if (!text) {
        mote_message_release(message);
        socket->mute = true;
        set_timeout(socket, LWS_TO_KILL_ASYNC);
        return;
    }
    *text = (mote_text){.message = message, .is_event = is_event};
    STAILQ_INSERT_TAIL(&socket->texts, text, link);
    *(is_event ? &socket->event_bytes : &socket->reply_bytes) += message->size;
    write_texts(socket);
    if (socket->close_code)
        await_writable(socket);
}

static bool is_ready(void *socket) {
    return can_write(socket);
}

static void write_binary(void *socket, mote_message *message) {
    write_message(socket, message, BINARY);
}

static bool send_event(void *data, mote_message *text, size_t limit) {
    mote_websocket *socket = data;
    if (socket->event_bytes > limit)
        return false;
    text->holders++;
    mote_websocket_send_text(socket, text, true);
    return true;
}

static const mote_outlet outlet = {is_ready, await_writable, write_binary, send_event, begin_closing};

/* On libuv, libwebsockets 4.1 hangs up without sending what lws_close_reason was given. So the frame is written here,
 * and the socket stays until the client's own close frame or the timeout. */
static void write_close_frame(mote_websocket *socket) {
    uint8_t room[LWS_PRE + 4 + sizeof socket->close_reason], *frame = room + LWS_PRE;
    size_t length = strlen(socket->close_reason);
    frame[0] = FINAL | CLOSE;
    frame[1] = (uint8_t)(2 + length);
    frame[2] = (uint8_t)(socket->close_code >> 8);
    frame[3] = (uint8_t)socket->close_code;
    mote_copy(frame + 4, socket->close_reason, length);
    lws_write(socket->wsi, frame, 4 + length, LWS_WRITE_RAW);
    socket->mute = true;
}

static void on_writable(mote_websocket *socket) {
    socket->waiting = false;
    write_texts(socket);
    if (socket->viewer)
        mote_viewer_resume(socket->viewer);
    if (socket->close_code && !socket->call_count && can_write(socket))
        write_close_frame(socket);
}

static void on_piece(mote_websocket *socket, const void *bytes, size_t size) {
    mote_buffer *received = &socket->received;
    bool binary = lws_frame_is_binary(socket->wsi);
    size_t limit = binary ? MOTE_MAX_MESSAGE : socket->net->options.message_limit;
    if (!socket->viewer)
        return;
    if (lws_remaining_packet_payload(socket->wsi) > limit ||
        received->size + size + lws_remaining_packet_payload(socket->wsi) > limit) {
        char reason[sizeof socket->close_reason];
        snprintf(reason, sizeof reason, "the message is larger than the limit of %zu bytes", limit);
        mote_websocket_close(socket, MOTE_CLOSE_TOO_LARGE, reason);
        return;
    }
    if (size)
        mote_put_bytes(received, bytes, size);
    if (!lws_is_final_fragment(socket->wsi))
        return;
    const uint8_t *message = received->size ? received->data : (const uint8_t *)"";
    const char *fault = NULL;
    if (received->failed)
        mote_websocket_close(socket, MOTE_CLOSE_SERVER_ERROR, "the server is out of memory");
    else if (!binary)
        mote_websocket_take_request(socket, (const char *)message, received->size);
    else if ((fault = mote_viewer_receive(socket->viewer, message, received->size)))
        mote_websocket_close(socket, MOTE_CLOSE_MALFORMED, fault);
    mote_buffer_free(received);
    *received = (mote_buffer){0};
    regulate_reading(socket);
}

static void free_socket(mote_websocket *socket) {
    mote_net *net = socket->net;
    leave_scene(socket);
    mote_websocket_abandon_requests(socket);
    while (!STAILQ_EMPTY(&socket->texts))
        drop_first_text(socket);
    mote_buffer_free(&socket->received);
    mote_incoming_clear(socket->upgrade);
    free(socket->upgrade);
    LIST_REMOVE(socket, link);
    free(socket);
    net->connections--;
    mote_net_review(net);
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t size) {
    (void)user;
    if (reason == LWS_CALLBACK_SERVER_NEW_CLIENT_INSTANTIATED) {
        mote_net *net = lws_context_user(lws_get_context(wsi));
        if (net->adopting)
            net->adopting->wsi = wsi;
        lws_set_opaque_user_data(wsi, net->adopting);
        net->adopting = NULL;
    }
    mote_websocket *socket = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (!socket)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_ESTABLISHED:
        socket->established = true;
        socket->waiting = false;
        await_writable(socket);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        on_writable(socket);
        return 0;
    case LWS_CALLBACK_RECEIVE:
        on_piece(socket, in, size);
        return 0;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        /* Either it answers ours, or libwebsockets echoes it. */
        if (socket->mute)
            return -1;
        socket->mute = true;
        leave_scene(socket);
        return 0;
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_WSI_DESTROY:
        lws_set_opaque_user_data(wsi, NULL);
        free_socket(socket);
        return 0;
    default:
        return 0;
    }
}

void mote_websocket_open(mote_net *net, int descriptor, mote_incoming *upgrade, const mote_admission *admission) {
    mote_websocket *socket = calloc(1, sizeof *socket);
    if (!socket) {
        close(descriptor);
        mote_incoming_clear(upgrade);
        free(upgrade);
        return;
    }
    socket->net = net;
    socket->descriptor = descriptor;
    socket->upgrade = upgrade;
    STAILQ_INIT(&socket->texts);
    STAILQ_INIT(&socket->calls);
    LIST_INSERT_HEAD(&net->websockets, socket, link);
    net->connections++;
    mote_viewer_terms terms = {&outlet,          socket,          admission->mode, admission->events,
                               admission->grant, admission->role, admission->tier};
    if (!(socket->viewer = mote_viewer_join(admission->live, &terms))) {
        close(descriptor);
        free_socket(socket);
        return;
    }
    mote_limit_unsent(descriptor, true);

    /* The request has been judged already, so libwebsockets is shown only what the handshake needs. */
    char handshake[256];
    int size = snprintf(handshake, sizeof handshake,
                        "GET / HTTP/1.1\r\nHost: mote\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
                        "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n\r\n",
                        upgrade->headers[MOTE_HEADER_WEBSOCKET_KEY]);
    net->adopting = socket;
    lws_adopt_socket_vhost_readbuf(net->vhost, descriptor, handshake, (size_t)size);
    if (net->adopting)
        free_socket(socket);
    net->adopting = NULL;
    lws_cancel_service(net->lws);
}

bool mote_websockets_start(mote_net *net) {
    /* Without a tx_packet_size, each send is cut to 4 KB. */
    static const struct lws_protocols protocols[] = {
        {.name = "mote", .callback = on_event, .tx_packet_size = (size_t)2 * MOTE_MAX_MESSAGE}, {0}};
    /* Pings keep proxies from closing a paused scene's sockets. A stalled viewer is told why before this hangs up. */
    static const lws_retry_bo_t pings = {.secs_since_valid_ping = 20, .secs_since_valid_hangup = 130};
    lws_set_log_level(0, NULL);
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_VALIDATE_UTF8 |
                   LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN,
        .foreign_loops = (void *[]){net->loop},
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .retry_and_idle_policy = &pings,
        .user = net,
        .pcontext = &net->lws,
        .gid = -1,
        .uid = -1,
    };
    net->lws = lws_create_context(&info);
    net->vhost = net->lws ? lws_create_vhost(net->lws, &info) : NULL;
    return net->vhost;
}

void mote_websockets_end(mote_net *net) {
    if (net->lws)
        lws_context_destroy(net->lws);
}
