/* A connection that has become a WebSocket. net.h has the calls that its viewer makes. */
#ifndef MOTE_WEBSOCKET_H
#define MOTE_WEBSOCKET_H

#include "engine/base/bytes.h"
#include "server/net/socket.h"

/* Close codes of RFC 6455. */
enum { MOTE_WS_GOING_AWAY = 1001, MOTE_WS_PROTOCOL_ERROR, MOTE_WS_TOO_LARGE = 1009, MOTE_WS_INTERNAL_ERROR = 1011 };

struct mote_websocket {
    /* All that a write reads comes first, in one cache line. */
    struct lws *wsi;   /* NULL before the upgrade */
    bool waiting;      /* for libwebsockets to say that it may write */
    bool finished;     /* nothing more may be written */
    bool was_writable; /* libwebsockets has said so in this turn */
    bool owes_ping, pings_often;
    LIST_ENTRY(mote_websocket) link;
    mote_net *net;
    mote_socket *socket;
    void *viewer; /* the handler's; NULL once it has left */
    uint64_t viewer_number;
    mote_incoming *upgrade;
    mote_buffer received;                           /* the message that is coming in */
    STAILQ_HEAD(, mote_queued_text) texts;          /* replies and events that wait to be written */
    STAILQ_HEAD(, mote_websocket_request) requests; /* those whose replies are not yet in `texts` */
    uint32_t request_count;
    size_t request_bytes, reply_bytes, event_bytes;
    uint64_t ping_at, deadline; /* loop times; at the deadline it is dropped */
    uint16_t close_code;        /* not 0 once it is closing */
    char close_reason[124];
};

/* websocket.c */
bool mote_websockets_start(mote_net *net, char *error, size_t error_size);
void mote_websockets_stop(mote_net *net);
/* Asks the handler to admit the upgrade. NULL when the request has been answered instead. */
mote_websocket *mote_websocket_admit(mote_net *net, mote_incoming *upgrade);
/* Takes over `socket` and the upgrade request, and sends the 101 reply. */
void mote_websocket_open(mote_websocket *ws, mote_socket *socket);
/* Makes the viewer leave, and then does as mote_websocket_close. */
void mote_websocket_end(mote_websocket *ws, uint16_t code, const char *reason);
/* Pings it if that is due, or drops it if `must_drop` is set or its deadline has passed. */
void mote_websocket_sweep(mote_websocket *ws, bool must_drop);
/* Takes over `reply`, which begins with MOTE_WEBSOCKET_HEADROOM spare bytes. */
void mote_websocket_send_reply(mote_websocket *ws, const mote_buffer *reply);

/* websocket_requests.c */
void mote_websocket_take_request(mote_websocket *ws, const char *text, size_t size);
void mote_websocket_abandon_requests(mote_websocket *ws);

#endif
