/* What a sleeping scene keeps: the SEEK that a joiner would be sent, compressed. Any thread. */
#ifndef MOTE_DORMANT_H
#define MOTE_DORMANT_H

#include "protocol/wire/history.h"

/* The buffer holds no more than it needs, and is empty when memory ran out. */
mote_buffer mote_pack_world(const mote_history *history, const mote_world *world);
/* NULL when out of memory. */
mote_world *mote_unpack_world(const mote_buffer *packed, const mote_world_options *options);

#endif
