/* The other nodes, known by the heartbeats that each sends twice a second. */
#include "server/cluster/node.h"

#include <math.h>

#define SILENT_SECONDS 2.0
#define ANNOUNCEMENT_SECONDS 1.0
/* The heartbeat that travelled fastest gives the highest and best estimate of a clock. Clocks drift, so the best so far
 * is lowered by this many seconds at each. */
#define DRIFT 1e-4

const mote_peer *mote_find_peer(const mote_cluster *cluster, uint64_t node) {
    for (uint32_t i = 0; i < cluster->peer_count; i++)
        if (cluster->peers[i].node == node)
            return &cluster->peers[i];
    return NULL;
}

void mote_forget_silent_peers(mote_cluster *cluster) {
    for (uint32_t i = cluster->peer_count; i-- > 0;)
        if (mote_server_time() > cluster->peers[i].heard_at + SILENT_SECONDS)
            cluster->peers[i] = cluster->peers[--cluster->peer_count];
}

void mote_send_heartbeat(mote_cluster *cluster) {
    mote_buffer message = {0};
    cluster->heartbeat_at = mote_server_time();
    mote_put_u8(&message, MOTE_NODE_HEARTBEAT);
    mote_put_f64(&message, cluster->heartbeat_at);
    mote_put_f64(&message, cluster->load);
    mote_put_u8(&message, cluster->leaving_since != 0);
    for (uint32_t i = 0; i < MOTE_SHARDS; i++)
        mote_put_varint(&message, cluster->shards[i].status.position);
    mote_transport_send(cluster->transport, MOTE_EVERY_NODE, &message);
}

void mote_receive_heartbeat(mote_cluster *cluster, uint64_t from, mote_reader *message) {
    mote_peer heard = {.node = from, .heard_at = mote_server_time()},
              *known = (mote_peer *)mote_find_peer(cluster, from);
    heard.clock_ahead = mote_get_f64(message) - heard.heard_at;
    heard.load = mote_get_f64(message);
    heard.leaving = mote_get_u8(message);
    for (uint32_t i = 0; i < MOTE_SHARDS; i++)
        heard.positions[i] = mote_get_varint(message);
    if (message->failed || (!known && cluster->peer_count == MOTE_MOST_NODES))
        return;
    if (known) {
        heard.clock_ahead = fmax(heard.clock_ahead, known->clock_ahead - DRIFT);
        *known = heard;
    } else {
        cluster->peers[cluster->peer_count++] = heard;
        /* A new node gets a heartbeat when the timer next fires, so that many new nodes share one. */
        cluster->heartbeat_at = 0;
    }
    for (uint32_t i = 0; i < MOTE_SHARDS; i++)
        mote_remote_requests_advance(&cluster->shards[i]);
}

void mote_announce(mote_shard_state *shard, uint64_t position) {
    if (position <= shard->announced)
        return;
    shard->announced = position;
    shard->announced_at = mote_server_time();
    mote_send_bare_message(shard, MOTE_NODE_ANNOUNCEMENT, MOTE_EVERY_NODE, position);
}

bool mote_peers_have_caught_up(const mote_shard_state *shard) {
    const mote_cluster *cluster = shard->cluster;
    for (uint32_t i = 0; i < cluster->peer_count && mote_server_time() < shard->announced_at + ANNOUNCEMENT_SECONDS;
         i++)
        if (cluster->peers[i].positions[shard->index] < shard->announced)
            return false;
    return true;
}
