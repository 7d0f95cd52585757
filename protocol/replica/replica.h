/* The viewer's side of the protocol: bytes and the time in, arrays to draw out. No I/O, and one thread at a time.
 * `now` is always seconds on one monotonic clock of the caller's. replica.c opens with how a viewer joins. */
#ifndef MOTE_REPLICA_REPLICA_H
#define MOTE_REPLICA_REPLICA_H

#include "engine/world/players.h"
#include "picture/picture.h"
#include "protocol/replica/local_copies.h"
#include "protocol/replica/rewind.h"
#include "protocol/wire/frames.h"

typedef struct mote_replica mote_replica;

/* NULL when out of memory. */
mote_replica *mote_replica_create(void);
void mote_replica_destroy(mote_replica *replica);

/* Call when a socket opens. Counters carry on, and the old picture stays until the new stream has one. */
void mote_replica_connected(mote_replica *replica);

/* For a host that shows a picture `seconds` after asking for it: pictures are then of that later moment. */
void mote_replica_set_lead(mote_replica *replica, double seconds);

/* Takes one binary message, already out of its zstd wrapping. False from this or from `advance` means a malformed
 * stream or no memory: close the socket. */
bool mote_replica_receive(mote_replica *replica, const uint8_t *message, size_t size, double now);

/* Works toward the moment that is on show at `now`, for at most `max_ticks` ticks. Call it many times a second
 * whether or not anything is drawn, and again at once while `stats.catching_up`. */
bool mote_replica_advance(mote_replica *replica, double now, uint32_t max_ticks);

/* A binary message to send to the server, or NULL. Ask after each receive and advance. Valid until the next call. */
const uint8_t *mote_replica_outgoing(mote_replica *replica, double now, uint32_t *size);

/* What to draw, or NULL when there is nothing new to show yet (keep the last picture) or no memory.
 * Valid until the next draw. `detail` may be NULL. */
const mote_picture *mote_replica_draw(mote_replica *replica, double now, const mote_detail_limit *detail);

/* The tick, with its fraction, that every viewer shows at `now`. */
double mote_replica_playout_tick(const mote_replica *replica, double now);

/* Starts recording a seed stream's past. While the result is looking back, that is what the replica draws. The replica
 * owns it, and later calls give the same one. NULL when out of memory. */
mote_rewind *mote_replica_keep_past(mote_replica *replica, size_t budget);
/* The past or present world that a picture would be of. NULL in snapshot mode, and during a seek. */
mote_world *mote_replica_world_on_show(const mote_replica *replica);

/* Who is playing in the picture on show, in order of name. Valid until the next call on the replica. */
const mote_player_info *mote_replica_players(mote_replica *replica, uint32_t *count);

/* Its own player and one-shots, which its pictures then show in place of the shared ones. The replica owns them, and
 * they outlast a baseline and a socket. NULL when out of memory. */
mote_local_copies *mote_replica_local_copies(mote_replica *replica);

/* All doubles, so that JavaScript reads it as one Float64Array. */
typedef struct {
    double mode; /* a mote_mode, or -1 before the first HELLO */
    double epoch, tick, particles, viewers;
    double hash_checks, hash_mismatches, resyncs;
    double speed, delay, round_trip;
    double ready;       /* 1 once the baseline has been applied */
    double catching_up; /* 1 while `advance` has work left over */
    /* The last hash that matched the server's, and its tick. */
    double checked_tick, checked_hash_high, checked_hash_low;
    double tier; /* of the snapshot stream; 0 in seed mode */
} mote_replica_stats;

const mote_replica_stats *mote_replica_read_stats(mote_replica *replica);

#endif
