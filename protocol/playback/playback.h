/* Plays a compiled scene or recording with no server. Ticks here count from its start. A recording is a list of
 * takes, each an opening state and the edits after it, so playing is simulating. Seeking starts from the take's
 * opening, or from a bookmark: a key frame that the playback saved when it last passed by. */
#ifndef MOTE_PLAYBACK_H
#define MOTE_PLAYBACK_H

#include "picture/picture.h"
#include "protocol/playback/compiled.h"

typedef struct mote_playback mote_playback;

/* Copies `compiled` (file.h). NULL when it is malformed or a later engine's, or memory runs out. */
mote_playback *mote_playback_create(const uint8_t *compiled, size_t size);
void mote_playback_destroy(mote_playback *playback);

/* Works toward `tick`, earlier or later, for at most `max_ticks` steps. Past a recording's end its scene carries on
 * unedited. False when the recording is damaged or memory runs out; the playback is then fit only to destroy. */
bool mote_playback_advance(mote_playback *playback, uint64_t tick, uint32_t max_ticks);
uint64_t mote_playback_tick(const mote_playback *playback);
/* As mote_replica_draw. */
const mote_picture *mote_playback_draw(mote_playback *playback, const mote_detail_limit *detail);
/* Valid until the next advance. */
mote_world *mote_playback_world(mote_playback *playback);
const mote_compiled *mote_playback_compiled(const mote_playback *playback);
/* For a scene that has been edited: seeking back will start from this one. The world is left as it is. */
bool mote_playback_replace_scene(mote_playback *playback, const uint8_t *compiled, size_t size);

/* How the recording's hashes compared with the replay's. */
typedef struct {
    uint64_t checks, mismatches;
    uint64_t tick, hash; /* of the last that matched; the tick is the world's own */
} mote_hash_checks;

mote_hash_checks mote_playback_hash_checks(const mote_playback *playback);

#endif
