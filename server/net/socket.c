#include "server/net/socket.h"

#include "server/net/adoption.h"

#include <openssl/err.h>
#include <stdlib.h>

static void free_socket(uv_handle_t *poll) {
    free(poll->data);
    free(poll);
}

void mote_socket_close(mote_socket *socket) {
    uv_close((uv_handle_t *)&socket->poll, free_socket);
    if (socket->wsi && socket->tls && !socket->websocket && SSL_is_init_finished(socket->tls))
        SSL_shutdown(socket->tls);
    socket->websocket = NULL;
    /* Told of a hang-up first, libwebsockets does not wait to flush or to exchange close frames. */
    if (socket->wsi && mote_socket_service(socket, LWS_POLLHUP))
        lws_set_timeout(socket->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
    MOTE_ASSERT(!socket->wsi);
    if (socket->descriptor != MOTE_OS_FAILED)
        mote_os_close_socket(socket->descriptor);
}

mote_socket *mote_socket_open(mote_net *net, mote_os_socket descriptor) {
    mote_socket *socket = calloc(1, sizeof *socket);
    if (!socket || uv_poll_init_socket(net->loop, &socket->poll, descriptor) != 0) {
        mote_os_close_socket(descriptor);
        free(socket);
        return NULL;
    }
    socket->descriptor = descriptor;
    if (!net->tls || mote_socket_adopt(socket, net))
        return socket;
    mote_socket_close(socket);
    return NULL;
}

void mote_socket_watch(mote_socket *socket, int events, uv_poll_cb ready) {
    events |= socket->handshake_blocked ? UV_WRITABLE : 0;
    /* Each change costs two system calls. */
    if (events != socket->events || ready != socket->poll.poll_cb)
        uv_poll_start(&socket->poll, socket->events = events, ready);
}

/* Turns the result of a TLS read or write into that of a plain one. */
static ptrdiff_t plain_result(const mote_socket *socket, int result) {
    int cause = SSL_get_error(socket->tls, result);
    if (cause == SSL_ERROR_WANT_READ || cause == SSL_ERROR_WANT_WRITE)
        return MOTE_OS_WOULD_BLOCK;
    return result > 0 ? result : cause == SSL_ERROR_ZERO_RETURN ? 0 : MOTE_OS_FAILED;
}

ptrdiff_t mote_socket_read(mote_socket *socket, void *bytes, size_t size) {
    MOTE_ASSERT(!socket->websocket);
    if (!socket->tls)
        return mote_os_receive(socket->descriptor, bytes, size);
    /* A whole record must fit, since the loop cannot see bytes that are left inside OpenSSL. */
    MOTE_ASSERT(size >= SSL3_RT_MAX_PLAIN_LENGTH);
    ERR_clear_error();
    ptrdiff_t result = plain_result(socket, SSL_read(socket->tls, bytes, (int)size));
    socket->handshake_blocked = SSL_want_write(socket->tls) && !SSL_is_init_finished(socket->tls);
    return result;
}

ptrdiff_t mote_socket_write(mote_socket *socket, const void *bytes, size_t size) {
    MOTE_ASSERT(!socket->websocket && size > 0);
    if (!socket->tls)
        return mote_os_send(socket->descriptor, bytes, size);
    ERR_clear_error();
    ptrdiff_t result = plain_result(socket, SSL_write(socket->tls, bytes, (int)size));
    return result ? result : MOTE_OS_FAILED;
}

bool mote_socket_finish_sending(mote_socket *socket) {
    if (socket->tls)
        SSL_shutdown(socket->tls);
    return mote_os_finish_sending(socket->descriptor);
}
