/* A native viewer: a WebSocket that feeds a replica, on the caller's libuv loop. */
#ifndef MOTE_CLIENT_H
#define MOTE_CLIENT_H

#include "native/client/address.h"
#include "protocol/wire/replica.h"

#include <uv.h>

/* What any number of clients share. */
typedef struct mote_client_hub mote_client_hub;
typedef struct mote_client mote_client;

/* `authorities_file` holds PEM certificates to trust; NULL trusts the system's. NULL on failure. */
mote_client_hub *mote_client_hub_create(uv_loop_t *loop, const char *authorities_file, mote_error *error);
/* Closes every client's socket, so that the loop can run dry. */
void mote_client_hub_stop(mote_client_hub *hub);
/* Call once the loop has run dry. Frees the clients too. */
void mote_client_hub_destroy(mote_client_hub *hub);

/* Starts connecting. NULL when out of memory. */
mote_client *mote_client_connect(mote_client_hub *hub, const mote_address *address);

/* Works toward the moment on show, for at most `max_ticks` ticks. Call it many times a second. */
void mote_client_advance(mote_client *client, uint32_t max_ticks);
/* For drawing and statistics. Its clock is mote_client_now. */
mote_replica *mote_client_replica(mote_client *client);
double mote_client_now(void);

bool mote_client_is_open(const mote_client *client);
/* Why it could not connect, or lost its connection; otherwise NULL. */
const char *mote_client_failure(const mote_client *client);
/* Received so far: messages with their WebSocket headers. */
uint64_t mote_client_bytes(const mote_client *client);

#endif
