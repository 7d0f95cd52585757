/* TLS as a tunnel between the client's socket and one end of a local pair. HTTP and WebSockets use the other end, so a
 * connection can pass from one to the other with its session intact. */
#include "server/net/parts.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RECORD_SIZE 16384
#define RECORDS_AT_ONCE 16
/* How long a tunnel whose server side has closed may take to pass on what is left, in seconds. */
#define LINGER_SECONDS 60

typedef struct {
    size_t at, size;
    char bytes[RECORD_SIZE];
} record;

typedef struct {
    uv_poll_t poll;
    int descriptor, events, wanted;
    bool ended; /* nothing more will come from it */
} tunnel_side;

typedef struct mote_tunnel {
    LIST_ENTRY(mote_tunnel) link;
    mote_net *net;
    SSL *session;
    tunnel_side client, server;
    record *inward, *outward; /* held only while the receiver is not ready for them */
    uint64_t deadline;        /* 0 until the server side closes */
    int open_sides;
} tunnel;

static void free_side(uv_handle_t *poll) {
    tunnel *t = poll->data;
    if (--t->open_sides)
        return;
    SSL_free(t->session);
    close(t->client.descriptor);
    close(t->server.descriptor);
    free(t->inward);
    free(t->outward);
    free(t);
}

static void close_tunnel(tunnel *t) {
    LIST_REMOVE(t, link);
    uv_close((uv_handle_t *)&t->client.poll, free_side);
    uv_close((uv_handle_t *)&t->server.poll, free_side);
    mote_net_review(t->net);
}

/* Notes what an unfinished TLS call waits for. False when it has failed instead. */
static bool await_session(tunnel *t, int result) {
    int cause = SSL_get_error(t->session, result);
    ERR_clear_error();
    t->client.wanted |= cause == SSL_ERROR_WANT_READ ? UV_READABLE : cause == SSL_ERROR_WANT_WRITE ? UV_WRITABLE : 0;
    if (cause == SSL_ERROR_ZERO_RETURN && !t->client.ended) {
        t->client.ended = true;
        return shutdown(t->server.descriptor, SHUT_WR) == 0;
    }
    return cause == SSL_ERROR_WANT_READ || cause == SSL_ERROR_WANT_WRITE;
}

static bool hold(record **held) {
    if (!*held && (*held = malloc(sizeof **held)))
        (*held)->at = (*held)->size = 0;
    return *held;
}

static void release_if_empty(record **held) {
    if (*held && !(*held)->size) {
        free(*held);
        *held = NULL;
    }
}

static bool pump_inward(tunnel *t) {
    for (int turn = 0; !t->client.ended; turn++) {
        if (!hold(&t->inward))
            return false;
        record *r = t->inward;
        if (!r->size) {
            if (turn >= RECORDS_AT_ONCE && !SSL_has_pending(t->session)) {
                t->client.wanted |= UV_READABLE;
                return true;
            }
            int size = SSL_read(t->session, r->bytes, sizeof r->bytes);
            if (size <= 0)
                return await_session(t, size);
            r->at = 0;
            r->size = (size_t)size;
        }
        ssize_t sent = send(t->server.descriptor, r->bytes + r->at, r->size, MSG_NOSIGNAL);
        if (sent < 0 && errno == EAGAIN) {
            t->server.wanted |= UV_WRITABLE;
            return true;
        }
        /* Once the server side has closed, what the client sends is dropped. */
        size_t done = sent < 0 ? r->size : (size_t)sent;
        r->at += done;
        r->size -= done;
    }
    return true;
}

static bool pump_outward(tunnel *t) {
    for (int turn = 0; !t->server.ended; turn++) {
        if (!hold(&t->outward))
            return false;
        record *r = t->outward;
        if (!r->size) {
            ssize_t size = turn < RECORDS_AT_ONCE ? recv(t->server.descriptor, r->bytes, sizeof r->bytes, 0) : -1;
            if (size < 0 && (turn >= RECORDS_AT_ONCE || errno == EAGAIN)) {
                t->server.wanted |= UV_READABLE;
                return true;
            }
            if (size <= 0) {
                t->server.ended = true;
                if (!SSL_is_init_finished(t->session))
                    return false;
                SSL_shutdown(t->session);
                ERR_clear_error();
                return shutdown(t->client.descriptor, SHUT_WR) == 0;
            }
            r->size = (size_t)size;
        }
        int sent = SSL_write(t->session, r->bytes, (int)r->size);
        if (sent <= 0)
            return await_session(t, sent);
        r->size = 0;
    }
    return true;
}

static void pump(uv_poll_t *poll, int status, int events);

static void watch(tunnel_side *side) {
    if (side->wanted != side->events)
        uv_poll_start(&side->poll, side->events = side->wanted, pump);
    side->wanted = 0;
}

static void pump(uv_poll_t *poll, int status, int events) {
    tunnel *t = poll->data;
    bool from_server = poll == &t->server.poll;
    if (from_server && status < 0)
        t->server.events = 0; /* libuv has stopped it */
    if (from_server && !t->deadline && (status < 0 || events & UV_DISCONNECT)) {
        t->deadline = uv_now(t->net->loop) + 1000ull * LINGER_SECONDS;
        mote_limit_unsent(t->client.descriptor, false);
    }
    bool failed = (status < 0 && !from_server) || !pump_inward(t) || !pump_outward(t);
    if (failed || (t->server.ended && (t->client.ended || t->net->stopping))) {
        close_tunnel(t);
        return;
    }
    if (t->server.ended && !t->deadline)
        t->deadline = uv_now(t->net->loop) + 1000ull * LINGER_SECONDS;
    release_if_empty(&t->inward);
    release_if_empty(&t->outward);
    t->server.wanted |= t->deadline ? 0 : UV_DISCONNECT;
    watch(&t->client);
    watch(&t->server);
}

int mote_tls_open(mote_net *net, int descriptor) {
    tunnel *t = calloc(1, sizeof *t);
    SSL *session = SSL_new(net->tls);
    int pair[2];
    if (!t || !session || !SSL_set_fd(session, descriptor) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair) != 0) {
        SSL_free(session);
        free(t);
        close(descriptor);
        return -1;
    }
    SSL_set_accept_state(session);
    mote_limit_unsent(descriptor, true);
    *t = (tunnel){.net = net,
                  .session = session,
                  .client = {.descriptor = descriptor, .wanted = UV_READABLE},
                  .server = {.descriptor = pair[0], .wanted = UV_READABLE | UV_DISCONNECT},
                  .open_sides = 2};
    LIST_INSERT_HEAD(&net->tunnels, t, link);
    uv_poll_init(net->loop, &t->client.poll, descriptor);
    uv_poll_init(net->loop, &t->server.poll, pair[0]);
    t->client.poll.data = t->server.poll.data = t;
    watch(&t->client);
    watch(&t->server);
    return pair[1];
}

void mote_tls_sweep(mote_net *net, bool close_all) {
    for (tunnel *t = LIST_FIRST(&net->tunnels), *next; t; t = next) {
        next = LIST_NEXT(t, link);
        if (close_all || (t->deadline && uv_now(net->loop) >= t->deadline))
            close_tunnel(t);
    }
}

static bool explain(const char *what, const char *file, char *error, size_t error_size) {
    unsigned long code = ERR_peek_error();
    const char *cause = ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    snprintf(error, error_size, "%s: cannot use it as the %s in PEM form: %s", file, what, cause ? cause : "no match");
    ERR_clear_error();
    return false;
}

bool mote_tls_load(mote_net *net, char *error, size_t error_size) {
    const char *certificate = net->options.certificate_file;
    const char *key = net->options.key_file ? net->options.key_file : certificate;
    if (!certificate)
        return true;
    if (!(net->tls = SSL_CTX_new(TLS_server_method())))
        return false;
    SSL_CTX_set_min_proto_version(net->tls, TLS1_2_VERSION);
    SSL_CTX_set_options(net->tls, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(net->tls, SSL_MODE_RELEASE_BUFFERS);
    if (SSL_CTX_use_certificate_chain_file(net->tls, certificate) != 1)
        return explain("certificate", certificate, error, error_size);
    if (SSL_CTX_use_PrivateKey_file(net->tls, key, SSL_FILETYPE_PEM) != 1 || SSL_CTX_check_private_key(net->tls) != 1)
        return explain("certificate's key", key, error, error_size);
    return true;
}

void mote_tls_unload(mote_net *net) {
    SSL_CTX_free(net->tls);
}
