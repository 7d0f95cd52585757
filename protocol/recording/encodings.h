/* Bytes inside JSON, and the hashes that name assets. */
#ifndef MOTE_ENCODINGS_H
#define MOTE_ENCODINGS_H

#include "engine/base/bytes.h"

#include <cjson/cJSON.h>

/* A string of base64, or NULL when out of memory. */
cJSON *mote_bytes_to_json(const void *bytes, size_t size);
/* Appends to `out`. False unless `json` is a string of base64. */
bool mote_bytes_from_json(const cJSON *json, mote_buffer *out);

/* 64 lower-case hex digits. */
bool mote_is_hash(const char *text);
bool mote_has_hash(const void *bytes, size_t size, const char *hash);

#endif
