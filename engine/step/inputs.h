/* A chunk of particles as formulas read it. */
#ifndef MOTE_INPUTS_H
#define MOTE_INPUTS_H

#include "engine/formula/machine.h"
#include "engine/step/step.h"

#define MOTE_READS_POSITION (7U << MOTE_INPUT_X)
#define MOTE_READS_VELOCITY (7U << MOTE_INPUT_VX)

/* An array for each axis. */
typedef floatw mote_vector_arrays[3][MOTE_VECTORS];

typedef struct {
    mote_formula_particles particles;
    bool is_converted; /* the frame is not the system's own, so positions and velocities are the copies below */
    mote_vector_arrays position, velocity;
} mote_chunk_inputs;

/* `frame` leads from the formulas' coordinates into the chunk's. */
void MOTE_WIDE(mote_open_inputs)(mote_chunk_inputs *inputs, const mote_chunk *chunk, const mote_frame *frame);

/* `first` is MOTE_INPUT_X or MOTE_INPUT_VX. */
MOTE_INLINE void inputs_use(mote_chunk_inputs *inputs, mote_formula_input first, mote_vector_arrays arrays) {
    for (uint32_t axis = 0; axis < 3; axis++)
        inputs->particles.arrays[first + axis] = arrays[axis];
}

MOTE_INLINE vec3w arrays_vector(mote_vector_arrays arrays, uint32_t i) {
    return (vec3w){arrays[0][i], arrays[1][i], arrays[2][i]};
}

MOTE_INLINE void arrays_set_vector(mote_vector_arrays arrays, uint32_t i, vec3w value) {
    arrays[0][i] = value.x, arrays[1][i] = value.y, arrays[2][i] = value.z;
}

#endif
