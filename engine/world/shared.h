/* The shared effect, which `play.shared` names. Its emitters run at every player, and all their particles lie in its
 * own systems, so a crowd pays the fixed cost of a system once: in a tick, in a snapshot and in a frame.
 *
 * A particle takes its player's tint at birth, and the top bits of its id are that player's tag. A viewer that draws
 * its own player from a local copy leaves out the particles with that tag. */
#ifndef MOTE_WORLD_SHARED_H
#define MOTE_WORLD_SHARED_H

#include "engine/world/births.h"
#include "engine/world/players.h"

static inline bool mote_is_shared(const mote_world *world, const mote_effect_state *effect) {
    const char *name = world->scene->play.shared;
    return name && !effect->one_shot && mote_text_compare(name, effect->name) == 0;
}

/* Once a tick, after the effects have moved. */
void mote_measure_players(mote_world *world);

/* Gathers the births of one emitter, at many players, into whole batches. */
typedef struct {
    mote_births *births;
    const mote_effect_state *players[MOTE_CHUNK_SIZE]; /* of each in the batch */
    uint32_t room;                                     /* left in the batch */
} mote_shared_births;

/* `births` has its emitter. */
void mote_shared_births_begin(mote_shared_births *shared, mote_births *births);
/* Adds `count` with indexes from `index`, the first at `first` ticks into this one and the rest `gap` ticks apart. */
void mote_shared_births_add(mote_shared_births *shared, const mote_effect_state *player, uint64_t count, double first,
                            double gap, uint32_t index, double burst_size);
void mote_shared_births_deliver(mote_shared_births *shared);

#endif
