/* HTTP and WebSockets. It turns both into requests, and knows nothing of routes or roles. Loop thread only. */
#ifndef MOTE_NET_H
#define MOTE_NET_H

#include "server/live/instance.h"
#include "server/request.h"

typedef struct mote_net mote_net;

/* The terms on which a WebSocket is let in. */
typedef struct {
    mote_live *live;
    mote_mode mode;
    uint32_t tier;
    uint32_t events;
    uint64_t grant;   /* see mote_live_close_viewers */
    const char *role; /* static text, for presence events */
} mote_admission;

typedef struct {
    /* Requests of one WebSocket are handed over in order, without waiting for answers, and answered in order. */
    void (*handle)(void *context, mote_request *request);
    /* Decides an upgrade at once: fills `admission` and returns true, or answers `request` and returns false. */
    bool (*admit)(void *context, mote_request *request, mote_admission *admission);
    /* The largest body to read for a request whose headers have come; a larger one gets 413. */
    size_t (*body_limit)(void *context, const mote_request *request);
    void *context;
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

#endif
