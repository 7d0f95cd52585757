/* Passing a socket to libwebsockets. Its header and llhttp's define the same names, so no file includes both. */
#ifndef MOTE_ADOPTION_H
#define MOTE_ADOPTION_H

#include "server/net/socket.h"

#include <libwebsockets.h>

/* Starts libwebsockets and loads the certificate. */
bool mote_adoption_start(mote_net *net, lws_callback_function *on_event, char *error, size_t error_size);
/* Handles those of libwebsockets' events that come before a WebSocket is established or after it has closed. */
int mote_adoption_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in);
bool mote_socket_adopt(mote_socket *socket, mote_net *net);
/* Sends the 101 reply. On success, `websocket` gets libwebsockets' events from then on. */
bool mote_socket_upgrade(mote_socket *socket, mote_net *net, mote_websocket *websocket, const char *key);
/* Lets libwebsockets read or write. False when it has closed the socket. */
bool mote_socket_service(mote_socket *socket, int poll_events);

#endif
