/* What a solver works on. Its particles act on each other, so it needs them all at once: each tick the pool is
 * packed and copied into flat arrays, the solver moves those, and the result is copied back. */
#ifndef MOTE_SOLVER_BUFFERS_H
#define MOTE_SOLVER_BUFFERS_H

#include "engine/pool/pool.h"

/* The living, in birth order, as flat arrays. Each is aligned, and padded with dead slots to a multiple of 8. */
typedef struct mote_solver_buffers {
    mote_chunk particles; /* its count may be beyond MOTE_CHUNK_SIZE */
    /* What the operators do to each particle in this tick: dv/dt = acceleration - drag * v. */
    float *acceleration[3], *drag;
    float *wind[3]; /* the air's velocity */
    /* Where the scene's effect number `index` stands at the end of the tick, for pins. The caller sets both. */
    const mote_frame *(*effect_frame)(const void *context, uint32_t index);
    const void *context;
    void (*yield)(void); /* that of mote_world_options, or NULL */
    /* Cleared before the solver runs, which sets all the bits for a particle that touched a collider. */
    int32_t *touched;

    /* The solver's own: zeroed at first, and kept from tick to tick while the system has this type of solver. */
    void *state;
    uint32_t kind;

    mote_word *memory;
    uint32_t capacity;
} mote_solver_buffers;

/* A solver's tick is one job, and a long one, so it calls this between its passes. */
static inline void mote_solver_yield(const mote_solver_buffers *buffers) {
    if (buffers->yield)
        buffers->yield();
}

void mote_solver_free(mote_solver_buffers *buffers);

/* Both are false when out of memory. Packing closes up the dead and tells the solver where the living went. */
bool mote_solver_step(mote_solver_buffers *buffers, mote_particle_pool *pool, const mote_kernels *kernels,
                      const mote_step_plan *plan, mote_events *events);
bool mote_solver_pack(mote_solver_buffers *buffers, mote_particle_pool *pool, const mote_kernels *kernels);
/* Gives the buffers the state for `solver`, which may be absent, dropping that of another type. */
bool mote_solver_select(mote_solver_buffers *buffers, const mote_variant *solver);

/* The `index`th run of MOTE_CHUNK_SIZE particles. */
mote_chunk mote_solver_chunk(const mote_solver_buffers *buffers, uint32_t index);

#endif
