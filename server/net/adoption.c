/* How a socket passes to libwebsockets ("lws").
 *
 * lws runs no loop and no timers here. It acts only inside mote_socket_service and lws_write, so nothing happens to a
 * socket behind its owner's back.
 *
 * lws cannot take over a TLS session that it did not create. So it adopts a TLS socket as soon as that is accepted, and
 * is kept paused while Mote speaks HTTP through the session. A plain socket is adopted only at its upgrade.
 *
 * lws makes a WebSocket only by reading an upgrade request, and the client's has been read by then. The one moment at
 * which lws accepts other bytes is the adoption, when the client's key may not be known yet. So every socket is adopted
 * with the same stand-in request, and the hash of the real key is put in the 101 reply before it is sent. */
#include "server/net/adoption.h"

#include "protocol/wire/frames.h"

#include <openssl/err.h>
#include <stdio.h>
#include <string.h>

/* RFC 6455, section 1.3: its example key, the hash that answers it, and the suffix of every key. */
#define STAND_IN_KEY "dGhlIHNhbXBsZSBub25jZQ=="
#define STAND_IN_HASH "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="
#define KEY_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

static const char stand_in[] = "GET / HTTP/1.1\r\nHost: mote\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
                               "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: " STAND_IN_KEY "\r\n\r\n";

/* The socket inside lws_adopt_socket_vhost_readbuf, which has no argument to carry it to the callback. */
static _Thread_local mote_socket *adopting;

bool mote_socket_service(mote_socket *socket, int poll_events) {
    MOTE_ASSERT(socket->wsi);
    struct lws_pollfd ready = {socket->descriptor, (short)poll_events, (short)poll_events};
    lws_service_fd(lws_get_context(socket->wsi), &ready);
    return socket->wsi;
}

bool mote_socket_adopt(mote_socket *socket, mote_net *net) {
    adopting = socket;
    lws_adopt_socket_vhost_readbuf(net->vhost, socket->descriptor, stand_in, sizeof stand_in - 1);
    adopting = NULL;
    if (!socket->wsi)
        socket->descriptor = MOTE_OS_FAILED;
    else if ((socket->tls = lws_get_ssl(socket->wsi)))
        SSL_set_mode(socket->tls, SSL_MODE_ENABLE_PARTIAL_WRITE);
    return socket->wsi;
}

bool mote_socket_upgrade(mote_socket *socket, mote_net *net, mote_websocket *websocket, const char *key) {
    if (!socket->wsi && !mote_socket_adopt(socket, net))
        return false;
    /* Otherwise lws would write one record of a long message, copy the rest and wait for the next turn of the loop. */
    if (socket->tls)
        SSL_clear_mode(socket->tls, SSL_MODE_ENABLE_PARTIAL_WRITE);
    socket->upgrade_key = key;
    lws_rx_flow_control(socket->wsi, true);
    /* With TLS, lws may spend the first call finding that the session is ready. */
    for (int call = 0; call < 2 && socket->wsi && socket->upgrade_key; call++)
        mote_socket_service(socket, LWS_POLLIN);
    socket->websocket = websocket;
    return socket->wsi && !socket->upgrade_key;
}

/* `end` is the end of the reply's headers so far, and the last of them is Sec-WebSocket-Accept. */
static bool answer_real_key(mote_socket *socket, char *end) {
    size_t length = strlen(STAND_IN_HASH);
    char text[64], *hash = end - strlen("\r\n") - length;
    uint8_t digest[SHA_DIGEST_LENGTH];
    if (!socket->upgrade_key || memcmp(hash, STAND_IN_HASH, length) != 0)
        return false;
    snprintf(text, sizeof text, "%s" KEY_SUFFIX, socket->upgrade_key);
    lws_SHA1((const uint8_t *)text, strlen(text), digest);
    lws_b64_encode_string((const char *)digest, sizeof digest, text, sizeof text);
    memcpy(hash, text, length);
    socket->upgrade_key = NULL;
    return true;
}

int mote_adoption_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in) {
    if (reason == LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS) {
        ((mote_net *)lws_context_user(lws_get_context(wsi)))->tls = user;
    } else if (reason == LWS_CALLBACK_SERVER_NEW_CLIENT_INSTANTIATED && adopting) {
        adopting->wsi = wsi;
        lws_set_opaque_user_data(wsi, adopting);
        lws_rx_flow_control(wsi, false);
    } else if (reason == LWS_CALLBACK_ADD_HEADERS) {
        return answer_real_key(lws_get_opaque_user_data(wsi), ((struct lws_process_html_args *)in)->p) ? 0 : -1;
    } else if ((reason == LWS_CALLBACK_CLOSED || reason == LWS_CALLBACK_WSI_DESTROY) && lws_get_opaque_user_data(wsi)) {
        mote_socket *socket = lws_get_opaque_user_data(wsi);
        if (!uv_is_closing((uv_handle_t *)&socket->poll))
            uv_poll_stop(&socket->poll);
        socket->wsi = NULL;
        socket->descriptor = MOTE_OS_FAILED;
    }
    return 0;
}

static bool explain(const char *what, const char *file, char *error, size_t error_size) {
    unsigned long code = ERR_peek_error();
    const char *cause = ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    snprintf(error, error_size, "%s: cannot use it as the %s in PEM form: %s", file, what, cause ? cause : "no match");
    return false;
}

static bool load_certificate(mote_net *net, char *error, size_t error_size) {
    const char *certificate = net->options.certificate_file;
    const char *key = net->options.key_file ? net->options.key_file : certificate;
    ERR_clear_error();
    SSL_CTX_set_min_proto_version(net->tls, TLS1_2_VERSION);
    SSL_CTX_set_options(net->tls, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
    if (SSL_CTX_use_certificate_chain_file(net->tls, certificate) != 1)
        return explain("certificate", certificate, error, error_size);
    if (SSL_CTX_use_PrivateKey_file(net->tls, key, SSL_FILETYPE_PEM) != 1 || SSL_CTX_check_private_key(net->tls) != 1)
        return explain("certificate's key", key, error, error_size);
    return true;
}

bool mote_adoption_start(mote_net *net, lws_callback_function *on_event, char *error, size_t error_size) {
    /* Without a tx_packet_size, each send is cut to 4 KB. */
    static struct lws_protocols protocols[] = {{.name = "mote", .tx_packet_size = (size_t)2 * MOTE_MAX_MESSAGE}, {0}};
    protocols[0].callback = on_event;
    uint64_t tls = LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT | LWS_SERVER_OPTION_CREATE_VHOST_SSL_CTX |
                   LWS_SERVER_OPTION_DISABLE_OS_CA_CERTS;
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_VALIDATE_UTF8 |
                   (net->options.certificate_file ? tls : 0),
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .alpn = "http/1.1",
        .max_http_header_data = 2 * sizeof stand_in,
        .user = net,
        .gid = -1,
        .uid = -1,
    };
    lws_set_log_level(0, NULL);
    snprintf(error, error_size, "cannot start libwebsockets");
    return (net->lws = lws_create_context(&info)) && (net->vhost = lws_create_vhost(net->lws, &info)) &&
           (!net->options.certificate_file || (net->tls && load_certificate(net, error, error_size)));
}
