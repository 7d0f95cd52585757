/* HTTP and WebSockets. It turns both into requests, and knows nothing of routes, roles or scenes. Loop thread only. */
#ifndef MOTE_NET_H
#define MOTE_NET_H

#include "server/request.h"

#include <uv.h>

/* A payload that is given to a WebSocket has this many bytes before it, where the frame's header is written. */
#define MOTE_WEBSOCKET_HEADROOM 16

typedef struct mote_net mote_net;
typedef struct mote_websocket mote_websocket;

typedef struct {
    /* Requests of one WebSocket are handed over in order, without waiting for answers, and answered in order. */
    void (*handle)(void *context, mote_request *request);
    /* Decides an upgrade at once. Returns the viewer and sets its number, or answers `request` and returns NULL. */
    void *(*admit)(void *context, mote_request *request, mote_websocket *ws, uint64_t *viewer_number);
    /* The largest body to read for a request whose headers have come; a larger one gets 413. */
    size_t (*body_limit)(void *context, const mote_request *request);
    void *context;
    /* The viewer's WebSocket can be written to again. */
    void (*resume)(void *viewer);
    /* Takes a binary message. Returns NULL, or why it is malformed. */
    const char *(*receive)(void *viewer, const uint8_t *message, size_t size);
    /* The WebSocket is closing. This is not called for a viewer that called mote_websocket_close itself. */
    void (*leave)(void *viewer);
    void (*release_event)(void *event);
} mote_net_handler;

typedef struct {
    const char *host; /* an address or "localhost" */
    int port;         /* 0 picks one */
    const char *certificate_file, *key_file;
    size_t message_limit;
    uint32_t connection_limit;
} mote_net_options;

/* NULL on failure, with the cause in `error`. */
mote_net *mote_net_listen(uv_loop_t *loop, const mote_net_options *options, const mote_net_handler *handler,
                          char *error, size_t error_size);
int mote_net_port(const mote_net *net);
uint32_t mote_net_connection_count(const mote_net *net);
/* Stops accepting, sends what is already answered, closes WebSockets with 1001, and lets the loop run dry. */
void mote_net_stop(mote_net *net);
/* Call once the loop has run dry. */
void mote_net_destroy(mote_net *net);

/* A viewer's calls on its mote_websocket. None of them calls back into the viewer. After a no here, `resume` follows.
 */
bool mote_websocket_can_write(void *websocket);
/* Asks for `resume`, after other sockets have had a turn. */
void mote_websocket_await_writable(void *websocket);
/* Only when it can write. The payload is not kept. */
void mote_websocket_write_binary(mote_websocket *ws, uint8_t *payload, size_t size);
/* Queues text, unless more than `limit` bytes of events are queued. Either way `event`, which owns the payload, goes to
 * `release_event` when it is no longer needed. */
bool mote_websocket_send_event(mote_websocket *ws, uint8_t *payload, size_t size, void *event, size_t limit);
/* Forgets the viewer, and sends the replies that are still owed and then a close frame. */
void mote_websocket_close(void *websocket, uint16_t code, const char *reason);
/* From now on, drops it within seconds of its peer falling silent. */
void mote_websocket_ping_often(void *websocket);
/* Answers a request with 503. */
void mote_refuse_for_memory(mote_request *request);

#endif
