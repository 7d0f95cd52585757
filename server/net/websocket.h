/* A connection that has become a WebSocket. */
#ifndef MOTE_WEBSOCKET_H
#define MOTE_WEBSOCKET_H

#include "server/live/viewer.h"
#include "server/net/parts.h"

typedef struct mote_text {
    STAILQ_ENTRY(mote_text) link;
    mote_message *message;
    bool is_event;
} mote_text;

struct mote_websocket {
    /* All that a write reads comes first, in one cache line. */
    struct lws *wsi;
    int descriptor;
    bool established;
    bool waiting; /* for WRITEABLE */
    bool paused;  /* it is not being read */
    bool mute;    /* nothing more may be written */
    LIST_ENTRY(mote_websocket) link;
    mote_net *net;
    mote_viewer *viewer;
    mote_incoming *upgrade;
    mote_buffer received;
    STAILQ_HEAD(, mote_text) texts;
    STAILQ_HEAD(, mote_call) calls;
    uint32_t call_count;
    size_t call_bytes, reply_bytes, event_bytes;
    uint16_t close_code; /* not 0 once it is closing */
    char close_reason[124];
};

bool mote_websockets_start(mote_net *net);
/* Closes whatever sockets are left. Call it again once the loop has run dry. */
void mote_websockets_end(mote_net *net);
/* Takes over `descriptor` and the request. */
void mote_websocket_open(mote_net *net, int descriptor, mote_incoming *upgrade, const mote_admission *admission);
/* Sends the answers that are still owed, then the code and reason. */
void mote_websocket_close(mote_websocket *socket, uint16_t code, const char *reason);
/* Takes over one hold on `message`. */
void mote_websocket_send_text(mote_websocket *socket, mote_message *message, bool is_event);
void mote_websocket_take_request(mote_websocket *socket, const char *text, size_t size);
void mote_websocket_abandon_requests(mote_websocket *socket);

#endif
