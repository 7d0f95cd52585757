/* Runs a prepared formula over particles. */
#ifndef MOTE_MACHINE_H
#define MOTE_MACHINE_H

#include "engine/formula/formula.h"
#include "engine/simd/wide.h"

/* Arrays are aligned to MOTE_ALIGNMENT and hold whole vectors. */
typedef struct {
    uint32_t vectors;
    /* By mote_formula_input, with attributes in their system's order. Where one is NULL, all have its `uniform` value.
     */
    const floatw *arrays[MOTE_PARTICLE_INPUTS];
    float uniform[MOTE_PARTICLE_INPUTS];
    /* For random(), or NULL for ids of 0. Formulas with the same key draw the same numbers. */
    const uintw *ids;
    uint32_t key;
} mote_formula_particles;

/* Writes an array for each component of the formula's type. A value that is not finite is 0, and any other is kept from
 * `least` to `most`. Results do not overlap inputs. */
void MOTE_WIDE(mote_formula_run)(const mote_prepared_formula *formula, const mote_formula_particles *particles,
                                 float least, float most, floatw *const *results);

#endif
