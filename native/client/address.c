#include "native/client/address.h"

#include <ctype.h>
#include <libwebsockets.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define URL_SIZE 2048

bool mote_address_set_tier(mote_address *address, const char *word) {
    bool is_auto = strcasecmp(word, "auto") == 0;
    if (!is_auto && (word[0] < '0' || word[0] >= '0' + MOTE_TIERS || word[1]))
        return false;
    address->tier = is_auto ? MOTE_TIER_AUTO : (uint32_t)(word[0] - '0');
    address->has_tier = true;
    address->mode = MOTE_MODE_SNAPSHOT;
    return true;
}

static bool read_arguments(char *arguments, mote_address *address) {
    for (char *value; (value = strsep(&arguments, "&"));) {
        const char *name = strsep(&value, "=");
        if (value && strcasecmp(name, "mode") == 0 && strcasecmp(value, "snapshot") == 0)
            address->mode = MOTE_MODE_SNAPSHOT;
        if (value && strcasecmp(name, "tier") == 0) {
            if (!mote_address_set_tier(address, value))
                return false;
        }
        if (value && strcasecmp(name, "token") == 0 && lws_urldecode(address->token, value, sizeof address->token - 1))
            return false;
    }
    return true;
}

static bool read_path(char *path, mote_address *address) {
    for (size_t length = strlen(path); length && path[length - 1] == '/';)
        path[--length] = 0;
    char *last = strrchr(path, '/');
    size_t room = sizeof address->stream_path;
    if (last && last - path >= 2 && strncmp(last - 2, "/s", 2) == 0 && !strstr(path, "/v1/scenes/s/stream"))
        return snprintf(address->stream_path, room, "%.*s/v1/scenes%s/stream", (int)(last - 2 - path), path, last) <
               (int)room;
    return last && strcmp(last, "/stream") == 0 && snprintf(address->stream_path, room, "%s", path) < (int)room;
}

static bool read_url(char *text, mote_address *address) {
    char *fragment = text, *query = strsep(&fragment, "#"), *url = strsep(&query, "?");
    char *authority = strstr(url, "://"), *path = authority ? strchr(authority += 3, '/') : NULL;
    if (!path || strpbrk(url, " \t\r\n") || path - authority >= (int)sizeof address->host || !read_path(path, address))
        return false;
    for (const char *at = address->stream_path; (at = strstr(at, "/v1/scenes/")); at++)
        address->prefix_length = (int)(at - address->stream_path);
    snprintf(address->authority, sizeof address->authority, "%.*s", (int)(path - authority), authority);
    for (char *at = url; at < authority; at++)
        *at = (char)tolower((unsigned char)*at);
    const char *scheme, *host, *rest;
    if (lws_parse_uri(url, &scheme, &host, &address->port, &rest) != 0 || !*host || *host == '+' || address->port < 1 ||
        address->port > 65535)
        return false;
    snprintf(address->host, sizeof address->host, "%s", host);
    address->secure = strcmp(scheme, "https") == 0 || strcmp(scheme, "wss") == 0;
    return (address->secure || strcmp(scheme, "http") == 0 || strcmp(scheme, "ws") == 0) &&
           read_arguments(query, address) && read_arguments(fragment, address);
}

bool mote_address_parse(const char *url, mote_address *address, mote_error *error) {
    *address = (mote_address){0};
    url += strspn(url, " \t\r\n");
    size_t length = strlen(url);
    while (length && strchr(" \t\r\n", url[length - 1]))
        length--;
    char text[URL_SIZE];
    snprintf(text, sizeof text, "%.*s", (int)length, url);
    /* The URL is not quoted back, since it may hold a token. */
    return (length < sizeof text && read_url(text, address)) ||
           mote_fail(error, MOTE_MALFORMED, NULL, "the URL must look like http://HOST:PORT/s/SCENE");
}

bool mote_is_url(const char *text) {
    return strstr(text, "://") != NULL;
}

bool mote_address_set_token(mote_address *address, const char *token, mote_error *error) {
    if (!token && !address->token[0])
        token = getenv("MOTE_TOKEN");
    return !token || snprintf(address->token, sizeof address->token, "%s", token) < (int)sizeof address->token ||
           mote_fail(error, MOTE_TOO_LARGE, NULL, "the token is too long");
}
