#include "server/announce.h"

#include "server/catalog/plays.h"

#include <stdio.h>
#include <string.h>

#define PLAY_PAGE "/s/" MOTE_WELCOME_SCENE "?play"
#define TOKEN_HINT "#token=YOUR_TOKEN"

static bool is_every_interface(const char *host) {
    return strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0;
}

static void print_address(FILE *out, const mote_api *api, const char *host) {
    fprintf(out, strchr(host, ':') ? "%s://[%s]:%d" : "%s://%s:%d",
            api->options->net.certificate_file ? "https" : "http", host, mote_net_port(api->net));
}

/* Browsers refuse the address that stands for every interface. */
static const char *own_host(const mote_api *api) {
    return is_every_interface(api->options->net.host) ? "localhost" : api->options->net.host;
}

static void print_play_page(const mote_api *api, const char *host) {
    fputs("play ", stderr);
    print_address(stderr, api, host);
    fprintf(stderr, PLAY_PAGE "%s\n", api->options->token ? TOKEN_HINT : "");
}

/* A QR code leads to the address by which its page was opened, so that must be one that a phone can reach. */
static bool print_network_pages(const mote_api *api) {
    uv_interface_address_t *interfaces = NULL;
    int count = 0, printed = 0;
    if (uv_interface_addresses(&interfaces, &count) != 0)
        return false;
    for (int i = 0; i < count; i++) {
        char host[INET_ADDRSTRLEN];
        const struct sockaddr_in *address = &interfaces[i].address.address4;
        if (interfaces[i].is_internal || address->sin_family != AF_INET || uv_ip4_name(address, host, sizeof host) != 0)
            continue;
        print_play_page(api, host);
        printed++;
    }
    uv_free_interface_addresses(interfaces, count);
    return printed > 0;
}

static void welcome(const mote_api *api) {
    if (!is_every_interface(api->options->net.host) || !print_network_pages(api))
        print_play_page(api, own_host(api));
    if (api->options->loopback)
        fprintf(stderr,
                "\nOnly this computer can connect. For phones, start again on your network, which needs a token:\n"
                "  export MOTE_TOKEN=$(openssl rand -hex 24); echo $MOTE_TOKEN\n"
                "  make run ARGS='--listen 0.0.0.0:%d'\n\n",
                mote_net_port(api->net));
    else
        fputs("\nFor phones, open the play address that is on their network and press \"Invite phones\".\n"
              "Its QR code lets them play that scene, but not edit it. Keep your own token to yourself.\n\n",
              stderr);
}

void mote_print_addresses(const mote_api *api) {
    fputs("listening on ", stdout);
    print_address(stdout, api, api->options->net.host);
    fputs("\n", stdout);
    fflush(stdout);
    fputs("open ", stderr);
    print_address(stderr, api, own_host(api));
    const char *scene = api->options->play_count ? api->options->plays[0].name : MOTE_FIRST_SCENE;
    bool has_scene = mote_index_find(&api->catalog.scenes, scene) != NULL;
    fprintf(stderr, "/%s%s%s\n", has_scene ? "s/" : "", has_scene ? scene : "", api->options->token ? TOKEN_HINT : "");
    if (api->options->welcomes && mote_index_find(&api->catalog.scenes, MOTE_WELCOME_SCENE))
        welcome(api);
}
