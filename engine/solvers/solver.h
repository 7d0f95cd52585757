/* A solver, a system's `interaction`, is one file here and one line in MOTE_SOLVERS. It takes the place of the plain
 * move: operators, attributes and rules work as ever. Such a system is never replayed; it travels as a key frame. */
#ifndef MOTE_SOLVER_H
#define MOTE_SOLVER_H

#include "engine/collision/contact.h"
#include "engine/solvers/buffers.h"

#define MOTE_SOLVERS(X) X(liquid) X(crowd) X(rope) X(cloth) X(soft)

#define MOTE_GONE UINT32_MAX

typedef struct {
    mote_type type;
    /* In plain particles, for each of its own. It must bound the work however they crowd. */
    double (*cost)(const void *parameters);
    uint32_t writes;   /* a bit for each lazy channel that `solve` changes */
    bool makes_bodies; /* its parameters and state are those of engine/bodies/bodies.h */
    uint32_t feelers;  /* segments that each particle tests against the colliders in a tick, besides its move */
    size_t state_size;
    /* Moves positions and velocities on by one tick, colliders included. False when out of memory.
     * Sums across particles must not depend on the lane width: make them in fixed point, or in a fixed order. */
    bool (*solve)(const mote_binding *binding, const mote_step_plan *plan, mote_solver_buffers *buffers);
    /* The rest are optional, and are always called from the baseline build. */
    void (*free_state)(void *state);
    /* Particle i is now number now_at[i], or MOTE_GONE. The living keep their order. False when out of memory. */
    bool (*renumber)(void *state, const uint32_t *now_at, uint32_t count);
    /* For state that outlasts a tick, as scratch memory does not. `load` gets zeroed state and untrusted bytes. */
    void (*save)(const void *state, mote_buffer *out);
    bool (*load)(void *state, mote_reader *in, uint32_t particles);
    uint32_t (*hash)(const void *state);
} mote_solver;

#define MOTE_SOLVER(name) const mote_solver MOTE_WIDE(mote_##name##_solver)
extern const mote_solver *const MOTE_WIDE(mote_solver_list)[];

#endif
