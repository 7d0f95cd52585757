/* A connection that speaks HTTP, one request at a time. */
#ifndef MOTE_HTTP_H
#define MOTE_HTTP_H

#include "server/net/parts.h"

#include <http_parser.h>

struct mote_http {
    LIST_ENTRY(mote_http) link;
    mote_net *net;
    uv_pipe_t stream;
    uv_shutdown_t shutdown;
    enum {
        MOTE_HTTP_IDLE,
        MOTE_HTTP_HEAD,
        MOTE_HTTP_BODY,
        MOTE_HTTP_HANDLING,
        MOTE_HTTP_WRITING,
        MOTE_HTTP_DONE
    } state;
    uint64_t deadline; /* loop time */
    size_t unsent;     /* at the last sweep */
    bool turned_away, keep_alive, peer_finished, head_only, in_value;
    char peer[INET6_ADDRSTRLEN];
    http_parser parser;
    mote_buffer text; /* the target, then the header being read; each part ends with a NUL */
    size_t name_at, value_at;
    mote_buffer early; /* bytes that came before the last reply was sent */
    mote_incoming *incoming;
    size_t body_limit, body_capacity;
    mote_error refusal;
};

/* Takes over `descriptor`. */
void mote_http_open(mote_net *net, int descriptor, const char *peer, bool turned_away);
void mote_http_close(mote_http *http);
void mote_http_enter(mote_http *http, int state);
void mote_http_sweep(mote_http *http);
/* Goes on to the next request, or closes. */
void mote_http_replied(mote_http *http);
/* Reads at most one request, and returns how many bytes it used. */
size_t mote_http_parse(mote_http *http, const char *bytes, size_t size);
/* Answers the request under way with `refusal`, and closes afterwards. */
void mote_http_refuse(mote_http *http);
void mote_http_send_continue(mote_http *http);
void mote_http_answer(mote_request *request, const mote_reply *reply);
/* Parts the connection from its request, and returns that. */
mote_incoming *mote_http_take_request(mote_http *http);

#endif
