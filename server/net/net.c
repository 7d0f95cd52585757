/* The listening socket, the limit on connections, and stopping. */
#include "server/net/http.h"
#include "server/net/websocket.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Connections over the limit that are kept long enough to be told so. Any more wait in the kernel's backlog. */
#define MOST_TURNED_AWAY 64
#define OTHER_DESCRIPTORS 256
#define DEFAULT_CONNECTIONS 10000
#define DEFAULT_MESSAGE_LIMIT (1 << 20)
#define ACCEPTS_AT_ONCE 64
#define SWEEP_MS 1000
#define STOP_GRACE_MS 2000

static bool is_empty(const mote_net *net) {
    return LIST_EMPTY(&net->https) && LIST_EMPTY(&net->websockets);
}

/* Runs once a second while there are connections. When stopping, its last run closes whatever is left. */
static void sweep(uv_timer_t *timer) {
    mote_net *net = timer->data;
    bool give_up = net->stopping && (is_empty(net) || uv_now(net->loop) >= net->give_up_at);
    for (mote_http *http = LIST_FIRST(&net->https), *next; http; http = next) {
        next = LIST_NEXT(http, link);
        (give_up ? mote_http_close : mote_http_sweep)(http);
    }
    for (mote_websocket *ws = LIST_FIRST(&net->websockets), *next; ws; ws = next) {
        next = LIST_NEXT(ws, link);
        mote_websocket_sweep(ws, give_up);
    }
    if (give_up) {
        uv_close((uv_handle_t *)timer, NULL);
    } else if (!net->stopping && is_empty(net)) {
        uv_timer_stop(timer);
    }
    mote_net_review(net);
}

static void open_connection(mote_net *net, mote_os_socket descriptor, const struct sockaddr_storage *address) {
    char peer[INET6_ADDRSTRLEN] = "";
    uv_ip_name((const struct sockaddr *)address, peer, sizeof peer);
    bool mapped_ipv4 = strncmp(peer, "::ffff:", 7) == 0 && strchr(peer, '.');
    mote_http_open(net, descriptor, mapped_ipv4 ? peer + 7 : peer, net->connections >= net->options.connection_limit);
}

static void accept_some(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    mote_net *net = poll->data;
    if (!uv_is_active((uv_handle_t *)&net->sweeper))
        uv_timer_start(&net->sweeper, sweep, SWEEP_MS, SWEEP_MS);
    for (int i = 0; i < ACCEPTS_AT_ONCE; i++) {
        if (net->turned_away >= MOST_TURNED_AWAY) {
            uv_poll_stop(poll);
            return;
        }
        struct sockaddr_storage address = {0};
        mote_os_socket descriptor = mote_os_accept(net->listener, &address);
        /* Without descriptors, polling on would spin. The next close or sweep starts it again. */
        if (descriptor == MOTE_OS_FAILED)
            uv_poll_stop(poll);
        if (descriptor < 0)
            return;
        open_connection(net, descriptor, &address);
    }
}

void mote_net_review(mote_net *net) {
    if (!net->stopping && !uv_is_active((uv_handle_t *)&net->accepting))
        uv_poll_start(&net->accepting, UV_READABLE, accept_some);
    if (net->stopping && is_empty(net) && !uv_is_closing((uv_handle_t *)&net->sweeper))
        uv_timer_start(&net->sweeper, sweep, 1, 0);
}

/* libwebsockets keeps two tables as long as the limit on descriptors, so it is set no higher than is needed. */
static void claim_descriptors(mote_net *net) {
    uint64_t others = OTHER_DESCRIPTORS + MOST_TURNED_AWAY;
    uint64_t limit = mote_os_set_file_limit(net->options.connection_limit + others);
    uint64_t room = limit > 2 * others ? limit - others : limit / 2;
    if (limit < net->options.connection_limit + others && room < net->options.connection_limit) {
        net->options.connection_limit = (uint32_t)room;
        fprintf(stderr, "mote: the limit on open files (ulimit -n) allows only %u connections\n", (uint32_t)room);
    }
}

static bool open_listener(mote_net *net, char *error, size_t error_size) {
    const char *host = strcasecmp(net->options.host, "localhost") == 0 ? "127.0.0.1" : net->options.host;
    struct sockaddr_storage address;
    if (uv_ip4_addr(host, net->options.port, (struct sockaddr_in *)&address) != 0 &&
        uv_ip6_addr(host, net->options.port, (struct sockaddr_in6 *)&address) != 0) {
        snprintf(error, error_size, "cannot listen on \"%s\": it is not an IP address or localhost", host);
        return false;
    }
    if ((net->listener = mote_os_listen(&address)) == MOTE_OS_FAILED)
        snprintf(error, error_size, "cannot listen on %s port %d: %s", host, net->options.port, strerror(errno));
    /* Both families keep the port in the same place. */
    net->port = ntohs(((struct sockaddr_in *)&address)->sin_port);
    return net->listener != MOTE_OS_FAILED;
}

mote_net *mote_net_listen(uv_loop_t *loop, const mote_net_options *options, const mote_net_handler *handler,
                          char *error, size_t error_size) {
    snprintf(error, error_size, "out of memory");
    mote_net *net = calloc(1, sizeof *net);
    if (!net)
        return NULL;
    net->loop = loop;
    net->options = *options;
    net->handler = *handler;
    net->listener = MOTE_OS_FAILED;
    if (!options->connection_limit)
        net->options.connection_limit = DEFAULT_CONNECTIONS;
    if (!options->message_limit)
        net->options.message_limit = DEFAULT_MESSAGE_LIMIT;
    mote_os_survive_failed_writes();
    claim_descriptors(net);
    if (!mote_websockets_start(net, error, error_size) || !open_listener(net, error, error_size)) {
        mote_net_destroy(net);
        return NULL;
    }
    uv_timer_init(loop, &net->sweeper);
    uv_poll_init_socket(loop, &net->accepting, net->listener);
    net->sweeper.data = net->accepting.data = net;
    mote_net_review(net);
    return net;
}

int mote_net_port(const mote_net *net) {
    return net->port;
}

uint32_t mote_net_connection_count(const mote_net *net) {
    return net->connections;
}

void mote_net_stop(mote_net *net) {
    if (net->stopping)
        return;
    net->stopping = true;
    net->give_up_at = uv_now(net->loop) + STOP_GRACE_MS;
    uv_close((uv_handle_t *)&net->accepting, NULL);
    mote_os_close_socket(net->listener);
    net->listener = MOTE_OS_FAILED;
    uv_timer_start(&net->sweeper, sweep, STOP_GRACE_MS, SWEEP_MS);
    for (mote_http *http = LIST_FIRST(&net->https), *next; http; http = next) {
        next = LIST_NEXT(http, link);
        if (http->state != MOTE_HTTP_HANDLING && http->state != MOTE_HTTP_WRITING)
            mote_http_close(http);
    }
    mote_websocket *ws;
    LIST_FOREACH (ws, &net->websockets, link)
        mote_websocket_end(ws, MOTE_WS_GOING_AWAY, "the server is stopping");
    mote_net_review(net);
}

void mote_net_destroy(mote_net *net) {
    MOTE_ASSERT(is_empty(net) && net->connections == 0 && net->turned_away == 0 && net->buffered == 0);
    mote_websockets_stop(net);
    free(net);
}
