/* A system whose particles act on each other. Its pool is kept dense, and each tick a solver moves all of it at once.
 */
#ifndef MOTE_SWARM_H
#define MOTE_SWARM_H

#include "engine/world/pool.h"

/* The living, in birth order, as flat arrays. Each is aligned, and padded with dead slots to a multiple of 8. */
typedef struct mote_swarm {
    mote_chunk particles; /* its count may be beyond MOTE_CHUNK_SIZE */
    /* What the operators do to each particle in this tick: dv/dt = acceleration - drag * v. */
    float *acceleration[3], *drag;
    float *wind[3];                 /* the air's velocity */
    const struct mote_world *world; /* for the poses of other effects */
    /* Cleared before the solver runs, which sets all the bits for a particle that touched a collider. */
    int32_t *touched;

    /* The solver's own: zeroed at first, and kept from tick to tick while the system has this type of solver. */
    void *state;
    uint32_t kind;

    mote_word *memory;
    uint32_t capacity;
} mote_swarm;

void mote_swarm_free(mote_swarm *swarm);

/* Both are false when out of memory. Packing closes up the dead and tells the solver where the living went. */
bool mote_swarm_step(mote_swarm *swarm, mote_pool *pool, const mote_kernels *kernels, const mote_plan *plan,
                     mote_events *events);
bool mote_swarm_pack(mote_swarm *swarm, mote_pool *pool, const mote_kernels *kernels);
/* Gives the swarm the state for `solver`, which may be absent, dropping that of another type. */
bool mote_swarm_follow(mote_swarm *swarm, const mote_variant *solver);

/* The `index`th run of MOTE_CHUNK_SIZE particles. */
mote_chunk mote_swarm_chunk(const mote_swarm *swarm, uint32_t index);

#endif
