/* A connection that speaks HTTP, one request at a time. */
#ifndef MOTE_HTTP_H
#define MOTE_HTTP_H

#include "engine/base/bytes.h"
#include "server/net/socket.h"

#include <llhttp.h>

struct mote_http {
    LIST_ENTRY(mote_http) link;
    mote_net *net;
    mote_socket *socket; /* NULL once it is closed or upgraded */
    enum {
        MOTE_HTTP_IDLE,
        MOTE_HTTP_HEAD,
        MOTE_HTTP_BODY,
        MOTE_HTTP_HANDLING,
        MOTE_HTTP_WRITING,
        MOTE_HTTP_CLOSING
    } state;
    uint64_t deadline; /* loop time */
    bool turned_away, keep_alive, peer_finished, head_only;
    char peer[INET6_ADDRSTRLEN];
    llhttp_t parser;
    size_t head_size;
    mote_buffer text; /* the target, then the header being read; each part ends with a NUL */
    size_t name_at, value_at;
    mote_buffer pipelined;         /* bytes that came before the last reply was sent */
    mote_buffer output;            /* the head of the reply, and its body when that is small */
    struct mote_shared_body *body; /* or else the body, which follows `output` */
    size_t sent;                   /* of those two together */
    mote_incoming *incoming;
    size_t body_limit, body_capacity;
    mote_error refusal;
};

/* http.c. This takes over `descriptor`. A connection that is `turned_away` is over the limit, and is answered 503. */
void mote_http_open(mote_net *net, mote_os_socket descriptor, const char *peer, bool turned_away);
void mote_http_close(mote_http *http);
/* Ends the connection, except for its socket, which it returns. `http` stays valid until control is back in the loop.
 */
mote_socket *mote_http_take_socket(mote_http *http);
/* Separates the connection from its request, and returns that. */
mote_incoming *mote_http_take_request(mote_http *http);
/* Changes state, and starts that state's time limit. */
void mote_http_enter(mote_http *http, int state);
/* Ends a connection whose time is up. */
void mote_http_sweep(mote_http *http);
/* Writes as much of the reply as the socket takes, and waits for whatever comes next. It never runs a request. */
void mote_http_flush(mote_http *http);

/* http_parse.c. This reads and runs at most one request, and keeps the bytes after it in `pipelined`. */
void mote_http_parse(mote_http *http, const char *bytes, size_t size);
void mote_http_reset_parser(mote_http *http);
/* Answers the request under way with `refusal`, and closes afterwards. */
void mote_http_refuse(mote_http *http);

/* http_reply.c */
void mote_http_answer(mote_request *request, const mote_reply *reply);
/* False while some of the reply is unsent. If the socket has failed, it closes the connection. */
bool mote_http_write(mote_http *http);
void mote_http_discard_output(mote_http *http);

#endif
