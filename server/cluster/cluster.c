/* A node's life in the cluster: joining, its steady beat, reading its mail, and leaving. */
#include "server/cluster/parts.h"

#include <inttypes.h>
#include <stdlib.h>

#define BEAT_MILLISECONDS 50
#define GREETING_SECONDS 0.5
#define LOADING_SECONDS 20.0
#define LEAVING_SECONDS 3.0

static void relay(void *context, void *owner, uint64_t node, const mote_buffer *note) {
    mote_cluster *cluster = context;
    mote_buffer letter = {.failed = note->failed};
    mote_put_u8(&letter, MOTE_LETTER_RELAY);
    mote_put_string(&letter, ((const mote_hosted *)owner)->name);
    mote_put_bytes(&letter, note->data, note->size);
    if (mote_find_peer(cluster, node))
        mote_mail_send(cluster->mail, node, &letter);
    mote_buffer_free(&letter);
}

static void hear_relay(mote_cluster *cluster, uint64_t from, mote_reader *letter) {
    const char *name = mote_get_string(letter);
    const mote_hosted *scene = name ? mote_index_find(&cluster->api->catalog.scenes, name) : NULL;
    const mote_peer *peer = mote_find_peer(cluster, from);
    if (scene && scene->live && peer)
        mote_live_hear(scene->live, from, peer->clock_ahead, *letter);
}

static void read_letter(void *context, uint64_t from, mote_reader letter) {
    mote_cluster *cluster = context;
    uint8_t kind = mote_get_u8(&letter);
    if (kind == MOTE_LETTER_HELLO || kind == MOTE_LETTER_RELAY) {
        (kind == MOTE_LETTER_HELLO ? mote_hear_greeting : hear_relay)(cluster, from, &letter);
        return;
    }
    uint8_t index = mote_get_u8(&letter);
    uint64_t number = mote_get_varint(&letter);
    if (letter.failed || index >= MOTE_SHARDS)
        return;
    mote_seat *seat = &cluster->seats[index];
    if (kind == MOTE_LETTER_NEWS) {
        seat->awaited = number;
        mote_shard_read_now(seat->shard);
    } else if (kind == MOTE_LETTER_REQUEST) {
        mote_errands_take(seat, from, number, &letter);
    } else if (kind == MOTE_LETTER_ASK) {
        mote_errands_account(seat, from, number);
    } else if (kind <= MOTE_LETTER_UNKNOWN) {
        mote_forward_hear(seat, kind, from, number, &letter);
    }
}

static void refresh(uv_async_t *wake) {
    mote_cluster *cluster = wake->data;
    for (uint32_t i = 0; i < MOTE_SHARDS; i++)
        mote_seat_refresh(&cluster->seats[i]);
}

static const char *find_fault(const mote_cluster *cluster) {
    for (uint32_t i = 0; i < MOTE_SHARDS; i++)
        if (cluster->seats[i].state.fault)
            return cluster->seats[i].state.fault;
    return NULL;
}

static void beat(uv_timer_t *timer) {
    mote_cluster *cluster = timer->data;
    mote_forget_silent_peers(cluster);
    refresh(&cluster->wake);
    if (!cluster->leaving_since)
        mote_cluster_balance(cluster);
    if (mote_now() < cluster->greeted_at + GREETING_SECONDS)
        return;
    mote_greet_peers(cluster);
    const char *fault = find_fault(cluster);
    if (!fault != !cluster->fault)
        mote_log_line(&cluster->api->log, fault ? "a shard's log cannot be used: %s" : "every shard's log is back%s",
                      fault ? fault : "");
    cluster->fault = fault;
}

static bool take_seats(mote_cluster *cluster) {
    mote_api *api = cluster->api;
    for (uint32_t i = 0; i < MOTE_SHARDS; i++) {
        mote_seat *seat = &cluster->seats[i];
        seat->cluster = cluster;
        seat->index = i;
        TAILQ_INIT(&seat->unsent);
        TAILQ_INIT(&seat->sent);
        TAILQ_INIT(&seat->waiting);
        TAILQ_INIT(&seat->begun);
        TAILQ_INIT(&seat->held);
        seat->shard = mote_shard_start(&(mote_shard_options){&cluster->bus, i, cluster->node,
                                                             api->options->nats.log_span, api->store, &cluster->wake});
        if (!seat->shard ||
            !(seat->pipeline = mote_pipeline_create(api->catalog.loop, mote_shard_journal(seat->shard))))
            return false;
    }
    return true;
}

/* A long log may take any time to read. Only one that cannot be read is given up on. */
static bool load(mote_cluster *cluster, mote_store_error *error) {
    double deadline = mote_now() + LOADING_SECONDS;
    for (uint32_t i = 0; i < MOTE_SHARDS;) {
        mote_seat *seat = &cluster->seats[i];
        mote_seat_refresh(seat);
        if (seat->state.loaded) {
            i++;
        } else if (seat->state.fault && mote_now() > deadline) {
            snprintf(error->text, sizeof error->text, "cannot read the stream " MOTE_LOG_STREAM ": %s", i,
                     seat->state.fault);
            return false;
        } else {
            uv_sleep(5);
        }
    }
    return true;
}

bool mote_cluster_join(mote_api *api, mote_store_error *error) {
    uv_loop_t *loop = api->catalog.loop;
    mote_cluster *cluster = calloc(1, sizeof *cluster);
    snprintf(error->text, sizeof error->text, "out of memory or threads");
    if (!cluster || uv_random(NULL, NULL, &cluster->node, sizeof cluster->node, 0, NULL) ||
        uv_async_init(loop, &cluster->wake, refresh)) {
        free(cluster);
        return false;
    }
    api->cluster = cluster;
    cluster->api = api;
    uv_timer_init(loop, &cluster->timer);
    cluster->wake.data = cluster->timer.data = cluster;
    mote_theater_link(api->catalog.theater, cluster->node, relay, cluster);
    const mote_bus_options *options = &api->options->nats;
    if (!mote_bus_connect(&cluster->bus, options, error) || !mote_bus_prepare_streams(&cluster->bus, error) ||
        !(cluster->mail = mote_mail_open(loop, options, cluster->node, read_letter, cluster, error)) ||
        !take_seats(cluster) || !load(cluster, error))
        return false;
    cluster->weighed_at = mote_now();
    uv_update_time(loop);
    uv_timer_start(&cluster->timer, beat, 0, BEAT_MILLISECONDS);
    mote_log_line(&api->log, "joined the cluster as node %016" PRIx64, cluster->node);
    return true;
}

bool mote_cluster_leave(mote_cluster *cluster) {
    if (!cluster->leaving_since) {
        cluster->leaving_since = mote_now();
        mote_greet_peers(cluster);
    }
    mote_cluster_give_all_away(cluster);
    bool is_needed = false;
    for (uint32_t i = 0; i < MOTE_SHARDS; i++)
        is_needed |= cluster->seats[i].state.term || !mote_is_news_spread(&cluster->seats[i]);
    return !is_needed || mote_now() > cluster->leaving_since + LEAVING_SECONDS;
}

static void free_cluster(uv_handle_t *handle) {
    mote_cluster *cluster = handle->data;
    if (++cluster->closed_handles == 2)
        free(cluster);
}

void mote_cluster_close(mote_cluster *cluster) {
    mote_theater_link(cluster->api->catalog.theater, 0, NULL, NULL);
    cluster->api->cluster = NULL;
    for (mote_seat *seat = cluster->seats; seat < cluster->seats + MOTE_SHARDS && seat->shard; seat++) {
        mote_shard_stop(seat->shard);
        mote_errands_drop(seat);
    }
    if (cluster->mail)
        mote_mail_close(cluster->mail);
    for (mote_seat *seat = cluster->seats; seat < cluster->seats + MOTE_SHARDS && seat->shard; seat++) {
        mote_pipeline_destroy(seat->pipeline);
        mote_shard_destroy(seat->shard);
    }
    mote_bus_close(&cluster->bus);
    uv_close((uv_handle_t *)&cluster->timer, free_cluster);
    uv_close((uv_handle_t *)&cluster->wake, free_cluster);
}

void mote_cluster_print_metrics(const mote_cluster *cluster, FILE *out) {
    mote_print_metric(out, "mote_cluster_nodes", cluster->peer_count + 1, "Nodes heard from lately, with this one.");
    mote_print_metric(out, "mote_cluster_connected", !find_fault(cluster), "1 while every shard's log can be used.");
    mote_print_metric(out, "mote_cluster_load", cluster->load, "This node's load as the cluster weighs it, in cores.");
    mote_print_metric(out, "mote_cluster_takeovers_total", (double)cluster->takeovers, "Shards taken.");
    mote_print_metric(out, "mote_cluster_handovers_total", (double)cluster->handovers, "Shards given away.");
    mote_print_metric(out, "mote_cluster_bytes_total", (double)mote_mail_bytes_sent(cluster->mail),
                      "Bytes sent to other nodes.");
    mote_introduce_metric(out, "mote_cluster_shard_held", "gauge", "1 for each shard that this node serves.");
    for (uint32_t i = 0; i < MOTE_SHARDS; i++)
        fprintf(out, "mote_cluster_shard_held{shard=\"%u\"} %d\n", i, mote_seat_is_serving(&cluster->seats[i]));
}

mote_pipeline_counters mote_cluster_read_counters(const mote_cluster *cluster) {
    mote_pipeline_counters sum = {0};
    for (uint32_t i = 0; i < MOTE_SHARDS; i++) {
        mote_pipeline_counters each = mote_pipeline_read_counters(cluster->seats[i].pipeline);
        sum.commits += each.commits;
        sum.failed_commits += each.failed_commits;
        sum.waiting += each.waiting;
        sum.commit_seconds += each.commit_seconds;
    }
    return sum;
}
