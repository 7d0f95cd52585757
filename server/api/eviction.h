/* What ends early, so that a request need not be refused.
 *
 * Players who have left give way to anyone, those who left first going first.
 *
 * An audience holds one link, and so one share of the budget. Any player may fill that share while nobody else wants
 * it. Once it is full, a player's one-shot pushes out the link's one-shots that belong to no present player, and then
 * the oldest of whichever player holds the most, for as long as that is more than the asker would hold. Routers share
 * a buffer in this way, as "longest queue drop". A new socket or a new name gains nothing, since it leaves its earlier
 * one-shots first in line. */
#ifndef MOTE_API_EVICTION_H
#define MOTE_API_EVICTION_H

#include "server/api/call.h"

/* Takes room for `wanted` beside the scene's usage, or else refuses the call and changes nothing. */
typedef bool mote_room_taker(mote_call *call, const mote_scene *scene, mote_usage_sum wanted);

/* For a call that `take` has just refused. Ends no more than it must for `take` to succeed, or else nothing. */
bool mote_evict_until(mote_call *call, const mote_scene *scene, mote_usage_sum wanted, mote_room_taker *take);
/* Ends players who have left, until they and the present ones are at most `most`. False when out of memory. */
bool mote_evict_departed(mote_call *call, const mote_scene *scene, uint32_t most);
mote_usage_totals mote_usage_without_departed(mote_call *call);

#endif
