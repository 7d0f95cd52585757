/* A floor that jumps would flatten the liquid on it into one layer, which would then burst. So what lies on the floor
 * takes along all that stands on it, column by column. */
#ifndef MOTE_LIFT_H
#define MOTE_LIFT_H

#include "engine/bodies/bodies.h"

/* In spacings: a liquid's lowest particles are this near their floor. */
#define MOTE_LIQUID_LYING 0.8f

/* In the system's space, or 0 when its particles are no liquid. */
float mote_liquid_spacing(const mote_step_plan *plan);

/* Places each point that is lying at its `end`, and moves the `to` of those above it as far. False when out of
 * memory. */
bool mote_lift_liquid(const mote_step_plan *plan, mote_carried *points, uint32_t count);

#endif
