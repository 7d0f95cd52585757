/* Spreads shards by load, which is in cores. Only the busiest node gives, so no two decide at once. */
#include "server/cluster/node.h"

#include <math.h>

#define MEASURE_SECONDS 1.5
/* The load of a shard with nothing running, so that idle ones spread evenly too. */
#define IDLE_LOAD 0.01
/* Moving a scene that is awake restarts it, which is worth it only for a real gain, and only now and then. */
#define GAP_FOR_BUSY 0.25
#define SECONDS_BETWEEN_BUSY 10.0
#define BACKOFF_SECONDS 0.15
#define MOST_BACKOFF_RANK 4

static bool is_lighter(double load, uint64_t node, double other_load, uint64_t other) {
    return load < other_load || (load == other_load && node < other);
}

static mote_peer *lightest_peer(mote_cluster *cluster) {
    mote_peer *best = NULL;
    for (mote_peer *peer = cluster->peers; peer < cluster->peers + cluster->peer_count; peer++)
        if (!peer->leaving && (!best || is_lighter(peer->load, peer->node, best->load, best->node)))
            best = peer;
    return best;
}

static uint32_t count_lighter_peers(const mote_cluster *cluster, uint32_t *staying) {
    uint32_t lighter = *staying = 0;
    for (const mote_peer *peer = cluster->peers; peer < cluster->peers + cluster->peer_count; peer++) {
        *staying += !peer->leaving;
        lighter += !peer->leaving && is_lighter(peer->load, peer->node, cluster->load, cluster->node);
    }
    return lighter;
}

static void measure_load(mote_cluster *cluster, double seconds, bool awake[MOTE_SHARDS]) {
    const mote_index *scenes = &cluster->api->catalog.scenes;
    double busy_seconds[MOTE_SHARDS] = {0};
    for (uint32_t i = 0; i < scenes->count; i++) {
        const mote_scene_entry *scene = scenes->items[i];
        if (!scene->instance || !mote_instance_is_awake(scene->instance))
            continue;
        uint32_t index = mote_shard_of(scene->name);
        busy_seconds[index] += mote_instance_take_busy_seconds(scene->instance);
        awake[index] = true;
    }
    for (uint32_t i = 0; i < MOTE_SHARDS; i++)
        cluster->shards[i].load = (cluster->shards[i].load + busy_seconds[i] / seconds) / 2;
}

static void give(mote_shard_state *shard, mote_peer *peer) {
    double load = IDLE_LOAD + shard->load;
    shard->cluster->load -= load;
    if (peer)
        peer->load += load;
    mote_shard_hand_over(shard, peer ? peer->node : 0);
}

/* The heaviest shard whose move narrows the gap by a clear margin. */
static mote_shard_state *shard_to_give(mote_cluster *cluster, double gap, const bool awake[MOTE_SHARDS]) {
    bool may_disturb = gap >= GAP_FOR_BUSY && mote_server_time() >= cluster->moved_busy_at + SECONDS_BETWEEN_BUSY;
    mote_shard_state *best = NULL;
    for (mote_shard_state *shard = cluster->shards; shard < cluster->shards + MOTE_SHARDS; shard++)
        if (mote_shard_is_serving(shard) && (may_disturb || !awake[shard->index]) &&
            IDLE_LOAD + shard->load < gap * 0.7 && (!best || shard->load > best->load))
            best = shard;
    return best;
}

void mote_cluster_balance(mote_cluster *cluster) {
    cluster->load = 0;
    for (const mote_shard_state *shard = cluster->shards; shard < cluster->shards + MOTE_SHARDS; shard++)
        cluster->load += shard->status.holder == cluster->node && !shard->ending_term ? IDLE_LOAD + shard->load : 0;
    uint32_t staying, rank = count_lighter_peers(cluster, &staying);
    for (uint32_t i = 0; i < MOTE_SHARDS; i++)
        mote_shard_worker_set_backoff(cluster->shards[i].worker, BACKOFF_SECONDS * fmin(rank, MOST_BACKOFF_RANK));

    double now = mote_server_time();
    bool awake[MOTE_SHARDS] = {0};
    if (now < cluster->measured_at + MEASURE_SECONDS)
        return;
    measure_load(cluster, now - cluster->measured_at, awake);
    cluster->measured_at = now;
    if (!staying || rank < staying)
        return;
    mote_peer *peer = lightest_peer(cluster);
    for (mote_shard_state *shard; (shard = shard_to_give(cluster, cluster->load - peer->load, awake));
         peer = lightest_peer(cluster)) {
        cluster->moved_busy_at = awake[shard->index] ? now : cluster->moved_busy_at;
        give(shard, peer);
    }
}

void mote_cluster_hand_over_all(mote_cluster *cluster) {
    for (mote_shard_state *shard = cluster->shards; shard < cluster->shards + MOTE_SHARDS; shard++) {
        mote_shard_worker_set_backoff(shard->worker, INFINITY);
        if (shard->status.term && !shard->ending_term)
            give(shard, lightest_peer(cluster));
    }
}
