/* What the files of this folder share.
 *
 * Mote accepts connections and reads HTTP itself, with http-parser, and hands libwebsockets only the sockets that have
 * been admitted as WebSockets. The HTTP server in libwebsockets 4.1 cannot answer pipelined requests, decode chunked
 * bodies or read a POST without a length, and it answers some requests with HTML of its own. */
#ifndef MOTE_NET_PARTS_H
#define MOTE_NET_PARTS_H

#include "server/net/incoming.h"
#include "server/net/net.h"

#include <sys/queue.h>

/* Bytes of large request bodies and unsent replies that the whole server holds; past it, the answer is 503. */
#define MOTE_BUFFER_BUDGET ((size_t)512 << 20)
#define MOTE_LARGE_BODY (64 << 10)
#define MOTE_HEAD_LIMIT (32 << 10)

typedef struct mote_http mote_http;
typedef struct mote_websocket mote_websocket;

struct mote_net {
    uv_loop_t *loop;
    mote_net_options options;
    mote_net_handler handler;
    int listener, port;
    uv_poll_t accepting;
    uv_timer_t sweeper;
    bool stopping;
    uint64_t give_up_at; /* loop time, once stopping */
    uint32_t connections, turned_away;
    size_t buffered;
    LIST_HEAD(, mote_http) https;
    LIST_HEAD(, mote_websocket) websockets;
    LIST_HEAD(, mote_tunnel) tunnels;
    LIST_HEAD(, mote_shared_body) bodies;
    struct ssl_ctx_st *tls;
    struct lws_context *lws;
    struct lws_vhost *vhost;
    mote_websocket *adopting;
    char read_buffer[64 << 10];
};

/* net.c */
/* Call when a connection has closed: there may be room for another, or nothing left to wait for. */
void mote_net_review(mote_net *net);
/* Limits what the kernel queues for a socket, so that a slow reader is noticed; or lifts the limit for last words. */
void mote_limit_unsent(int descriptor, bool limited);

/* tls.c */
bool mote_tls_load(mote_net *net, char *error, size_t error_size);
/* Takes over `descriptor` and returns one that carries its plain text, or -1. */
int mote_tls_open(mote_net *net, int descriptor);
void mote_tls_sweep(mote_net *net, bool close_all);
void mote_tls_unload(mote_net *net);

#endif
