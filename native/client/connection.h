/* Sockets to a server: a scene's stream, or the download of an asset. A hub and its connections keep to one thread. */
#ifndef MOTE_CONNECTION_H
#define MOTE_CONNECTION_H

#include "native/client/address.h"
#include "platform/platform.h"

#define MOTE_FAILURE_SIZE 512

/* What any number of connections share. */
typedef struct mote_hub mote_hub;
typedef struct mote_connection mote_connection;

/* With `many_sockets` it has room for as many as the process may open. `authorities_file` holds PEM certificates to
 * trust; NULL trusts the system's. NULL on failure. */
mote_hub *mote_hub_create(bool many_sockets, const char *authorities_file, mote_error *error);
/* Waits for traffic, a wake or the end of `seconds`, and deals with what came. */
void mote_hub_serve(mote_hub *hub, double seconds);
/* The one call that is safe on any thread. */
void mote_hub_wake(mote_hub *hub);
void mote_hub_destroy(mote_hub *hub);

typedef enum { MOTE_RECEIVED_OPEN, MOTE_RECEIVED_BINARY, MOTE_RECEIVED_TEXT, MOTE_RECEIVED_ASSET } mote_received;
/* Gets whole messages, out of their zstd wrapping. It must not destroy the connection. */
typedef void mote_listener(void *data, mote_received what, const uint8_t *bytes, size_t size);

/* These start connecting, and block while a host name is looked up. NULL when out of memory. */
mote_connection *mote_open_connection(mote_hub *hub, const mote_address *address, mote_listener *listener, void *data);
mote_connection *mote_download_asset(mote_hub *hub, const mote_address *address, const char *hash,
                                     mote_listener *listener, void *data);
void mote_connection_destroy(mote_connection *connection);

void mote_connection_send(mote_connection *connection, const void *bytes, size_t size, bool is_text);
/* Closes it, with `cause` as its failure. */
void mote_connection_drop(mote_connection *connection, const char *cause);

typedef struct {
    bool open;
    bool refused;                    /* trying again would not help */
    uint64_t bytes;                  /* received: messages with their WebSocket headers */
    char failure[MOTE_FAILURE_SIZE]; /* why it could not connect, or was lost; otherwise empty */
} mote_connection_state;

const mote_connection_state *mote_connection_read_state(const mote_connection *connection);

#endif
