/* A connection to NATS, and the streams that Mote keeps there. Calls block, so the loop thread makes them only when it
 * joins and leaves the cluster. */
#ifndef MOTE_CLUSTER_BUS_H
#define MOTE_CLUSTER_BUS_H

#include "server/api/options.h"
#include "server/store/store.h"

#include <nats/nats.h>
#include <stdatomic.h>

/* Scenes hash to these. One more holds the assets. */
#define MOTE_SCENE_SHARDS 16
#define MOTE_ASSET_SHARD MOTE_SCENE_SHARDS
#define MOTE_SHARDS (MOTE_SCENE_SHARDS + 1)
/* Half of the largest message that NATS takes by default. */
#define MOTE_BUS_PIECE (512 << 10)
#define MOTE_BUS_WAIT_MILLISECONDS 1500

#define MOTE_LOG_STREAM "MOTE_%u"
#define MOTE_LOG_SUBJECT "mote.log.%u"
#define MOTE_PARTS_STREAM "MOTE_parts"
#define MOTE_PARTS_SUBJECT "mote.parts"
/* Nodes of another version of the protocol between them do not hear each other. */
#define MOTE_MAIL_SUBJECT "mote.mail2"

/* Fills `error` as printf would, and is false. */
#define MOTE_BUS_FAIL(error, ...) (snprintf((error)->text, sizeof(error)->text, __VA_ARGS__), false)

typedef struct {
    natsConnection *connection;
    jsCtx *streams;
    atomic_bool connected, closed;
} mote_bus;

/* Once connected, it reconnects for ever. */
bool mote_bus_connect(mote_bus *bus, const mote_bus_options *options, mote_store_error *error);
/* Creates those that are missing: with three replicas, or one on a lone NATS server. */
bool mote_bus_prepare_streams(mote_bus *bus, mote_store_error *error);
/* Why a call failed, as static text. */
const char *mote_bus_cause(mote_bus *bus, natsStatus status);
void mote_bus_close(mote_bus *bus);

uint32_t mote_shard_of(const char *scene);

#endif
