/* Keeps an asset from being deleted while a scene at another node begins to use it.
 *
 * 1. The assets' holder keeps the DELETE waiting, and writes a barrier into its lease: the hash, and a position.
 * 2. Each node that reads it refuses writes which use that asset.
 * 3. The holder of each scene shard lets the writes that it has accepted finish, and then writes the barrier's position
 *    into its own lease. A later holder serves nothing until it has read the assets' log that far.
 * 4. Once the assets' holder has read that in all their logs, it knows every use, and no new one can begin. The DELETE
 *    runs as on a lone server, and the barrier is lifted.
 *
 * It is all in the logs, so a lost message or a dead node only delays it. An asset that seems to be in use first gets a
 * barrier with no hash. That brings the catalog up to date, without refusing the writes of a scene that does use it. */
#include "server/cluster/node.h"

#include "server/api/routes.h"

#include <ctype.h>
#include <string.h>

void mote_bar_asset(mote_cluster *cluster, bool barred) {
    const char *hash = cluster->shards[MOTE_ASSET_SHARD].status.barrier.hash;
    mote_asset *asset = mote_index_find(&cluster->api->catalog.assets, hash);
    if (asset)
        asset->deleting = barred;
}

bool mote_knows_barriers(const mote_shard_state *shard) {
    return shard->index == MOTE_ASSET_SHARD ||
           shard->cluster->shards[MOTE_ASSET_SHARD].status.position >= shard->status.barrier.position;
}

void mote_report_barrier(mote_shard_state *shard, const mote_barrier *before) {
    mote_cluster *cluster = shard->cluster;
    uint64_t deleter = cluster->shards[MOTE_ASSET_SHARD].status.holder;
    if (shard->status.barrier.position == before->position && strcmp(shard->status.barrier.hash, before->hash) == 0)
        return;
    if (shard->index == MOTE_ASSET_SHARD)
        uv_async_send(&cluster->wake);
    if (shard->status.term && shard->index == MOTE_ASSET_SHARD)
        mote_announce(shard, shard->status.position);
    else if (shard->status.term && mote_find_peer(cluster, deleter))
        mote_send_bare_message(shard, MOTE_NODE_ANNOUNCEMENT, deleter, shard->status.position);
}

static void finish_crossing(mote_pipeline_step *step, const mote_store_error *failure) {
    mote_barrier_crossing *crossing = (mote_barrier_crossing *)step;
    crossing->is_waiting = false;
    /* A failed commit has ended the term, and the next one crosses again. */
    if (!failure)
        mote_shard_worker_set_barrier(crossing->worker, crossing->term,
                                      &(mote_barrier){.position = crossing->position});
}

static void cross(mote_shard_state *shard, uint64_t position) {
    mote_barrier_crossing *crossing = &shard->crossing;
    if (crossing->is_waiting || position <= shard->status.barrier.position ||
        (crossing->term == shard->status.term && crossing->position == position))
        return;
    *crossing = (mote_barrier_crossing){{.finish = finish_crossing}, shard->worker, shard->status.term, position, true};
    mote_pipeline_submit(shard->pipeline, &crossing->step);
}

/* Whether the assets' lease is, or is about to be, other than `status` says. */
static bool is_writing(const mote_cluster *cluster) {
    const mote_shard_status *status = &cluster->shards[MOTE_ASSET_SHARD].status;
    return cluster->deletion.term == status->term && cluster->deletion.barrier_number > status->barriers_written;
}

static void set_barrier(mote_cluster *cluster, uint64_t position, const char *hash) {
    mote_shard_state *assets = &cluster->shards[MOTE_ASSET_SHARD];
    mote_barrier barrier = {.position = position};
    snprintf(barrier.hash, sizeof barrier.hash, "%s", hash);
    cluster->deletion.term = assets->status.term;
    cluster->deletion.bars_asset = hash[0];
    cluster->deletion.barrier_number = mote_shard_worker_set_barrier(assets->worker, assets->status.term, &barrier);
}

void mote_barrier_advance(mote_shard_state *shard) {
    mote_cluster *cluster = shard->cluster;
    const mote_barrier *newest = &cluster->shards[MOTE_ASSET_SHARD].status.barrier;
    if (!mote_shard_is_serving(shard))
        return;
    if (shard->index != MOTE_ASSET_SHARD)
        cross(shard, newest->position);
    else if (newest->hash[0] && !cluster->deletion.from && !is_writing(cluster))
        set_barrier(cluster, newest->position, "");
}

/* A shard that is busy here may not have had its status collected, but the catalog has all of its writes. */
static bool all_have_crossed(const mote_cluster *cluster) {
    uint64_t position = cluster->shards[MOTE_ASSET_SHARD].status.barrier.position;
    for (const mote_shard_state *shard = cluster->shards; shard < cluster->shards + MOTE_SCENE_SHARDS; shard++)
        if (shard->status.barrier.position < position &&
            !(mote_shard_is_serving(shard) && mote_shard_worker_barrier_position(shard->worker) >= position))
            return false;
    return true;
}

static const mote_asset *find_target(const mote_catalog *catalog, const mote_request *request) {
    char path[2 * MOTE_DIGEST_SIZE];
    snprintf(path, sizeof path, "%s", request->path);
    size_t length = strlen(path);
    if (path[length - 1] == '/')
        path[length - 1] = '\0';
    mote_match match = mote_match_route(request->method, path);
    if (!match.route || match.route->handler != mote_delete_asset)
        return NULL;
    for (char *at = match.parts.name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return mote_asset_find(catalog, match.parts.name);
}

static bool is_used(const mote_catalog *catalog, const char *hash) {
    for (uint32_t i = 0; i < catalog->scenes.count; i++)
        if (mote_scene_version_uses_asset(((mote_scene_entry *)catalog->scenes.items[i])->pending, hash))
            return true;
    return false;
}

bool mote_barrier_admits(mote_cluster *cluster, uint64_t from, uint64_t id, const mote_request *request) {
    const mote_shard_status *status = &cluster->shards[MOTE_ASSET_SHARD].status;
    const mote_catalog *catalog = &cluster->api->catalog;
    mote_asset_deletion *deletion = &cluster->deletion;
    /* In a new term, another holder may have lifted the barrier meanwhile. */
    if (deletion->term != status->term && !deletion->has_begun)
        deletion->from = 0;
    bool is_under_way = deletion->from != 0;
    if (deletion->has_begun || is_writing(cluster) ||
        (is_under_way ? !all_have_crossed(cluster) : status->barrier.hash[0] != '\0'))
        return false;
    if (is_under_way && deletion->bars_asset) {
        /* The handler must find the asset. */
        mote_bar_asset(cluster, false);
        deletion->has_begun = true;
        return true;
    }
    const mote_asset *asset = find_target(catalog, request);
    bool used = asset && is_used(catalog, asset->hash);
    if (!asset || (used && is_under_way)) {
        deletion->has_begun = is_under_way;
        return true;
    }
    deletion->from = from;
    deletion->id = id;
    set_barrier(cluster, 0, used ? "" : asset->hash);
    return false;
}

void mote_barrier_end_request(mote_cluster *cluster, uint64_t from, uint64_t id) {
    mote_asset_deletion *deletion = &cluster->deletion;
    if (deletion->from != from || deletion->id != id)
        return;
    deletion->from = 0;
    deletion->has_begun = false;
    /* A commit that seemed to fail may have deleted it, so it stays barred until the log says otherwise. */
    mote_bar_asset(cluster, true);
    uv_async_send(&cluster->wake);
}
