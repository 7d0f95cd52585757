/* The whole server: its data folder, scenes, API and sockets. */
#ifndef MOTE_SERVER_H
#define MOTE_SERVER_H

#include "server/api/options.h"

/* Serves until SIGTERM or SIGINT. False, with the cause on standard error, when it cannot start. */
bool mote_serve(const mote_server_options *options);

#endif
