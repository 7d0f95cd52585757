/* mote watch: viewers with no window, which report what they saw. */
#include "cli/options.h"
#include "native/client/connection.h"
#include "protocol/replica/replica.h"
#include "protocol/wire/tiers.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#define BEAT_MS 10
/* How long a beat may spend catching up before the sockets are read again, in seconds. */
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
    uv_timer_t beat;
    uv_signal_t interrupt;
    int status;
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

static void on_heard(void *data, mote_heard what, const uint8_t *bytes, size_t size) {
    client *viewer = data;
    answer(viewer, what != MOTE_HEARD_BINARY || mote_replica_receive(viewer->replica, bytes, size, mote_os_seconds()));
}

static int complain(const char *cause) {
    fprintf(stderr, "mote watch: %s\n", cause);
    return MOTE_EXIT_FAILED;
}

static void finish(watch *w, int status) {
    w->status = status;
    uv_close((uv_handle_t *)&w->beat, NULL);
    uv_close((uv_handle_t *)&w->interrupt, NULL);
    mote_hub_stop(w->hub);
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
            !(viewer->connection = mote_open_connection(w->hub, &w->address, on_heard, viewer)))
            return "out of memory";
    }
    return w->open < w->wanted && now > w->connect_by ? "the server did not answer in time" : NULL;
}

static void on_beat(uv_timer_t *beat) {
    watch *w = beat->data;
    const char *failure = connect_clients(w);
    if (failure || (failure = advance_clients(w))) {
        finish(w, complain(failure));
    } else if (mote_os_seconds() >= w->end) {
        finish(w, report(w));
    } else {
        /* Or libuv would count this beat's work as waiting, and run the next without reading the sockets. */
        uv_update_time(beat->loop);
        uv_timer_start(beat, on_beat, BEAT_MS, 0);
    }
}

static void on_interrupt(uv_signal_t *interrupt, int number) {
    (void)number;
    watch *w = interrupt->data;
    finish(w, w->open ? report(w) : complain("interrupted before it connected"));
}

/* No higher than is needed: libwebsockets keeps tables as long as the limit. */
static bool claim_descriptors(uint32_t clients) {
    return mote_os_set_file_limit(clients + OTHER_DESCRIPTORS) == clients + OTHER_DESCRIPTORS;
}

static int run(watch *w, const char *authorities) {
    uv_loop_t *loop = uv_default_loop();
    mote_error error;
    if (!claim_descriptors(w->wanted))
        return complain("the limit on open files (ulimit -n) is too low for so many clients");
    if (!(w->hub = mote_hub_create(loop, authorities, &error)))
        return complain(error.detail);
    w->connect_by = mote_os_seconds() + CONNECT_SECONDS;
    w->end = INFINITY;
    uv_timer_init(loop, &w->beat);
    uv_signal_init(loop, &w->interrupt);
    w->beat.data = w->interrupt.data = w;
    uv_timer_start(&w->beat, on_beat, 1, 0);
    uv_signal_start(&w->interrupt, on_interrupt, SIGINT);
    uv_run(loop, UV_RUN_DEFAULT);
    mote_hub_destroy(w->hub);
    for (uint32_t i = 0; i < w->wanted; i++) {
        mote_connection_destroy(w->clients[i].connection);
        mote_replica_destroy(w->clients[i].replica);
    }
    uv_loop_close(loop);
    return w->status;
}

int mote_watch_command(int argc, char **argv) {
    static const char *const modes[] = {"seed", "snapshot", NULL};
    const char *url = NULL, *mode = NULL, *token = NULL, *authorities = NULL;
    double seconds = 5, clients = 1, tier = -1;
    const mote_option options[] = {
        {"URL", NULL, "The scene's link: http://HOST:PORT/s/SCENE.", .text = &url, .required = true},
        {"--mode", "M", "The stream to take. Default: the link's, or seed.", .text = &mode, .words = modes},
        {"--tier", "N", "The snapshot stream's quality, from 0 (the best) to 3.", .number = &tier,
         .max = MOTE_TIERS - 1, .whole = true},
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
    if (tier >= 0) {
        w.address.tier = (uint32_t)tier;
        w.address.mode = MOTE_MODE_SNAPSHOT;
    }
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
