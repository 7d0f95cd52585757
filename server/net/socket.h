/* One accepted connection, TCP or TLS, on one descriptor. It has one owner at a time, which is its only writer. */
#ifndef MOTE_SOCKET_H
#define MOTE_SOCKET_H

#include "server/net/state.h"

typedef struct {
    uv_poll_t poll;            /* `poll.data` is the owner */
    mote_os_socket descriptor; /* MOTE_OS_FAILED once libwebsockets has closed it */
    int events;                /* those being watched */
    bool handshake_blocked;    /* TLS must write before it can read on */
    struct ssl_st *tls;        /* NULL for plain TCP */
    struct lws *wsi;           /* NULL unless libwebsockets has adopted it */
    const char *upgrade_key;   /* the client's Sec-WebSocket-Key, during the upgrade */
    mote_websocket *websocket; /* NULL before the upgrade */
} mote_socket;

/* Takes over `descriptor`, and returns NULL on failure. */
mote_socket *mote_socket_open(mote_net *net, mote_os_socket descriptor);
/* Calls `ready` for as long as the socket is UV_READABLE or UV_WRITABLE, whichever `events` has. */
void mote_socket_watch(mote_socket *socket, int events, uv_poll_cb ready);
/* These return what mote_os_receive and mote_os_send do. A write that would block must be repeated with those bytes. */
ptrdiff_t mote_socket_read(mote_socket *socket, void *bytes, size_t size);
ptrdiff_t mote_socket_write(mote_socket *socket, const void *bytes, size_t size);
bool mote_socket_finish_sending(mote_socket *socket);
/* Closes it at once. When the loop has let go of it, it and its owner are given to free(). */
void mote_socket_close(mote_socket *socket);

#endif
