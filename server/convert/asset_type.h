#ifndef MOTE_ASSET_TYPE_H
#define MOTE_ASSET_TYPE_H

#include <stddef.h>

/* The media type that a file's first bytes declare, or NULL for a kind that is not accepted. */
const char *mote_asset_type(const void *bytes, size_t size);

#endif
