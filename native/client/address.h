/* Where a scene's stream is, from the link that a browser would open. */
#ifndef MOTE_ADDRESS_H
#define MOTE_ADDRESS_H

#include "protocol/document/error.h"
#include "protocol/wire/frames.h"

typedef struct {
    bool secure;
    char host[256];      /* without brackets */
    char authority[272]; /* as in a Host header */
    int port;
    char stream_path[1024]; /* with any prefix, without a query */
    char token[1024];       /* from the fragment or the query; empty for none */
    mote_mode mode;         /* from the query */
} mote_address;

/* Takes http(s)://HOST[:PORT][/PREFIX]/s/SCENE, or the stream's own URL. */
bool mote_address_parse(const char *url, mote_address *address, mote_error *error);

#endif
