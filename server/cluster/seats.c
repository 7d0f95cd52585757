/* Keeps the catalog in step with each shard's log, and each scene simulated where its lease is. */
#include "server/cluster/parts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* To a scene that is relayed from it, nothing comes. */
#define NO_NODE UINT64_MAX

static uint64_t source_of(const mote_seat *seat) {
    return seat->simulator == seat->cluster->node ? 0 : seat->simulator ? seat->simulator : NO_NODE;
}

static void settle_links(mote_hosted *scene, mote_reader links) {
    for (mote_link *link = TAILQ_FIRST(&scene->links); link; link = TAILQ_NEXT(link, siblings))
        link->revoker = scene;
    for (mote_link_row row; mote_get_link_row(&links, scene->name, &row);) {
        mote_link *link = mote_index_find(&scene->catalog->links, row.token_hash);
        if (link || (link = mote_link_add(scene, &row))) {
            link->revoker = NULL;
            link->committed = true;
        }
    }
    mote_links_settle(scene, scene, true);
}

static void read_ttl(mote_version *version) {
    cJSON *json = strstr(version->text, "\"ttl\"") ? cJSON_Parse(version->text) : NULL;
    const cJSON *ttl = cJSON_GetObjectItemCaseSensitive(json, "ttl");
    version->transient = cJSON_IsNumber(ttl);
    version->ttl = version->transient ? (float)ttl->valuedouble : 0;
    cJSON_Delete(json);
}

static bool settle_document(mote_seat *seat, mote_hosted *scene, const mote_scene_row *row) {
    scene->clock = row->clock;
    if (scene->committed && scene->committed->revision == row->revision)
        return true;
    mote_version *version = mote_version_from_row(row);
    if (!version)
        return false;
    read_ttl(version);
    mote_version_assign(&scene->pending, NULL);
    scene->pending = version;
    bool is_new = !scene->live;
    if (!mote_hosted_commit(scene, version, false))
        return false;
    /* Here it has missed an edit, one whose commit seemed to fail. */
    if (is_new || !source_of(seat))
        mote_hosted_take_from(scene, source_of(seat));
    return true;
}

static bool settle_scene(mote_seat *seat, const mote_log_item *item) {
    mote_hosted *scene = mote_hosted_hold(&seat->cluster->api->catalog, item->name);
    mote_reader in = mote_read(item->bytes.data, item->bytes.size);
    mote_scene_row row;
    if (!scene)
        return false;
    bool exists = mote_get_scene_row(&in, item->name, &row), settled = !exists || settle_document(seat, scene, &row);
    if (!exists) {
        mote_version_assign(&scene->pending, NULL);
        mote_hosted_end(scene);
    }
    settle_links(scene, in);
    mote_hosted_release(scene);
    return settled;
}

static bool settle_asset(mote_catalog *catalog, const mote_log_item *item) {
    mote_asset *asset = mote_index_find(&catalog->assets, item->name);
    mote_reader in = mote_read(item->bytes.data, item->bytes.size);
    mote_asset_row row;
    if (!mote_get_asset_description(&in, item->name, &row)) {
        if (asset)
            mote_asset_remove(catalog, asset);
        return true;
    }
    if (asset || (asset = mote_asset_add(catalog, &row)))
        asset->committed = true;
    return asset != NULL;
}

static void move_simulation(mote_seat *seat, uint64_t node) {
    mote_cluster *cluster = seat->cluster;
    const mote_index *scenes = &cluster->api->catalog.scenes;
    if (node == cluster->node || seat->simulator == cluster->node)
        mote_log_line(&cluster->api->log, "shard %u is now held by %s %016" PRIx64, seat->index,
                      node == cluster->node ? "this node," : "node", node);
    cluster->takeovers += node == cluster->node;
    seat->simulator = node;
    if (node == cluster->node)
        mote_announce(seat, seat->state.position);
    for (uint32_t i = 0; i < scenes->count; i++) {
        mote_hosted *scene = scenes->items[i];
        if (scene->live && mote_shard_of(scene->name) == seat->index)
            mote_hosted_take_from(scene, source_of(seat));
    }
}

/* A node that went on with a catalog that lacks something would write over it. */
static void give_up(void) {
    fputs("mote serve: out of memory while following the cluster's log\n", stderr);
    _Exit(1);
}

static void apply_log(mote_seat *seat) {
    mote_cluster *cluster = seat->cluster;
    mote_catalog *catalog = &cluster->api->catalog;
    mote_log_item *item = mote_shard_collect(seat->shard, &seat->state);
    const mote_shard_state *state = &seat->state;
    /* Others stop first and this node starts last, so that no scene runs on a document that is out of date. */
    if (state->holder && state->holder != cluster->node && state->holder != seat->simulator)
        move_simulation(seat, state->holder);
    for (mote_log_item *next; item; item = next) {
        next = item->next;
        if (!(seat->index == MOTE_ASSET_SHARD ? settle_asset(catalog, item) : settle_scene(seat, item)))
            give_up();
        mote_log_item_free(item);
    }
    catalog->retired = state->retired > catalog->retired ? state->retired : catalog->retired;
    if (state->term && seat->simulator != cluster->node)
        move_simulation(seat, cluster->node);

    if (seat->ending_term && state->term != seat->ending_term) {
        seat->ending_term = 0;
        mote_announce(seat, state->position);
    }
    if (!seat->ending_term) {
        mote_shard_open(seat->shard, state->term);
    } else if (!seat->handed_over) {
        mote_shard_hand_over(seat->shard, seat->successor);
        seat->handed_over = true;
    }
    if (seat->awaited && state->position >= seat->awaited) {
        seat->awaited = 0;
        mote_greet_peers(cluster);
    }
}

void mote_seat_refresh(mote_seat *seat) {
    /* Writes that wait were checked against the catalog as it is, so it stays until they have ended. */
    if (!mote_pipeline_read_counters(seat->pipeline).waiting)
        apply_log(seat);
    mote_errands_pump(seat);
    mote_forward_pump(seat);
}

bool mote_seat_is_serving(const mote_seat *seat) {
    return !seat->ending_term && mote_shard_is_serving(seat->shard);
}

void mote_seat_give_away(mote_seat *seat, uint64_t successor) {
    seat->cluster->handovers++;
    seat->ending_term = seat->state.term;
    seat->successor = successor;
    seat->handed_over = false;
    seat->left_at = mote_now();
    mote_seat_refresh(seat);
}
