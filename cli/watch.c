/* mote watch: viewers with no window, which report what they saw. */
#include "cli/options.h"
#include "native/client/connection.h"
#include "protocol/replica/replica.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define POLL_SECONDS 0.01
/* How long the replicas may spend catching up before the sockets are read again, in seconds. */
#define CATCH_UP_SECONDS 0.05
#define TICKS_AT_ONCE 4
#define CONNECT_SECONDS 15
#define CONNECTING_AT_ONCE 100
#define OTHER_DESCRIPTORS 64

typedef struct {
    mote_connection *connection;
    mote_replica *replica;
} client;

typedef struct {
    mote_address address;
    mote_hub *hub;
    client *clients;
    uint32_t wanted, count, open;
    double seconds, connect_by, end;
} watch;

static const mote_connection_state *state_of(const client *viewer) {
    return mote_connection_read_state(viewer->connection);
}

static void answer(client *viewer, bool is_sound) {
    uint32_t size;
    const uint8_t *message = mote_replica_outgoing(viewer->replica, mote_os_seconds(), &size);
    if (!is_sound)
        mote_connection_drop(viewer->connection, "the server sent a malformed stream");
    else if (message)
        mote_connection_send(viewer->connection, message, size, false);
}

static void on_received(void *data, mote_received what, const uint8_t *bytes, size_t size) {
    client *viewer = data;
    answer(viewer,
           what != MOTE_RECEIVED_BINARY || mote_replica_receive(viewer->replica, bytes, size, mote_os_seconds()));
}

static int complain(const char *cause) {
    fprintf(stderr, "mote watch: %s\n", cause);
    return MOTE_EXIT_FAILED;
}

/* The tick and particles are those of the viewer that is furthest behind; the rest are sums. */
static int report(const watch *w) {
    mote_replica_stats last = {.tick = INFINITY};
    double checks = 0, mismatches = 0, resyncs = 0;
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < w->count; i++) {
        const mote_replica_stats *stats = mote_replica_read_stats(w->clients[i].replica);
        if (stats->tick < last.tick)
            last = *stats;
        checks += stats->hash_checks;
        mismatches += stats->hash_mismatches;
        resyncs += stats->resyncs;
        bytes += state_of(&w->clients[i])->bytes;
    }
    bool snapshots = (last.mode < 0 ? w->address.mode : last.mode) == MOTE_MODE_SNAPSHOT;
    printf("{\"mode\":\"%s\",\"tick\":%.0f,\"particles\":%.0f,\"bytes\":%" PRIu64
           ",\"hash_checks\":%.0f,\"hash_mismatches\":%.0f,\"resyncs\":%.0f,\"clients\":%" PRIu32 ",\"tier\":%.0f}\n",
           snapshots ? "snapshot" : "seed", floor(last.tick), last.particles, bytes, checks, mismatches, resyncs,
           w->count, last.tier);
    return MOTE_EXIT_OK;
}

static const char *advance_clients(watch *w) {
    double until = mote_os_seconds() + CATCH_UP_SECONDS;
    for (bool behind = true; behind && mote_os_seconds() < until;) {
        behind = false;
        for (uint32_t i = 0; i < w->count; i++) {
            client *viewer = &w->clients[i];
            if (state_of(viewer)->open)
                answer(viewer, mote_replica_advance(viewer->replica, mote_os_seconds(), TICKS_AT_ONCE));
            if (state_of(viewer)->failure[0])
                return state_of(viewer)->failure;
            behind |= mote_replica_read_stats(w->clients[i].replica)->catching_up != 0;
        }
    }
    return NULL;
}

/* The watch's seconds count from when the last client is in. */
static const char *connect_clients(watch *w) {
    double now = mote_os_seconds();
    for (; w->open < w->count && state_of(&w->clients[w->open])->open; w->open++) {
        w->connect_by = now + CONNECT_SECONDS;
        if (w->open + 1 == w->wanted)
            w->end = now + w->seconds;
    }
    for (; w->count < w->wanted && w->count < w->open + CONNECTING_AT_ONCE; w->count++) {
        client *viewer = &w->clients[w->count];
        if (!(viewer->replica = mote_replica_create()) ||
            !(viewer->connection = mote_open_connection(w->hub, &w->address, on_received, viewer)))
            return "out of memory";
    }
    return w->open < w->wanted && now > w->connect_by ? "the server did not answer in time" : NULL;
}

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number) {
    interrupted = number;
}

static int follow(watch *w) {
    signal(SIGINT, on_interrupt);
    while (!interrupted) {
        const char *failure = connect_clients(w);
        if (failure || (failure = advance_clients(w)))
            return complain(failure);
        if (mote_os_seconds() >= w->end)
            break;
        for (double until = mote_os_seconds() + POLL_SECONDS, left; (left = until - mote_os_seconds()) > 0;)
            mote_hub_serve(w->hub, left);
    }
    return w->open ? report(w) : complain("interrupted before it connected");
}

static int run(watch *w, const char *authorities) {
    mote_error error;
    /* No higher than is needed: libwebsockets keeps tables as long as the limit. */
    if (mote_os_set_file_limit(w->wanted + OTHER_DESCRIPTORS) < w->wanted + OTHER_DESCRIPTORS)
        return complain("the limit on open files (ulimit -n) is too low for so many clients");
    if (!(w->hub = mote_hub_create(true, authorities, &error)))
        return complain(error.detail);
    w->connect_by = mote_os_seconds() + CONNECT_SECONDS;
    w->end = INFINITY;
    int status = follow(w);
    mote_hub_destroy(w->hub);
    for (uint32_t i = 0; i < w->wanted; i++) {
        mote_connection_destroy(w->clients[i].connection);
        mote_replica_destroy(w->clients[i].replica);
    }
    return status;
}

int mote_watch_command(int argc, char **argv) {
    static const char *const modes[] = {"seed", "snapshot", NULL}, *const tiers[] = {"auto", "0", "1", "2", "3", NULL};
    const char *url = NULL, *mode = NULL, *tier = NULL, *token = NULL, *authorities = NULL;
    double seconds = 5, clients = 1;
    const mote_option options[] = {
        {"URL", NULL, "The scene's link: http://HOST:PORT/s/SCENE.", .text = &url, .required = true},
        {"--mode", "M", "The stream to take. Default: the link's, or seed.", .text = &mode, .words = modes},
        {"--tier", "N", "Snapshots: auto, or from 0 (the best) to 3.", .text = &tier, .words = tiers},
        {"--seconds", "S", "How long to watch. Default: 5.", .number = &seconds, .max = 1e9},
        {"--clients", "N", "How many viewers to be. Default: 1.", .number = &clients, .min = 1, .max = 100000,
         .whole = true},
        {"--token", "T", "The token to send. Default: the link's, or $MOTE_TOKEN.", .text = &token},
        {"--ca", "FILE", "PEM certificates to trust for https.", .text = &authorities},
    };
    int status;
    if (!mote_parse_options(argc, argv, "Watches a scene with no window, then prints one line of JSON.", options,
                            MOTE_COUNT_OF(options), &status))
        return status;

    watch w = {.wanted = (uint32_t)clients, .seconds = seconds};
    mote_error error;
    if (!mote_address_parse(url, &w.address, &error) || !mote_address_set_token(&w.address, token, &error))
        return complain(error.detail);
    if (tier)
        mote_address_set_tier(&w.address, tier);
    if (mode)
        w.address.mode = strcmp(mode, "seed") == 0 ? MOTE_MODE_SEED : MOTE_MODE_SNAPSHOT;
    if (authorities && access(authorities, R_OK) != 0) {
        fprintf(stderr, "mote watch: %s: %s\n", authorities, strerror(errno));
        return MOTE_EXIT_FAILED;
    }
    if (!(w.clients = calloc(w.wanted, sizeof(client))))
        return complain("out of memory");
    status = run(&w, authorities);
    free(w.clients);
    return status;
}
