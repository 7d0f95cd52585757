/* The listening socket, the limit on connections, and stopping. */
#include "server/net/http.h"
#include "server/net/websocket.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Connections over the limit that are kept long enough to be told so. Any more wait in the kernel's backlog. */
#define MOST_TURNED_AWAY 64
#define OTHER_DESCRIPTORS 256
#define DEFAULT_CONNECTIONS 10000
#define DEFAULT_MESSAGE_LIMIT (1 << 20)
#define ACCEPTS_AT_ONCE 64
#define SWEEP_MS 1000
#define STOP_GRACE_MS 2000

void mote_limit_unsent(int descriptor, bool limited) {
    int bytes = limited ? 32 << 10 : 4 << 20;
    /* Behind TLS the descriptor is one of a local pair, which has only the second option. */
    if (setsockopt(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &bytes, sizeof bytes) != 0)
        setsockopt(descriptor, SOL_SOCKET, SO_SNDBUF, &bytes, sizeof bytes);
}

static bool is_empty(const mote_net *net) {
    return LIST_EMPTY(&net->https) && LIST_EMPTY(&net->websockets) && LIST_EMPTY(&net->tunnels);
}

static void sweep(uv_timer_t *timer) {
    mote_net *net = timer->data;
    bool give_up = net->stopping && (is_empty(net) || uv_now(net->loop) >= net->give_up_at);
    for (mote_http *http = LIST_FIRST(&net->https), *next; http; http = next) {
        next = LIST_NEXT(http, link);
        (give_up ? mote_http_close : mote_http_sweep)(http);
    }
    mote_tls_sweep(net, give_up);
    if (give_up) {
        mote_websockets_end(net);
        uv_close((uv_handle_t *)timer, NULL);
    } else if (!net->stopping && is_empty(net)) {
        uv_timer_stop(timer);
    }
    mote_net_review(net);
}

static void welcome(mote_net *net, int descriptor, const struct sockaddr_storage *address) {
    char peer[INET6_ADDRSTRLEN] = "";
    uv_ip_name((const struct sockaddr *)address, peer, sizeof peer);
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (net->tls)
        descriptor = mote_tls_open(net, descriptor);
    bool mapped_ipv4 = strncmp(peer, "::ffff:", 7) == 0 && strchr(peer, '.');
    if (descriptor >= 0)
        mote_http_open(net, descriptor, mapped_ipv4 ? peer + 7 : peer,
                       net->connections >= net->options.connection_limit);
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
        socklen_t size = sizeof address;
        int descriptor = accept4(net->listener, (struct sockaddr *)&address, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (descriptor < 0) {
            /* Polling on would spin. The next close or sweep starts it again. */
            if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM)
                uv_poll_stop(poll);
            return;
        }
        welcome(net, descriptor, &address);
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
    rlim_t each = net->tls ? 3 : 1, others = OTHER_DESCRIPTORS + each * MOST_TURNED_AWAY;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = net->options.connection_limit * each + others;
    if (limit.rlim_cur > limit.rlim_max) {
        limit.rlim_cur = limit.rlim_max;
        rlim_t room = limit.rlim_max > 2 * others ? limit.rlim_max - others : limit.rlim_max / 2;
        if (room / each < net->options.connection_limit) {
            net->options.connection_limit = (uint32_t)(room / each);
            fprintf(stderr, "mote: the limit on open files (ulimit -n) allows only %u connections\n",
                    net->options.connection_limit);
        }
    }
    setrlimit(RLIMIT_NOFILE, &limit);
}

static bool open_listener(mote_net *net, char *error, size_t error_size) {
    const char *host = strcasecmp(net->options.host, "localhost") == 0 ? "127.0.0.1" : net->options.host;
    char port[16];
    snprintf(port, sizeof port, "%d", net->options.port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV}, *found;
    if (getaddrinfo(host, port, &hints, &found) != 0) {
        snprintf(error, error_size, "cannot listen on \"%s\": it is not an IP address or localhost", host);
        return false;
    }
    net->listener = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_in6 bound = {0}; /* an IPv4 address fits, with its port in the same place */
    bool listening =
        net->listener >= 0 && setsockopt(net->listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(net->listener, found->ai_addr, found->ai_addrlen) == 0 && listen(net->listener, SOMAXCONN) == 0 &&
        getsockname(net->listener, (struct sockaddr *)&bound, &(socklen_t){sizeof bound}) == 0;
    if (!listening)
        snprintf(error, error_size, "cannot listen on %s port %s: %s", host, port, strerror(errno));
    freeaddrinfo(found);
    net->port = ntohs(bound.sin6_port);
    return listening;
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
    net->listener = -1;
    if (!options->connection_limit)
        net->options.connection_limit = DEFAULT_CONNECTIONS;
    if (!options->message_limit)
        net->options.message_limit = DEFAULT_MESSAGE_LIMIT;
    signal(SIGPIPE, SIG_IGN);
    http_parser_set_max_header_size(MOTE_HEAD_LIMIT);

    bool ready = mote_tls_load(net, error, error_size) && open_listener(net, error, error_size);
    if (ready) {
        claim_descriptors(net);
        ready = mote_websockets_start(net);
        if (!ready)
            snprintf(error, error_size, "cannot start libwebsockets: is libwebsockets-evlib-uv installed?");
    }
    if (!ready) {
        mote_net_destroy(net);
        return NULL;
    }
    uv_timer_init(loop, &net->sweeper);
    uv_poll_init(loop, &net->accepting, net->listener);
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
    close(net->listener);
    net->listener = -1;
    uv_timer_start(&net->sweeper, sweep, STOP_GRACE_MS, SWEEP_MS);
    for (mote_http *http = LIST_FIRST(&net->https), *next; http; http = next) {
        next = LIST_NEXT(http, link);
        if (http->state != MOTE_HTTP_HANDLING && http->state != MOTE_HTTP_WRITING)
            mote_http_close(http);
    }
    mote_websocket *socket;
    LIST_FOREACH (socket, &net->websockets, link)
        mote_websocket_close(socket, MOTE_CLOSE_STOPPING, "the server is stopping");
    mote_net_review(net);
}

void mote_net_destroy(mote_net *net) {
    if (net->listener >= 0)
        close(net->listener);
    mote_websockets_end(net);
    mote_tls_unload(net);
    free(net);
}
