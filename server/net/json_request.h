/* Reads a WebSocket request: {"id", "method", "path", "body", "if_match"}. */
#ifndef MOTE_JSON_REQUEST_H
#define MOTE_JSON_REQUEST_H

#include "server/net/incoming.h"

/* Describes `incoming`, whose body becomes the client's own text of `body`. `*id` is the id as JSON, for the caller to
 * free, and is found where it can be even when the rest is refused. */
bool mote_json_request_read(const char *text, size_t size, mote_incoming *incoming, char **id, mote_error *error);

#endif
