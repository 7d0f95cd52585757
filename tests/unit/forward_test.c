/* The order of forwarded requests, with the transport and the API stood in for: the races last a millisecond. */
#include "server/cluster/node.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define HOLDER 2

static mote_call calls[2];
static int statuses[2], times_sent[2];

void mote_transport_send(mote_transport *transport, uint64_t to, mote_buffer *message) {
    (void)transport, (void)to;
    times_sent[message->data[2] - 1] += message->data[0] == MOTE_NODE_REQUEST;
    mote_buffer_free(message);
}

bool mote_transport_is_connected(const mote_transport *transport) {
    (void)transport;
    return true;
}

const mote_peer *mote_find_peer(const mote_cluster *cluster, uint64_t node) {
    return node == HOLDER ? cluster->peers : NULL;
}

void mote_shard_worker_read_now(mote_shard_worker *shard) {
    (void)shard;
}

bool mote_answer(mote_call *call, int status, const char *type, const void *body, size_t size) {
    (void)type, (void)body, (void)size;
    return (statuses[call - calls] = status) != 0;
}

bool mote_answer_error(mote_call *call) {
    return mote_answer(call, call->error.status, NULL, NULL, 0);
}

bool mote_answer_json(mote_call *call, int status, cJSON *json) {
    return mote_answer(call, status, NULL, json, 0);
}

void mote_add_default_header(mote_call *call, const char *name, const char *value) {
    (void)call;
    fail_msg("no reply here has %s: %s", name, value);
}

bool mote_get_document(mote_call *call) {
    return call != NULL;
}

bool mote_is_method(const mote_call *call, const char *method) {
    return call && method;
}

/* Sends two writes, of which the holder declines the first, and says `of_second`. */
static void race(mote_node_message_kind of_second) {
    mote_cluster *cluster = calloc(1, sizeof *cluster);
    mote_shard_state *shard = &cluster->shards[MOTE_ASSET_SHARD];
    mote_api api = {.cluster = cluster};
    mote_request request = {.method = "PUT", .path = "/", .body = ""};
    cluster->bus.connected = true;
    shard->cluster = cluster;
    shard->status.holder = HOLDER;
    TAILQ_INIT(&shard->unsent);
    TAILQ_INIT(&shard->sent);
    for (int i = 0; i < 2; i++) {
        statuses[i] = times_sent[i] = 0;
        calls[i] = (mote_call){.api = &api, .request = &request};
        assert_true(mote_cluster_forward(&calls[i]));
    }
    static const uint8_t ok[] = {0xc8, 0x01, 0, 0, 0, 0}; /* 200, with no type, revision, headers or body */
    mote_reader reply = mote_read(ok, sizeof ok);
    mote_forward_receive(shard, MOTE_NODE_DECLINE, HOLDER, 1, NULL);
    mote_forward_receive(shard, of_second, HOLDER, 2, &reply);
    for (uint64_t id = 1; id <= 2; id++) {
        for (; !statuses[id - 1] && times_sent[id - 1] < 2; uv_sleep(1))
            mote_forward_advance(shard);
        reply = mote_read(ok, sizeof ok);
        mote_forward_receive(shard, MOTE_NODE_REPLY, HOLDER, id, &reply);
    }
    free(cluster);
}

static void a_declined_write_never_follows_a_later_one(void **state) {
    (void)state;
    race(MOTE_NODE_REPLY);
    assert_true(times_sent[0] == 1 && statuses[0] == 503 && statuses[1] == 200);
    race(MOTE_NODE_UNKNOWN);
    assert_true(times_sent[0] == 1 && statuses[0] == 503 && statuses[1] == 503);
}

static void writes_declined_together_are_sent_again(void **state) {
    (void)state;
    race(MOTE_NODE_DECLINE);
    assert_true(times_sent[0] == 2 && times_sent[1] == 2 && statuses[0] == 200 && statuses[1] == 200);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_declined_write_never_follows_a_later_one),
        cmocka_unit_test(writes_declined_together_are_sent_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
