/* What a sleeping scene keeps: the SEEK that a joiner would be sent, compressed. Any thread. */
#ifndef MOTE_LIVE_COMPRESSED_WORLD_H
#define MOTE_LIVE_COMPRESSED_WORLD_H

#include "protocol/wire/history.h"

/* The buffer holds no more than it needs, and is empty when memory ran out. */
mote_buffer mote_compress_world(const mote_history *history, mote_world *world);
/* Also makes `*history`, from what was kept of it. NULL, with no history, when out of memory. */
mote_world *mote_decompress_world(const mote_buffer *compressed, const mote_world_options *options,
                                  mote_history **history);

#endif
