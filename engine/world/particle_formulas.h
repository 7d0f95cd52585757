/* The formulas that differ between particles. Their shared parts are worked out here, and the machine does the rest. */
#ifndef MOTE_PARTICLE_FORMULAS_H
#define MOTE_PARTICLE_FORMULAS_H

#include "engine/world/births.h"

/* step_formulas.c. Readies those of the plan's operators and rules for the tick that ends at the effect's clock. False
 * when out of memory. */
bool mote_prepare_step_formulas(const mote_world *world, const mote_effect_state *effect, mote_system_state *system);

/* birth_formulas.c. The first is the kernel `emit`, for a source whose emitter is `births`'s or a copy of it. */
void mote_emit_by_formulas(mote_births *births, mote_emit_source source);
/* Gives a batch that is about to take its first step the attributes that it has not inherited. */
void mote_give_attributes(const mote_births *births, mote_spawn_batch *batch);

#endif
