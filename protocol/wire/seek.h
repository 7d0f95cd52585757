/* Reading back what was stored of a seed stream: a SEEK, the frames after it, and the CBOR that wraps them. */
#ifndef MOTE_WIRE_SEEK_H
#define MOTE_WIRE_SEEK_H

#include "engine/world/world.h"

/* The world that the payload of a SEEK describes; without `particles`, only its control state. NULL when it is
 * malformed or memory runs out. */
mote_world *mote_world_from_seek(mote_reader seek, bool particles, const mote_world_options *options);
/* Takes the next of `frames` if it is due at `tick`. `payload` is what follows its tick. */
bool mote_next_due(mote_reader *frames, uint64_t tick, uint8_t *type, mote_reader *payload);
/* The contents of a CBOR byte string. */
mote_reader mote_get_byte_string(mote_reader *in);

#endif
