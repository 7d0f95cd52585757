/* A compiled scene or recording, as `mote compile` writes it: a scene's CBOR map, with these keys beside its fields.
 *
 *   "engine"      the engine version whose forms it holds
 *   "assets"      a map from hash to bytes
 *   "recording"   bytes: frames. Each take is an OPENING, then EDIT, HASH and CONFIRM frames as in a seed stream. */
#ifndef MOTE_REEL_H
#define MOTE_REEL_H

#include "engine/world/world.h"

/* A tick, a block with a scene, and a block with the payload of a SEEK, empty when an unknown engine made that. */
#define MOTE_FRAME_OPENING 32

/* An unbroken run of one epoch. */
typedef struct {
    uint64_t start, length; /* in ticks from the start of the reel */
    uint64_t first_tick;    /* the world's own */
    mote_reader scene, seek, frames;
} mote_take;

typedef struct {
    mote_buffer bytes; /* the whole file, in today's forms */
    uint64_t engine;   /* the version that wrote it */
    mote_reader assets;
    mote_take *takes; /* a scene is one take, of length 0 */
    uint32_t take_count, take_capacity;
    bool is_recording;
} mote_reel;

/* Copies `compiled`, upgrading an earlier engine's. False when it is malformed or a later engine's, which `engine` then
 * shows, or when memory runs out. Free it in either case. */
bool mote_reel_read(mote_reel *reel, const uint8_t *compiled, size_t size);
void mote_reel_free(mote_reel *reel);

uint64_t mote_reel_length(const mote_reel *reel);
/* NULL when it does not hold that asset. */
const uint8_t *mote_reel_asset(const mote_reel *reel, const char *hash, uint32_t *size);

/* The world at the start of `take`, or NULL when that is malformed or memory runs out. */
mote_world *mote_take_open(const mote_take *take, const mote_world_options *options);
/* The world that the payload of a SEEK describes; without `particles`, only its control state. NULL as above. */
mote_world *mote_world_from_seek(mote_reader seek, bool particles, const mote_world_options *options);
/* Takes the next of `frames` if it is due at `tick`. `payload` is what follows its tick. */
bool mote_next_due(mote_reader *frames, uint64_t tick, uint8_t *type, mote_reader *payload);
/* The contents of a CBOR byte string. */
mote_reader mote_get_byte_string(mote_reader *in);

#endif
