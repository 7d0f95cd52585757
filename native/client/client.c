#include "native/client/client.h"

#include "engine/world.h"

#include <ctype.h>
#include <libwebsockets.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

struct mote_client {
    mote_client *next;
    mote_client_hub *hub;
    struct lws *wsi;
    mote_address address;
    mote_replica *replica;
    mote_buffer received, outgoing;
    bool open;
    unsigned status;
    uint64_t bytes;
    char failure[512];
};

struct mote_client_hub {
    struct lws_context *lws;
    mote_client *clients;
    ZSTD_DCtx *decompressor;
    uint8_t unwrapped[MOTE_MAX_MESSAGE];
};

double mote_client_now(void) {
    return (double)uv_hrtime() / 1e9;
}

/* Keeps the first cause. Returns what a callback returns to close its socket. */
__attribute__((format(printf, 2, 3))) static int fail(mote_client *client, const char *format, ...) {
    if (!client->failure[0]) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(client->failure, sizeof client->failure, format, arguments);
        va_end(arguments);
        for (char *at = client->failure; *at; at++)
            if (iscntrl((unsigned char)*at))
                *at = ' ';
    }
    client->open = false;
    return -1;
}

/* A message is a list of frames, so those that wait for the socket join into one. */
static void collect_outgoing(mote_client *client) {
    uint32_t size;
    const uint8_t *message = mote_replica_outgoing(client->replica, mote_client_now(), &size);
    if (!message)
        return;
    if (!client->outgoing.size)
        mote_put_space(&client->outgoing, LWS_PRE);
    mote_put_bytes(&client->outgoing, message, size);
    lws_callback_on_writable(client->wsi);
}

static int send_outgoing(mote_client *client) {
    mote_buffer *out = &client->outgoing;
    if (client->failure[0])
        return -1;
    if (out->failed ||
        (out->size && lws_write(client->wsi, out->data + LWS_PRE, out->size - LWS_PRE, LWS_WRITE_BINARY) < 0))
        return fail(client, "cannot write to %s", client->address.authority);
    mote_buffer_clear(out);
    return 0;
}

static int take_message(mote_client *client, const uint8_t *message, size_t size) {
    mote_client_hub *hub = client->hub;
    if (size && message[0] == (ZSTD_MAGICNUMBER & 0xff)) {
        size = ZSTD_decompressDCtx(hub->decompressor, hub->unwrapped, sizeof hub->unwrapped, message, size);
        if (ZSTD_isError(size))
            return fail(client, "the server sent a malformed message: %s", ZSTD_getErrorName(size));
        message = hub->unwrapped;
    }
    if (!mote_replica_receive(client->replica, message, size, mote_client_now()))
        return fail(client, "the server sent a malformed stream");
    collect_outgoing(client);
    return 0;
}

static int take_piece(mote_client *client, const void *bytes, size_t size) {
    mote_buffer *received = &client->received;
    if (!lws_frame_is_binary(client->wsi))
        return 0;
    if (size)
        mote_put_bytes(received, bytes, size);
    if (received->failed || received->size > MOTE_MAX_MESSAGE)
        return fail(client, "the server sent a message that is too long");
    if (!lws_is_final_fragment(client->wsi))
        return 0;
    client->bytes += received->size + (received->size < 126 ? 2 : received->size < 65536 ? 4 : 10);
    int result = take_message(client, received->data, received->size);
    mote_buffer_clear(received);
    return result;
}

static int add_token(mote_client *client, struct lws *wsi, unsigned char **at, size_t room) {
    char value[sizeof client->address.token + 8];
    int size = snprintf(value, sizeof value, "Bearer %s", client->address.token);
    if (!client->address.token[0])
        return 0;
    if (strpbrk(value, "\r\n") ||
        lws_add_http_header_by_token(wsi, WSI_TOKEN_HTTP_AUTHORIZATION, (unsigned char *)value, size, at, *at + room))
        return fail(client, "the token cannot be sent in a header");
    return 0;
}

static const char *explain_status(unsigned status) {
    switch (status) {
    case 401:
        return "it needs a valid token";
    case 403:
        return "this token or host name is not allowed to watch that scene";
    case 404:
        return "it has no such scene";
    case 429:
    case 503:
        return "it is at one of its limits";
    default:
        return "it did not open a stream";
    }
}

static int fail_to_connect(mote_client *client, const char *cause) {
    if (client->status && client->status != 101)
        return fail(client, "%s answered %u: %s", client->address.authority, client->status,
                    explain_status(client->status));
    return fail(client, "cannot connect to %s: is a server listening there? (%s)", client->address.authority,
                cause ? cause : "no answer");
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t size) {
    mote_client *client = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (!client)
        return 0;
    const uint8_t *bytes = in;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        return add_token(client, wsi, in, size);
    case LWS_CALLBACK_OPENSSL_PERFORM_SERVER_CERT_VERIFICATION: /* `size` is OpenSSL's verdict, which stands */
        if (!size)
            fail(client, "cannot connect to %s, whose certificate is not trusted: %s", client->address.authority,
                 X509_verify_cert_error_string(X509_STORE_CTX_get_error(user)));
        return !size;
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        client->status = lws_http_client_http_response(wsi);
        return 0;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        return fail_to_connect(client, in);
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        client->wsi = wsi;
        client->open = true;
        mote_replica_connected(client->replica);
        collect_outgoing(client);
        return 0;
    case LWS_CALLBACK_CLIENT_RECEIVE:
        return take_piece(client, in, size);
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return send_outgoing(client);
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        if (size >= 2)
            fail(client, "%s closed the stream with %d: %.*s", client->address.authority, bytes[0] << 8 | bytes[1],
                 (int)size - 2, bytes + 2);
        return 0;
    case LWS_CALLBACK_CLIENT_CLOSED:
        fail(client, "lost the connection to %s", client->address.authority);
        return 0;
    default:
        return 0;
    }
}

mote_client *mote_client_connect(mote_client_hub *hub, const mote_address *address) {
    mote_client *client = calloc(1, sizeof *client);
    if (!client || !(client->replica = mote_replica_create())) {
        free(client);
        return NULL;
    }
    client->hub = hub;
    client->address = *address;
    client->next = hub->clients;
    hub->clients = client;
    char path[sizeof address->stream_path + 64];
    snprintf(path, sizeof path, "%s?mode=%s&engine=%d", address->stream_path,
             address->mode == MOTE_MODE_SEED ? "seed" : "snapshot", MOTE_ENGINE_VERSION);
    struct lws_client_connect_info info = {.context = hub->lws,
                                           .address = address->host,
                                           .port = address->port,
                                           .ssl_connection = address->secure ? LCCSCF_USE_SSL : 0,
                                           .path = path,
                                           .host = address->authority,
                                           .alpn = "http/1.1",
                                           .local_protocol_name = "mote",
                                           .opaque_user_data = client};
    if (!lws_client_connect_via_info(&info))
        fail_to_connect(client, NULL);
    lws_cancel_service(hub->lws);
    return client;
}

void mote_client_advance(mote_client *client, uint32_t max_ticks) {
    if (!client->open)
        return;
    if (mote_replica_advance(client->replica, mote_client_now(), max_ticks)) {
        collect_outgoing(client);
    } else {
        fail(client, "the server sent a malformed stream");
        lws_callback_on_writable(client->wsi);
    }
}

mote_replica *mote_client_replica(mote_client *client) {
    return client->replica;
}

bool mote_client_is_open(const mote_client *client) {
    return client->open;
}

const char *mote_client_failure(const mote_client *client) {
    return client->failure[0] ? client->failure : NULL;
}

uint64_t mote_client_bytes(const mote_client *client) {
    return client->bytes;
}

mote_client_hub *mote_client_hub_create(uv_loop_t *loop, const char *authorities_file, mote_error *error) {
    static const struct lws_protocols protocols[] = {{.name = "mote", .callback = on_event, .rx_buffer_size = 16384},
                                                     {0}};
    mote_client_hub *hub = calloc(1, sizeof *hub);
    if (!hub || !(hub->decompressor = ZSTD_createDCtx())) {
        free(hub);
        mote_fail_memory(error);
        return NULL;
    }
    lws_set_log_level(0, NULL);
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT |
                   LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN,
        .foreign_loops = (void *[]){loop},
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = protocols,
        .client_ssl_ca_filepath = authorities_file,
        .pt_serv_buf_size = MOTE_MAX_MESSAGE,
        /* libwebsockets would send even loopback through $http_proxy, whatever $no_proxy says. */
        .http_proxy_address = "",
        .pcontext = &hub->lws,
        .gid = -1,
        .uid = -1,
    };
    if (!(hub->lws = lws_create_context(&info))) {
        mote_fail(error, MOTE_NO_MEMORY, NULL, "cannot start libwebsockets: is libwebsockets-evlib-uv installed?");
        mote_client_hub_destroy(hub);
        return NULL;
    }
    return hub;
}

void mote_client_hub_stop(mote_client_hub *hub) {
    if (hub->lws)
        lws_context_destroy(hub->lws);
}

void mote_client_hub_destroy(mote_client_hub *hub) {
    /* On a loop that it does not own, libwebsockets frees itself at the second call. */
    mote_client_hub_stop(hub);
    for (mote_client *client = hub->clients, *next; client; client = next) {
        next = client->next;
        mote_replica_destroy(client->replica);
        mote_buffer_free(&client->received);
        mote_buffer_free(&client->outgoing);
        free(client);
    }
    ZSTD_freeDCtx(hub->decompressor);
    free(hub);
}
