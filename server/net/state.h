/* The state that the files of this folder share.
 *
 * net.c accepts a connection as a mote_socket, which hides whether it is TCP or TLS. The socket starts in the hands of
 * a mote_http, which parses requests with llhttp and writes the replies. An admitted upgrade passes it to a
 * mote_websocket, and from then on only libwebsockets reads and writes it.
 *
 * libwebsockets' own HTTP server is not used. In 4.1 it cannot answer pipelined requests, decode chunked bodies or read
 * a POST without a length, and it answers some requests with HTML of its own. */
#ifndef MOTE_NET_STATE_H
#define MOTE_NET_STATE_H

#include "engine/base/assert.h"
#include "platform/platform.h"
#include "server/net/incoming.h"
#include "server/net/net.h"

#include <sys/queue.h>

/* Bytes of large request bodies and unsent replies that the whole server holds; past it, the answer is 503. */
#define MOTE_BUFFER_BUDGET ((size_t)512 << 20)
#define MOTE_LARGE_BODY (64 << 10)
#define MOTE_HEAD_LIMIT (32 << 10)

typedef struct mote_http mote_http;

struct mote_net {
    uv_loop_t *loop;
    mote_net_options options;
    mote_net_handler handler;
    mote_os_socket listener;
    int port;
    uv_poll_t accepting;
    uv_timer_t sweeper; /* checks every connection's deadline */
    bool stopping;
    uint64_t give_up_at;               /* loop time, once stopping */
    uint32_t connections, turned_away; /* within the limit, and over it */
    size_t buffered;                   /* counted against MOTE_BUFFER_BUDGET */
    LIST_HEAD(, mote_http) https;
    LIST_HEAD(, mote_websocket) websockets;
    LIST_HEAD(, mote_shared_body) bodies;
    struct lws_context *lws;
    struct lws_vhost *vhost;
    struct ssl_ctx_st *tls; /* libwebsockets owns it; NULL without TLS */
    char read_buffer[64 << 10];
};

/* Call when a connection has closed: there may be room for another, or nothing left to wait for. */
void mote_net_review(mote_net *net);

#endif
