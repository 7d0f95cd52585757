/* Copies everything between a data folder and a cluster. Calls block. */
#ifndef MOTE_CLUSTER_TRANSFER_H
#define MOTE_CLUSTER_TRANSFER_H

#include "server/cluster/bus.h"

typedef struct {
    uint32_t scenes, links, assets;
} mote_transferred;

/* Refuses before it writes anything when the cluster has other scenes of the same names, unless told to `replace`
 * them. After a failure, running it again finishes the job. */
bool mote_transfer_to_cluster(mote_store *store, const mote_bus_options *options, bool replace, mote_transferred *moved,
                              mote_store_error *error);
/* `store` must be empty. */
bool mote_transfer_from_cluster(mote_store *store, const mote_bus_options *options, mote_transferred *moved,
                                mote_store_error *error);

#endif
