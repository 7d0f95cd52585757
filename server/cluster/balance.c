/* Spreads shards by load, which is in cores. Only the busiest node gives, so no two decide at once. */
#include "server/cluster/parts.h"

#include <math.h>

#define WEIGH_SECONDS 1.5
/* What a shard weighs with nothing running, so that idle ones spread evenly too. */
#define IDLE_LOAD 0.01
/* Moving a scene that is awake starts it afresh, which is worth it only for a real gain, and only now and then. */
#define GAP_FOR_BUSY 0.25
#define SECONDS_BETWEEN_BUSY 10.0
#define RELUCTANCE_SECONDS 0.15
#define MOST_RELUCTANT_RANK 4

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

static void weigh(mote_cluster *cluster, double seconds, bool awake[MOTE_SHARDS]) {
    const mote_index *scenes = &cluster->api->catalog.scenes;
    double worked[MOTE_SHARDS] = {0};
    for (uint32_t i = 0; i < scenes->count; i++) {
        const mote_hosted *scene = scenes->items[i];
        if (!scene->live || !mote_live_is_awake(scene->live))
            continue;
        uint32_t shard = mote_shard_of(scene->name);
        worked[shard] += mote_live_take_work(scene->live);
        awake[shard] = true;
    }
    for (uint32_t i = 0; i < MOTE_SHARDS; i++)
        cluster->seats[i].load = (cluster->seats[i].load + worked[i] / seconds) / 2;
}

static void give(mote_seat *seat, mote_peer *peer) {
    double load = IDLE_LOAD + seat->load;
    seat->cluster->load -= load;
    if (peer)
        peer->load += load;
    mote_seat_give_away(seat, peer ? peer->node : 0);
}

/* The heaviest shard whose move narrows the gap by a clear margin. */
static mote_seat *seat_to_give(mote_cluster *cluster, double gap, const bool awake[MOTE_SHARDS]) {
    bool may_disturb = gap >= GAP_FOR_BUSY && mote_now() >= cluster->moved_busy_at + SECONDS_BETWEEN_BUSY;
    mote_seat *best = NULL;
    for (mote_seat *seat = cluster->seats; seat < cluster->seats + MOTE_SHARDS; seat++)
        if (mote_seat_is_serving(seat) && (may_disturb || !awake[seat->index]) && IDLE_LOAD + seat->load < gap * 0.7 &&
            (!best || seat->load > best->load))
            best = seat;
    return best;
}

void mote_cluster_balance(mote_cluster *cluster) {
    cluster->load = 0;
    for (const mote_seat *seat = cluster->seats; seat < cluster->seats + MOTE_SHARDS; seat++)
        cluster->load += seat->state.holder == cluster->node && !seat->ending_term ? IDLE_LOAD + seat->load : 0;
    uint32_t staying, rank = count_lighter_peers(cluster, &staying);
    for (uint32_t i = 0; i < MOTE_SHARDS; i++)
        mote_shard_set_reluctance(cluster->seats[i].shard, RELUCTANCE_SECONDS * fmin(rank, MOST_RELUCTANT_RANK));

    double now = mote_now();
    bool awake[MOTE_SHARDS] = {0};
    if (now < cluster->weighed_at + WEIGH_SECONDS)
        return;
    weigh(cluster, now - cluster->weighed_at, awake);
    cluster->weighed_at = now;
    if (!staying || rank < staying)
        return;
    mote_peer *peer = lightest_peer(cluster);
    for (mote_seat *seat; (seat = seat_to_give(cluster, cluster->load - peer->load, awake));
         peer = lightest_peer(cluster)) {
        cluster->moved_busy_at = awake[seat->index] ? now : cluster->moved_busy_at;
        give(seat, peer);
    }
}

void mote_cluster_give_all_away(mote_cluster *cluster) {
    for (mote_seat *seat = cluster->seats; seat < cluster->seats + MOTE_SHARDS; seat++) {
        mote_shard_set_reluctance(seat->shard, INFINITY);
        if (seat->state.term && !seat->ending_term)
            give(seat, lightest_peer(cluster));
    }
}
