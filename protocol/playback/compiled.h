/* A compiled scene or recording, as `mote compile` writes it: a scene's CBOR map, with these keys beside its fields.
 *
 *   "engine"      the engine version whose forms it holds
 *   "assets"      a map from hash to bytes
 *   "recording"   bytes: frames. Each take is an OPENING, then EDIT, HASH and CONFIRM frames as in a seed stream. */
#ifndef MOTE_PLAYBACK_COMPILED_H
#define MOTE_PLAYBACK_COMPILED_H

#include "engine/world/world.h"

/* An unbroken run of one epoch. */
typedef struct {
    uint64_t start, length; /* in ticks from the start of the file */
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
} mote_compiled;

/* Copies `bytes`, upgrading an earlier engine's. False when it is malformed or a later engine's, which `engine` then
 * shows, or when memory runs out. Free it in either case. */
bool mote_compiled_read(mote_compiled *compiled, const uint8_t *bytes, size_t size);
void mote_compiled_free(mote_compiled *compiled);

uint64_t mote_compiled_length(const mote_compiled *compiled);
/* NULL when it does not hold that asset. */
const uint8_t *mote_compiled_asset(const mote_compiled *compiled, const char *hash, uint32_t *size);

/* The world at the start of `take`, or NULL when that is malformed or memory runs out. */
mote_world *mote_take_open(const mote_take *take, const mote_world_options *options);
#endif
