/* How an effect acts beyond its own particles: by its influences, and by stirring the air. */
#ifndef MOTE_WORLD_INFLUENCES_H
#define MOTE_WORLD_INFLUENCES_H

#include "engine/world/state.h"

/* Whether it influences or stirs now. A one-shot that does stays, whatever its particles do. */
bool mote_acts_on_others(const mote_effect_state *effect);
/* Call once a tick, when the effects have moved. It stirs the air and steps it. */
void mote_move_air(mote_world *world);
/* Call before plans are brought up to date, whenever an effect may have moved, started or stopped. False when out of
 * memory. */
bool mote_list_influencers(mote_world *world);
/* What the present influences add to the step of a particle, in plain particles. */
double mote_influence_work(const mote_world *world);

#endif
