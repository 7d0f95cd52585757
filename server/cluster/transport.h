/* Messages between nodes: of any size, in order from each sender, and each whole or not at all. Loop thread only. */
#ifndef MOTE_CLUSTER_TRANSPORT_H
#define MOTE_CLUSTER_TRANSPORT_H

#include "engine/base/bytes.h"
#include "server/cluster/bus.h"

#include <uv.h>

/* A message to every other node must fit one piece, MOTE_BUS_PIECE. */
#define MOTE_EVERY_NODE 0

typedef struct mote_transport mote_transport;
typedef void mote_transport_reader(void *context, uint64_t from, mote_reader message);

/* Blocks while it connects. */
mote_transport *mote_transport_open(uv_loop_t *loop, const mote_bus_options *options, uint64_t node,
                                    mote_transport_reader *read, void *context, mote_store_error *error);
/* Sends what waits. Finishes closing as the loop runs dry. */
void mote_transport_close(mote_transport *transport);
bool mote_transport_is_connected(const mote_transport *transport);
uint64_t mote_transport_bytes_sent(const mote_transport *transport);

/* Takes the buffer. A message to this node is read later, like any other. */
void mote_transport_send(mote_transport *transport, uint64_t to, mote_buffer *message);

#endif
