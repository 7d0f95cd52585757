/* Many nodes as one server, on NATS. Loop thread only. docs/cluster.md tells how it works. */
#ifndef MOTE_CLUSTER_H
#define MOTE_CLUSTER_H

#include "server/api/call.h"

/* Blocks until the catalog holds what the cluster has. False with the cause in `error`; close it even then. */
bool mote_cluster_join(mote_api *api, mote_store_error *error);
/* Hands this node's scenes to the others. Call it until it says that it has, or has given up. */
bool mote_cluster_leave(mote_cluster *cluster);
/* No call may be open. Finishes closing as the loop runs dry. */
void mote_cluster_close(mote_cluster *cluster);

/* Whether the call is for the owner of a shard, which may be this node. */
bool mote_cluster_takes(const mote_cluster *cluster, const mote_call *call);
/* As a handler. */
bool mote_cluster_forward(mote_call *call);

void mote_cluster_print_metrics(const mote_cluster *cluster, FILE *out);
/* Of all its shards' pipelines together. */
mote_pipeline_counters mote_cluster_read_counters(const mote_cluster *cluster);

#endif
