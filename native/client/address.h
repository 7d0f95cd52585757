/* Where a scene's stream is, from the link that a browser would open. */
#ifndef MOTE_ADDRESS_H
#define MOTE_ADDRESS_H

#include "protocol/document/error.h"
#include "protocol/wire/frames.h"
#include "protocol/wire/tiers.h"

typedef struct {
    bool secure;
    char host[256];      /* without brackets */
    char authority[272]; /* as in a Host header */
    int port;
    char stream_path[1024]; /* with any prefix, without a query */
    int prefix_length;      /* of what stands before /v1/ in that path */
    char events[64];        /* to ask for, between commas */
    char token[1024];       /* from the fragment or the query; empty for none */
    uint32_t tier;          /* of the snapshot stream, or MOTE_TIER_AUTO; from the query */
    bool has_tier;
    mote_mode mode; /* from the query */
} mote_address;

/* Takes http(s)://HOST[:PORT][/PREFIX]/s/SCENE, or the stream's own URL. */
bool mote_address_parse(const char *url, mote_address *address, mote_error *error);

/* Whether `text` is meant as a URL, and not as a file or a preset. */
bool mote_is_url(const char *text);
/* `token` replaces the link's. With neither, it is $MOTE_TOKEN. */
bool mote_address_set_token(mote_address *address, const char *token, mote_error *error);
/* Chooses snapshots of the tier "auto", or "0" to "3". False for any other word. */
bool mote_address_set_tier(mote_address *address, const char *word);

#endif
