/* Connects server/net, which knows only sockets, to the API and to the scenes' viewers. */
#ifndef MOTE_HANDLER_H
#define MOTE_HANDLER_H

#include "server/api/api.h"

mote_net_handler mote_handler_for(mote_api *api);

#endif
