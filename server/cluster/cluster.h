/* Many nodes as one server, on NATS. Loop thread only.
 *
 * Scenes hash to shards. A shard is a log in NATS (shard_log.h), which every node reads into its own catalog. One node
 * holds the shard's lease (shard_worker.h). Only that holder writes to the log. It also simulates the shard's scenes,
 * and if cut off goes on doing so until it reads of another holder (shard_state.c). The others forward requests to it
 * (forward.c) and relay its frames to their viewers (live/relay.c).
 */
#ifndef MOTE_CLUSTER_H
#define MOTE_CLUSTER_H

#include "server/api/call.h"

/* Blocks until the catalog holds what the cluster has. False with the cause in `error`; close it even then. */
bool mote_cluster_join(mote_api *api, mote_store_error *error);
/* Hands this node's scenes to the others. Call it until it says that it has, or has given up. */
bool mote_cluster_leave(mote_cluster *cluster);
/* No call may be open. Finishes closing as the loop runs dry. */
void mote_cluster_close(mote_cluster *cluster);

#endif
