/* The whole server: its data folder, scenes, API and sockets. */
#ifndef MOTE_SERVER_H
#define MOTE_SERVER_H

#include "protocol/document/document.h"
#include "server/cluster/bus.h"
#include "server/net/net.h"

#define MOTE_MAX_ALLOWED 64

typedef struct {
    const char *items[MOTE_MAX_ALLOWED];
    uint32_t count;
} mote_allowed;

typedef struct {
    const char *host; /* NULL for no OSC */
    int port;
    mote_allowed senders, scenes;
} mote_osc_options;

typedef struct {
    const char *data_folder;
    mote_net_options net;
    mote_osc_options osc;
    mote_bus_options nats;
    mote_theater_options theater;
    mote_limits scene_limits;
    const char *token; /* NULL lets in whoever can reach the port */
    mote_allowed origins, hosts;
    struct mote_play *plays;
    uint32_t play_count;
    bool loopback; /* the listening address is; foreign Host names are then refused */
    size_t asset_limit, asset_quota;
    uint32_t scene_limit, one_shot_limit, link_limit;
    double request_rate; /* a second, for one client */
    bool quiet;          /* no request log */
} mote_server_options;

/* Serves until SIGTERM or SIGINT. False, with the cause on standard error, when it cannot start. */
bool mote_serve(const mote_server_options *options);

#endif
